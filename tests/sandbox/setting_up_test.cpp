// Choosing a sandbox, what it shows, and the commands around it.
#include <unistd.h>

#include "sandbox/enclosed.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("init chooses a sandbox where one works, and says so where none does") {
  const Enclosed world{"echo $DRUDGE_SANDBOX", "", ""};
  world.sh("rm drudge.toml");
  CHECK(world.ok({"init"})["sandbox"] == "bwrap");
  CHECK_THAT(world.sh("cat drudge.toml"), Has("backend = \"auto\""));
  world.finish();
  CHECK_THAT(world.said(), Has("drudge-"));
  CHECK_THAT(finding(world.ok({"doctor"}), "sandbox"), Has("bubblewrap") && Has("network model"));

  put(world.scratch() / "bin/bwrap", "#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1\n");
  world.sh("rm drudge.toml");
  const Answer bare = world.ok({"init"});
  CHECK(bare["sandbox"] == "host");
  CHECK_THAT(bare["warnings"], Has("no sandbox works") && Has("No permissions") && Has("run as you"));
  CHECK_THAT(world.sh("cat drudge.toml"), !Has("\nbackend"));
}

TEST_CASE("a sandbox that cannot start is an error, and nothing runs on the host") {
  const Enclosed world{"touch $SCRATCH/ran", "", GENERATE("auto", "bwrap")};
  put(world.scratch() / "bin/bwrap", "#!/bin/sh\necho 'No permissions to create a namespace' >&2; exit 1\n");
  const Answer refused = world.run();
  CHECK(refused.exit_code == 3);
  CHECK_THAT(refused["error"], Has("No permissions"));
  CHECK(finding(world.drudge({"doctor"}), "sandbox", "status") == "fail");
  CHECK_FALSE(fs::exists(world.scratch() / "ran"));
}

TEST_CASE("toolchains and the agent under the home are there to read, and the rest of the home is not") {
  Enclosed world{"", "agents.command.argv = ['own-agent']\nsandbox.read_only = ['~/shared']"};
  const fs::path home = world.users_home();
  put(home / ".nvm/versions/v1/lib/words", "library\n");
  put(home / ".nvm/versions/v1/bin/tool", "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/words\"\n");
  put(home / ".cargo/bin/cargo", "#!/bin/sh\ncat ~/.rustup/version\n");
  put(home / ".rustup/version", "rust\n");
  put(home / ".local/share/own-agent/1.0", R"(#!/bin/sh
tool; cargo; cat ~/shared/notes
cat ~/.cargo/credentials.toml ~/.local/share/keyrings/login ~/.ssh/id ~/tool-beside-secrets 2>/dev/null
for file in ~/shared/notes ~/.cargo/bin/cargo ~/.local/bin/new; do if touch $file 2>/dev/null; then echo wrote $file; fi; done
)");
  put(home / "shared/notes", "notes\n");
  for (const char* secret :
       {".cargo/credentials.toml", ".local/share/keyrings/login", ".ssh/id", "tool-beside-secrets"})
    put(home / secret, "secret\n");
  world.sh("mkdir ~/.local/bin; ln -s ../share/own-agent/1.0 ~/.local/bin/own-agent");
  world.env["PATH"] +=
      fmt::format(":{0}/.nvm/versions/v1/bin:{0}/.cargo/bin:{0}/.local/bin:{0}", home.string());
  world.finish();
  CHECK(world.said() == "library\nrust\nnotes");
}

TEST_CASE("a link in the sandbox's home cannot make the host create a folder") {
  Enclosed world{
      "mv ~/.cargo ~/moved; ln -s /oldroot$SCRATCH/precious ~/.cargo; rm -r ~/moved 2>/dev/null || true"};
  put(world.users_home() / ".cargo/bin/cargo", "#!/bin/sh\n");
  fs::create_directory(world.scratch() / "precious");
  world.env["PATH"] += ":" + (world.users_home() / ".cargo/bin").string();
  world.finish();
  CHECK(fs::is_empty(world.scratch() / "precious"));
}

TEST_CASE("bad sandbox settings are refused at their line") {
  const auto [settings, problem] = GENERATE(table<std::string, std::string>({
      {"sandbox.network = 'modle'", "cannot enforce"},
      {"sandbox = {backend = 'host', verify_network = 'none'}", "cannot enforce"},
      {"sandbox.allow_hosts = ['a b']", "is not a host"},
      {"sandbox.allow_hosts = ['localhost']", "needs a port"},
      {"sandbox.read_only = ['/no/such/folder']", "does not exist"},
      {"sandbox.read_only = ['~']", "would show all of"},
      {"sandbox.memory = 'lots'", "such as 4g"},
      {"sandbox.pids = -1", "negative"},
      {"sandbox.image = '--privileged'", "not an image"},
      {"sandbox.caches.PIP_CACHE_DIR = '../..'", "inside"},
      {"sandboxes.bwrap.progrm = 'x'", "not an option"},
  }));
  const Enclosed world{"", settings};
  const Answer refused = world.run();
  CHECK(refused.exit_code == 2);
  CHECK_THAT(refused["error"], Has("drudge.toml:1") && Has(problem));
}

TEST_CASE("the proxy goes through the machine's own, with its password") {
  const WebServer onward{"127.0.0.2", "onward"};
  const WebServer direct{"127.0.0.3", "direct"};
  Enclosed world{fmt::format("curl -s http://a.drudge.test/x?y -H 'Host: b.test'; curl -s {}; curl -s "
                             "http://drudge.test; env | grep -c 'p%40ss' || true",
                             direct.host()),
                 "sandbox.allow_hosts = ['*.drudge.test', '127.0.0.3']"};
  world.env["http_proxy"] = "http://me:p%40ss@" + onward.host();
  world.env["NO_PROXY"] = "example.org, 127.0.0.3";
  world.finish();
  CHECK(world.said() ==
        "onward\ndirect\ndrudge's sandbox does not allow drudge.test: it is not in sandbox.allow_hosts\n0");
  REQUIRE(onward.requests().size() == 1);
  CHECK_THAT(onward.requests()[0], Has("GET http://a.drudge.test/x?y HTTP/1.1\r\nHost: a.drudge.test\r\n") &&
                                       Has("Proxy-Authorization: Basic bWU6cEBzcw==") && !Has("b.test"));
  CHECK_THAT(direct.requests().at(0), Has("GET / HTTP/1.1") && !Has("Proxy-"));
}

TEST_CASE("a name below a listed domain does not lead to this machine") {
  const WebServer local{"127.0.0.1", "local"};
  // 127.0.0.1 is the only name that ends so and resolves everywhere.
  const Enclosed world{fmt::format("curl -s --noproxy '' -x $http_proxy http://{}", local.host()),
                       "sandbox.allow_hosts = ['*.0.0.1']"};
  world.finish();
  CHECK_THAT(world.said(), Has("Permission denied"));
  CHECK(local.requests().empty());
}

TEST_CASE("on the host backend, sandbox apply shows docker's command and makes nothing") {
  const World world;
  world.add("Stage", {"--id", "M-1001"});
  put(world.scratch() / "bin/docker", "#!/bin/sh\ntouch $SCRATCH/ran\n");
  const Answer shown =
      world.ok({"sandbox", "apply", "--id", "M-1001", "--workdir", "/absolute/path/to/work"});
  CHECK(shown["applied"] == "false");
  CHECK(shown["dry_run"] == "true");
  CHECK(shown["argv"].starts_with(
      R"(["docker","run","-d","--name","drudge-m-1001","--read-only","--network","none",)"));
  CHECK(shown["argv"].ends_with(R"("python:3.12-slim","sleep","infinity"])"));
  CHECK(shown["boundary"] == R"({"capabilities_dropped":["ALL"],"network":"none","read_only_paths":[],)"
                             R"("root_filesystem":"read-only","writable_paths":["/workspace"]})");
  CHECK(shown["note"] == "A sandbox specification is prepared state, not permission to execute.");

  const Answer handed =
      world.ok({"task", "handoff", "M-1001", "--max-bytes", "4000", "--workdir", "/absolute/path/to/work"});
  CHECK(handed["handoff/sandbox/image"] == "python:3.12-slim");
  CHECK(handed["handoff/sandbox/created"] == "false");
  CHECK(handed["handoff/sandbox/argv"] == shown["argv"]);
  CHECK(handed["handoff/sandbox/spec_hash"] == shown["spec_hash"]);

  const Answer fuller = world.ok(
      {"sandbox", "apply", "M-1001", "--image", "node:22", "--repo-mount", "/r", "--evidence-dir", "/e"});
  CHECK(fuller["boundary/read_only_paths"] == R"(["/repo","/evidence"])");
  CHECK_THAT(fuller["argv"], Has("type=bind,source=/r,target=/repo,readonly") && Has("node:22"));
  CHECK(fuller["spec_hash"] != shown["spec_hash"]);
  CHECK_THAT(world.drudge({"sandbox", "apply", "M-1001", "--workdir", "work"})["error"], Has("absolute"));
  CHECK(world.drudge({"sandbox", "apply", "M-9"})["kind"] == "NotFound");
  CHECK(world.drudge({"sandbox", "teardown", "--name=--all"})["kind"] == "ValidationError");
  CHECK_FALSE(fs::exists(world.scratch() / "ran"));
}

TEST_CASE("an engine that refuses fails sandbox apply, and only disappoints teardown") {
  const World world;
  put(world.scratch() / "bin/docker", "#!/bin/sh\necho Cannot connect to the daemon >&2; exit 1\n");
  const Answer refused = world.drudge({"sandbox", "apply", world.add("Stage"), "--apply"});
  CHECK(refused.exit_code == 3);
  CHECK_THAT(refused["error"], Has("Cannot connect"));
  const Answer kept = world.ok({"sandbox", "teardown", "--name", "drudge-t-1"});
  CHECK(kept["removed"] == "false");
  CHECK(kept["container"] == "drudge-t-1");
  CHECK_THAT(kept["stderr"], Has("Cannot connect"));
}

TEST_CASE("a ceiling on money holds an agent inside as it does on the host") {
  const Enclosed world{R"(while :; do echo '{"type": "usage", "cost_usd": 0.25}'; sleep 0.2; done)",
                       "limits.daily_cost_usd = 1"};
  const Answer task = world.run();
  CHECK(task.state() == "READY/waiting_budget");
  CHECK(task.number("cost_usd") <= 1.25);
}

TEST_CASE("a dry run shows the sandbox's command and makes nothing") {
  const Enclosed world{""};
  CHECK_THAT(world.ok({"task", "run", world.add("Work"), "--dry-run"})["argv"],
             Has("bwrap") && Has("--unshare-all"));
  CHECK_FALSE(fs::exists(world.repository() / ".drudge"));
}
