// A Task's passes as commands show them.
#pragma once

#include "commands/page.hpp"
#include "ledger/ledger.hpp"
#include "model/session.hpp"

namespace drudge {

struct PassView {
  // "tests" for the look at the tests.
  std::string kind;
  // working, done or failed
  std::string state;
  std::string error;
  std::optional<SessionId> session_id;
  std::string harness;
  Instant created;
  // Neither the ticket's words nor the work have changed since.
  bool current = false;
  bool truncated = false;
  std::string question;
  RawJson answer;
  // The answer as Markdown, and what in it holds an automatic merge back.
  std::string text;
  std::string objection;
};
BOOST_DESCRIBE_STRUCT(PassView, (),
                      (kind, state, error, session_id, harness, created, current, truncated, question, answer,
                       text, objection))

// The latest of each kind, and every question.
struct PassesView {
  std::optional<PassView> triage;
  std::optional<PassView> split;
  std::optional<PassView> plan;
  std::optional<PassView> judge;
  std::optional<PassView> audit;
  std::optional<PassView> tests;
  std::vector<PassView> questions;
};
BOOST_DESCRIBE_STRUCT(PassesView, (), (triage, split, plan, judge, audit, tests, questions))

PassesView view_passes(const Ledger& ledger, const Task& task, const Sessions& sessions);
PassView view_pass(const Ledger& ledger, const TaskId& task, const std::string& pass);

void render_pass(Page& page, const PassView& pass);
void render_passes(Page& page, const PassesView& passes);

}  // namespace drudge
