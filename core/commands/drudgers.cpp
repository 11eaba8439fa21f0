// drudger list, reclaim and nuke
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/rights.hpp"
#include "ledger/projects.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/control.hpp"
#include "pipeline/upkeep.hpp"

namespace drudge {
namespace {

struct DrudgerView {
  std::string project;
  int slot = 0;
  // "occupied" or "idle"
  std::string state;
  std::optional<TaskId> task_id;
  std::optional<SessionId> session_id;
  std::string harness;
  std::string sandbox;
  fs::path workspace;
  int port = 0;
  Health sandbox_health{};
  Health workspace_health{};
  AgentHealth agent_health{};
  std::optional<Instant> checked_at;
};
BOOST_DESCRIBE_STRUCT(DrudgerView, (),
                      (project, slot, state, task_id, session_id, harness, sandbox, workspace, port,
                       sandbox_health, workspace_health, agent_health, checked_at))

struct Pool : Paged {
  std::vector<DrudgerView> drudgers;
};
BOOST_DESCRIBE_STRUCT(Pool, (Paged), (drudgers))

// The project's; outside any, those of all.
std::vector<Drudger> in_reach(Context& context) {
  const auto project = context.project_id();
  std::vector<Drudger> all = list_drudgers(context.ledger());
  std::erase_if(all, [&](const Drudger& drudger) {
    return project.value_or(drudger.project_id) != drudger.project_id;
  });
  return all;
}

Pool list(Context& context, const Paging& given) {
  const Ledger& ledger = context.current_site().ledger;
  Pool pool;
  for (const Drudger& drudger : in_reach(context)) {
    const ProjectRecord project = get_project(ledger, drudger.project_id);
    pool.drudgers.push_back(
        {project.name, drudger.slot, drudger.session_id ? "occupied" : "idle",
         drudger.session_id ? drudger.last_task_id : std::nullopt, drudger.session_id, drudger.harness,
         json::to<std::string>(json::from(drudger.sandbox).at("backend")),
         ProjectPaths{project.root}.workspace(drudger.slot), drudger.port, drudger.sandbox_health,
         drudger.workspace_health, drudger.agent_health, drudger.checked_at});
  }
  const bool one_project = context.project_id().has_value();
  page_in_memory(pool.drudgers, given, pool, [&](const DrudgerView& view) {
    return fmt::format("{}{}", one_project ? "" : view.project + "/", view.slot);
  });
  return pool;
}

template <class State>
Cell health_cell(State state, State good) {
  return {name_of(state), state == good ? Tone::good : state == State::unchecked ? Tone::faint : Tone::bad};
}

void render_pool(Page& page, const Pool& pool) {
  if (pool.drudgers.empty()) return page.line("There are no Drudgers yet. The first run makes one.");
  std::vector<Row> rows;
  rows.reserve(pool.drudgers.size());
  for (const DrudgerView& view : pool.drudgers) {
    rows.push_back({view.project, std::to_string(view.slot),
                    view.task_id ? Cell{view.task_id->text, Tone::active} : Cell{"idle"}, view.harness,
                    health_cell(view.sandbox_health, Health::usable),
                    health_cell(view.workspace_health, Health::usable),
                    health_cell(view.agent_health, AgentHealth::ready), std::to_string(view.port),
                    view.checked_at ? local_time(*view.checked_at) : ""});
  }
  page.table({"PROJECT", "SLOT", "TASK", "HARNESS", "SANDBOX", "WORKSPACE", "AGENT", "PORT", "SEEN"}, rows);
  pool.render_footer(page);
}

struct Reclaimed {
  // The slots whose Session had died.
  std::vector<int> reclaimed;
  std::vector<Kept> kept;
};
BOOST_DESCRIBE_STRUCT(Reclaimed, (), (reclaimed, kept))

Reclaimed reclaim(Context& context, const NoParameters&) {
  Reclaimed result;
  const std::vector<Drudger> before = in_reach(context);
  advance_all(context.site(), Busy::wait);
  for (const Drudger& drudger : before) {
    const auto after = find_drudger(context.ledger(), drudger.project_id, drudger.slot);
    if (!after) continue;
    if (drudger.session_id && after->session_id != drudger.session_id)
      result.reclaimed.push_back(drudger.slot);
    std::ranges::move(
        park_idle(context.site(), get_project(context.ledger(), drudger.project_id), drudger.slot),
        std::back_inserter(result.kept));
  }
  return result;
}

void render_kept(Page& page, const std::vector<Kept>& all) {
  for (const Kept& kept : all) page.line({"Kept in", {kept.ref, Tone::strong}, {kept.why, Tone::faint}});
}

void render_reclaimed(Page& page, const Reclaimed& result) {
  page.line(result.reclaimed.empty()
                ? "No Drudger was stuck."
                : fmt::format("Freed {}.", count_of(std::ssize(result.reclaimed), "Drudger")));
  render_kept(page, result.kept);
}

struct Nuke {
  int slot = 0;
  bool force = false;
};
BOOST_DESCRIBE_STRUCT(Nuke, (), (slot, force))

struct Nuked {
  int slot = 0;
  std::optional<TaskId> stopped;
  std::vector<Kept> kept;
};
BOOST_DESCRIBE_STRUCT(Nuked, (), (slot, stopped, kept))

Nuked nuke_slot(Context& context, const Nuke& given) {
  const Project& project = context.project();
  Site& site = context.site();
  advance_all(site, Busy::wait);
  Nuked result{given.slot};
  result.kept = nuke(site, project, given.slot, [&](const TaskId& occupant) {
    if (!given.force) {
      throw Conflict{fmt::format("cannot nuke the Drudger {}: it is working on {}", given.slot, occupant),
                     Hint{"wait, or add --force to stop that task"}};
    }
    stop_task(site, occupant, context.caller().name);
    result.stopped = occupant;
  });
  advance_all(site, Busy::wait);
  return result;
}

void render_nuked(Page& page, const Nuked& result) {
  page.line(fmt::format(
      "Nuked the Drudger {}.{}", result.slot,
      result.stopped ? fmt::format(" {} is stopped, and its work is kept.", *result.stopped) : ""));
  render_kept(page, result.kept);
}

}  // namespace

void add_drudgers(Commands& commands) {
  commands.push_back(define(
      {"drudger list", "List the Drudgers, with what was last seen of each", Effects::reads, with_paging({})},
      list, render_pool));
  commands.push_back(define(
      {"drudger reclaim", "Free Drudgers whose sessions have died, and park the idle ones", Effects::writes},
      reclaim, render_reclaimed));
  commands.push_back(
      destructive(define({"drudger nuke",
                          "Delete a Drudger's workspace and sandbox, after parking what they hold",
                          Effects::writes,
                          {{"slot", "Its number", Form::argument},
                           {"force", "Stop the task that it is working on", Form::option, {"-f"}}}},
                         nuke_slot, render_nuked)));
}

}  // namespace drudge
