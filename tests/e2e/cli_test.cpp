// Setting up, the two forms of output, and what bad input gets.
#include <csignal>

#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

void check_refusal(const Answer& answer, const std::string& kind, const std::string& cause,
                   int exit_code = 2) {
  CAPTURE(answer.out);
  CHECK(answer.exit_code == exit_code);
  CHECK(answer["ok"] == "false");
  CHECK(answer["kind"] == kind);
  CHECK_THAT(answer["error"], Has(cause));
  CHECK(answer.has("hint"));
}

}  // namespace

TEST_CASE("init writes commented settings from what it detects, and is safe to repeat") {
  const World world;
  world.sh(
      "git rm -q drudge.toml; printf 'test:\\n\\ttrue\\n' > Makefile; echo .env > .gitignore; touch .env; "
      "git add -A; git commit -qm Make");
  const Answer first = world.ok({"init"});
  CHECK(first["project"] == "repo");
  CHECK(first["verify"] == R"(["make test"])");
  CHECK(world.ok({"config", "show"})["settings/repositories/0/copy"] == R"([".env"])");
  CHECK(world.sh("git status --porcelain") == "?? drudge.toml");
  CHECK(world.sh("stat -c %a \"$HOME/.drudge/ledger.sqlite\"") == "600");

  const std::string written = world.sh("cat drudge.toml");
  CHECK_THAT(world.ok({"init", "--verify", "false"})["warnings"], Has("left as it is"));
  CHECK(world.sh("cat drudge.toml") == written);
}

TEST_CASE("init only warns of a missing agent, and a launch refuses without adding a task") {
  const World world;
  world.sh("rm drudge.toml");
  world.add_machine_settings("agents.codex.program = 'no-such-agent'");
  CHECK_THAT(world.ok({"init", "--agent", "codex", "--verify", "echo \"it's\" [ok]"})["warnings"],
             Has("no-such-agent"));
  CHECK(world.ok({"config", "show"})["settings/repositories/0/verify/0"] == "echo \"it's\" [ok]");
  check_refusal(world.run(), "adapter", "no-such-agent", 3);
  CHECK(world.ok({"task", "list"})["count"] == "0");
  CHECK(world.drudge({"doctor"})["failed"] == R"(["agent:codex"])");
}

TEST_CASE("no repository, no commits and an unknown harness are refused, and leave nothing") {
  World world;
  world.cwd = world.scratch() / "empty";
  fs::create_directory(world.cwd);
  check_refusal(world.drudge({"init", "--verify", "true"}), "ValidationError", "not in a git repository");
  check_refusal(world.run(), "ValidationError", "not in a git repository");
  world.sh("git init -q");
  check_refusal(world.drudge({"init"}), "ValidationError", "no commits");
  check_refusal(world.run(), "ValidationError", "no commits");
  world.sh("git commit -q --allow-empty -m First");
  check_refusal(world.drudge({"init", "--agent", "codx"}), "ValidationError", "no agent plugin named codx");
  CHECK(world.sh("ls -A") == ".git");
}

TEST_CASE("a bad setting is refused with its file, its line and the nearest name") {
  const World world;
  world.set_settings("[limits]\n\natempts = 2");
  const Answer misspelt = world.drudge({"task", "list"});
  check_refusal(misspelt, "ValidationError", "drudge.toml:3: limits.atempts");
  CHECK_THAT(misspelt["hint"], Has("limits.attempts"));
  world.set_settings("[limits\n");
  check_refusal(world.drudge({"config", "check"}), "ValidationError", "drudge.toml:1");
  CHECK(world.drudge({"doctor"}).exit_code == 2);
  world.set_settings("[agents.command]\nargs = []");
  check_refusal(world.drudge({"config", "check"}), "ValidationError", "drudge.toml:2: agents.command.args");
  world.set_settings("sandbox.network = 'none'");
  check_refusal(world.run(), "ValidationError", "cannot enforce");
  world.set_settings("[agents.absent]\nanything = 1");
  CHECK_THAT(world.ok({"config", "check"})["warnings"], Has("agents.absent"));
}

TEST_CASE("a file that is not a plugin is named, and refuses only what uses it") {
  const World world;
  fs::create_directory(world.home() / "plugins");
  write_file(world.home() / "plugins" / "drudge-agent-fake.so", "text");
  const Answer listed = world.ok({"plugin", "list"});
  CHECK(listed.each("plugins", "name") ==
        "acp claude codex command opencode gitea github gitlab desktop email slack telegram webhook bwrap "
        "docker "
        "host nomad sbx railway vercel");
  CHECK_THAT(listed["broken/0/error"], Has("drudge-agent-fake.so"));
  check_refusal(world.run("Work", {"--agent", "fake"}), "ValidationError", "not a loadable shared library");
  CHECK(world.run().exit_code == 0);
}

TEST_CASE("usage errors and unknown ids are refusals too") {
  const World world;
  check_refusal(world.drudge({"task", "show", "T-9"}), "NotFound", "T-9");
  check_refusal(world.drudge({"task", "show"}), "ValidationError", "needs ID");
  check_refusal(world.drudge({"task", "add", "two", "words"}), "ValidationError", "words");
  CHECK_THAT(world.drudge({"task", "lsit"})["hint"], Has("task list"));
  CHECK_THAT(world.drudge({"task", "list", "--staus", "done"})["hint"], Has("--status"));
  CHECK_THAT(world.drudge({"task", "list", "--limit", "many"})["error"], Has("limit must be a whole number"));
  CHECK_THAT(world.drudge({"stop"})["hint"], Has("daemon"));
  check_refusal(world.drudge({"--db", "README.md", "status"}), "ValidationError", "not a database");
  CHECK(world.sh("git status --porcelain") == "");
}

TEST_CASE("input past a limit is refused by that limit's name") {
  const World world;
  check_refusal(world.drudge({"task", "add", std::string(1025, 'x')}), "ValidationError", "1 KiB");
  check_refusal(world.drudge({"task", "add", "Big", "--description-file", "-"}, std::string(MiB + 1, 'x')),
                "ValidationError", "1 MiB");
  check_refusal(world.drudge({"task", "add", "Endless", "--description-file", "/dev/zero"}),
                "ValidationError", "1 MiB");
  world.set_settings("# " + std::string(MiB, 'x'));
  check_refusal(world.drudge({"task", "list"}), "ValidationError", "1 MiB");
}

TEST_CASE("output is one JSON object with sorted keys, or text when asked") {
  const World world;
  world.add("Naïve \x1b[31mtitle");
  CHECK(world.ok({"--compact", "limit", "clear"}).out ==
        "{\"cleared\":[],\"command\":\"limit clear\",\"ok\":true}\n");
  const std::string text = world.ok({"task", "list", "--format", "text"}).out;
  CHECK_THAT(text, Has("Naïve title"));
  CHECK_THAT(text, !Has("\x1b"));
  CHECK_THAT(world.drudge({"task", "show", "nope", "--format=text"}).err,
             Has("error: there is no task nope"));
  CHECK_THAT(world.ok({"task", "add", "--help"}).out, Has("--description-file"));
}

TEST_CASE("a terminal gets colour, unless NO_COLOR is set") {
  World world;
  world.add("Work");
  const std::string command =
      shell_words({"script", "-qec", shell_words({World::program(), "task", "list"}), "/dev/null"});
  CHECK_THAT(world.sh(command), Has("\x1b[1mT-1"));
  world.env["NO_COLOR"] = "1";
  CHECK_THAT(world.sh(command), Has("T-1  INBOX") && !Has("\x1b"));
}

TEST_CASE("global flags reach a project from anywhere, and a task's id has any case") {
  World world;
  world.add("Work");
  world.cwd = "/";
  CHECK(world.ok({"-C", world.repository(), "task", "show", "t-1"})["project"] == "repo");
  CHECK(world.ok({"task", "add", "--project", "repo", "--description", "--json", "--",
                  "-dashed"})["project"] == "repo");
  CHECK(world.show("T-2")["title"] == "-dashed");
  CHECK(world.show("T-2")["description"] == "--json");
  CHECK(world.ok({"task", "list", "--db", world.scratch() / "other.sqlite"})["count"] == "0");
}

TEST_CASE("lists are paged, and say so") {
  const World world;
  for (const char* title : {"One", "Two", "Three"}) world.add(title);
  const Answer first = world.ok({"task", "list", "--limit", "2"});
  CHECK(first.each("tasks", "id") == "T-1 T-2");
  CHECK(first["more"] == "true");
  const Answer rest = world.ok({"task", "list", "--after", first["next_after"]});
  CHECK(rest.each("tasks", "id") == "T-3");
  CHECK(rest["more"] == "false");
}

TEST_CASE("env_file gives variables to drudge, and agent.env passes them on") {
  const World world{"echo \"$GREETING\" > seen.txt", "agent.env = ['SCRATCH', 'GREETING']"};
  check_refusal(world.run(), "ValidationError", "GREETING");
  world.add_machine_settings("env_file = '~/.drudge/env'");
  write_file(world.home() / "env", "# mine\r\nexport GREETING=\"grüß dich\"\r\n");
  CHECK(world.sh("git show " + world.run()["branch"] + ":seen.txt") == "grüß dich");
}

TEST_CASE("Ctrl-C leaves the agent running, and says how to stop it") {
  const World world{"echo started; echo > \"$SCRATCH/started\"; hold go; echo done > work.txt"};
  const pid_t pid = world.start({"run", "Work", "--format", "text"});
  wait_until([&] { return contains(read_tail(world.scratch() / "background.out", KiB), "started"); });
  kill(pid, SIGINT);
  CHECK(wait_for(pid) == 130);
  CHECK_THAT(world.wait_for_file("background.out"), Has("drudge stop T-1"));
  world.release("go");
  world.wait_for_state("REVIEW/awaiting_decision");
}

TEST_CASE("a project can be detected again, renamed, moved and removed") {
  World world{"echo x > x.txt", "# mine\n[[repositories]]\npath = '.'  # the root\n"};
  world.sh("touch Cargo.toml");
  CHECK_THAT(world.ok({"project", "detect", "--dry-run"})["changes"], Has("cargo test"));
  CHECK_THAT(world.sh("cat drudge.toml"), !Has("cargo"));
  world.ok({"project", "detect"});
  CHECK_THAT(world.sh("cat drudge.toml"), Has("verify = [\"cargo test\"]") && Has("# the root"));

  world.set_settings("");
  world.run();
  world.ok({"project", "rename", "repo", "shop"});
  CHECK(world.show()["project"] == "shop");
  world.sh("mv ../repo ../moved");
  world.cwd = world.scratch() / "moved";
  CHECK(world.run("After the move").state() == "REVIEW/awaiting_decision");
  CHECK(world.ok({"project", "list"})["projects/0/tasks_by_status/REVIEW"] == "2");

  CHECK(world.drudge({"project", "remove", "shop"})["kind"] == "Conflict");
  world.ok({"project", "remove", "shop", "--force"});
  CHECK(world.ok({"project", "list"})["count"] == "0");
  CHECK(world.sh("git show drudge/T-1-do-the-work:x.txt") == "x");
}

TEST_CASE("the demo merges a fix with a scripted agent, and leaves the user's ledger alone") {
  const World world;
  const Answer told = world.ok({"demo"});
  CHECK(told["status"] == "DONE");
  CHECK_THAT(told["steps"], Has("script, not a model") && Has("FAIL") && Has("All tests pass"));
  CHECK(!fs::exists(world.home() / "ledger.sqlite"));
  CHECK(world.ok({"doctor"})["warnings/0"] == "ledger");
  CHECK(!fs::exists(world.home() / "ledger.sqlite"));
}

TEST_CASE("init installs what the tests that it finds need") {
  const World world;
  world.sh("rm drudge.toml; echo {} > package.json; echo pytest > requirements.txt");
  world.ok({"init"});
  CHECK_THAT(read_file(world.repository() / "drudge.toml"), Has("npm install") && Has("pip install"));
}

TEST_CASE("an empty argument is a value, and a rename keeps a file's line endings") {
  const World world{"", "[project]\r\nname = 'old'\r"};
  world.ok({"init"});
  CHECK(lines(world.ok({"config", "set", "repositories[0].base", "", "--compact"}).out).size() == 1);
  world.ok({"project", "rename", "old", "new"});
  CHECK_THAT(read_file(world.repository() / "drudge.toml"), Has("new\"\r\n") || Has("new'\r\n"));
}

TEST_CASE("a followed log begins with its session's start, and a cut character costs no event") {
  const World world{R"(printf '{"type": "text", "text": "cut \303"}\n')"};
  world.run();
  const Strings log = lines(world.ok({"task", "runlog", "T-1", "--follow", "--json"}).out);
  CHECK_THAT(log.at(0), Has(R"("type":"start")"));
  CHECK(world.show()["sessions/0/last_message"] == "cut \uFFFD");
  CHECK(world.ok({"events", "--task", " T-1"}).has("events/0"));
}
