// Plugins from outside: writing, checking and installing them, and surviving the bad ones.
#include <csignal>

#include "plugin/call.hpp"
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const fs::path built = DRUDGE_BUILD_DIR "/tests/plugin";

std::string test_plugin(const std::string& name) { return built / ("drudge-" + name + ".so"); }

// In a sanitized build, ASan would take a crash that the test is after for a finding of its own.
void expect_crashes(World& world) { world.env["ASAN_OPTIONS"] = "handle_segv=0:handle_sigbus=0"; }

Answer check(const World& world, const std::string& file, Strings flags = {}) {
  flags.insert(flags.begin(), {"plugin", "check", file});
  return world.drudge(flags);
}

// A line for each check with that result.
std::string checks_that(const std::string& result, const Answer& report) {
  std::string all;
  const json::Value whole = json::parse(report.out);
  for (const json::Value& checked : whole.at("checks").as_array()) {
    const auto text = [&](const char* key) { return json::to<std::string>(checked.at(key)); };
    if (text("result") == result) all += fmt::format("{}: {}\n", text("name"), text("detail"));
  }
  return all;
}

void passes(const Answer& report) {
  INFO(report.out);
  CHECK(report.exit_code == 0);
  CHECK(checks_that("failed", report).empty());
}

// The World's shell then has only the installed drudge, and works outside the repository.
void install_drudge(World& world) {
  world.sh("meson install -C " + shell_words({DRUDGE_BUILD_DIR}) +
           " --no-rebuild --quiet --destdir $SCRATCH/root");
  const fs::path prefix = world.sh("dirname $(dirname $(find $SCRATCH/root -path '*/bin/drudge'))");
  world.env["PATH"] = (prefix / "bin").string() + ":" + world.env["PATH"];
  world.env["PKG_CONFIG_PATH"] = prefix / "share" / "pkgconfig";
  world.cwd = world.scratch();
}

void merges_a_task(World& world, const std::string& harness) {
  world.cwd = world.repository();
  world.sh("drudge run 'Write the file' --agent " + harness + " && drudge task decide T-1 accept");
  CHECK(world.show().state() == "DONE/merged");
  CHECK(world.show()["sessions/0/harness"] == harness);
}

}  // namespace

TEST_CASE("a scaffolded harness builds outside the tree with pkg-config alone, and merges a Task") {
  World world{R"(grep -q 'Write the file' "$PROMPT"; echo "$@" > work.txt
                 cat "$SCRATCH/drudge-agent-mine/recordings/success.jsonl")"};
  install_drudge(world);
  world.sh(R"(drudge plugin new agent mine; cd drudge-agent-mine
    c++ -std=c++20 -O0 -shared -fPIC mine.cpp -o drudge-agent-mine.so $(pkg-config --cflags --libs drudge)
    drudge plugin check drudge-agent-mine.so --recording recordings
    drudge plugin install drudge-agent-mine.so; rm drudge-agent-mine.so; ln -s agent ../bin/mine)");
  merges_a_task(world, "mine");
  CHECK_THAT(world.sh("git show main:work.txt"), Has("--permissions"));
  CHECK(world.show()["tokens"] == "1250");
}

TEST_CASE("the guide gets from nothing to a working harness in under 80 lines") {
  const Strings guide = lines(read_file(DRUDGE_SOURCE_DIR "/docs/writing-a-harness.md"));
  CHECK(guide.size() < 80);
  std::string script;
  std::string block;
  for (const std::string& line : guide) {
    if (line.starts_with("```")) {
      script += line == "```cpp" ? "cat > parrot.cpp <<'END'\n" : block == "cpp" ? "END\n" : "";
      block = line.substr(3);
    } else if (block == "sh" || block == "cpp") {
      script += line + "\n";
    }
  }
  World world;
  install_drudge(world);
  world.env["PATH"] = (world.scratch() / "home/.local/bin:").string() + world.env["PATH"];
  world.sh(script + "meson test -C build");
  merges_a_task(world, "parrot");
  CHECK_THAT(world.sh("git show main:prompt.txt"), Has("Write the file"));
  CHECK(world.show()["tokens"] == "42");
}

TEST_CASE("each kind's scaffold is the source that is built here, and passes its check") {
  const World world;
  const fs::path notes = world.scratch() / "notes";
  std::map<std::string, Strings> flags{{"agent", {"--recording", "drudge-agent-example/recordings"}},
                                       {"notifier", {"--live", "--option", "file=" + notes.string()}},
                                       {"sandbox", {"--live"}}};
  for (const std::string& kind : names_of<PluginKind>()) {
    const fs::path folder = world.ok({"plugin", "new", kind, "example"})["path"];
    CHECK(read_file(folder / "example.cpp") ==
          read_file(fmt::format("{}/config/plugins/{}.cpp", DRUDGE_SOURCE_DIR, kind)));
    CHECK(fs::exists(folder / "rest.hpp") == contains(read_file(folder / "example.cpp"), "rest.hpp"));
    passes(check(world, test_plugin(kind + "-example"), flags[kind]));
  }
  CHECK_THAT(read_file(notes), Has("test: A check of a drudge plugin"));
  CHECK_THAT(world.drudge({"plugin", "new", "agent", "example"})["error"], Has("not an empty folder"));
  CHECK_THAT(world.drudge({"plugin", "new", "agent", "../it's"})["error"], Has("cannot be named"));
}

TEST_CASE("every bundled plugin passes its check, and each harness on its recordings") {
  const World world;
  std::map<std::string, Strings> flags{
      {"acp", {"--option", "argv=agent"}},
      {"command", {"--option", "argv=agent"}},
      {"host", {"--live"}},
      {"vercel", {"--option", "project=p"}},
      {"railway", {"--option", "project=p", "--option", "service=s", "--option", "environment=e"}}};
  for (const std::string cli : {"claude", "codex", "opencode"})
    flags[cli] = {"--recording", DRUDGE_SOURCE_DIR "/tests/support/recordings/" + cli};
  const auto files = PluginPath{{DRUDGE_BUILD_DIR "/plugins"}}.files();
  REQUIRE(files.size() >= 18);
  for (const PluginFile& file : files) passes(check(world, file.path, flags[file.name]));
}

TEST_CASE("a broken plugin of each kind fails its check, and a crash or a hang is a report") {
  World world;
  expect_crashes(world);
  world.sh(
      R"(mkdir runs; for how in segv exit fail typo; do printf 'spend\r\n%s\r\n' $how > runs/$how.jsonl; done
              echo spend | tee runs/sound.jsonl > runs/dear.jsonl; echo '{"tokens": 8}' > runs/dear.expect)");
  const Answer report = check(world, test_plugin("agent-faulty"), {"--recording", "runs"});
  CHECK(report.exit_code == 1);
  for (const char* part :
       {"segv.jsonl:2: it crashed (Segmentation fault)", "exit.jsonl:2: it ended its process",
        "fail.jsonl:2: the agent plugin faulty failed: it cannot go on",
        "typo.jsonl:2: it gave an event of no known type", "tokens is 7, and dear.expect has 8",
        "the prompt does not reach", "the conversation's id does not reach", "its result is ok"})
    CHECK_THAT(checks_that("failed", report), Has(part));
  CHECK_THAT(checks_that("passed", report), Has("sound.jsonl: finished, 7 tokens"));

  const auto failures = [&](const std::string& kind, const Strings& flags = {}) {
    return checks_that("failed", check(world, test_plugin(kind + "-faulty"), flags));
  };
  CHECK_THAT(failures("forge"), Has("function 2 of its table drudge.forge/1 is null"));
  CHECK_THAT(failures("notifier"), Has("url, which is none of its options"));
  CHECK_THAT(failures("sandbox"), Has("cannot enforce the network none"));
  CHECK_THAT(failures("deployment"), Has("in find: it gave a result, and not the trouble auth"));
  CHECK_THAT(check(world, test_plugin("forge-faulty"), {"--live"})["error"], Has("needed together"));
  CHECK_THAT(check(world, test_plugin("agent-faulty"), {"--live"})["error"], Has("of no use"));
  CHECK_THAT(check(world, test_plugin("agent-faulty"), {"--recording", "none"})["error"],
             Has("no recording"));

  // In place of bubblewrap, it runs the command as it is.
  write_file(world.scratch() / "bin/agent",
             "#!/bin/sh\nwhile [ $# -gt 0 ] && [ \"$1\" != -- ]; do shift; done; [ $# = 0 ] || { shift; exec "
             "\"$@\"; }\n");
  CHECK_THAT(checks_that("failed", check(world, DRUDGE_BUILD_DIR "/plugins/drudge-sandbox-bwrap.so",
                                         {"--live", "--option", "program=agent"})),
             Has("can read a file that no mount holds") && Has("ignores SIGTERM lives on"));

  world.env["FAULT_AT_LOAD"] = "hang";
  CHECK_THAT(failures("agent", {"--timeout", "100ms"}), Has("did not return within 100ms"));
  world.env["FAULT_AT_LOAD"] = "abort";
  CHECK_THAT(world.drudge({"plugin", "install", test_plugin("agent-faulty")})["error"],
             Has("it crashed (Aborted)"));
  CHECK_FALSE(fs::exists(world.home() / "plugins"));
  world.env["DRUDGE_PLUGIN_PATH"] = built;
  CHECK_THAT(world.drudge({"doctor"}).out, Has("plugin:faulty") && Has("it crashed (Aborted)"));
}

TEST_CASE("a plugin that is cut short is named by plugin list and doctor, even when it is in use") {
  World world;
  expect_crashes(world);
  const fs::path file = world.home() / "plugins/drudge-agent-command.so";
  fs::create_directories(file.parent_path());
  write_file(file, read_file(DRUDGE_BUILD_DIR "/plugins/drudge-agent-command.so").substr(0, 20'000));
  CHECK_THAT(world.ok({"plugin", "list"})["broken/0/error"], Has(file));
  const Answer report = world.drudge({"doctor"});
  CHECK(report.exit_code == 2);
  CHECK_THAT(report.out, Has("remove " + file.string()));
}

TEST_CASE("a plugin for another version of the interface is refused by name") {
  World world;
  const auto names_it =
      Has("drudge-agent-future.so: it speaks version 2 of the plugin interface, and this drudge speaks "
          "version 1");
  CHECK_THAT(world.drudge({"plugin", "install", test_plugin("agent-future")})["error"], names_it);
  CHECK_THAT(checks_that("failed", check(world, test_plugin("agent-future"))), names_it);
  world.env["DRUDGE_PLUGIN_PATH"] = built;
  CHECK_THAT(world.ok({"plugin", "list"})["broken/0/error"], names_it);
  CHECK_THAT(world.run("Work", {"--agent", "future"})["error"], names_it);
}

TEST_CASE("the frozen plugin in C is installed, runs a Task, and is removed once nothing needs it") {
  const World world{
      R"(echo "$FROZEN" > work.txt; echo '{"type":"usage","input_tokens":5}'; echo oh >&2; hold go)"};
  passes(check(world, test_plugin("agent-frozen")));
  CHECK(world.ok({"plugin", "install", test_plugin("agent-frozen")})["version"] == "1.0");
  world.ok({"task", "run", world.add("Work", {"--agent", "frozen"})});
  wait_until([&] { return contains(world.run_file(0, "events.jsonl"), "it has complained"); });
  CHECK_THAT(world.drudge({"plugin", "remove", "agent", "frozen"})["error"], Has("T-1 is running with it"));
  CHECK_THAT(world.ok({"plugin", "install", test_plugin("agent-frozen")})["replaces"], Has(world.home()));
  world.release("go");
  const Answer task = world.wait_for_state("REVIEW/awaiting_decision");
  CHECK(task["tokens"] == "5");
  CHECK(task["sessions/0/last_message"] == "From C");
  CHECK_THAT(world.run_file(0, "supervisor.log"), Has("frozen: starting"));
  world.accept();
  CHECK(world.sh("git show main:work.txt") == "yes");
  world.ok({"plugin", "remove", "agent", "frozen"});
  CHECK_THAT(world.ok({"plugin", "list"}).out, !Has("frozen"));
  CHECK_THAT(world.drudge({"plugin", "remove", "agent", "command"})["hint"], Has("is left alone"));
}

#define CHECK_NAMED(Table, id, member) CHECK(reply_of(frozen.table<Table>(id).member) == #member)

TEST_CASE("every function of the frozen plugin is where today's header looks for it") {
  const Plugin frozen = PluginPath{{built}}.load(PluginKind::agent, "frozen");
  const auto reply_of = [&](drudge_function function) {
    return ask<std::string>(frozen, function, RawJson{"{}"}, 1s);
  };
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, describe);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, whoami);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, can_write);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, open_issues);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, own_issues);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, issue);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, create_issue);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, close_issue);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, comments);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, create_comment);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, edit_comment);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, set_labels);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, open_pulls);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, find_pull);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, create_pull);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, edit_pull);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, pulls);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, merge);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, check_log);
  CHECK_NAMED(drudge_forge, DRUDGE_FORGE, releases);
  CHECK_NAMED(drudge_forge_reruns, DRUDGE_FORGE_RERUNS, rerun);
  CHECK_NAMED(drudge_forge_threads, DRUDGE_FORGE_THREADS, reply);
  CHECK_NAMED(drudge_forge_threads, DRUDGE_FORGE_THREADS, resolve);
  CHECK_NAMED(drudge_forge_releasing, DRUDGE_FORGE_RELEASING, create_release);
  CHECK_NAMED(drudge_notifier, DRUDGE_NOTIFIER, describe);
  CHECK_NAMED(drudge_notifier, DRUDGE_NOTIFIER, send);
  CHECK_NAMED(drudge_sandbox, DRUDGE_SANDBOX, describe);
  CHECK_NAMED(drudge_sandbox, DRUDGE_SANDBOX, create);
  CHECK_NAMED(drudge_sandbox, DRUDGE_SANDBOX, inspect);
  CHECK_NAMED(drudge_sandbox, DRUDGE_SANDBOX, wrap);
  CHECK_NAMED(drudge_sandbox, DRUDGE_SANDBOX, kill);
  CHECK_NAMED(drudge_sandbox, DRUDGE_SANDBOX, destroy);
  CHECK_NAMED(drudge_deployment, DRUDGE_DEPLOYMENT, describe);
  CHECK_NAMED(drudge_deployment, DRUDGE_DEPLOYMENT, find);
  CHECK_NAMED(drudge_deployment, DRUDGE_DEPLOYMENT, log);
  for (const char* id : {DRUDGE_SANDBOX_PROBE, DRUDGE_SANDBOX_PLAN, DRUDGE_SANDBOX_BUILD,
                         DRUDGE_SANDBOX_ADMIT, DRUDGE_SANDBOX_LOGIN})
    CHECK_NAMED(drudge_sandbox_extra, id, call);
  CHECK_THROWS_WITH(reply_of(frozen.table<drudge_harness_attach>(DRUDGE_HARNESS_ATTACH).attach),
                    Has("it has no conversations"));
}

TEST_CASE("a harness that crashes fails its own Session, and loses none of the stream or the work") {
  const auto [how, cause] =
      GENERATE(table<std::string, std::string>({{"segv", "crashed (Segmentation fault)"},
                                                {"abort", "crashed (Aborted)"},
                                                {"exit", "ended its process"},
                                                {"fail", "failed: it cannot go on"}}));
  // It goes on printing, far more than a pipe holds, once it is told to end.
  World world{fmt::format(R"(echo work > "$DRUDGE_TASK_ID.txt"
    if [ "$DRUDGE_TASK_ID" = T-1 ]; then echo waiting; hold go; exit; fi
    trap 'seq 30000; printf last; echo sorry >&2; exit' TERM
    printf 'spend\n{}\nafter\n'; while :; do sleep 0.02 || :; done)",
                          how)};
  world.env["DRUDGE_PLUGIN_PATH"] = built;
  world.ok({"task", "run", world.add("Beside it", {"--agent", "faulty"})});
  world.run("Crash", {"--agent", "faulty"});
  const Answer task = world.wait_for_state("BLOCKED/tool", "T-2");
  CHECK(task["sessions/0/outcome"] == "failed");
  CHECK_THAT(task["reason"], Has("the agent plugin faulty " + cause));
  CHECK(task["tokens"] == "7");
  CHECK((world.run_file(0, "stream.jsonl", "T-2") ==
         "spend\n" + how + "\nafter\n" + world.sh("seq 30000") + "\nlast"));
  CHECK_THAT(world.run_file(0, "stderr.log", "T-2"), Has("sorry"));
  CHECK_THAT(world.sh("git log --all --name-only"), Has("T-2.txt"));
  world.release("go");
  world.wait_for_state("REVIEW/awaiting_decision");
}

TEST_CASE("a harness that hangs does not stay behind when its supervisor is killed") {
  World world{"echo hang; hold never"};
  world.env["DRUDGE_PLUGIN_PATH"] = built;
  world.ok({"task", "run", world.add("Hang", {"--agent", "faulty"})});
  const pid_t outer = std::stoi(world.show()["sessions/0/supervisor_pid"]);
  const std::vector<pid_t> processes = processes_of(world, "supervise");
  REQUIRE(processes.size() == 3);
  for (const int signal : {SIGSTOP, SIGKILL}) {
    for (const pid_t pid : processes) {
      if (getsid(pid) == outer) kill(pid, signal);
    }
  }
  wait_until([&] { return processes_of(world, "supervise").empty(); });
}
