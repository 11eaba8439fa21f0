// session start, checkpoint, fail, finish and checkpoints
#include "pipeline/leases.hpp"

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "ledger/checkpoints.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr int default_lease = 900;
// Sums of declared tokens must not overflow.
constexpr std::int64_t most_tokens = 1'000'000'000'000;

std::string reported(const std::string& text, std::string_view option,
                     std::size_t limit = longest_description) {
  if (trim(text).empty()) throw Invalid{fmt::format("{} cannot be empty", option)};
  if (text.size() > limit)
    throw Invalid{fmt::format("{} is over the limit of {}", option, format_size(limit)), Hint{"shorten it"}};
  return mask_known_secrets(text);
}

Duration lease_of(int seconds) {
  if (seconds <= 0)
    throw Invalid{fmt::format("--lease must be a positive number of seconds, not {}", seconds)};
  return std::chrono::seconds{seconds};
}

struct Start : OneTask {
  std::string owner;
  int lease = default_lease;
};
BOOST_DESCRIBE_STRUCT(Start, (OneTask), (owner, lease))

struct Leased {
  SessionId session_id;
  TaskId task_id;
  Instant lease_until;
  std::string lease_until_iso;
  std::optional<std::int64_t> token_budget;
  std::int64_t tokens_used = 0;
};
BOOST_DESCRIBE_STRUCT(Leased, (),
                      (session_id, task_id, lease_until, lease_until_iso, token_budget, tokens_used))

Leased start(Context& context, const Start& given) {
  const Session session =
      start_lease(context.site(), context.task_id(given.id),
                  std::string{trim(reported(given.owner, "--owner", longest_title))}, lease_of(given.lease));
  return {session.id,
          session.task_id,
          *session.lease_until,
          iso(*session.lease_until),
          get_task(context.ledger(), session.task_id).token_budget,
          total_spend(sessions_of(context.ledger(), session.task_id)).tokens};
}

void render_leased(Page& page, const Leased& result) {
  page.line(
      {{result.task_id.text, Tone::strong},
       fmt::format("is yours until {}. Each checkpoint renews the lease.", local_time(result.lease_until))});
  page.fields({{"  session", result.session_id.text},
               {"  budget", result.token_budget ? fmt::format("{} of {} tokens used", result.tokens_used,
                                                              *result.token_budget)
                                                : ""},
               {"  next",
                fmt::format("drudge session checkpoint {} --summary ... --evidence ... --next ... --tokens N",
                            result.session_id)}});
}

struct OneSession {
  SessionId session;
};
BOOST_DESCRIBE_STRUCT(OneSession, (), (session))

struct Report : OneSession {
  std::string summary;
  std::string evidence;
  std::string next;
  std::int64_t tokens = 0;
  int lease = default_lease;
};
BOOST_DESCRIBE_STRUCT(Report, (OneSession), (summary, evidence, next, tokens, lease))

struct Reported {
  SessionId session_id;
  TaskId task_id;
  // "active" or "blocked"
  std::string status;
  std::string reason;
  std::string evidence_hash;
  int stagnant = 0;
  std::int64_t tokens = 0;
  Instant lease_until;
};
BOOST_DESCRIBE_STRUCT(Reported, (),
                      (session_id, task_id, status, reason, evidence_hash, stagnant, tokens, lease_until))

Reported checkpoint(Context& context, const Report& given) {
  if (given.tokens < 0 || given.tokens > most_tokens)
    throw Invalid{fmt::format("--tokens must be between 0 and {}", most_tokens)};
  Checkpoint entry{.session_id = given.session,
                   .summary = reported(given.summary, "--summary"),
                   .evidence = reported(given.evidence, "--evidence"),
                   .next_step = reported(given.next, "--next"),
                   .tokens = given.tokens};
  const Session session = report_progress(context.ledger(), entry, lease_of(given.lease));
  return {session.id,     session.task_id,     session.outcome == Outcome::working ? "active" : "blocked",
          session.error,  entry.evidence_hash, session.stagnant,
          session.tokens, *session.lease_until};
}

void render_reported(Page& page, const Reported& result) {
  if (result.status == "blocked")
    return page.line(
        {"Recorded.", {fmt::format("{} is now BLOCKED:", result.task_id), Tone::bad}, result.reason});
  page.line({fmt::format("Recorded. The lease runs until {}.", local_time(result.lease_until)),
             {result.stagnant > 0 ? "This evidence is not new; one more repeat blocks the task." : "",
              Tone::attention}});
}

enum class Category { lease_expired, budget, tool, dependency, no_progress };
BOOST_DESCRIBE_ENUM(Category, lease_expired, budget, tool, dependency, no_progress)

struct Fail : OneSession {
  Category category{};
  std::string summary;
};
BOOST_DESCRIBE_STRUCT(Fail, (OneSession), (category, summary))

struct Failed : TaskView {
  Phase category{};
  std::string fingerprint;
};
BOOST_DESCRIBE_STRUCT(Failed, (TaskView), (category, fingerprint))

Failed fail(Context& context, const Fail& given) {
  const Phase category = parse_enum<Phase>(name_of(given.category)).value();
  const Session session =
      report_failure(context.ledger(), given.session, category, reported(given.summary, "--summary"));
  return {view_task(context, session.task_id), category, fingerprint(category, session.error)};
}

struct Finish : OneSession {
  std::string evidence;
};
BOOST_DESCRIBE_STRUCT(Finish, (OneSession), (evidence))

TaskView finish(Context& context, const Finish& given) {
  return view_task(
      context,
      report_finished(context.ledger(), given.session, reported(given.evidence, "--evidence")).task_id);
}

struct ListCheckpoints : OneSession {
  int limit = Paging{}.limit;
  std::int64_t after = 0;
};
BOOST_DESCRIBE_STRUCT(ListCheckpoints, (OneSession), (limit, after))

struct Checkpoints : Paged {
  SessionId session_id;
  std::vector<Checkpoint> checkpoints;
};
BOOST_DESCRIBE_STRUCT(Checkpoints, (Paged), (session_id, checkpoints))

Checkpoints list(Context& context, const ListCheckpoints& given) {
  const Paging paging{given.limit};
  Checkpoints result;
  result.session_id = get_session(context.ledger(), given.session).id;
  result.checkpoints = checkpoints_of(context.ledger(), result.session_id, given.after, paging.rows_wanted());
  result.cut(result.checkpoints, paging, [](const Checkpoint& entry) { return std::to_string(entry.id); });
  return result;
}

void render_checkpoints(Page& page, const Checkpoints& result) {
  if (result.checkpoints.empty()) page.line("The session has no checkpoints.");
  for (const Checkpoint& entry : result.checkpoints) {
    page.section(fmt::format("{}  {}", local_time(entry.created), entry.summary));
    page.fields({{"  evidence", entry.evidence},
                 {"  next", entry.next_step},
                 {"  tokens", std::to_string(entry.tokens)}});
  }
  result.render_footer(page);
}

}  // namespace

void add_leases(Commands& commands) {
  const Parameter session{"session", "The id that session start gave", Form::argument};
  const Parameter lease{"lease", "Seconds from now until the lease runs out; 900 by default"};
  const Parameter evidence{.key = "evidence",
                           .help = "The proof: a diff, a log or a test result",
                           .form = Form::required_option,
                           .file_option = "--evidence-file",
                           .file_limit = longest_description};
  commands.push_back(starting_work(
      define({"session start",
              "Take a lease on a task, to work on it outside drudge",
              Effects::writes,
              {task_argument(), {"owner", "Who will work on it", Form::required_option}, lease}},
             start, render_leased)));
  commands.push_back(despite_bad_settings(
      define({"session checkpoint",
              "Report progress, and renew the lease",
              Effects::writes,
              {session,
               {"summary", "What was done", Form::required_option},
               evidence,
               {"next", "The next step", Form::required_option},
               {"tokens", "The session's running total of tokens", Form::required_option},
               lease}},
             checkpoint, render_reported)));
  commands.push_back(despite_bad_settings(destructive(
      define({"session fail",
              "Give up, which blocks the task",
              Effects::writes,
              {session,
               {"category", "tool, dependency, budget, no_progress or lease_expired", Form::required_option},
               {"summary", "What went wrong", Form::required_option}}},
             fail, [](Page& page, const Failed& result) { render_state(page, result); }))));
  commands.push_back(despite_bad_settings(
      define({"session finish", "Put the work up for review", Effects::writes, {session, evidence}}, finish,
             render_state)));
  commands.push_back(despite_bad_settings(
      define({"session checkpoints", "List a session's checkpoints", Effects::reads, with_paging({session})},
             list, render_checkpoints)));
}

}  // namespace drudge
