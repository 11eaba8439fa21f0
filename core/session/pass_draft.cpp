#include "session/pass_draft.hpp"

#include <algorithm>

#include "ledger/forge_links.hpp"
#include "ledger/passes.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/answers.hpp"
#include "session/answering.hpp"
#include "session/briefing.hpp"
#include "session/prompt.hpp"
#include "session/recap.hpp"
#include "util/json_codec.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_diff = 96 * KiB;
constexpr std::size_t longest_note = 16 * KiB;

std::string describe_diff(const Project& project, const Changes& changes, Pass& pass) {
  std::string files;
  std::string patch;
  for (const Change& change : changes) {
    if (!change.has_work()) continue;
    files += diff_of(project.git(change.repository), change, "--stat=200");
    patch += diff_of(project.git(change.repository), change, "--patch");
  }
  if (patch.empty()) return "Nothing has been changed.";
  pass.truncated = patch.size() > longest_diff;
  return fenced("diff", to_utf8(clip(files, longest_note) + "\n" + clip(patch, longest_diff))) +
         (pass.truncated ? "\n\nThe diff is cut short. Read the other files that it lists." : "");
}

std::string describe_terms(const Strings& terms) {
  Strings numbered;
  for (const std::string& term : terms)
    numbered.push_back(fmt::format("{}. {}", numbered.size() + 1, replace_all(term, "\n", "\n   ")));
  return fenced("terms", join(numbered, "\n"));
}

std::string describe_checks(const Ledger& ledger, const Settings& settings, const Changes& changes) {
  Strings results;
  for (const Change& change : changes) {
    const RepositorySettings* repository = settings.repository(change.repository);
    if (repository == nullptr || change.verified != change.head) continue;
    for (const std::string& command : repository->verify) results.push_back("- passed: " + command);
  }
  for (const PullLink& pull :
       changes.empty() ? std::vector<PullLink>{} : pulls_of(ledger, changes.front().task_id)) {
    const auto change = std::ranges::find(changes, pull.repository, &Change::repository);
    if (pull.care == Care::watched && change != changes.end() && change->pushed == change->head)
      results.push_back(fmt::format("- CI: {}", name_of(pull.ci)));
  }
  return results.empty() ? "Nothing." : join(results, "\n");
}

std::string describe_history(const Ledger& ledger, const Task& task) {
  Strings parts{fmt::format("It is {}. {}", task.state(), task.reason), task.summary,
                recap(sessions_of(ledger, task.id))};
  const Passes passes = passes_of(ledger, task.id);
  for (const SessionKind kind :
       {SessionKind::plan, SessionKind::judge, SessionKind::audit, SessionKind::ask}) {
    const Pass* pass = latest_done(passes, kind);
    if (pass == nullptr) continue;
    parts.push_back(fmt::format("The last {}: {}\n{}", name_of(kind), pass->question,
                                clip(answer_in_words(*pass), longest_note / 2)));
  }
  std::erase(parts, "");
  return fenced("history", join(parts, "\n\n"));
}

std::string pass_prompt(const Ledger& ledger, const Project& project, Draft& draft) {
  const Settings& settings = project.settings;
  const std::string context = fenced_context(brief_agent(ledger, draft.task, settings.limits).context);
  std::map<std::string, std::string> values{
      {"task", describe_task(draft.task) + (context.empty() ? "" : "\n\n## Context\n" + context)},
      {"terms", describe_terms(draft.pass->terms)},
      {"checks", describe_checks(ledger, settings, draft.changes)},
      {"labels", join(settings.triage.labels, ", ")},
      {"question", draft.pass->question}};
  const Strings used = placeholders(draft.prompt.text);
  if (contains(used, "diff")) values["diff"] = describe_diff(project, draft.changes, *draft.pass);
  if (contains(used, "history")) values["history"] = describe_history(ledger, draft.task);
  return fill_template(trim(draft.prompt.text), values) + "\n\n" + answer_rules(draft.pass->kind);
}

}  // namespace

Draft draft_pass(const Site& site, const Project& project, Task task, Changes changes,
                 const PassRequest& request, Starter starter) {
  const Casting casting =
      cast_pass(site.ledger, project.settings, task, request,
                starter == Starter::person ? std::vector<Latch>{} : closed_latches(site.ledger, now()));
  check_pass_gates(site.ledger, task, project.settings, starter, casting.harness);
  Changes looked_at = changes.empty() ? new_changes(site, project, task) : changes;
  Draft draft = draft_check(site, project, std::move(task), std::move(looked_at), Subject::head);
  draft.changes = std::move(changes);
  draft.starter = starter;
  draft.session.kind = draft.plan.kind = request.kind;
  draft.session.subject.reset();
  for (RepositoryPlan& repository : draft.plan.repositories) {
    repository.listed = false;
    repository.setup.clear();
  }
  draft.pass = new_pass(request, draft.task, draft.changes);
  draft.pass->session_id = draft.session.id;
  if (!give_agent(draft, site, project, casting).read_only) {
    throw Invalid{fmt::format("cannot {} {}: the harness {} has no read-only mode", name_of(request.kind),
                              draft.task.id, casting.harness),
                  Hint{"choose another harness"}};
  }
  draft.plan.agent->permissions = Access::read_only;
  draft.plan.agent->allowed_commands.clear();
  draft.plan.agent->terms = static_cast<int>(draft.pass->terms.size());
  draft.prompt = find_template(site.ledger, project, name_of(request.kind));
  draft.session.prompt_version = draft.prompt.version;
  draft.pass_text = pass_prompt(site.ledger, project, draft);
  return draft;
}

std::string notes_from_passes(const Ledger& ledger, const Task& task) {
  const Passes passes = passes_of(ledger, task.id);
  std::string notes;
  if (const Pass* plan = latest_done(passes, SessionKind::plan);
      plan != nullptr && plan->is_current(task, {})) {
    notes += "\n## A plan\nAnother agent read the code and proposed this. Follow it where it holds up.\n\n" +
             fenced("plan", clip(answer_in_words(*plan), longest_note)) + "\n";
  }
  const Passes of_whole = task.candidate_of ? passes_of(ledger, *task.candidate_of) : passes;
  const Pass* split = latest_done(of_whole, SessionKind::split);
  Strings done;
  for (const Part& part : split == nullptr ? Split{}.parts : json::decode<Split>(split->answer.text).parts) {
    if (find_task(ledger, part.id).value_or(Task{}).status == Status::done) done.push_back("- " + part.title);
  }
  if (done.empty()) return notes;
  return notes +
         "\n## Parts that are done\nThese were split off, and are merged. See that they work together, and "
         "do "
         "only what is left. If nothing is, change nothing.\n\n" +
         fenced("parts", join(done, "\n")) + "\n";
}

}  // namespace drudge
