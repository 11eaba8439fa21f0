// adr list, show, approve and reject
#include "pipeline/adrs.hpp"

#include "commands/define.hpp"
#include "commands/follow.hpp"
#include "commands/groups.hpp"
#include "commands/people_only.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "commands/waiting.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

struct AdrView : Adr {
  bool holds_merge = false;
};
BOOST_DESCRIBE_STRUCT(AdrView, (Adr), (holds_merge))

AdrView view_of(Context& context, const Adr& adr) {
  const Task task = get_task(context.ledger(), adr.task_id);
  return {adr, adr.state != AdrState::approved && task.is_open() && settings_of(context, task).adr.gate};
}

Cell state_of(const AdrView& adr) {
  constexpr std::array tones{Tone::attention, Tone::good, Tone::bad};
  return {name_of(adr.state), tones.at(static_cast<std::size_t>(adr.state))};
}

struct ListAdrs : Paging {
  std::optional<AdrState> state;
  bool all = false;
  std::optional<std::string> task;
};
BOOST_DESCRIBE_STRUCT(ListAdrs, (Paging), (state, all, task))

struct Adrs : Paged {
  std::vector<AdrView> adrs;
};
BOOST_DESCRIBE_STRUCT(Adrs, (Paged), (adrs))

Adrs list(Context& context, const ListAdrs& given) {
  AdrFilter filter{.state = given.state || given.all ? given.state : AdrState::pending_review};
  if (given.task) {
    filter.task = context.task_id(*given.task);
  } else {
    filter.project = context.project_id();
  }
  std::vector<Adr> found = list_adrs(context.current_site().ledger, filter);
  Adrs result;
  page_in_memory(found, given, result, [](const Adr& adr) { return std::to_string(adr.id); });
  for (const Adr& adr : found) result.adrs.push_back(view_of(context, adr));
  return result;
}

void render_list(Page& page, const Adrs& result) {
  if (result.adrs.empty())
    return page.line("There is no such ADR. Those that were decided are listed with --all.");
  std::vector<Row> rows;
  rows.reserve(result.adrs.size());
  for (const AdrView& adr : result.adrs) {
    rows.push_back({{std::to_string(adr.id), Tone::strong},
                    state_of(adr),
                    adr.task_id.text + (adr.holds_merge ? " (held)" : ""),
                    below(adr.repository, adr.path).string(),
                    adr.title});
  }
  page.table({"ADR", "STATE", "TASK", "FILE", "TITLE"}, rows);
  result.render_footer(page);
}

struct OneAdr {
  std::int64_t id = 0;
};
BOOST_DESCRIBE_STRUCT(OneAdr, (), (id))

struct Shown : AdrView {
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Shown, (AdrView), (text))

Shown show(Context& context, const OneAdr& given) {
  const Snapshot snapshot{context.ledger()};
  return {view_of(context, get_adr(context.ledger(), given.id)), adr_text(context.ledger(), given.id)};
}

void render_heading(Page& page, const AdrView& adr) {
  page.line({{fmt::format("ADR {}", adr.id), Tone::strong}, state_of(adr), adr.title});
}

void render_shown(Page& page, const Shown& adr) {
  render_heading(page, adr);
  page.fields(
      {{"  file", below(adr.repository, adr.path).string()},
       {"  task", adr.task_id.text + (adr.holds_merge ? ", which cannot merge without it" : "")},
       {"  decided", adr.decided ? fmt::format("{}, by {}", local_time(*adr.decided), adr.actor) : ""},
       {"  reason", adr.reason}});
  page.line("");
  page.content(adr.text + "\n");
}

struct DecideAdr : OneAdr {
  std::string reason;
};
BOOST_DESCRIBE_STRUCT(DecideAdr, (OneAdr), (reason))

struct Decided : AdrView {
  TaskView task;
};
BOOST_DESCRIBE_STRUCT(Decided, (AdrView), (task))

template <AdrState State>
Decided decide(Context& context, const DecideAdr& given) {
  refuse_agents("decide on an ADR");
  Site& site = context.current_site();
  const TaskId task = get_adr(site.ledger, given.id).task_id;
  std::vector followers{progress_follower(context, task)};
  const bool was_offered = get_task(site.ledger, task).phase == Phase::awaiting_decision;
  decide_adr(site, given.id, State, context.caller().name, mask_known_secrets(trim(given.reason)));
  const Adr adr = get_adr(site.ledger, given.id);
  advance_all(site, Busy::wait);
  if (was_offered) follow(context, followers);
  return {view_of(context, adr), view_task(context, task)};
}

void render_decided(Page& page, const Decided& result) {
  render_heading(page, result);
  render_state(page, result.task);
}

}  // namespace

void add_adrs(Commands& commands) {
  const Parameter id{"id", "The ADR's number in the queue", Form::argument};
  commands.push_back(
      define({"adr list", "List the architecture decision records that wait for review", Effects::reads,
              with_paging({{"state", "Only those in this state"},
                           {"all", "Those that were decided too"},
                           {"task", "Only this task's"}})},
             list, render_list));
  commands.push_back(
      define({"adr show", "Show an architecture decision record", Effects::reads, {id}}, show, render_shown));
  commands.push_back(
      needing(Right::accept, define({"adr approve",
                                     "Approve a record; under adr.gate its task may then merge",
                                     Effects::writes,
                                     {id, {"reason", "Why"}}},
                                    decide<AdrState::approved>, render_decided)));
  commands.push_back(define({"adr reject",
                             "Reject a record; under adr.gate its task goes back to the queue",
                             Effects::writes,
                             {id, {"reason", "Why; the agent gets it"}}},
                            decide<AdrState::rejected>, render_decided));
}

}  // namespace drudge
