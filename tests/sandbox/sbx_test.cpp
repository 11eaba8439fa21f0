// The sbx plugin, against support/sbx.py. It has not met the real sbx.
#include "sandbox/enclosed.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

class Machine : public Enclosed {
 public:
  explicit Machine(const std::string& agent, const std::string& settings = "")
      : Enclosed{agent, settings, "sbx"} {
    fs::create_directory(env["SBX_STATE"] = state());
    fs::create_symlink(DRUDGE_SOURCE_DIR "/tests/support/sbx.py", scratch() / "bin/sbx");
    add_machine_settings(fmt::format("sandbox.read_only = ['{}']", (scratch() / "bin").string()));
  }

  fs::path state() const { return scratch() / "sbx"; }
  // The calls that start so, with the sandbox's name as N.
  std::string calls(const std::string& start) const {
    return sh(fmt::format("sed -nE 's/drudge-[0-9a-f]+-1/N/; /^{}/p' ../sbx/calls", start));
  }
};

}  // namespace

TEST_CASE("a task merges from one sbx sandbox, whose policy follows each stage") {
  Machine world{
      "test -z \"$SSH_AUTH_SOCK\"; test ! -e $SCRATCH/repo/README.md; echo $DRUDGE_TASK_ID > work.txt",
      "agents.command.hosts = ['api.test']\nsandbox.allow_hosts = ['*.extra.test']\n"
      "[[repositories]]\nsetup = ['true']\nverify = ['test -e work.txt']"};
  world.env["SSH_AUTH_SOCK"] = world.scratch() / "keys";
  put(world.state() / "cold", "");
  put(world.state() / "banner", "");
  world.finish();
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(replace_all(world.calls("policy (allow|deny|rm)"), " network --sandbox N", "") ==
        "policy allow **\npolicy rm --resource **\npolicy allow *.extra.test\npolicy allow api.test\n"
        "policy rm --resource api.test\npolicy rm --resource *.extra.test\npolicy allow **\n"
        "policy rm --resource **\npolicy allow *.extra.test");
  CHECK(lines(world.calls("create")).size() == 1);
  CHECK_THAT(
      world.calls("create"),
      Has("create --name N --cpus 2 -m 4g shell " + world.workspace().string()) && Has("/.git/objects:ro"));
  CHECK(finding(world.ok({"doctor"}), "sandbox-limits")
            .starts_with("memory 4g, cpus 2; sbx cannot limit pids"));
  world.ok({"drudger", "nuke", "1"});
  CHECK(world.sh("sbx ls --json | tail -1") == "[]");
}

TEST_CASE("abort stops the sbx sandbox, and the work is kept") {
  const Machine world{"echo half > half.txt; echo started; hold"};
  world.launch();
  world.ok({"task", "abort", "T-1"});
  CHECK_THAT(world.calls("stop"), Has("stop N"));
  CHECK(world.sh("git show " + world.wait_for_state("CANCELLED/aborted")["kept/0/ref"] + ":half.txt") ==
        "half");
}

TEST_CASE("a command's exit code 1 stays apart from a failure of sbx") {
  const Machine world{"exit 1"};
  CHECK(world.run()["sessions/0/exit_code"] == "1");
  world.sh(
      R"(rm ../bin/sbx; printf '#!/bin/sh\ncase "$*" in exec*/agent) echo ERROR: no sandbox named >&2; exit 1;; esac\nexec %s "$@"' )" DRUDGE_SOURCE_DIR
      "/tests/support/sbx.py > ../bin/sbx; chmod +x ../bin/sbx");
  CHECK(world.run()["sessions/0/exit_code"] == "125");
}

TEST_CASE("no agent starts under an sbx policy that allows everything, or without a sign-in") {
  const auto [fault, message] = GENERATE(
      table<std::string, std::string>({{"allow-all", "reach any host"}, {"signed-out", "sbx login"}}));
  const Machine world{"echo ran", "agents.command.hosts = ['api.test']"};
  put(world.state() / fault, "");
  CHECK_THAT(world.run().out, Has(message));
  CHECK(world.calls("exec.*\\/agent$").empty());
}

TEST_CASE("sbx keeps its own login, and gets only the conversations") {
  const Machine world{"", "agent.harness = 'claude'"};
  world.give_agent("ls -A ~/.claude; echo >> ~/.claude/projects/chat; wc -l < ~/.claude/projects/chat");
  world.add_machine_settings(fmt::format("agents.claude.program = '{0}'\nagents.codex.program = '{0}'",
                                         (world.scratch() / "bin/agent").string()));
  put(world.users_home() / ".claude/.credentials.json", R"({"claudeAiOauth": {}})");
  world.run();
  world.ok({"drudger", "nuke", "1"});
  world.run();
  CHECK(world.said("T-2") == "projects\n2");
  CHECK_THAT(world.calls("create"), Has("4g claude /"));
  CHECK_THAT(finding(world.ok({"doctor"}), "billing"), Has("sbx's own login"));
  CHECK(world.ok({"login", "claude", "--dry-run"})["argv"] ==
        R"(["sbx","exec","-i","-t","drudge-login","claude","/login"])");
  CHECK_THAT(world.sh(shell_words(
                 {"script", "-qec", shell_words({World::program(), "login", "codex"}), "/dev/null"})),
             Has("Saved"));
  CHECK(world.calls("secret") == "secret set openai --oauth");
}

TEST_CASE("sandbox apply stages an sbx sandbox with no network") {
  const Machine world{""};
  const Answer applied = world.ok({"sandbox", "apply", world.add("Stage"), "--apply"});
  CHECK(applied["boundary/root_filesystem"] == "writable, in a virtual machine");
  CHECK(world.sh("sbx policy check network --sandbox drudge-t-1 a.test") == "Denied: a.test");
  CHECK(world.ok({"sandbox", "teardown", "drudge-t-1"})["removed"] == "true");
}
