// Releases on a forge.
#include "forge/hosted.hpp"
#include "support/receiver.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

Answer releases(const Hosted& world) {
  return {{.out = fmt::format(R"({{"all": {}}})", world.forge.special("seenReleases"))}};
}

std::string push_commit(const Hosted& world, const std::string& message) {
  return world.as_maintainer("main",
                             fmt::format("git commit -q --allow-empty -m {}; git push -q; git rev-parse HEAD",
                                         shell_words({message})));
}

// The forge carries the write out, and drudge never hears so.
void kill_at_next_write(const Hosted& world) {
  world.forge.hold_reply();
  const pid_t publish = world.start({"release", "publish"});
  wait_until([&] { return world.forge.has_misbehaved() || !is_running(publish); });
  world.kill_everything();
}

}  // namespace

TEST_CASE("a release is made and notified exactly once, although drudge is killed after each of its writes") {
  const Hosted world{GENERATE(from_range(forge_kinds()))};
  world.as_maintainer("main", "git tag v1.0.0; git push -q origin v1.0.0");
  const std::string commit = push_commit(world, "feat: greet @maintainer");
  CHECK(world.ok({"release", "preview"})["tag"] == "v1.1.0");
  CHECK(world.forge.writes().empty());

  kill_at_next_write(world);
  CHECK(world.forge.writes().back().ends_with("git-receive-pack"));
  push_commit(world, "fix: come later");
  // Gitea may refuse the first request, while it is busy with the tag.
  wait_until([&] {
    kill_at_next_write(world);
    return releases(world)["all"] != "[]";
  });
  const Strings writes = world.forge.writes();
  CHECK(raised(world).empty());

  const Receiver receiver{world, "http", "hook"};
  add_notifier(world, "webhook",
               fmt::format("url = '{}'\nevents = ['release_published']", receiver.address()));
  world.ok({"work"});
  const Answer again = world.ok({"release", "publish", "--tag", "v1.1.0"});
  CHECK(again["published"] == "false");

  CHECK(world.forge.writes() == writes);
  CHECK(releases(world).each("all", "tag") == "v1.1.0");
  CHECK(contains(releases(world)["all/0/body"], "greet @"));
  CHECK(!contains(releases(world)["all/0/body"], "@maintainer"));
  CHECK(world.as_maintainer("main", "git rev-parse v1.1.0^{commit}") == commit);
  wait_until_sent(world);
  CHECK(receiver.each("body/text", 1) == "repo v1.1.0 is released.\n" + again["url"]);
  CHECK(contains(again["url"], "v1.1.0"));
  CHECK(contains(world.ok({"release", "publish"})["url"], "v1.1.1"));
}

TEST_CASE("a release that CI has made meanwhile is taken as it is") {
  const Hosted world{GENERATE(from_range(forge_kinds()))};
  kill_at_next_write(world);
  world.forge.publish_release("v0.1.0");

  world.forge.fail_with(503);
  CHECK(world.drudge({"release", "publish"}).exit_code == 3);
  CHECK(world.ok({"release", "list"})["releases/0/published_at"] == "null");
  world.forge.fail_with(0);
  CHECK(contains(world.ok({"release", "publish"})["url"], "v0.1.0"));
  CHECK(releases(world).each("all", "tag") == "v0.1.0");
  CHECK(raised(world) == "release_published");
}

TEST_CASE("a release run's commits go through a pull request, and a later merge releases itself", "[once]") {
  const Hosted world{
      GENERATE(from_range(forge_kinds())),
      adds_a_line + "echo v1.0.0-rc.1 > .drudge/RELEASE.md; git add -A; git commit -qm 'feat: work'",
      "release.auto = true"};
  world.ok({"release", "run"});
  world.forge.merge("maintainer", world.pull_at_head().number);
  world.forge.special("dropEachNewReply");
  start_daemon(world);
  const Answer done = world.wait_for_state("DONE/released");
  CHECK(contains(world.sql("SELECT data FROM events WHERE type = 'task.blocked'"), "tool"));
  CHECK(world.as_maintainer("main", "git rev-parse v1.0.0-rc.1^{commit}") == done["changes/0/merged"]);

  world.forge.merge("maintainer", world.open_pull("T-2").number);
  wait_until([&] { return world.sql("SELECT count(published_at) FROM releases") == "2"; });
  CHECK(releases(world).each("all", "tag") == "v0.1.0 v1.0.0-rc.1");
  CHECK(world.ok({"release", "list"}).each("releases", "actor") == "release.auto tester");
  CHECK(world.as_maintainer("main", "git tag --points-at HEAD") == releases(world)["all/0/tag"]);
}
