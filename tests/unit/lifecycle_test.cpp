#include "model/conclusion.hpp"
#include "pipeline/next_step.hpp"
#include "support/catch.hpp"
#include "workspace/pool.hpp"

using namespace drudge;

namespace {

// The Task after its first Session.
Task after(const Findings& findings, std::optional<Phase> before = Phase::queued) {
  Task task;
  task.attempts = 1;
  task.conversation = Conversation{"agent", "talk"};
  task.move_to(Phase::working);
  Session session{.harness = "agent", .phase_before = before, .attempt_limit = 4};
  Changes changes;
  conclude(session, task, changes, findings);
  return task;
}

Settings with_verify() {
  Settings settings;
  settings.repositories = {{.verify = {"make test"}}};
  return settings;
}

Facts facts_in(Phase phase) {
  Facts facts{.changes = {{.repository = ".", .base = {"base"}, .head = {"head"}, .polished = true}}};
  facts.task.move_to(phase);
  return facts;
}

}  // namespace

TEST_CASE("each phase belongs to its status") {
  std::map<Status, int> phases;
  for (const Phase phase : values_of<Phase>()) ++phases[status_of(phase)];
  CHECK(phases[Status::in_progress] == 6);
  CHECK(phases[Status::blocked] == 11);
  CHECK(status_of(Phase::waiting_checkout) == Status::accepted);
  CHECK(status_of(Phase::accepted) == Status::done);
}

TEST_CASE("a refusal outweighs the exit code, and uses no attempt") {
  const Task task =
      after({.ending = Ending{Stage::agent, Cause::exited, 1}, .digest = {.refusal = event::Refusal{}}});
  CHECK(task.status == Status::ready);
  CHECK(task.attempts == 0);
}

TEST_CASE("a lost conversation is begun again, at no attempt") {
  const Task task = after({.ending = Ending{Stage::agent, Cause::exited, 1},
                           .digest = {.result = event::Result{.ok = false, .unknown_conversation = true}}});
  CHECK(task.phase == Phase::retrying);
  CHECK(task.attempts == 0);
  CHECK(!task.conversation);
}

TEST_CASE("a setup that fails with nobody watching blocks the task rather than looping") {
  const Findings findings{.ending = Ending{Stage::setup, Cause::exited, 1}};
  CHECK(after(findings, Phase::retrying).phase == Phase::tool);
  CHECK(after(findings, std::nullopt).status == Status::inbox);
}

TEST_CASE("work goes to review only once its very head has passed") {
  Facts facts = facts_in(Phase::verifying);
  facts.changes[0].verified = {"older"};
  CHECK(next_step(facts, with_verify()) == Step::check_head);
  facts.drudger_is_free = false;
  CHECK(next_step(facts, with_verify()) == Step::wait);
  facts.changes[0].verified = {"head"};
  CHECK(next_step(facts, with_verify()) == Step::review);
}

TEST_CASE("only the front of the merge line moves, and lands only what has passed") {
  Facts facts = facts_in(Phase::merging);
  facts.first_in_line = false;
  CHECK(next_step(facts, with_verify()) == Step::wait);
  facts.first_in_line = true;
  CHECK(next_step(facts, with_verify()) == Step::make_candidates);
  facts.changes[0].candidate = {"candidate"};
  CHECK(next_step(facts, with_verify()) == Step::check_candidates);
  facts.changes[0].candidate_verified = true;
  CHECK(next_step(facts, with_verify()) == Step::land);
}

TEST_CASE("a Drudger above a lowered cap gets no new task, and ports differ across projects") {
  Settings settings;
  settings.limits.drudgers = 1;
  settings.first_port = 20000;
  const std::vector<Drudger> all{{.project_id = 1, .slot = 1, .port = 20000, .session_id = SessionId{"busy"}},
                                 {.project_id = 1, .slot = 2, .port = 20010}};
  CHECK(!choose_drudger(all, 1, settings, 2));
  CHECK(choose_drudger(all, 2, settings)->port == 20020);
}
