// task pr, and pr track, list and untrack
#include "commands/define.hpp"
#include "commands/forges.hpp"
#include "commands/groups.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/control.hpp"
#include "pipeline/forge/sync.hpp"
#include "pipeline/forge/tracking.hpp"

namespace drudge {
namespace {

struct Offered : TaskView {
  int exit_code() const { return status == Status::blocked ? 3 : 0; }
};
BOOST_DESCRIBE_STRUCT(Offered, (TaskView), ())

Offered open_pulls(Context& context, const OneTask& given) {
  const TaskId id = context.task_id(given.id);
  Site& site = context.current_site();
  const Project project = project_of(site, get_task(site.ledger, id));
  if (project.settings.forge.is_local()) {
    throw Invalid{fmt::format("the project {} has no forge", project.name),
                  Hint{fmt::format("set forge.kind, or merge here with: drudge task decide {} accept", id)}};
  }
  retry_publishing(site, id);
  sync_forge(site, project, Extent::pulls);
  return {view_task(context, id)};
}

struct Track {
  std::string pull;
  bool auto_merge = false;
};
BOOST_DESCRIBE_STRUCT(Track, (), (pull, auto_merge))

TaskView track(Context& context, const Track& given) {
  const Project& project = project_with_forge(context);
  const TaskId id = track_pull(context.site(), project, std::string{trim(given.pull)}, given.auto_merge);
  sync_forge(context.site(), project, Extent::news);
  return view_task(context, id);
}

struct Untrack {
  std::string pull;
};
BOOST_DESCRIBE_STRUCT(Untrack, (), (pull))

TaskView untrack(Context& context, const Untrack& given) {
  const std::string name = replace_all(trim(given.pull), "#", "");
  const bool is_number = !name.empty() && name.find_first_not_of("0123456789") == std::string::npos;
  const std::optional<TaskId> named = is_number ? std::nullopt : std::optional{context.task_id(given.pull)};
  for (const PullLink& pull : pulls_in(context.ledger(), named ? std::nullopt : context.project_id())) {
    if (!pull.tracked || pull.care != Care::watched ||
        (named ? pull.task_id != *named : std::to_string(pull.number) != name))
      continue;
    if (!get_task(context.ledger(), pull.task_id).is_open()) continue;
    cancel_task(context.site(), pull.task_id, context.caller().name, pull.url + " is no longer tracked");
    return view_task(context, pull.task_id);
  }
  throw NotFound{fmt::format("{} is not a tracked pull request", clip(given.pull, 200)),
                 Hint{"see drudge pr list; a task's own is given up with: drudge task abort ID"}};
}

struct ListPulls : Paging {
  bool all = false;
};
BOOST_DESCRIBE_STRUCT(ListPulls, (Paging), (all))

struct PullView {
  std::string url;
  int number = 0;
  std::string repository;
  std::string branch;
  forge::State state{};
  Ci ci{};
  bool tracked = false;
  bool auto_merge = false;
  TaskId task_id;
  std::string title;
  Status status{};
  std::optional<Phase> phase;
};
BOOST_DESCRIBE_STRUCT(PullView, (),
                      (url, number, repository, branch, state, ci, tracked, auto_merge, task_id, title,
                       status, phase))

struct Pulls : Paged {
  std::vector<PullView> pull_requests;
};
BOOST_DESCRIBE_STRUCT(Pulls, (Paged), (pull_requests))

Pulls list(Context& context, const ListPulls& given) {
  const Ledger& ledger = context.current_site().ledger;
  Pulls result;
  for (const PullLink& pull : pulls_in(ledger, context.project_id(), given.all)) {
    const Task task = get_task(ledger, pull.task_id);
    if (pull.number == 0 || (!given.all && (pull.care != Care::watched || !task.is_open()))) continue;
    result.pull_requests.push_back({pull.url, pull.number, pull.repository, pull.branch, pull.state, pull.ci,
                                    pull.tracked, pull.auto_merge, task.id, task.title, task.status,
                                    task.phase});
  }
  page_in_memory(result.pull_requests, given, result, [](const PullView& pull) { return pull.url; });
  return result;
}

void render_pulls(Page& page, const Pulls& result) {
  if (result.pull_requests.empty())
    return page.line("drudge looks after no pull request. Give it one with: drudge pr track URL");
  std::vector<Row> rows;
  rows.reserve(result.pull_requests.size());
  for (const PullView& pull : result.pull_requests) {
    rows.push_back({{pull.task_id.text, Tone::strong},
                    state_cell(pull.status, pull.phase),
                    {name_of(pull.ci), pull.ci == Ci::failed   ? Tone::bad
                                       : pull.ci == Ci::passed ? Tone::good
                                                               : Tone::plain},
                    pull.url,
                    pull.title});
  }
  page.table({"TASK", "STATE", "CI", "PULL REQUEST", "TITLE"}, rows);
  result.render_footer(page);
}

}  // namespace

void add_pulls(Commands& commands) {
  const Parameter pull{"pull", "Its address or its number", Form::argument};
  commands.push_back(define({"task pr",
                             "Push a task's checked work and open its pull requests, if that has failed",
                             Effects::writes,
                             {task_argument()}},
                            open_pulls, [](Page& page, const Offered& task) { render_state(page, task); }));
  commands.push_back(starting_work(
      define({"pr track",
              "Look after an existing pull request: its checks, reviews and conflicts",
              Effects::writes,
              {pull, {.key = "auto_merge", .help = "Merge it once it is green", .needs = Right::accept}}},
             track, render_state)));
  commands.push_back(
      define({"pr list", "List the pull requests that drudge looks after; it does not ask the forge",
              Effects::reads, with_paging({{"all", "Also those that have ended"}})},
             list, render_pulls));
  commands.push_back(destructive(define(
      {"pr untrack", "Leave a tracked pull request alone", Effects::writes, {pull}}, untrack, render_state)));
}

}  // namespace drudge
