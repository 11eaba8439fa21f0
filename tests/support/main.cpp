#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include <csignal>
#include <cstdio>

int main(int argc, char** argv) try {
  // As in drudge itself, a write to a program that has ended is an error and not the end.
  std::signal(SIGPIPE, SIG_IGN);
  return Catch::Session{}.run(argc, argv);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
