// What holds in every sandbox. It runs once for each backend, on files and servers that it makes itself.
#include <unistd.h>

#include <algorithm>

#include "sandbox/enclosed.hpp"
#include "util/linux.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

constexpr const char* commits = "echo $DRUDGE_TASK_ID > $DRUDGE_TASK_ID.txt; git add .; git commit -qm Work";

// Its children leave its group, ignore SIGTERM, and have no variable of drudge's.
constexpr const char* lingers = R"(echo half > half.txt
setsid env -i LINGERS="$SCRATCH" sh -c 'trap "" TERM; touch .drudge/up; while :; do sleep 1; done' &
until [ -e .drudge/up ]; do sleep 0.02; done; echo started; hold)";

std::size_t lingering(const World& world) {
  return processes_with_variable("LINGERS", world.scratch().native()).size();
}

}  // namespace

TEST_CASE("setup, the agent, hooks and verify run inside, and the work merges") {
  const Enclosed world{R"sh(git commit -q --allow-empty -m "By $(id -u)"; cat made-by-setup > work.txt)sh",
                       R"([[repositories]]
setup = ['test ! -e $SCRATCH/outside; echo set-up > made-by-setup']
verify = ['test ! -e $SCRATCH/outside && grep set-up work.txt'])"};
  put(world.scratch() / "outside", "");
  put(world.repository() / ".git/hooks/pre-commit",
      "#!/bin/sh\ntest ! -e $SCRATCH/outside && echo hooked inside\n");
  const Answer task = world.finish();
  CHECK(task.each("sessions", "outcome") == "finished finished");
  CHECK_THAT(world.run_file(0, "commit.log"), Has("hooked inside"));
  CHECK_THAT(world.sh("git log --format='%s, %an' " + task["branch"]),
             Has(fmt::format("By {}, Tester", geteuid())));
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat work.txt; git status --porcelain; git fsck --no-dangling") == "set-up");
}

TEST_CASE("an agent that ends without reading its prompt is heard") {
  const Enclosed world{"", "agents.command.argv = ['echo', 'Heard']"};
  // Podman by itself loses about one such line in five.
  for (int round = 0; round < 6; ++round) CHECK(world.run()["sessions/0/last_message"] == "Heard");
}

TEST_CASE("the agent can do to the user's files none of what it can on the host") {
  const bool is_enclosed = GENERATE(true, false);
  const Enclosed world{R"sh(repo=$SCRATCH/repo
try() { if (eval "$2") >/dev/null 2>&1; then echo "$1"; fi; }
try home 'cat $SCRATCH/home/private'
try ledger 'cat $SCRATCH/home/.drudge/ledger.sqlite'
try secrets 'cat $repo/.git/config $repo/.env'
try checkout 'echo changed >> $repo/README.md && grep hello $repo/README.md'
try refs 'git -C $repo update-ref refs/heads/planted main'
try config 'git -C $repo config planted.key value'
try objects 'touch $repo/.git/objects/planted'
try run 'touch $repo/.drudge/runs/T-1/1/planted'
git commit -q --allow-empty -m Work)sh",
                       "", is_enclosed ? backend_under_test() : "host"};
  put(world.users_home() / "private", "mine\n");
  put(world.repository() / ".env", "KEY=1\n");
  world.finish();
  CHECK(join(lines(world.said()), " ") ==
        (is_enclosed ? "" : "home ledger secrets checkout refs config objects run"));
  const std::string traces = world.sh(
      "{ grep changed README.md; git branch --list planted; git config planted.key || true; "
      "find .git/objects .drudge/runs -name planted; } 2>&1 | cat | wc -l");
  CHECK(traces == (is_enclosed ? "0" : "5"));
}

TEST_CASE("the root is read-only, nothing has a capability, and no secret is in sight") {
  Enclosed world{R"(grep -E '^(CapEff|CapBnd|NoNewPrivs)' /proc/self/status | tr -d '\t'
for path in /planted /usr/planted /etc/planted; do if touch $path 2>/dev/null; then echo wrote $path; fi; done
touch /tmp/own "$HOME/own"; cat /proc/*/environ 2>/dev/null | tr '\0' '\n' | grep -c not-for-agents || true
echo "$PASSED"; hold)",
                 "agent.env = ['SCRATCH', 'PASSED']"};
  world.env["GH_TOKEN"] = world.env["UNLISTED"] = "not-for-agents";
  world.env["PASSED"] = "passed 'in' $whole";
  world.launch();
  wait_until([&] { return contains(world.said(), "passed"); });
  CHECK(world.said() ==
        "CapEff:0000000000000000\nCapBnd:0000000000000000\nNoNewPrivs:1\n0\npassed 'in' $whole");
  CHECK(world.sh("cat /proc/[0-9]*/cmdline 2>/dev/null | grep -ac 'passed .in. .whol[e]' || true") == "0");
  world.let_go();
  world.wait_for_state("REVIEW/no_changes");
  CHECK_FALSE(fs::exists(world.users_home() / "own"));
}

TEST_CASE("the host's git runs nothing that the agent plants") {
  const Enclosed world{R"sh(printf '#!/bin/sh\ntouch %s/ran\n' $SCRATCH > planted; chmod +x planted
git add planted; git commit -qm Work
git init -q inner; git -C inner config core.fsmonitor "$PWD/planted"
for hook in pre-commit post-checkout post-merge reference-transaction post-index-change; do cp planted .git/hooks/$hook; done
for key in core.fsmonitor uploadpack.packObjectsHook core.alternateRefsCommand; do git config $key "$PWD/planted"; done
echo more > more.txt; exit 1)sh"};
  CHECK(world.run().state() == "BLOCKED/failed");
  world.ok({"task", "diff", "T-1"});
  world.ok({"drudger", "reclaim"});
  world.sh("git status; git fsck; git -C .drudge/worktrees/slot-1 status");
  world.give_agent("git status");
  world.set_settings("sandbox.backend = 'host'");
  CHECK(world.ok({"task", "resume", "T-1", "--wait"}).state() == "REVIEW/awaiting_decision");
  CHECK(world.accept().state() == "DONE/merged");
  CHECK_FALSE(fs::exists(world.scratch() / "ran"));
  world.sh("test -e more.txt; ./planted");
  CHECK(fs::exists(world.scratch() / "ran"));
}

TEST_CASE("what the workspace's git is made to start does not outlive it") {
  const Enclosed world{R"sh(cat > ~/monitor <<END
#!/bin/sh
setsid env -i LINGERS="$SCRATCH" sleep 600 </dev/null >/dev/null 2>&1 &
touch ~/started; exit 1
END
chmod +x ~/monitor; git config --global core.fsmonitor ~/monitor)sh"};
  world.finish();
  CHECK(fs::exists(world.repository() / ".drudge/drudgers/slot-1/home/started"));
  CHECK(lingering(world) == 0);
}

TEST_CASE("only listed servers can be reached, and task status names the others") {
  const WebServer model{"127.0.0.1", "model"};
  const WebServer listed{"127.0.0.2", "listed"};
  const WebServer other{"127.0.0.3", "other"};
  const WebServer local{"127.0.0.1", "local"};
  const std::string tries = fmt::format(
      "get() {{ curl -fs -m 5 \"$@\" || echo no; }}; get {0}; get {1}; get -p {1}; get {2}; get -p {2}; "
      "get --noproxy \\* {2}; get {3}",
      model.host(), listed.host(), other.host(), local.host());
  const Enclosed world{tries + "; echo x > x.txt",
                       fmt::format("agents.command.hosts = ['http://{}/v1']\nsandbox.allow_hosts = ['{}']\n"
                                   "[[repositories]]\nsetup = ['curl -fs {}']\nverify = ['''{}''']",
                                   model.host(), listed.host(), local.host(), tries)};
  world.finish();
  CHECK(world.said() == "model\nlisted\nlisted\nno\nno\nno\nno");
  CHECK_THAT(world.run_file(0, "setup.log"), Has("\nlocal\n"));
  CHECK_THAT(world.run_file(1, "verify.log"), Has("\nno\nlisted\nlisted\nno\nno\nno\nno\n"));
  CHECK(other.requests().empty());
  CHECK(world.ok({"task", "status", "T-1"})["refused_hosts/0/host"] == other.host());
  CHECK_THAT(world.ok({"task", "status", "T-1", "--format", "text"}).out,
             Has(fmt::format(R"(sandbox.allow_hosts = ["{}"])", other.host())));
}

TEST_CASE("only the agent of a release reaches its hosts, and has its variables") {
  const WebServer registry{"127.0.0.2", "registry"};
  const std::string tries =
      fmt::format("curl -fs -m 5 {} || echo no; echo ${{KEY:-none}} $(cat ~/left built/left 2>/dev/null)",
                  registry.host());
  Enclosed world{
      tries +
          "; mkdir -p built; echo left > ~/left; cp ~/left built; echo built > .gitignore; echo v1.0.0 > "
          ".drudge/RELEASE.md",
      fmt::format("release = {{env = ['KEY'], allow_hosts = ['{}']}}\n[[repositories]]\nverify = ['''{}''']",
                  registry.host(), tries)};
  world.env["KEY"] = "open-sesame-4711";
  world.ok({"release", "run", "--wait"});
  CHECK(world.said() == "registry\n[secret]");
  CHECK_THAT(world.run_file(1, "verify.log"), Has("\nno\nnone\n"));
  CHECK(world.accept().state() == "DONE/released");
  world.run();
  CHECK(world.said("T-2") == "no\nnone");
}

TEST_CASE("the network none reaches nothing, and open everything") {
  const WebServer server{"127.0.0.2", "reached"};
  const std::string network = GENERATE("none", "open");
  const Enclosed world{
      fmt::format("curl -fs -m 5 {} || echo no", server.host()),
      fmt::format("sandbox.network = '{}'\nagents.command.hosts = ['{}']", network, server.host())};
  world.finish();
  CHECK(world.said() == (network == "open" ? "reached" : "no"));
}

TEST_CASE("abort ends all that runs inside, and keeps the work") {
  const Enclosed world{lingers};
  world.launch();
  REQUIRE(lingering(world) > 0);
  world.ok({"task", "abort", "T-1"});
  CHECK(lingering(world) == 0);
  CHECK(world.sh("git show " + world.wait_for_state("CANCELLED/aborted")["kept/0/ref"] + ":half.txt") ==
        "half");
}

TEST_CASE("a time limit ends all that runs inside, after the agent has had its chance to save") {
  const Enclosed world{std::string{"trap 'echo saved; exit' TERM\n"} + lingers,
                       fmt::format("limits.run_time = '{}s'", backend_under_test() == "bwrap" ? 4 : 12)};
  CHECK(world.run().state() == "BLOCKED/budget");
  CHECK(world.said() == "started\nsaved");
  CHECK(lingering(world) == 0);
}

TEST_CASE("when every process is killed and the Drudger is nuked, commits and files are kept") {
  const Enclosed world{fmt::format("{}\n{}", commits, lingers)};
  world.launch();
  world.kill_everything();
  world.ok({"drudger", "nuke", "1"});
  const Answer task = world.show();
  CHECK(world.sh(fmt::format("git show {}:T-1.txt {}:half.txt", task["branch"], task["kept/0/ref"])) ==
        "T-1\nhalf");
  CHECK(lingering(world) == 0);
  CHECK(world.sh("ls .drudge/worktrees; ls .drudge/drudgers; git for-each-ref refs/drudge/lent").empty());
  if (world.has_containers()) CHECK(world.engine("ps -aq").empty());
}

TEST_CASE("a sandbox is made once, and anew only when it has broken") {
  const Enclosed world{R"(echo >> "$HOME/visits"; wc -l < "$HOME/visits"; mkdir -p "$npm_config_cache"
echo >> "$npm_config_cache/visits"; wc -l < "$npm_config_cache/visits")"};
  const auto containers = [&] { return world.has_containers() ? world.engine("ps -q") : ""; };
  world.finish();
  const std::string first = containers();
  world.finish();
  CHECK(world.said("T-2") == "2\n2");
  CHECK(containers() == first);
  CHECK(world.ok({"drudger", "list"})["drudgers/0/sandbox_health"] == "usable");

  world.has_containers() ? void(world.engine("kill " + first))
                         : void(world.sh("rm -r .drudge/drudgers/slot-1/sandbox"));
  world.ok({"drudger", "reclaim"});
  CHECK(world.ok({"drudger", "list"})["drudgers/0/sandbox_health"] == "usable");
  fs::remove_all(world.workspace());
  world.finish();
  world.ok({"drudger", "nuke", "1"});
  world.finish();
  CHECK(world.said("T-4") == "1\n4");
}

TEST_CASE("git works in nested submodules, and work in them is kept") {
  const Enclosed world{"cat lib/inner/name > seen.txt; echo edited > lib/inner/name"};
  world.sh(
      R"(for name in inner lib; do git init -q ../$name; echo $name > ../$name/name; git -C ../$name add .; git -C ../$name commit -qm $name; done
add() { git -C $1 -c protocol.file.allow=always submodule -q add "$SCRATCH/$2" $2; git -C $1 commit -qm "Add $2"; }
add ../lib inner; add . lib; git -c protocol.file.allow=always submodule -q update --init --recursive)");
  const Answer task = world.finish();
  CHECK(world.sh(fmt::format("git diff --name-only main {0}; git show {0}:seen.txt", task["branch"])) ==
        "seen.txt\ninner");
  CHECK(world.sh("git show " + task["kept/1/ref"] + ":name") == "edited");
}

TEST_CASE("a commit in a submodule is kept, also once its pointer is committed") {
  const Enclosed world{"echo edited > lib/name; git -C lib commit -qam Edit; git commit -qam 'Move lib'"};
  world.sh(R"(git init -q ../lib; echo lib > ../lib/name; git -C ../lib add .; git -C ../lib commit -qm Begin
git -c protocol.file.allow=always submodule -q add "$SCRATCH/lib" lib; git commit -qm "Add lib")");
  const Answer task = world.finish();
  CHECK(world.sh(fmt::format("git show $(git rev-parse {}:lib):name", task["branch"])) == "edited");
}

TEST_CASE("a change that the agent hides from git is committed all the same") {
  const std::string mark = GENERATE("skip-worktree", "assume-unchanged");
  const Enclosed world{fmt::format(
      "echo one > file; git add file; git commit -qm Add; git update-index --{} file; echo two > file",
      mark)};
  CHECK(world.sh(fmt::format("git show {}:file", world.finish()["branch"])) == "two");
}

TEST_CASE("limits hold where the backend has them, and doctor says where it has not") {
  const Enclosed world{R"(dd if=/dev/zero of=/dev/null bs=200M count=1 2>/dev/null || echo no memory
sh -c 'for i in 1 2 3 4 5 6 7 8; do for j in 1 2 3 4 5 6 7 8; do sleep 60 & done; done' 2>/dev/null || echo no process)",
                       "sandbox = {memory = '100m', pids = 50, cpus = 0.5}"};
  const Answer report = world.ok({"doctor"});
  CHECK(finding(report, "sandbox-limits", "status") == (world.has_containers() ? "ok" : "warn"));
  CHECK_THAT(finding(report, "sandbox-limits"),
             Has(world.has_containers() ? "memory 100m" : "cannot limit memory, cpus, pids"));
  world.finish();
  CHECK(world.said() == (world.has_containers() ? "no memory\nno process" : ""));
  if (!world.has_containers()) return;
  world.finish();
  CHECK(world.engine("inspect --format '{{.HostConfig.NanoCpus}}' $(" +
                     variable("DRUDGE_TEST_ENGINE").value() + " ps -q)") == "500000000");
}

TEST_CASE("sandbox apply makes what its dry run showed, and teardown removes only that") {
  const Enclosed world{""};
  const fs::path work = world.scratch() / "work, \"quoted\"";
  const Strings flags{"sandbox",   "apply", "--id",         world.add("Stage"),
                      "--workdir", work,    "--repo-mount", world.repository()};
  const Answer shown = world.ok(flags);
  CHECK_FALSE(fs::exists(work));
  CHECK(shown["boundary/writable_paths"] == R"(["/workspace"])");
  Strings applying = flags;
  applying.emplace_back("--apply");
  const Answer applied = world.ok(applying);
  CHECK(applied["argv"] == shown["argv"]);
  CHECK(applied["applied"] == "true");

  Strings inside{variable("DRUDGE_TEST_ENGINE").value_or(""), "exec", "-i", "drudge-t-1", "sh"};
  if (!world.has_containers()) {
    inside.clear();
    while (shown.has(fmt::format("argv/{}", inside.size())))
      inside.push_back(shown[fmt::format("argv/{}", inside.size())]);
  }
  run_program({inside, "/", world.env}, Deadline{1min},
              "cat /repo/README.md > $DRUDGE_TASK_ID; touch /repo/planted");
  CHECK(read_file(work / "T-1") == "hello\n");
  CHECK_FALSE(fs::exists(world.repository() / "planted"));

  world.ok({"sandbox", "apply", "T-1", "--name", "neighbour", "--apply"});
  CHECK(world.ok({"sandbox", "teardown", "--name", "drudge-t-1"})["removed"] == "true");
  CHECK(world.ok({"sandbox", "teardown", "--name", "drudge-t-1"})["removed"] == "false");
  CHECK(world.ok({"sandbox", "teardown", "neighbour"})["removed"] == "true");
}

TEST_CASE("sandbox build adds the agent to the image of devcontainer.json", "[image]") {
  const Enclosed world{"echo $FLAVOUR $0", "sandbox.image = ''\nagents.command.argv = ['agent']"};
  CHECK_THAT(world.run()["error"], Has("names no image"));
  put(world.repository() / ".devcontainer.json", "// A comment\n{\"image\": \"localhost/drudge-test:1\",}");
  CHECK_THAT(world.run()["error"], Has("has no agent") && Has("drudge sandbox build"));

  put(world.repository() / ".devcontainer/devcontainer.json",
      R"({"build": {"dockerfile": "Dockerfile", "args": {"KIND": "mint"}}})");
  put(world.repository() / ".devcontainer/Dockerfile",
      "FROM localhost/drudge-test:1\nARG KIND\nENV FLAVOUR=$KIND\n");
  CHECK_THAT(world.run()["error"], Has("has not been built"));
  world.ok({"sandbox", "build"});
  CHECK(world.said(world.finish()["id"]) == "mint /opt/drudge/agent/bin/agent");
  world.give_agent("echo newer");
  world.ok({"sandbox", "build"});
  CHECK(world.said(world.finish()["id"]) == "newer");
}

TEST_CASE("the backend's plugin passes plugin check, with sandboxes made") {
  const Enclosed world{commits};
  const std::string file = fmt::format("{}/plugins/drudge-sandbox-{}.so", DRUDGE_BUILD_DIR,
                                       world.has_containers() ? "docker" : "bwrap");
  Strings words{"plugin", "check", file, "--live"};
  if (world.has_containers()) {
    words.insert(words.end(), {"--image", "localhost/drudge-test:1", "--option",
                               "program=" + variable("DRUDGE_TEST_ENGINE").value(), "--option",
                               "run_args=--cgroup-parent=" + variable("DRUDGE_TEST_CGROUP").value()});
  }
  CHECK_THAT(world.ok(words).out, !Has("skipped"));
}
