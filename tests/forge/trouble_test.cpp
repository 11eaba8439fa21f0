// A forge that is not set up, is rate limited or loses replies, and a drudge that is killed.
#include <algorithm>

#include "forge/hosted.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// Lets every write happen and lose its reply, or kills drudge just after it. A write that is merely repeated
// gets through.
class Saboteur {
 public:
  Saboteur(const Hosted& world, bool kills) : world_{world}, kills_{kills} {
    kills ? arm() : void(world.forge.special("dropEachNewReply"));
  }

  void sync() {
    const pid_t sync = world_.start({"forge", "sync"});
    wait_until([&] { return !is_running(sync) || (kills_ && world_.forge.has_misbehaved()); });
    if (world_.forge.has_misbehaved()) strike();
    wait_for(sync);
  }

  Strings struck;

 private:
  void arm() { world_.forge.hold_reply(skip_); }

  void strike() {
    world_.kill_everything();
    struck.push_back(world_.sql(
        "SELECT group_concat(substr(key, 1, instr(key, ':') - 1)) FROM effects WHERE state = 'sent'"));
    const std::string progress = world_.sql(
        "SELECT (SELECT count(*) FROM effects), (SELECT max(seq) FROM events), (SELECT group_concat(text || "
        "labels) FROM displays)");
    skip_ = std::exchange(progress_, progress) == progress ? skip_ + 1 : 0;
    arm();
  }

  const Hosted& world_;
  bool kills_;
  int skip_ = 0;
  std::string progress_;
};

}  // namespace

TEST_CASE("with each write's reply dropped, or drudge killed after it, nothing is done twice") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const bool kills = GENERATE(false, true);
  CAPTURE(kills);
  const Hosted world{kind, adds_a_line + "mkdir -p .drudge; echo '- More' > .drudge/FOLLOWUPS.md",
                     "merge.policy = 'auto'\nlimits.attempts = 0"};
  world.open_labelled();
  Saboteur saboteur{world, kills};
  const auto sync_until = [&](const std::function<bool()>& condition) {
    for (const Deadline deadline{2min}; !condition(); saboteur.sync()) {
      if (deadline.passed())
        FAIL(world.sql(
            "SELECT phase, reason FROM tasks; SELECT trouble FROM polls; SELECT key, state FROM effects"));
      if (world.sql("SELECT count(*) FROM tasks WHERE id = 'T-1' AND status = 'READY'") == "1")
        world.ok({"task", "run", "T-1"});
    }
  };
  world.ok({"init"});
  sync_until([&] { return world.sql("SELECT count(*) FROM pulls WHERE number != 0") == "1"; });
  const Seen first = world.pull();
  world.forge.review_line("reviewer", first.number, "T-1.txt", "Once more.");
  sync_until([&] { return world.pull().head != first.head; });
  world.pass(world.pull());
  sync_until([&] {
    return world.sql("SELECT care FROM pulls") == "settled" && world.issue().labels.empty() &&
           world.sql("SELECT count(*) FROM issues") == "2";
  });

  if (!kills)
    CHECK(std::stoi(world.forge.special("droppedReplies")) >=
          std::stoi(world.sql("SELECT count(*) FROM effects")));
  CHECK_THAT(
      kills ? join(saboteur.struck, " ") : world.sql("SELECT substr(key, 1, instr(key, ':')) FROM effects"),
      Has("status") && Has("push") && Has("pull") && Has("issue") && Has("reply") && Has("merge"));
  CHECK(world.show().state() == "DONE/merged");
  CHECK(world.forge.pulls().size() == 1);
  CHECK(world.forge.issues().size() == 2);
  CHECK(world.issue().state == "closed");
  CHECK(world.issue().comments.size() == 1);
  const Seen pull = world.pull();
  CHECK(pull.comments.size() + pull.threads.at(0).comments.size() == 2);
  CHECK(world.as_maintainer("main", "git log --first-parent --format=%B | grep -c '^Task: T-1'") == "1");
  CHECK(world.sql("SELECT group_concat(event) FROM notifications WHERE event LIKE 'pr%'") ==
        "pr_opened,pr_merged");
  CHECK(world.ok({"replay", "--all"})["divergences"] == "[]");
}

TEST_CASE("while the forge is rate limited it gets no request, and tasks still start") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind};
  for (const char* task : {"T-1", "T-2"}) world.open_pull(task);
  world.forge.rate_limit(60);
  CHECK(world.drudge({"forge", "sync"}).exit_code == 3);
  const std::size_t requests = world.forge.requests().size();
  start_daemon(world);
  enqueue(world);
  CHECK_THAT(world.wait_for_state("REVIEW/ci_running", "T-3")["reason"], Has("limit"));
  CHECK_THAT(world.drudge({"forge", "sync"})["error"], Has("rate limited until"));
  CHECK(world.ok({"status"})["warnings"] != "[]");
  world.ok({"pr", "list"});
  CHECK(world.forge.requests().size() == requests);
}

TEST_CASE("an outage is outlasted, and a dead token is told once") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind};
  world.sync();
  world.forge.fail_with(503);
  start_daemon(world);
  enqueue(world);
  world.wait_for_state("REVIEW/ci_running");
  world.forge.fail_with(0);
  wait_until([&] { return world.show()["pull_requests"] != "[]"; });
  world.ok({"daemon", "stop"});

  world.forge.fail_with(401);
  for (int i = 0; i < 2; ++i) CHECK(world.ok({"work"})["warnings"] != "[]");
  CHECK(world.sql("SELECT count(*) FROM notifications WHERE event = 'auth_expired'") == "1");
  CHECK(world.drudge({"doctor"})["failed"] == R"(["forge:."])");
  world.forge.fail_with(0);
  CHECK(world.ok({"doctor"})["failed"] == "[]");
}

TEST_CASE("a self-hosted forge is not contacted until the credentials name it, and init prints the entry") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  Hosted world{kind};
  const fs::path config = world.home() / "config.toml";
  const std::string without = read_file(config).substr(0, read_file(config).find("credentials ="));
  write_file(config, without);
  world.env.insert({{"GH_TOKEN", world.forge.token()},
                    {"GITLAB_TOKEN", world.forge.token()},
                    {"GITEA_TOKEN", world.forge.token()}});
  world.sh("rm drudge.toml");
  const Answer init = world.ok({"init", "--forge", kind, "--verify", "true", "--sandbox", "host"});
  CHECK_THAT(init["warnings/0"],
             Has(fmt::format("[[credentials]]\nurl = \"{}\"\ntoken_env", world.forge.url())));
  CHECK_THAT(init["notes"], Has("waits for your decision"));
  CHECK_THAT(world.drudge({"forge", "sync"})["error"], Has("does not contact"));
  CHECK(world.run().exit_code == 2);
  CHECK(world.forge.requests().empty());

  write_file(config,
             without + fmt::format("credentials = [{{url = '{}/', token_command = 'echo $FORGE_PASS'}}]",
                                   world.forge.url()));
  world.sync();
  world.change_settings("credentials = []");
  CHECK_THAT(world.drudge({"config", "check"})["error"], Has("a project cannot set credentials"));
}

TEST_CASE("a setting that the forge's API cannot serve is refused with the reason", "[once]") {
  const World world{"", "forge = {kind = 'gitea', reruns = 3}"};
  CHECK_THAT(world.drudge({"config", "check"})["error"],
             Has("drudge.toml:1") && Has("cannot run a check again"));
  world.set_settings("forge.kind = 'gitub'");
  CHECK_THAT(world.drudge({"config", "check"})["hint"], Has("did you mean github"));
}

TEST_CASE("a signed webhook makes the next poll due, and no other does") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  Hosted world{kind, "hold never", "forge.poll = '1h'"};
  world.env["HOOK"] = "It's a Secret to Everybody";
  const std::string url = world.ok({"daemon", "start", "--port", "0"})["url"];
  const auto is_an_hour_off = [&] {
    return world.sql("SELECT next_at / 1000 > unixepoch() + 3000 FROM polls") == "1";
  };
  wait_until(is_an_hour_off);
  world.open_labelled();
  const auto post = [&](const std::string& header) {
    return world.sh(shell_words({"curl", "-s", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}",
                                 "-H", header, "-d", "Hello, World!", url + "/api/webhook"}));
  };
  const std::string mac = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
  const std::string header = kind == "gitlab"  ? "X-Gitlab-Token: " + world.env["HOOK"]
                             : kind == "gitea" ? "X-Gitea-Signature: " + mac
                                               : "X-Hub-Signature-256: sha256=" + mac;
  CHECK(post(header + "0") == "401");
  CHECK(is_an_hour_off());
  CHECK(post(header) == "202");
  wait_until([&] { return world.sql("SELECT status FROM tasks") == "IN_PROGRESS"; });
}
