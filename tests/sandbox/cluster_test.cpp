// Drudgers on the real Nomad cluster of support/with_cluster.sh, whose nodes see none of a World's files.
#include <algorithm>
#include <csignal>

#include "sandbox/enclosed.hpp"
#include "support/real_agent.hpp"
#include "util/linux.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

fs::path lab() { return variable("DRUDGE_TEST_CLUSTER").value(); }

// The agent is a script on the nodes' PATH. It shares only $FLAGS with the test, where `hold NAME` waits.
class OnCluster : public World {
 public:
  explicit OnCluster(const std::string& agent, const std::string& settings = "") : World{"", settings} {
    put(lab() / "bin" / "agent",
        fmt::format(
            "#!/bin/sh\nset -e\nFLAGS={}\nhold() {{ until [ -e $FLAGS/$1 ]; do sleep 0.05; done; }}\n{}\n",
            flags().string(), agent));
    fs::remove_all(flags());
    fs::create_directory(flags());
    write_file(home() / "config.toml", fmt::format(R"(agent.harness = 'command'
agents.command.argv = ['agent']
sandbox.backend = 'nomad'
sandboxes.nomad = {{program = '{}', address = '{}', driver = 'raw_exec'}}
)",
                                                   (lab() / "bin" / "nomad").string(), address));
  }
  OnCluster(const OnCluster&) = delete;
  OnCluster& operator=(const OnCluster&) = delete;
  ~OnCluster() {
    try {
      kill_everything();
      for (const std::string& job : jobs()) nomad("job stop -purge -detach " + job);
    } catch (const std::exception& error) {
      WARN(error.what());
    }
  }

  static fs::path flags() { return lab() / "flags"; }
  static void wait_for_flag(const std::string& flag) {
    wait_until([&] { return fs::exists(flags() / flag); });
  }
  std::string nomad(const std::string& arguments) const {
    return sh(fmt::format("NOMAD_ADDR={} {}/bin/nomad {}", address, lab().string(), arguments));
  }
  Strings jobs() const { return lines(nomad("job status | sed -n 's/^\\(drudge-[^ ]*\\) .*/\\1/p'")); }
  // The `nomad` that carries a Session's stream.
  pid_t carrier() const {
    const std::vector<pid_t> all = processes_with_variable("DRUDGE_SESSION_ID", show()["sessions/0/id"]);
    const auto found = std::ranges::find_if(
        all, [](pid_t pid) { return read_file(fmt::format("/proc/{}/comm", pid)) == "nomad\n"; });
    REQUIRE(found != all.end());
    return *found;
  }

 private:
  static constexpr const char* address = "http://127.0.0.1:4646";
};

// The first time, it leaves a commit, a file, and a child that has left its group and ignores SIGTERM.
constexpr const char* lingers = R"(if [ -e half.txt ]; then echo whole > whole.txt; exit; fi
git commit -q --allow-empty -m Begun; echo half > half.txt
setsid env LINGERS=yes sh -c "trap '' TERM; touch $FLAGS/up; while :; do sleep 1; done" &
hold up; echo started; hold never)";

bool is_lingering() { return !processes_with_variable("LINGERS", "yes").empty(); }

}  // namespace

TEST_CASE("setup, the agent, hooks and verify run on a node, and the work merges") {
  OnCluster world{
      R"sh(test ! -e "$CHECKOUT"; tool; cat .env ~/.npmrc; git describe --tags main; echo "$PASSED"
git rm -q README.md; git commit -qm 'Remove the README'; cat made-by-setup > work.txt; ln -s work.txt link
echo 'All is well.' > .drudge/PR.md)sh",
      R"(agent.env = ['CHECKOUT', 'PASSED']
sandbox.read_only = ['~/.npmrc']
[[repositories]]
copy = ['.env']
setup = ['echo set-up > made-by-setup; mkdir -p ~/bin; echo "echo the tool" > ~/bin/tool; chmod +x ~/bin/tool; echo ~/bin >> $DRUDGE_PATH']
verify = ['test ! -e $CHECKOUT && grep set-up link && hostname'])"};
  world.env["CHECKOUT"] = world.repository();
  world.env["PASSED"] = "passed 'in' $whole";
  put(world.repository() / ".git/hooks/pre-commit", "#!/bin/sh\necho hooked on $(hostname)\n");
  world.sh("echo KEY=1 > .env; echo .env > .git/info/exclude; echo registry > ~/.npmrc; git tag v1");
  const Answer task = world.finish();
  CHECK(task.each("sessions", "outcome") == "finished finished");
  CHECK(world.run_file(0, "stream.jsonl") == "the tool\nKEY=1\nregistry\nv1\npassed 'in' $whole\n");
  CHECK_THAT(world.run_file(0, "commit.log"), Has("hooked on one") || Has("hooked on two"));
  CHECK(task["summary"] == "All is well.");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("git ls-files; cat link; git status --porcelain; git fsck --no-dangling") ==
        "drudge.toml\nlink\nwork.txt\nset-up");

  CHECK(world.jobs().size() == 1);
  world.ok({"drudger", "nuke", "1"});
  CHECK(world.jobs().empty());
}

TEST_CASE("an agent whose stream drops is ended on its node, and its work is kept") {
  const int signal = GENERATE(SIGKILL, SIGSTOP);
  const OnCluster world{lingers};
  world.launch();
  REQUIRE(is_lingering());
  // The host's side is kept from tidying up, so that the node is seen to do it alone.
  const pid_t carrier = world.carrier();
  const std::string dial = world.sh(fmt::format("cut -d' ' -f4 /proc/{}/stat", carrier));
  world.sh("kill -STOP " + dial);
  kill(carrier, signal);
  wait_until([] { return !is_lingering(); });
  world.sh("kill -CONT " + dial);

  const Answer interrupted = world.wait_for_state("READY/queued");
  CHECK(interrupted["sessions/0/outcome"] == "interrupted");
  CHECK_THAT(interrupted["reason"], Has("its stream dropped; the work so far is kept"));
  const Answer finished = world.ok({"task", "run", "T-1", "--wait"});
  CHECK(world.sh(fmt::format("git log --format=%s main..{0}; git diff --name-only main {0}",
                             finished["branch"])) == "chore: Do the work\nBegun\nhalf.txt\nwhole.txt");
}

TEST_CASE("a stop, or the death of every process here, ends the agent there and keeps its work") {
  const bool is_stopped = GENERATE(true, false);
  const OnCluster world{lingers};
  world.launch();
  is_stopped ? void(world.ok({"stop", "T-1"})) : world.kill_everything();
  wait_until([] { return !is_lingering(); });
  world.ok({"reconcile"});
  world.wait_for_state(is_stopped ? "BLOCKED/stopped" : "READY/queued");
  world.ok({"task", is_stopped ? "resume" : "run", "T-1", "--wait"});
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat half.txt whole.txt") == "half\nwhole");
}

TEST_CASE("a conflict is resolved on a node") {
  const OnCluster world{
      R"(if [ $DRUDGE_SESSION_KIND = conflict ]; then git status --porcelain; echo both > README.md
else echo theirs > README.md; fi)"};
  world.finish();
  world.sh("echo ours > README.md; git commit -qam Ours");
  world.accept();
  world.wait_for_state("REVIEW/awaiting_decision");
  CHECK(world.run_file(1, "stream.jsonl") == "UU README.md\n");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat README.md") == "both");
}

TEST_CASE(
    "what an agent leaves off its branch is kept, and neither moves the user's branches nor runs here") {
  OnCluster world{R"sh(if [ $DRUDGE_TASK_ID = T-2 ]; then git status --porcelain; git stash list; ls; exit; fi
task=$(git branch --show-current)
git switch -q main; git commit -q --allow-empty -m 'On main'; git switch -q $task
echo stashed >> README.md; git stash -q
git init -q nested; echo nested > nested/inner.txt
printf '#!/bin/sh\ntouch %s/ran\n' $CHECKOUT > .git/hooks/post-checkout; chmod +x .git/hooks/*
rm -r .drudge; ln -s $CHECKOUT .drudge; echo work > work.txt; exit 1)sh",
                  "agent.env = ['CHECKOUT']"};
  world.env["CHECKOUT"] = world.repository();
  const std::string before = world.sh("git rev-parse main");
  CHECK(world.run().state() == "BLOCKED/failed");
  CHECK(world.sh("git rev-parse main; git stash list; git status --porcelain") == before);
  const std::string kept = world.sh("git log -p --cc --glob=refs/drudge/parked");
  CHECK_THAT(kept, Has("On main") && Has("stashed") && Has("inner.txt") && Has("work.txt"));
  world.finish();
  CHECK(world.run_file(0, "stream.jsonl", "T-2") == "README.md\ndrudge.toml\n");
}

TEST_CASE("submodules and sparse folders go out, and work in them comes back") {
  const OnCluster world{"ls; cat library/code.txt; echo changed > library/code.txt; exit 1",
                        "[[repositories]]\nsparse = ['wanted', 'library']"};
  world.sh(R"(git init -q ../library; echo code > ../library/code.txt; git -C ../library add .
git -C ../library commit -qm Library; git -c protocol.file.allow=always submodule -q add ../library
mkdir wanted unwanted; touch wanted/a unwanted/b; git add .; git commit -qm More)");
  world.run();
  CHECK(world.run_file(0, "stream.jsonl") == "README.md\ndrudge.toml\nlibrary\nwanted\ncode\n");
  CHECK(world.sh("git show $(git for-each-ref --format='%(refname)' refs/drudge/parked):code.txt") ==
        "changed");
}

TEST_CASE("a link that an agent calls a submodule does not lead the host into the user's checkout") {
  OnCluster world{R"sh([ ! -L way ] || exit 0
ln -s $CHECKOUT way; git config -f .gitmodules submodule.way.path way; git add .; git commit -qm Way; exit 1)sh",
                  "agent.env = ['CHECKOUT']"};
  world.env["CHECKOUT"] = world.repository();
  world.sh("echo mine > untracked.txt");
  CHECK(world.run().state() == "BLOCKED/failed");
  CHECK(world.ok({"task", "resume", "T-1", "--wait"})["status"] == "REVIEW");
  CHECK(world.sh("cat untracked.txt; git branch --show-current") == "mine\nmain");
}

TEST_CASE("work on a node that was out of reach is kept by the Drudger's next session") {
  const std::string other_settings = GENERATE("", "sandbox.memory = '300m'");
  const OnCluster world{lingers};
  const fs::path client = world.scratch() / "bin" / "reach";
  put(client, fmt::format("#!/bin/sh\n[ ! -e {}/away ] && exec {}/bin/nomad \"$@\"\n",
                          world.scratch().string(), lab().string()));
  const std::string settings = fmt::format("sandboxes.nomad.program = '{}'\n", client.string());
  world.set_settings(settings);
  world.launch();
  world.release("away");
  kill(world.carrier(), SIGKILL);
  world.wait_for_state("READY/queued");
  CHECK_FALSE(world.drudge({"task", "run", "T-1"}).ok());

  fs::remove(world.scratch() / "away");
  world.set_settings(settings + other_settings);
  world.launch("Other work");
  CHECK_THAT(world.sh("git log -p --cc --glob=refs/drudge/parked"), Has("Begun") && Has("half.txt"));
}

TEST_CASE("a login that is refreshed on a node reaches the user, and checks do not see it") {
  const OnCluster world{
      R"(login=~/.claude/.credentials.json; sed -i s/token-old/token-new/ $login; echo started
until grep -q token-mine $login; do sleep 0.05; done; echo work > work.txt
echo '{"type": "result", "subtype": "success", "result": "Done."}')",
      "agent.harness = 'claude'\nagents.claude.program = 'agent'\n"
      "[[repositories]]\nverify = ['! grep -r token- ~']"};
  const fs::path login = world.scratch() / "home/.claude/.credentials.json";
  put(login, R"({"claudeAiOauth": {"refreshToken": "token-old"}})");
  world.launch();
  wait_until([&] { return contains(read_file(login), "token-new"); });
  put(login, R"({"claudeAiOauth": {"refreshToken": "token-mine"}})");
  CHECK(world.wait_for_state("REVIEW/awaiting_decision").each("sessions", "outcome") == "finished finished");
}

TEST_CASE("each real agent merges a task from a node") {
  const std::string harness = GENERATE("claude", "codex", "opencode");
  CAPTURE(harness);
  const RealAgent agent{harness, {{runs("hostname > node.txt"), says("Done.")}}};
  OnCluster world{"", fmt::format("agent.harness = '{0}'\nagents.{0}.program = '{1}'", harness,
                                  agent.program().string())};
  world.adopt(agent.environment());
  CHECK(world.finish()["tokens"] == "2500");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(contains(Strings{"one", "two"}, world.sh("cat node.txt")));
}

TEST_CASE("what a cluster cannot do is refused by name") {
  const auto [settings, words] = GENERATE(table<std::string, std::string>({
      {"sandbox.network = 'model'", "sandbox.network is model, which the sandbox nomad cannot enforce"},
      {"sandbox.image = 'some'", "the driver raw_exec takes no image"},
      {"sandbox.read_only = ['/usr/share']", "cannot show /usr/share"},
      {"agents.command.argv = ['absent']", "the sandbox nomad has no absent"},
      {"sandboxes.nomad.address = 'http://127.0.0.1:1'", "connection refused"},
      {"sandboxes.nomad.constraints = ['agents']", "has no operator"},
      {"sandbox.memory = '900g'\nsandboxes.nomad.place_seconds = 3", "nodes short of memory"},
      {"sandboxes.nomad = {constraints = ['${node.class} = gpu'], place_seconds = 3}",
       "nodes ruled out by ${node.class} = gpu"},
  }));
  const OnCluster world{"", settings};
  const Answer answer = world.run();
  CHECK_FALSE(answer.ok());
  CHECK_THAT(answer.out, Has(words));
}

TEST_CASE("doctor sees the cluster, and the plugin passes the suite of every sandbox") {
  OnCluster world{""};
  CHECK_THAT(finding(world.drudge({"doctor"}), "sandbox"), Has("raw_exec on 2 nodes"));
  world.env["NOMAD_ADDR"] = variable("NOMAD_ADDR").value();
  world.env["PATH"] += ":" + (lab() / "bin").string();
  const Answer report =
      world.ok({"plugin", "check", World::program().parent_path() / "plugins/drudge-sandbox-nomad.so",
                "--live", "--option", "driver=raw_exec"});
  CHECK(report.each("checks", "result") == "passed passed passed passed passed passed");
}

TEST_CASE("twenty tasks merge across both clients, although one is killed on the way") {
  const OnCluster world{R"(echo started; hostname > $DRUDGE_TASK_ID.txt
if [ $(hostname) = two ] && [ ${DRUDGE_TASK_ID#T-} -gt 8 ]; then touch $FLAGS/on-two; hold never; fi)",
                        "limits.drudgers = 4\nmerge.policy = 'auto'\n"
                        "[[repositories]]\nverify = ['test -e $DRUDGE_TASK_ID.txt']"};
  for (int number = 1; number <= 20; ++number) world.add(fmt::format("Task {}", number), {"--queue"});
  const pid_t work = world.start({"work"});
  OnCluster::wait_for_flag("on-two");
  world.sh(fmt::format("kill -KILL $(cat {}/two.pid)", lab().string()));
  for (int done = 1; done <= 20; ++done)
    wait_until(
        [&] { return std::stoi(world.sql("SELECT count(*) FROM tasks WHERE status = 'DONE'")) >= done; });
  CHECK(wait_for(work) == 0);
  CHECK(world.sh("ls T-*.txt | wc -l; git rev-list --count main; cat T-*.txt | sort -u") ==
        "20\n21\none\ntwo");
  CHECK(world.sql("SELECT count(*) > 0 FROM sessions WHERE outcome = 'interrupted' AND kind = 'implement'") ==
        "1");
  CHECK(world.drudge({"replay", "--all"}).ok());
  world.sh((lab() / "boot two").string());
  wait_until([&] { return world.nomad("node status | grep -c ' ready'") == "2"; });
}
