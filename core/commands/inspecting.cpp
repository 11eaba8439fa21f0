// task status, runlog and diff
#include "commands/define.hpp"
#include "commands/follow.hpp"
#include "commands/groups.hpp"
#include "commands/task_view.hpp"
#include "ledger/changes.hpp"
#include "ledger/contests.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "session/run_directory.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_log_tail = 16 * KiB;

struct TaskStatus : TaskView {
  // The Session at work, or else the last that was neither a check nor a pass.
  std::optional<SessionView> session;
  std::optional<Outcome> outcome;
};
BOOST_DESCRIBE_STRUCT(TaskStatus, (TaskView), (session, outcome))

TaskStatus status(Context& context, const OneTask& given) {
  context.current_site();
  TaskStatus result{view_task(context, context.task_id(given.id))};
  for (const SessionView& session : result.sessions) {
    if ((session.kind == SessionKind::check || is_pass(session.kind)) && session.ended) continue;
    result.session = session;
    result.outcome = session.outcome;
  }
  return result;
}

void render_status(Page& page, const TaskStatus& result) {
  TaskView task = result;
  if (task.next && task.next->starts_with("drudge task status"))
    task.next = fmt::format("drudge task runlog {} --follow", task.id);
  render_state(page, task);
  if (result.sessions.empty()) return;
  page.section("Sessions");
  render_sessions(page, result.sessions);
}

struct Runlog : OneTask {
  std::optional<int> session;
  bool raw = false;
  bool follow = false;
};
BOOST_DESCRIBE_STRUCT(Runlog, (OneTask), (session, raw, follow))

void add_log(Page& page, const fs::path& file) {
  const std::string tail{trim(to_utf8(read_tail(file, longest_log_tail)))};
  if (tail.empty()) return;
  page.line(
      fmt::format("  --- {}{}", fs::file_size(file) > longest_log_tail ? "the end of " : "", file.string()));
  page.content("  " + replace_all(tail, "\n", "\n  "));
}

void add_session(Page& page, const Session& session) {
  page.line(describe_start(session));
  if (!session.run_dir.empty() && !fs::exists(session.run_dir)) {
    page.line(Cell{"  Its files are gone, as they are retention.days after a task has ended.", Tone::faint});
  } else if (!session.run_dir.empty()) {
    const RunDirectory directory{session.run_dir};
    directory.read_events(0, [&](const AgentEvent& event) {
      if (const Row line = describe_event(event); !line.empty()) page.line(line);
    });
    if (session.outcome != Outcome::finished) {
      for (const Stage stage : {Stage::setup, Stage::verify, Stage::commit})
        add_log(page, directory.log(stage));
    }
    add_log(page, directory.errors());
    add_log(page, directory.supervisor_log());
  }
  if (session.outcome != Outcome::working) page.line(describe_end(session));
}

std::string raw_files(const Session& session) {
  const RunDirectory directory{session.run_dir};
  std::string text;
  for (const fs::path& file : {directory.stream(), directory.errors(), directory.log(Stage::verify)}) {
    if (!session.run_dir.empty() && fs::exists(file)) text += read_file(file);
  }
  return text;
}

void stream_events(Context& context, const TaskId& id, int first) {
  SessionId started;
  const auto pass_on = [&](const Session& session, const AgentEvent* event, const Row& line) {
    json::Object item{{"type", "outcome"}, {"outcome", name_of(session.outcome)}};
    if (event != nullptr) {
      item = json::parse(encode_event(*event)).get_object();
    } else if (std::exchange(started, session.id) != session.id) {
      item = {{"type", "start"}, {"kind", name_of(session.kind)}, {"harness", session.harness}};
    }
    item["session_id"] = session.id.text;
    context.caller().stream(item, line);
  };
  std::vector followers{Follower{id, first, pass_on}};
  follow(context, followers);
}

Content runlog(Context& context, const Runlog& given) {
  const TaskId id = context.task_id(given.id);
  Sessions sessions = sessions_of(context.current_site().ledger, id);
  if (given.session)
    std::erase_if(sessions, [&](const Session& session) { return session.number != *given.session; });
  if (const auto candidates =
          sessions.empty() && !given.session ? candidates_of(context.ledger(), id) : std::vector<Task>{};
      !candidates.empty()) {
    throw NotFound{fmt::format("{} has no session of its own, but its candidates have", id),
                   Hint{fmt::format("run: drudge task runlog {}", candidates.front().id)}};
  }
  if (sessions.empty()) {
    throw NotFound{given.session ? fmt::format("{} has no session {}", id, *given.session)
                                 : fmt::format("{} has not run yet", id),
                   Hint{fmt::format("run: drudge task {} {}", given.session ? "show" : "run", id)}};
  }
  if (given.follow && given.raw) throw Invalid{"--follow shows events, so it cannot go with --raw"};
  if (given.follow) {
    stream_events(context, id, sessions.front().number);
    return {};
  }
  Page page;
  std::string raw;
  for (const Session& session : sessions)
    given.raw ? void(raw += raw_files(session)) : add_session(page, session);
  return {given.raw ? raw : page.text()};
}

struct Diff : OneTask {
  bool stat = false;
};
BOOST_DESCRIBE_STRUCT(Diff, (OneTask), (stat))

Content diff(Context& context, const Diff& given) {
  const Ledger& ledger = context.current_site().ledger;
  const Task task = get_task(ledger, context.task_id(given.id));
  Changes changes = changes_of(ledger, task.id);
  if (changes.empty())
    throw NotFound{fmt::format("{} has no branch yet", task.id),
                   Hint{fmt::format("run: drudge task run {}", task.id)}};
  Content result;
  for (Change& change : changes) {
    const Git git{below(get_project(ledger, *task.project_id).root, change.repository)};
    // Work that is up for a decision is shown as it was checked, and other work as it is now.
    if (task.status == Status::in_progress) refresh(git, change);
    const bool shows_parked =
        !change.parked.empty() &&
        (task.status == Status::blocked || task.status == Status::ready || task.status == Status::cancelled);
    if (shows_parked) change.head = change.parked;
    result.content += diff_of(git, change, given.stat ? "--stat" : "--patch");
  }
  return result;
}

}  // namespace

void add_inspecting(Commands& commands) {
  commands.push_back(
      define({"task status", "Say how a task's work is going", Effects::reads, {task_argument()}}, status,
             render_status));
  commands.push_back(define({"task runlog",
                             "Print what a task's agents and checks did",
                             Effects::reads,
                             {task_argument(),
                              {"session", "Only the session with this number"},
                              {"raw", "Print the output as it was written"},
                              {.key = "follow",
                               .help = "Keep printing until the task is at rest",
                               .aliases = {"-f"},
                               .endless = true}}},
                            runlog));
  commands.push_back(define({"task diff",
                             "Print a task's changes against its base",
                             Effects::reads,
                             {task_argument(), {"stat", "Only list the files"}}},
                            diff));
}

}  // namespace drudge
