// The whole path from a label to a merge, under the daemon.
#include "forge/hosted.hpp"
#include "support/real_agent.hpp"
#include "support/receiver.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("with a real agent, a labelled issue goes through a red check and a review to its merge") {
  const std::string kind = GENERATE(from_range(forge_kinds()));
  const std::string policy = GENERATE("manual", "auto");
  CAPTURE(kind, policy);
  const RealAgent agent{"claude",
                        {{runs("git mv README.md one.txt"), says("Renamed.")},
                         {runs("cp one.txt two.txt"), says("Fixed the check.")},
                         {runs("cp one.txt three.txt"), says("Added the third.")}}};
  Hosted world{
      kind, "",
      fmt::format("agent = {{harness = 'claude', allow_commands = ['cp']}}\nmerge.policy = '{}'", policy)};
  world.as_maintainer("main", "echo other words > README.md; git commit -qam Newer; git push -q");
  world.env = overlay(
      agent.environment(),
      {{"SCRATCH", world.scratch()}, {"DRUDGE_HOME", world.home()}, {"FORGE_PASS", world.forge.token()}});
  world.add_machine_settings(fmt::format("agents.claude.program = '{}'", agent.program().string()));
  const Receiver hook{world, "http", "hook"};
  add_notifier(world, "webhook",
               fmt::format("url = '{}'\nevents = ['pr_opened', 'pr_merged']", hook.address()));
  world.open_labelled("Rename the README", "It should be called one.txt.");
  start_daemon(world);
  const auto next_head = [&](const std::string& old) {
    wait_until([&] { return !world.forge.pulls().empty() && world.pull().head != old; });
    return world.pull();
  };

  const Seen first = next_head("");
  world.forge.check(first.head, "ci", "failed", "two.txt is missing");
  const Seen second = next_head(first.head);
  world.forge.review_line("reviewer", first.number, "two.txt", "Add a third copy.");
  const Seen third = next_head(second.head);
  world.pass(third);
  if (policy == "manual") {
    world.wait_for_state("REVIEW/awaiting_decision");
    CHECK(world.pull().state == "open");
    world.accept();
  }
  CHECK(world.wait_for_state("DONE/merged").each("sessions", "kind") == "implement fix feedback");
  wait_until([&] { return world.issue().state == "closed" && world.issue().labels.empty(); });
  CHECK(world.pull().state == "merged");
  CHECK(world.issue().comments.size() == 1);
  CHECK(world.as_maintainer("main", "cat one.txt two.txt three.txt | uniq -c | xargs") == "3 other words");
  CHECK_THAT(agent.requests().back(), Has("called one.txt") && Has("two.txt is missing") &&
                                          Has("Add a third copy.") && !Has(world.forge.token()));
  CHECK(hook.each("body/event", 2) == "pr_opened pr_merged");
}
