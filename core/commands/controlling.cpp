// stop, reconcile, and task abort, take and handback
#include "commands/define.hpp"
#include "commands/follow.hpp"
#include "commands/groups.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/control.hpp"
#include "pipeline/forge/sync.hpp"
#include "pipeline/leases.hpp"
#include "session/choices.hpp"
#include "session/run_directory.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

struct Stop {
  std::string id;
  bool all = false;
};
BOOST_DESCRIBE_STRUCT(Stop, (), (id, all))

struct StoppedTask : TaskView {
  std::vector<TaskId> stopped;
};
BOOST_DESCRIBE_STRUCT(StoppedTask, (TaskView), (stopped))

struct StoppedAll {
  std::vector<TaskId> stopped;
  bool paused = true;
};
BOOST_DESCRIBE_STRUCT(StoppedAll, (), (stopped, paused))

Reply stop(Context& context, const Stop& given) {
  if (given.all != given.id.empty()) {
    throw Invalid{
        "stop needs either a task or --all",
        Hint{"run drudge stop ID or drudge stop --all; the daemon has its own: drudge daemon stop"}};
  }
  if (given.all) {
    return reply_with(StoppedAll{stop_all(context.site(), context.caller().name)},
                      [](Page& page, const StoppedAll& result) {
                        page.line(result.stopped.empty() ? "Nothing was running."
                                                         : fmt::format("Stopped {}. The work so far is kept.",
                                                                       ids_in_words(result.stopped)));
                        page.line("drudge is paused until: drudge unpause");
                      });
  }
  const TaskId id = context.task_id(given.id);
  stop_task(context.site(), id, context.caller().name);
  return reply_with(StoppedTask{view_task(context, id), {id}},
                    [](Page& page, const StoppedTask& result) { render_state(page, result); });
}

struct Abort : OneTask {
  std::string reason;
};
BOOST_DESCRIBE_STRUCT(Abort, (OneTask), (reason))

TaskView abort(Context& context, const Abort& given) {
  const TaskId id = context.task_id(given.id);
  cancel_task(context.site(), id, context.caller().name, mask_known_secrets(given.reason));
  return view_task(context, id);
}

struct Taken : TaskView {
  // The shell command that opens the agent's conversation.
  std::optional<std::string> attach;
};
BOOST_DESCRIBE_STRUCT(Taken, (TaskView), (attach))

// The Task is the person's either way, so a harness that is gone only costs them this convenience.
std::optional<std::string> attach_command(const Site& site, const Task& task) try {
  if (!task.conversation) return std::nullopt;
  const Project project = project_of(site, task);
  const Harness harness =
      choose_harness(site.plugins, project.settings, task.conversation->harness, task.model);
  const HarnessTraits traits = harness.describe();
  // A conversation that began in a sandbox is not among the user's own.
  std::map<std::string, fs::path> kept;
  for (const Session& session : sessions_of(site.ledger, task.id)) {
    if (session.agent_session_id == task.conversation->id)
      kept = RunDirectory{session.run_dir}.read_plan().sandbox.agent.kept;
  }
  const fs::path directory = traits.resume == ResumeAbility::same_directory && kept.empty()
                                 ? task.conversation->directory
                                 : project.root;
  const Strings argv = harness.attach({.program = find_agent_program(harness, traits, project.root),
                                       .workspace = directory,
                                       .resume = Resume{task.conversation->id, task.conversation->state},
                                       .kept = kept});
  if (argv.empty()) return std::nullopt;
  return fmt::format("{} && {}", shell_words({"cd", directory}), shell_words(argv));
} catch (const Error&) {
  return std::nullopt;
}

Taken take(Context& context, const OneTask& given) {
  const TaskId id = context.task_id(given.id);
  take_task(context.site(), id, context.caller().name);
  return {view_task(context, id), attach_command(context.site(), get_task(context.ledger(), id))};
}

void render_taken(Page& page, const Taken& result) {
  page.line({{result.id.text, Tone::strong}, "is yours. Nothing touches it until you hand it back."});
  page.fields(
      {{"  its branch", result.branch ? shell_words({"git", "switch", *result.branch}) : ""},
       {"  also kept", result.kept.empty() ? "" : result.kept.back().ref + ", " + result.kept.back().why},
       {"  its agent", result.attach.value_or("")},
       {"  when done", result.next.value_or("")}});
}

struct Handback : OneTask {
  bool wait = false;
};
BOOST_DESCRIBE_STRUCT(Handback, (OneTask), (wait))

Reply hand_back(Context& context, const Handback& given) {
  const TaskId id = context.task_id(given.id);
  std::vector followers{progress_follower(context, id)};
  // What the person has pushed is part of what they hand back.
  if (!pulls_of(context.ledger(), id).empty()) {
    const Project project = project_of(context.site(), get_task(context.ledger(), id));
    if (!project.settings.forge.is_local()) sync_forge(context.site(), project, Extent::pulls);
  }
  hand_task_back(context.site(), id, context.caller().name);
  if (given.wait) follow(context, followers);
  const TaskView task = view_task(context, id);
  Reply reply = reply_with(task, render_state);
  if (given.wait) reply.exit_code = exit_code_after_waiting(task.status);
  return reply;
}

struct Reconciled {
  std::vector<TaskId> advanced;
  std::vector<TaskId> expired_tasks;
  std::int64_t expired_count = 0;
};
BOOST_DESCRIBE_STRUCT(Reconciled, (), (advanced, expired_tasks, expired_count))

Reconciled reconcile(Context& context, const NoParameters&) {
  Site& site = context.site();
  for (const TaskId& id : tasks_in_phase(site.ledger, Phase::waiting_checkout))
    rejoin_line(site, TaskLock{site.ledger, id}, id);
  const std::vector<TaskId> expired = expire_leases(site.ledger);
  return {advance_all(site, Busy::wait), expired, std::ssize(expired)};
}

void render_reconciled(Page& page, const Reconciled& result) {
  if (result.advanced.empty() && result.expired_tasks.empty()) page.line("Nothing was left undone.");
  page.fields(
      {{"moved on", ids_in_words(result.advanced)}, {"leases ran out", ids_in_words(result.expired_tasks)}});
}

}  // namespace

void add_controlling(Commands& commands) {
  commands.push_back(destructive(define(
      {.name = "stop",
       .help = "End a task's agent now and keep its work",
       .effects = Effects::writes,
       .parameters = {{"id", "The task", Form::optional_argument}, {"all", "Stop every task, and pause"}},
       .survives_bad_settings = true},
      stop)));
  commands.push_back(destructive(define({.name = "task abort",
                                         .help = "Cancel a task, end its agent and keep its work",
                                         .effects = Effects::writes,
                                         .parameters = {task_argument(), {"reason", "Why"}},
                                         .survives_bad_settings = true},
                                        abort, render_state)));
  commands.push_back(
      needing(Right::safety, define({"task take",
                                     "Take a task over; nothing automatic touches it until handback",
                                     Effects::writes,
                                     {task_argument()}},
                                    take, render_taken)));
  commands.push_back(needing(
      Right::safety, starting_work(define({"task handback",
                                           "Give a taken task back, to be checked and reviewed",
                                           Effects::writes,
                                           {task_argument(), {"wait", "Follow it until it needs a person"}}},
                                          hand_back))));
  commands.push_back(
      define({"reconcile", "Expire leases, finish what a crash left undone, and retry waiting merges",
              Effects::writes},
             reconcile, render_reconciled));
}

}  // namespace drudge
