#include "session/pass_draft.hpp"

#include <algorithm>

#include "ledger/forge_links.hpp"
#include "ledger/parts.hpp"
#include "ledger/passes.hpp"
#include "ledger/sessions.hpp"
#include "model/answers.hpp"
#include "session/answering.hpp"
#include "session/briefing.hpp"
#include "session/prompt.hpp"
#include "session/recap.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_diff = 96 * KiB;
constexpr std::size_t shortest_share = 512;
constexpr std::size_t longest_note = 16 * KiB;

// Each file gets an equal share of the room, and what the short ones leave goes to the long ones.
std::string shortened(std::string_view patch) {
  std::vector<std::string_view> files;
  while (!patch.empty()) {
    files.push_back(patch.substr(0, patch.find("\ndiff --git ")));
    patch.remove_prefix(std::min(files.back().size() + 1, patch.size()));
  }
  std::ranges::sort(files, {}, &std::string_view::size);
  std::string text;
  std::size_t left = files.size();
  for (const std::string_view file : files) {
    if (text.size() >= longest_diff) break;
    text += clip(file, std::max(shortest_share, (longest_diff - text.size()) / left--)) + "\n";
  }
  return text;
}

std::string describe_diff(const Project& project, const Changes& changes, Pass& pass) {
  std::string files;
  std::string patch;
  Strings commands;
  for (const Change& change : changes) {
    if (!change.has_work()) continue;
    files += diff_of(project.git(change.repository), change, "--stat=200");
    patch += diff_of(project.git(change.repository), change, "--patch");
    commands.push_back(fmt::format("`git diff {} HEAD -- PATH`{}", change.base,
                                   change.repository == "." ? "" : " in " + change.repository));
  }
  if (patch.empty()) return "It has no commits of its own.";
  pass.truncated = patch.size() > longest_diff;
  const std::string text =
      fenced("diff", to_utf8(clip(files, longest_note) + "\n" + (pass.truncated ? shortened(patch) : patch)));
  return text + (pass.truncated
                     ? fmt::format("\n\nThe longest files' diffs are cut short. Read those files, or run {}.",
                                   join(commands, " or "))
                     : "");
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

// Empty when there are none.
std::string merged_parts(const Ledger& ledger, const Task& task) {
  Strings titles;
  for (const Task& part : parts_of(ledger, task.candidate_of.value_or(task.id))) {
    if (part.status == Status::done) titles.push_back("- " + part.title);
  }
  return titles.empty() ? ""
                        : "## Parts that are done\nThese were split off, and are merged already.\n\n" +
                              fenced("parts", join(titles, "\n"));
}

std::string describe_ticket(const Ledger& ledger, const Settings& settings, const Task& task) {
  const std::string context = fenced_context(brief_agent(ledger, task, settings.limits).context);
  Strings sections{task.is_from_forge() ? fenced("task", describe_task(task)) : describe_task(task),
                   context.empty() ? "" : "## Context\n" + context, merged_parts(ledger, task)};
  std::erase(sections, "");
  return join(sections, "\n\n");
}

std::string pass_prompt(const Ledger& ledger, const Project& project, Draft& draft) {
  const Settings& settings = project.settings;
  std::map<std::string, std::string> values{{"task", describe_ticket(ledger, settings, draft.task)},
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
  if (const std::string parts = merged_parts(ledger, task); !parts.empty())
    notes += "\n" + parts +
             "\n\nSee that they work together, and do only what is left. If nothing is, change nothing.\n";
  return notes;
}

}  // namespace drudge
