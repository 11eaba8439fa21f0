// Releases with no forge, and the agent's part in them.
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

void commit(const World& world, const std::string& message) {
  world.sh("git commit -q --allow-empty -m " + shell_words({message}));
}

std::string next_tag(const World& world) { return world.ok({"release", "preview"})["tag"]; }

std::string published(const World& world) {
  return world.sql("SELECT count(*) FROM notifications WHERE event = 'release_published'");
}

const std::string reports = R"(printf '# `v2.0.0`\n\nAll new.\n' > .drudge/RELEASE.md; )";

}  // namespace

TEST_CASE("the commits decide the next version, and publishing twice makes one release") {
  const World world;
  CHECK(next_tag(world) == "v0.1.0");
  world.sh("git tag v1.9.0 && git tag -a -m Old v1.10.0 && git tag v3.0.0-rc.1 && git tag 9.0.0");
  CHECK(next_tag(world) == "null");
  commit(world, "docs: explain");
  CHECK(world.ok({"release", "preview"})["bump"] == "null");
  commit(world, "fix(parser): accept `$(two)` digits");
  CHECK(next_tag(world) == "v1.10.1");
  commit(world, "Feat: add dates");
  CHECK(next_tag(world) == "v1.11.0");
  commit(world, "refactor: rename\n\nBREAKING CHANGE: all of it");
  CHECK(next_tag(world) == "v2.0.0");
  CHECK(world.sh("git tag --points-at main").empty());

  const Answer made = world.ok({"release", "publish", "--bump", "minor"});
  CHECK(made["published"] == "true");
  CHECK(world.sh("git tag --points-at main") == "v1.11.0");
  CHECK(contains(world.sh("git cat-file tag v1.11.0"), "## Fixes\n\n- parser: accept `$(two)` digits ("));
  CHECK(world.ok({"release", "publish", "--bump", "minor"})["published"] == "false");
  commit(world, "fix: more");
  CHECK(world.ok({"release", "publish", "--tag", "v1.11.0"})["commit"] == made["commit"]);
  CHECK(contains(world.drudge({"release", "publish", "--tag", "v1.9.0"})["error"], "that tag is on"));
  CHECK(contains(world.drudge({"release", "publish", "--tag=-f1"})["error"], "is not a release's tag"));
  CHECK(published(world) == "1");
  world.set_settings("release.tag_prefix = ''");
  CHECK(next_tag(world) == "10.0.0");
}

TEST_CASE("release.auto releases a merge that matters, and waits out a pause") {
  const World world{R"(echo work > "$DRUDGE_TASK_ID.txt"; cp "$SCRATCH/title" .drudge/PR.md)",
                    merges_itself + "[release]\nauto = true"};
  world.sh("git tag v1.0.0");
  const auto merge = [&](const std::string& title) {
    write_file(world.scratch() / "title", title);
    world.run();
    world.ok({"work"});
    return world.sh("git tag --points-at main");
  };
  CHECK(merge("chore: tidy").empty());
  CHECK(merge("feat: add dates") == "v1.1.0");
  world.ok({"pause"});
  CHECK(merge("fix: mend dates").empty());

  world.sh("git config tag.gpgSign true && git config gpg.program false");
  world.ok({"unpause"});
  world.ok({"work"});
  CHECK(contains(world.sql("SELECT text FROM notifications WHERE event = 'needs_human'"),
                 "could not be released"));
  CHECK(contains(world.ok({"status"})["warnings"], "repo v1.1.1 is not released"));
  world.sh("git config tag.gpgSign false");
  CHECK(world.ok({"release", "publish"})["tag"] == "v1.1.1");
  CHECK(world.ok({"release", "list"}).each("releases", "actor") == "tester release.auto");
  CHECK(published(world) == "2");
}

TEST_CASE("an agent releases by the project's procedure, which is kept for the next one") {
  World world{reports + R"sh(echo "$REGISTRY" > "$SCRATCH/given"; echo 2.0.0 > VERSION
                             echo 'Edit VERSION first.' > .drudge/RELEASE_PLAYBOOK.md)sh",
              "release.env = ['REGISTRY']\n[[repositories]]\nverify = ['test -z \"$REGISTRY\"']"};
  CHECK(contains(world.drudge({"release", "run"})["error"], "release.env names REGISTRY, which is not set"));
  world.env["REGISTRY"] = "key";
  const Answer run = world.ok({"release", "run", "-m", "Make it 2.0.0", "--wait"});
  CHECK(run["task_id"] == "T-1");
  CHECK(run.state() == "REVIEW/awaiting_decision");
  CHECK(run.each("sessions", "kind") == "release check");
  CHECK(world.wait_for_file("given") == "key");
  CHECK(contains(world.run_file(0, "prompt.txt"), "Make it 2.0.0"));
  CHECK(contains(world.drudge({"release", "run"})["error"], "T-1 is not finished"));
  CHECK(contains(world.drudge({"release", "publish"})["error"], "T-1 is not finished"));
  CHECK(world.sh("git tag").empty());

  CHECK(world.accept().state() == "DONE/released");
  CHECK(world.sh("git tag --points-at main --format='%(refname:short) %(contents:body)'") ==
        "v2.0.0 All new.");
  CHECK(world.sh("git show v2.0.0:VERSION") == "2.0.0");
  CHECK(world.ok({"release", "playbook"})["playbook"] == "Edit VERSION first.");
  CHECK(published(world) == "1");

  world.set_agent(R"(echo "other $REGISTRY" > "$SCRATCH/given"; echo work > work.txt)");
  world.run();
  CHECK(world.wait_for_file("given") == "other");
  world.accept("T-2");
  world.set_agent(reports);
  CHECK(contains(world.drudge({"release", "run", "--wait"})["reason"], "v2.0.0, which is an older release"));
  CHECK(contains(world.run_file(0, "prompt.txt", "T-3"),
                 "### playbook from the last release\nEdit VERSION first."));
  world.set_agent("echo v2.0.1 > .drudge/RELEASE.md");
  world.sh("git config tag.gpgSign true && git config gpg.program false");
  CHECK(world.drudge({"task", "resume", "T-3", "-m", "Take the next one", "--wait"}).state() ==
        "BLOCKED/tool");
  world.sh("git config tag.gpgSign false");
  const Answer again = world.ok({"task", "resume", "T-3", "--wait"});
  CHECK(again.each("sessions", "kind") == "release release");
  CHECK(again.state() == "DONE/released");
  CHECK(again["decisions/2/reason"] == "release run");
  CHECK(world.sh("git tag --points-at main") == "v2.0.1");
  CHECK(world.ok({"replay", "T-3"})["consistent"] == "true");
}

TEST_CASE("a release's agent is never started again but by a person") {
  World world{notes_its_start + "hold never",
              "agent.plan_first = true\n[[repositories]]\nverify = ['false']"};
  world.ok({"release", "run"});
  world.kill_everything();
  const auto is_left_alone = [&](const std::string& why) {
    const std::string before = started(world);
    world.ok({"work"});
    const Answer task = world.show();
    INFO(task["reason"]);
    CHECK(task["status"] == "BLOCKED");
    CHECK(contains(task["reason"], why));
    CHECK(started(world) == before);
  };
  const auto resume_with = [&](const std::string& agent) {
    world.set_agent(notes_its_start + agent);
    CHECK(world.drudge({"task", "resume", "T-1", "--wait"}).exit_code == 1);
  };
  is_left_alone("its supervisor died");
  world.ok({"task", "decide", "T-1", "retry"});
  is_left_alone("only a person starts an agent on a release");
  resume_with("echo 'It went well' > .drudge/RELEASE.md");
  is_left_alone("its first line is not a tag");
  resume_with(prints(R"({"type": "refusal", "kind": "rate_limit"})") + "exit 1");
  is_left_alone("is not tried again by itself");
  resume_with(reports);
  is_left_alone("only a person starts an agent on a release");
  CHECK(world.show().each("sessions", "kind") == "release release release release check");

  world.env["DRUDGE_SESSION_ID"] = "some-agent";
  CHECK(world.drudge({"release", "publish"})["error"] == "an agent cannot release");
  CHECK(contains(world.drudge({"task", "resume", "T-1"})["error"], "only a person"));
  CHECK(world.sh("git tag").empty());
}
