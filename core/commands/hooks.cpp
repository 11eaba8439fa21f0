// hook list and hook retry
#include "pipeline/hooks.hpp"

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/people_only.hpp"
#include "commands/rights.hpp"

namespace drudge {
namespace {

struct HookView : HookSettings {
  std::string name;
  bool active = false;
};
BOOST_DESCRIBE_STRUCT(HookView, (HookSettings), (name, active))

struct Hooks : Paged {
  std::vector<HookView> hooks;
  std::vector<HookRun> runs;
};
BOOST_DESCRIBE_STRUCT(Hooks, (Paged), (hooks, runs))

Hooks list(Context& context, const Paging& given) {
  const Project& project = context.project();
  Hooks result;
  for (const auto& [name, hook] : project.settings.hooks)
    result.hooks.push_back({hook, name, is_active(hook)});
  Site& site = context.current_site();
  run_hooks_soon(site);
  result.runs = hook_runs(site.ledger, project.id);
  page_in_memory(result.runs, given, result, [](const HookRun& run) { return std::to_string(run.id); });
  return result;
}

Row row_of(const HookRun& run) {
  const Strings output = lines(run.output);
  const Tone tone = run.state == HookState::passed ? Tone::good : run.has_ended() ? Tone::bad : Tone::active;
  const std::string code =
      run.state == HookState::failed && run.exit_code ? fmt::format(" ({})", *run.exit_code) : "";
  return {std::to_string(run.id),
          local_time(run.created),
          run.hook,
          run.on,
          run.task_id.text,
          {name_of(run.state) + code, tone},
          output.empty() ? "" : output.back()};
}

void render_list(Page& page, const Hooks& result) {
  std::vector<Row> rows;
  for (const HookView& hook : result.hooks) {
    Strings moments;
    for (const HookMoment moment : hook.on) moments.push_back(name_of(moment));
    const Cell off{hook.enabled ? "off, since none of its if_exists paths is here" : "off", Tone::faint};
    const std::size_t length = lines(trim(hook.run)).size();
    const std::string command =
        length > 1 ? fmt::format("a script of {} lines", length) : std::string{trim(hook.run)};
    rows.push_back({{hook.name, Tone::strong}, join(moments, ", "), hook.active ? Cell{command} : off});
  }
  page.table({"HOOK", "ON", "RUNS"}, rows);
  if (result.runs.empty()) return;
  rows.clear();
  std::ranges::transform(result.runs, std::back_inserter(rows), row_of);
  page.line("");
  page.table({"RUN", "WHEN", "HOOK", "ON", "TASK", "STATE", "LAST WORDS"}, rows);
  result.render_footer(page);
}

struct OneRun {
  std::int64_t id = 0;
};
BOOST_DESCRIBE_STRUCT(OneRun, (), (id))

HookRun show(Context& context, const OneRun& given) { return get_hook_run(context.ledger(), given.id); }

HookRun retry(Context& context, const OneRun& given) {
  refuse_agents("run a hook");
  retry_hook(context.site(), given.id);
  return show(context, given);
}

void render_run(Page& page, const HookRun& run) {
  Row heading = row_of(run);
  heading.pop_back();
  page.line(heading);
  if (!run.output.empty()) page.content(run.output + "\n");
}

}  // namespace

void add_hooks(Commands& commands) {
  const Parameter id{"id", "The run's number", Form::argument};
  commands.push_back(
      define({"hook list", "List the hooks, and how their runs ended", Effects::reads, with_paging({})}, list,
             render_list));
  commands.push_back(
      define({"hook show", "Show a hook's run, with the end of its output", Effects::reads, {id}}, show,
             render_run));
  commands.push_back(
      needing(Right::safety,
              define({"hook retry", "Run a hook again that failed or was interrupted", Effects::writes, {id}},
                     retry, render_run)));
}

}  // namespace drudge
