// tray and status --watch.
#include <csignal>

#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// The command that a click on the item runs, for a shell.
std::string action_of(const std::string& menu, const std::string& item) {
  Strings words;
  for (const std::string& line : lines(menu)) {
    if (!line.starts_with(item + " | ")) continue;
    const Strings parts = split(line, '"');
    for (std::size_t i = 1; i < parts.size(); i += 2) words.push_back(parts[i]);
  }
  REQUIRE_FALSE(words.empty());
  return "env -i " + shell_words(words);
}

}  // namespace

TEST_CASE("the tray counts tasks, shows their titles as text, and pauses") {
  const World world;
  CHECK_THAT(world.ok({"tray"}).out, Has("drudge |") && Has("Nothing needs you"));
  world.run("<b>Fix</b> :x: \\n | bash=/bin/false href=x");
  world.add("Later", {"--queue"});
  const std::string menu = world.ok({"tray"}).out;
  CHECK(menu.starts_with("⚠ 1 · ≡ 1 | "));
  const std::string item =
      "\nT-1 · awaiting decision · <b>Fix</b> :x: \\n ¦ bash=/bin/false href=x | emojize=false ansi=false";
  CHECK_THAT(menu, Has(item + " symbolize=false\n") && Has("\n--drudge task de"));
  CHECK_THAT(world.ok({"tray", "--app", "xbar"}).out, Has(item + "\n"));
  CHECK_THAT(world.ok({"tray", "--app", "argos"}).out, Has(item + " useMarkup=false unescape=false\n"));
  CHECK(world.drudge({"tray", "--url", "http://localhost/\"bash=\"x"}).exit_code == 2);

  world.sh(action_of(menu, "Pause"));
  const std::string paused = world.ok({"tray"}).out;
  CHECK(paused.starts_with("paused · ⚠ 1"));
  world.sh(action_of(paused, "Unpause"));
  CHECK(world.ok({"status"})["paused"] == "false");
}

TEST_CASE("over HTTP the tray's actions call the API, and the menu holds no token") {
  const World world;
  world.run("Fix the parser");
  const std::string url = world.ok({"daemon", "start", "--port", "0"})["url"];
  const std::string token = world.ok({"token", "add", "mac"})["token"];
  const std::string headers = world.scratch() / "my headers";
  write_file(headers, "Authorization: Bearer " + token + "\n");
  const auto curl = [&](const Strings& more) {
    return world.sh(shell_words({"curl", "-sS", "-H", "@" + headers}) + " " + shell_words(more));
  };
  const std::string menu = curl({"-G", url + "/api/tray", "--data-urlencode", "headers=" + headers});
  CHECK_THAT(menu, Has(fmt::format("href=\"{}/#/task/T-1\"", url)) && !Has(token));
  world.sh(action_of(menu, "Drain"));
  CHECK(world.ok({"status"})["draining"] == "true");
  CHECK_THAT(curl({url + "/api/tray"}), Has("draining · ⚠ 1") && !Has("bash="));

  CHECK_THAT(curl({url + "/api/config/set", "-d", R"({"key": "http.hosts", "value": "['example.com']"})"}),
             Has("only config.toml is trusted for it"));
}

TEST_CASE("status --watch shows each change until it is interrupted") {
  const World world;
  const pid_t watcher = world.start({"status", "--watch"}, "frames");
  const auto frames = [&] { return lines(world.wait_for_file("frames")); };
  CHECK(Answer{{.out = frames().front()}}["tasks_by_status"] == "{}");
  world.add("Fix the parser");
  wait_until([&] { return frames().size() == 2; });
  CHECK(Answer{{.out = frames().back()}}["tasks_by_status"] == R"({"INBOX":1})");
  kill(watcher, SIGINT);
  CHECK(wait_for(watcher) == 130);

  const Fd screen = open_for_appending(world.scratch() / "screen");
  const Pipe keys;
  const std::string command =
      "stty rows 4 cols 60; " + shell_words({"exec", World::program(), "status", "--watch"});
  const pid_t terminal = spawn({{"script", "-qefc", command, "/dev/null"}, world.cwd, world.env},
                               {keys.read.get(), screen.get(), screen.get()});
  wait_until([&] { return contains(read_file(world.scratch() / "screen"), "\x1b[J"); });
  CHECK_THAT(read_file(world.scratch() / "screen"),
             Has("\x1b[H") && Has("Nothing needs you.") && Has("more lines") && !Has("ledger"));
  keys.write.write_all("\x03");
  CHECK(wait_for(terminal) == 130);
}
