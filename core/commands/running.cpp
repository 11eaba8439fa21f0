// run, task run, task rerun and task resume
#include "commands/define.hpp"
#include "commands/follow.hpp"
#include "commands/groups.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "commands/ticket_fields.hpp"
#include "ledger/contests.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/start.hpp"
#include "session/run_directory.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

struct RunTask : OneTask {
  bool wait = false;
  bool dry_run = false;
  bool detach = false;
};
BOOST_DESCRIBE_STRUCT(RunTask, (OneTask), (wait, dry_run, detach))

struct StartTask : RunTask {
  Strings candidates;
};
BOOST_DESCRIBE_STRUCT(StartTask, (RunTask), (candidates))

struct ResumeTask : RunTask {
  std::string message;
};
BOOST_DESCRIBE_STRUCT(ResumeTask, (RunTask), (message))

struct RunNew : TicketFields {
  std::string id;
  bool wait = true;
  bool dry_run = false;
  Strings candidates;
};
BOOST_DESCRIBE_STRUCT(RunNew, (TicketFields), (id, wait, dry_run, candidates))

struct Started : TaskView {
  std::optional<SessionId> session_id;
  std::optional<int> slot;
  std::optional<fs::path> run_dir;
  bool waited = false;

  int exit_code() const {
    return waited && (phase == Phase::comparing ? !candidate_of : exit_code_after_waiting(status) != 0) ? 1
                                                                                                        : 0;
  }
};
BOOST_DESCRIBE_STRUCT(Started, (TaskView), (session_id, slot, run_dir, waited))

struct Rehearsed : Rehearsal {
  TaskId task_id;
  bool dry_run = true;
};
BOOST_DESCRIBE_STRUCT(Rehearsed, (Rehearsal), (task_id, dry_run))

void render_started(Page& page, const Started& result) {
  render_state(page, result);
  if (result.phase != Phase::comparing && result.sessions.empty()) render_candidates(page, result.candidates);
}

void render_rehearsed(Page& page, const Rehearsed& result) {
  page.line({{result.task_id.text, Tone::strong}, "would run like this. Nothing was started."});
  page.fields({{"  drudger", fmt::format("{}, in {}", result.slot, result.workspace.string())},
               {"  branch", result.branch},
               {"  setup", join(result.setup, "\n")},
               {"  agent", shell_words(result.argv)},
               {"  verify", join(result.verify, "\n")},
               {"  warning", {join(result.warnings, "\n"), Tone::attention}}});
  page.section("Prompt", result.prompt);
}

Reply start_and_follow(Context& context, StartRequest request, const RunTask& given) {
  if (given.wait && given.detach) throw Invalid{"--wait cannot go with --detach"};
  request.task = context.task_id(given.id);
  request.actor = context.caller().name;
  request.starter = starter_for(context.caller());
  if (!get_task(context.ledger(), request.task).project_id) request.project = context.project().id;
  if (given.dry_run)
    return reply_with(Rehearsed{rehearse_start(context.site(), request), request.task}, render_rehearsed);

  std::vector followers{progress_follower(context, request.task)};
  const auto follow_candidates = [&](std::optional<int> first) {
    for (const Task& candidate : candidates_of(context.ledger(), request.task)) {
      if (std::ranges::count(followers, candidate.id, &Follower::task) == 0)
        followers.insert(followers.end() - 1, progress_follower(context, candidate.id, first));
    }
  };
  follow_candidates(std::nullopt);
  const std::optional<Session> session = start(context.site(), request);
  follow_candidates(1);
  const auto has_begun = [&] {
    return !session || RunDirectory{session->run_dir}.has_agent_output() ||
           get_session(context.ledger(), session->id).outcome != Outcome::working;
  };
  if (!given.detach) follow(context, followers, given.wait ? std::function<bool()>{} : has_begun);

  Started result{view_task(context, request.task), {}, {}, {}, given.wait};
  if (!session) return reply_with(std::move(result), render_started);
  const Session ended = get_session(context.ledger(), session->id);
  if (ended.outcome == Outcome::never_got_going && !RunDirectory{ended.run_dir}.has_agent_output() &&
      result.exit_code() == 0) {
    throw OutsideFailure{fmt::format("{} never got going: {}", request.task, ended.error),
                         Hint{fmt::format("it is {}; see its logs with: drudge task runlog {}",
                                          name_of(result.status), request.task)}};
  }
  result.session_id = session->id;
  result.slot = session->slot;
  result.run_dir = session->run_dir;
  return reply_with(std::move(result), render_started);
}

Reply run_task(Context& context, const StartTask& given) {
  return start_and_follow(context, {.how = Start::run, .candidates = given.candidates}, given);
}

Reply rerun_task(Context& context, const StartTask& given) {
  return start_and_follow(context, {.how = Start::rerun, .candidates = given.candidates}, given);
}

Reply resume_task(Context& context, const ResumeTask& given) {
  return start_and_follow(context, {.how = Start::resume, .message = mask_known_secrets(trim(given.message))},
                          given);
}

Reply run_new(Context& context, const RunNew& given) {
  const Project& project = context.project();
  Site& site = context.current_site();
  TaskId id;
  {
    // Whatever would refuse the launch refuses here, before a Task is left behind.
    Transaction transaction{site.ledger};
    id = add_ticket(context, transaction, given, given.id, std::nullopt).task_id;
    Rehearsal rehearsal = rehearse_start(site, {.task = id,
                                                .project = project.id,
                                                .starter = starter_for(context.caller()),
                                                .candidates = given.candidates});
    if (given.dry_run) return reply_with(Rehearsed{std::move(rehearsal), id}, render_rehearsed);
    transaction.commit();
  }
  return run_task(context, {{{id.text}, given.wait}, given.candidates});
}

}  // namespace

void add_running(Commands& commands) {
  const Parameter wait{"wait", "Follow it until it needs a person, ends, or goes back to READY"};
  const Parameter detach{"detach",
                         "Return once it has started, without waiting for the agent's first output"};
  const Parameter dry_run{"dry_run", "Show the Drudger, the commands and the prompt, and start nothing"};
  const Parameter candidates{.key = "candidates",
                             .help = "Agents that each try it, as HARNESS or HARNESS:MODEL; the best goes on",
                             .commas = true};
  commands.push_back(starting_work(
      define({"run", "Add a task, run it, and follow it until it needs you", Effects::writes,
              with_ticket_fields({{"title", "One line that says what is to be done", Form::argument},
                                  {"id", "Its id; T-1, T-2 and so on by default"},
                                  {"wait", "Follow it, which is the default"},
                                  dry_run,
                                  candidates})},
             run_new)));
  commands.push_back(starting_work(define({"task run",
                                           "Start an agent on a task in INBOX or READY",
                                           Effects::writes,
                                           {task_argument(), wait, dry_run, detach, candidates}},
                                          run_task)));
  commands.push_back(
      starting_work(define({"task resume",
                            "Go on with a task in REVIEW or BLOCKED, on the same branch and conversation",
                            Effects::writes,
                            {task_argument(),
                             {.key = "message",
                              .help = "An answer or feedback for the agent",
                              .aliases = {"-m"},
                              .file_option = "--message-file",
                              .file_limit = longest_description},
                             wait,
                             dry_run,
                             detach}},
                           resume_task)));
  commands.push_back(
      destructive(starting_work(define({"task rerun",
                                        "Start a task over, on a new branch; the old one is kept",
                                        Effects::writes,
                                        {task_argument(), wait, dry_run, detach, candidates}},
                                       rerun_task))));
}

}  // namespace drudge
