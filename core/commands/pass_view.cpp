#include "commands/pass_view.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/passes.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/answers.hpp"
#include "util/error.hpp"

namespace drudge {
namespace {

PassView view_of(const Pass& pass, const Task& task, const Changes& changes, const Sessions& sessions) {
  const bool is_done = pass.state == PassState::done;
  const auto session = std::ranges::find(sessions, pass.session_id.value_or(SessionId{}), &Session::id);
  return {.kind = pass.kind == SessionKind::check ? "tests" : name_of(pass.kind),
          .state = name_of(pass.state == PassState::cut_short ? PassState::failed : pass.state),
          .error = pass.error,
          .session_id = pass.session_id,
          .harness = session == sessions.end() ? "" : session->harness,
          .created = pass.created,
          .current = pass.is_current(task, changes),
          .truncated = pass.truncated,
          .question = pass.question,
          .answer = pass.answer,
          .text = is_done ? answer_in_words(pass) : "",
          .objection = is_done ? objection_of(pass) : ""};
}

}  // namespace

PassesView view_passes(const Ledger& ledger, const Task& task, const Sessions& sessions) {
  const Passes passes = passes_of(ledger, task.id);
  const Changes changes = passes.empty() ? Changes{} : changes_of(ledger, task.id);
  // A failed try does not hide an answer that still stands.
  const auto newest = [&](SessionKind kind) -> std::optional<PassView> {
    const Pass* pass = latest(passes, kind);
    if (pass == nullptr) return std::nullopt;
    const Pass* done = latest_done(passes, kind);
    const bool stands =
        pass->state != PassState::working && done != nullptr && done->is_current(task, changes);
    return view_of(stands ? *done : *pass, task, changes, sessions);
  };
  PassesView view{newest(SessionKind::triage), newest(SessionKind::split), newest(SessionKind::plan),
                  newest(SessionKind::judge),  newest(SessionKind::audit), newest(SessionKind::check)};
  if (view.tests && view.tests->text.empty()) view.tests.reset();
  for (const Pass& pass : passes) {
    if (pass.kind == SessionKind::ask) view.questions.push_back(view_of(pass, task, changes, sessions));
  }
  return view;
}

PassView view_pass(const Ledger& ledger, const TaskId& task, const std::string& pass) {
  const Passes passes = passes_of(ledger, task);
  const auto found = std::ranges::find(passes, pass, &Pass::id);
  if (found == passes.end()) throw NotFound{fmt::format("{} has been removed", task)};
  return view_of(*found, get_task(ledger, task), changes_of(ledger, task), sessions_of(ledger, task));
}

void render_pass(Page& page, const PassView& pass) {
  std::string heading = pass.question.empty() ? upper(pass.kind.substr(0, 1)) + pass.kind.substr(1)
                                              : "Asked: " + clip(first_line(pass.question), 200);
  if (!pass.harness.empty()) heading += fmt::format(" ({})", pass.harness);
  page.section(heading, pass.text);
  if (pass.state == "working") page.line({"  It is still at work.", Tone::active});
  if (pass.state == "failed") page.line({"  It failed: " + pass.error, Tone::bad});
  if (pass.truncated) page.line({"  The diff was too long to give whole.", Tone::faint});
  if (!pass.current) page.line({"  The task or its work has changed since.", Tone::faint});
}

void render_passes(Page& page, const PassesView& passes) {
  for_each_member<PassesView>([&](std::string_view, auto member) {
    if constexpr (requires { (passes.*member).has_value(); }) {
      if (passes.*member) render_pass(page, *(passes.*member));
    }
  });
  for (const PassView& question : passes.questions) render_pass(page, question);
}

}  // namespace drudge
