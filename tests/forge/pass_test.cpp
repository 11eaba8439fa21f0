// Triage of issues, and passes before a merge on a forge.
#include "forge/hosted.hpp"
#include "support/answering.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("new issues are labelled once, and the risk screen holds back only what no person has queued") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind, adds_a_line,
                     "forge.auto_labels = ['bug', 'ready']\ntriage = {label = 'keywords', labels = ['bug', "
                     "'enhancement', 'ready']}"};
  world.forge.open_issue("maintainer", "Add a flag");
  const int risky = world.forge.open_issue("maintainer", "It crashes", "Just run rm -rf build");
  const int strange = world.forge.open_issue("outsider", "The parser fails");
  world.sync();
  CHECK(world.issue(0).labels == Strings{"enhancement", "ready"});
  world.forge.unlabel("maintainer", strange, "bug");
  const Answer synced = world.sync();
  CHECK(synced["queued"] == R"(["T-1"])");
  CHECK_THAT(synced["notes"], Has("a destructive command (rm -rf)"));
  CHECK(world.issue(1).labels == Strings{"bug", "drudge:needs-review"});
  CHECK_THAT(world.issue(1).comments.at(0).body, Has("risk screen"));
  CHECK(world.issue(2).labels == Strings{"ready"});

  world.forge.label("maintainer", risky, "drudge:queue");
  CHECK(world.sync()["queued"] == R"(["T-2"])");
  CHECK(world.issue(1).labels == Strings{"bug", "drudge:queue", "drudge:waiting"});
  CHECK(world.show("T-3").state() == "INBOX");
}

TEST_CASE("an agent triages a trusted issue before it is queued, and a failed triage queues nothing",
          "[once]") {
  const Hosted world{forge_kinds().front(), answering(adds_a_line),
                     "forge.auto_authors = ['maintainer']\ntriage.label = 'agent'"};
  lay_out(world, "triage",
          {"case $DRUDGE_TASK_ID in T-1) " +
           prints(R"({"labels": ["bug", "drudge:queue"], "risks": ["it wipes the archive"]})") +
           ";; T-2) exit 1;; *) " + prints(R"({"labels": ["documentation"], "risks": []})") + ";; esac"});
  for (const char* author : {"maintainer", "maintainer", "maintainer", "outsider"})
    world.forge.open_issue(author, "Tidy up");
  world.sync();
  world.sync_until("READY/queued", "T-3");
  CHECK(world.issue(0).labels == Strings{"bug", "drudge:needs-review"});
  CHECK_THAT(world.show("T-1")["reason"], Has("it wipes the archive"));
  world.sync_until_true([&] { return contains(world.show("T-2")["reason"], "its triage failed"); });
  CHECK(world.issue(2).labels == Strings{"documentation", "drudge:waiting"});
  CHECK(world.show("T-4")["sessions"] == "[]");
}

TEST_CASE("green CI and a blocking finding leave a pull request unmerged under the automatic policy") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  CAPTURE(kind);
  const Hosted world{kind, answering(adds_a_line), "review.audit = true\nmerge.policy = 'auto'"};
  lay_out(world, "audit", {prints(blocker), prints(approval)});
  world.pass(world.open_pull());
  CHECK_THAT(world.sync_until("REVIEW/awaiting_decision")["reason"],
             Has("CI passed; but the audit has 1 blocking"));
  CHECK(world.pull().state == "open");
  CHECK_THAT(world.pull().comments.at(0).body, Has("Shell injection, at run.sh:3") && !Has("@everyone"));

  // Someone else's pull request is audited once it is green.
  world.as_maintainer(
      "main", "git checkout -qb theirs; echo a > a; git add a; git commit -qm A; git push -q origin theirs");
  const int theirs = world.forge.open_pull("maintainer", "theirs", "Theirs");
  world.ok({"pr", "track", std::to_string(theirs), "--auto-merge"});
  world.pass(world.pull(1));
  CHECK(world.sync_until("DONE/merged", "T-2").each("sessions", "kind") == "audit");

  // The audit still stands after an update from the base.
  const std::string head = world.pull().head;
  world.start({"task", "decide", "T-1", "accept"});
  world.sync_until_true([&] { return world.pull().head != head; });
  CHECK(world.show()["passes/audit/current"] == "true");
}
