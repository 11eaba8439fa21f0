// task plan, split, judge, audit and ask
#include "pipeline/passes.hpp"

#include "commands/define.hpp"
#include "commands/follow.hpp"
#include "commands/groups.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "ledger/passes.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "session/owed_pass.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_question = 16 * KiB;

struct Look : OneTask {
  std::string agent;
  std::string model;
  bool detach = false;
};
BOOST_DESCRIBE_STRUCT(Look, (OneTask), (agent, model, detach))

struct SplitTask : Look {
  bool in_order = false;
  bool queue = false;
};
BOOST_DESCRIBE_STRUCT(SplitTask, (Look), (in_order, queue))

struct AuditTask : Look {
  bool fix = false;
};
BOOST_DESCRIBE_STRUCT(AuditTask, (Look), (fix))

struct AskTask : Look {
  std::string question;
};
BOOST_DESCRIBE_STRUCT(AskTask, (Look), (question))

struct Looked : TaskView {
  PassView pass;
  // The audit's findings went to the Task's agent, so a later audit may have the last word.
  bool fixed = false;

  const PassView& last_word() const { return fixed && passes.audit ? *passes.audit : pass; }
  int exit_code() const {
    const bool is_stuck = fixed && exit_code_after_waiting(status) != 0;
    return is_stuck || last_word().state == "failed" || !last_word().objection.empty() ? 1 : 0;
  }
};
BOOST_DESCRIBE_STRUCT(Looked, (TaskView), (pass, fixed))

void render_looked(Page& page, const Looked& result) {
  if (result.pass.kind == "ask" && result.pass.state == "done") return page.content(result.pass.text);
  render_state(page, result);
  render_pass(page, result.pass);
  if (result.last_word().session_id != result.pass.session_id) render_pass(page, result.last_word());
}

Looked looked(Context& context, const Pass& pass) {
  Looked result{view_task(context, pass.task_id), view_pass(context.ledger(), pass.task_id, pass.id)};
  result.fixed = pass.fix && result.sessions.back().id != pass.session_id;
  return result;
}

Looked look(Context& context, const Look& given, PassRequest request) {
  const TaskId id = context.task_id(given.id);
  // A model's name means something only to its own harness.
  if (!given.agent.empty()) request.model.clear();
  if (!given.agent.empty()) request.harness = given.agent;
  if (!given.model.empty()) request.model = given.model;
  const bool follows_the_fix = request.fix;
  std::vector followers{progress_follower(context, id)};
  const Session session = start_pass(context.site(), id, std::move(request), starter_for(context.caller()));
  const auto has_ended = [&] {
    return get_session(context.ledger(), session.id).outcome != Outcome::working;
  };
  if (!given.detach) follow(context, followers, follows_the_fix ? std::function<bool()>{} : has_ended);
  return looked(context, pass_of(context.ledger(), session.id));
}

Looked plan(Context& context, const Look& given) { return look(context, given, {SessionKind::plan}); }

Looked judge(Context& context, const Look& given) { return look(context, given, {SessionKind::judge}); }

Looked audit(Context& context, const AuditTask& given) {
  const Task task = get_task(context.ledger(), context.task_id(given.id));
  PassRequest request = configured_audit(project_of(context.site(), task).settings);
  request.fix = given.fix;
  return look(context, given, std::move(request));
}

Looked ask(Context& context, const AskTask& given) {
  const std::string question = mask_known_secrets(trim(given.question));
  if (question.empty()) throw Invalid{"the question is empty", Hint{"run: drudge task ask ID QUESTION"}};
  if (question.size() > longest_question)
    throw Invalid{fmt::format("the question is over the limit of {}", format_size(longest_question))};
  return look(context, given, {SessionKind::ask, question});
}

Looked split(Context& context, const SplitTask& given) {
  const PassRequest request{.kind = SessionKind::split, .queue = given.queue};
  const TaskId id = context.task_id(given.id);
  if (given.agent.empty() && given.model.empty()) {
    const Sequence sequence = given.in_order ? Sequence::one_by_one : Sequence::as_written;
    if (const auto pass = split_checklist(context.site(), id, request, sequence))
      return looked(context, *pass);
  }
  if (given.in_order) {
    throw Invalid{fmt::format("--in-order is for a checklist, and {} would be split by an agent", id),
                  Hint{"leave it out, and the agent orders the parts"}};
  }
  return look(context, given, request);
}

Spec pass_spec(std::string name, std::string help, const std::vector<Parameter>& own = {}) {
  Spec spec{std::move(name), std::move(help), Effects::writes, {task_argument()}};
  spec.parameters.insert(spec.parameters.end(), own.begin(), own.end());
  spec.parameters.insert(spec.parameters.end(),
                         {{"agent", "The harness to use"},
                          {"model", "The model to use"},
                          {"detach", "Return at once; task show has the answer later"}});
  spec.starts_work = true;
  return spec;
}

}  // namespace

void add_passes(Commands& commands) {
  commands.push_back(
      define(pass_spec("task plan", "Have an agent read the code and plan a task"), plan, render_looked));
  commands.push_back(
      define(pass_spec("task split", "Split a task into child tasks, by its checklist or by an agent",
                       {{"in_order", "Each item of the checklist waits for the one before it"},
                        {"queue", "Put the task and its parts in READY"}}),
             split, render_looked));
  commands.push_back(
      define(pass_spec("task judge", "Hold a task's work against each of its acceptance terms"), judge,
             render_looked));
  commands.push_back(
      define(pass_spec("task audit", "Have an agent review a task's work",
                       {{"fix", "Give its blocking findings to the task's agent, and audit again"}}),
             audit, render_looked));
  commands.push_back(define(pass_spec("task ask", "Ask an agent about a task and its work",
                                      {{"question", "What you want to know", Form::argument}}),
                            ask, render_looked));
}

}  // namespace drudge
