// Random sequences of commands, from outside workers and launched agents alike, against the lifecycle's
// rules.
#include <random>
#include <set>

#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

constexpr int steps = 250;

class Monkey {
 public:
  explicit Monkey(unsigned seed) : random_{seed} {}

  // Half of the commands suit the state of an open Task, so that Tasks get far; the others are blind.
  Strings next_command(const World& world) {
    const Strings open =
        lines(world.sql("SELECT id || ' ' || status || ' ' || ifnull((SELECT id FROM sessions WHERE task_id "
                        "= tasks.id AND outcome = 'working'), 'none') "
                        "FROM tasks WHERE status NOT IN ('DONE', 'CANCELLED')"));
    return open.empty() || below(2) == 0 ? blind_command() : fitting_command(split(pick(open), ' '));
  }

  void learn(const Strings& command, const Answer& answer) {
    if (answer.ok() && command[1] == "add") ++added_;
    if (answer.ok() && command[1] == "start") sessions_.push_back(answer["session_id"]);
  }

 private:
  Strings fitting_command(const Strings& row) {
    const std::string& task = row[0];
    const std::string& status = row[1];
    const std::string& session = row[2];
    std::vector<Strings> commands{{"session", "start", task, "--owner", "monkey"},
                                  {"task", "run", task, "--wait"},
                                  {"task", "queue", task}};
    if (status == "REVIEW" || status == "BLOCKED") {
      commands = {{"task", "decide", task, pick({"accept", "retry"})},
                  {"task", "decide", task, pick({"accept", "retry", "cancel"})},
                  {"task", "resume", task, "--wait"}};
    } else if (session != "none") {
      commands = {{"session", "checkpoint", session, "--summary", "s", "--next", "n", "--evidence", "w",
                   "--tokens", std::to_string(tokens_ * 20)},
                  {"session", "finish", session, "--evidence", "e"},
                  {"session", "fail", session, "--category", "tool", "--summary", "s"}};
    } else if (status == "IN_PROGRESS") {
      commands = {{"task", "handback", task, "--wait"}};
    }
    return commands[below(std::ssize(commands))];
  }

  Strings blind_command() {
    const std::string task = fmt::format("T-{}", std::max(1, added_ - below(5)));
    const std::string other = fmt::format("T-{}", std::max(1, added_ - below(5)));
    const std::string session =
        sessions_.empty()
            ? "none"
            : sessions_[sessions_.size() - 1 - below(std::min<std::ptrdiff_t>(2, std::ssize(sessions_)))];
    const std::vector<Strings> commands{
        {"task", "add", "Work", "--scope", pick({"a", "a/b", "a/bc", "c", "d", "e", "f"}), "--budget",
         pick({"300", "100000", "100000"})},
        {"task", "add", "Dependant", "--depends-on", task},
        {"task", "queue", task},
        {"task", "edit", task, pick({"--block", "--unblock"}), other},
        {"task", "move", task, "--before", other},
        {"session", "start", task, "--owner", "monkey"},
        {"session", "checkpoint", session, "--summary", "s", "--next", "n", "--evidence", pick({"x", "y"}),
         "--tokens", std::to_string(++tokens_ * 20)},
        {"session", "checkpoint", session, "--summary", "s", "--next", "n", "--evidence", "z", "--tokens",
         std::to_string(tokens_ * 20)},
        {"session", "finish", session, "--evidence", "e"},
        {"session", "fail", session, "--category", "tool", "--summary", "s"},
        {"task", "run", task, "--wait"},
        {"task", pick({"run", "resume", "rerun", "handback"}), task, "--wait"},
        {"task", "decide", task, "accept"},
        {"task", "decide", task, pick({"accept", "retry", "retry", "cancel"})},
        {"task", pick({"take", "abort", "rm", "handback"}), task},
        {"stop", task},
    };
    return commands[below(std::ssize(commands))];
  }

  int below(std::ptrdiff_t limit) { return static_cast<int>(random_() % limit); }
  std::string pick(const Strings& choices) { return choices[below(std::ssize(choices))]; }

  std::mt19937 random_;
  int added_ = 0;
  int tokens_ = 0;
  Strings sessions_;
};

// Each line of the answer names a rule that is broken.
const std::string broken_rules = R"(
  SELECT 'two working sessions' FROM sessions WHERE outcome = 'working' GROUP BY task_id HAVING count(*) > 1
  UNION SELECT 'a session outlived its task' FROM sessions JOIN tasks ON tasks.id = task_id WHERE outcome = 'working' AND status != 'IN_PROGRESS'
  UNION SELECT 'work with no session' FROM tasks WHERE phase = 'working' AND id NOT IN (SELECT task_id FROM sessions WHERE outcome = 'working')
  UNION SELECT 'done with no decision' FROM tasks WHERE status = 'DONE' AND id NOT IN (SELECT task_id FROM decisions WHERE decision = 'accept')
  UNION SELECT 'overlapping scopes' FROM tasks a, json_each(a.scope) x, tasks b, json_each(b.scope) y
    WHERE a.id != b.id AND a.holds_scope AND b.holds_scope AND instr(y.value || '/', x.value || '/') = 1
  UNION SELECT 'work without its scope' FROM tasks WHERE status IN ('IN_PROGRESS', 'REVIEW', 'ACCEPTED') AND NOT holds_scope
  UNION SELECT 'a task left out of the queue' FROM tasks t WHERE early AND NOT EXISTS
    (SELECT 1 FROM dependencies JOIN tasks n ON n.id = needs WHERE task_id = t.id AND n.status != 'DONE')
  UNION SELECT 'a wrong count' FROM task_counts c WHERE count != (SELECT count(*) FROM tasks WHERE status = c.status)
  UNION SELECT 'a cycle' FROM (WITH RECURSIVE reach(a, b) AS (SELECT * FROM dependencies UNION SELECT a, needs FROM reach JOIN dependencies ON task_id = b)
                               SELECT 1 FROM reach WHERE a = b))";

// From the table in docs/tasks.md.
const std::set<std::string> allowed_moves{">INBOX",
                                          "INBOX>READY",
                                          "INBOX>IN_PROGRESS",
                                          "INBOX>BLOCKED",
                                          "INBOX>CANCELLED",
                                          "READY>IN_PROGRESS",
                                          "READY>BLOCKED",
                                          "READY>CANCELLED",
                                          "IN_PROGRESS>READY",
                                          "IN_PROGRESS>REVIEW",
                                          "IN_PROGRESS>BLOCKED",
                                          "IN_PROGRESS>CANCELLED",
                                          "REVIEW>READY",
                                          "REVIEW>IN_PROGRESS",
                                          "REVIEW>ACCEPTED",
                                          "REVIEW>CANCELLED",
                                          "ACCEPTED>DONE",
                                          "BLOCKED>READY",
                                          "BLOCKED>IN_PROGRESS",
                                          "BLOCKED>CANCELLED"};

const std::string moves_made = R"(
  SELECT DISTINCT ifnull(lag(status) OVER (PARTITION BY task_id ORDER BY seq), '') || '>' || status
  FROM (SELECT seq, task_id, data ->> '$.changes.status' AS status FROM events) WHERE status IS NOT NULL)";

}  // namespace

TEST_CASE("random commands keep the lifecycle's rules, and the log rebuilds the ledger") {
  const unsigned seed = GENERATE(1, 2, 3);
  const World world{
      R"(echo '{"type":"usage","input_tokens":100}'; echo "$DRUDGE_SESSION_ID" > "$DRUDGE_TASK_ID.txt")"};
  world.ok({"init"});
  Monkey monkey{seed};
  for (int step = 0; step < steps; ++step) {
    const Strings command = monkey.next_command(world);
    const std::string before = world.sql("SELECT count(*) FROM events");
    const Answer answer = world.drudge(command);
    CAPTURE(seed, step, command, answer.out, answer.err);
    REQUIRE(answer.exit_code <= 2);
    if (answer.exit_code == 2) REQUIRE(world.sql("SELECT count(*) FROM events") == before);
    if (answer.exit_code != 2) REQUIRE(world.sql(broken_rules).empty());
    if (answer.ok() && (command[1] == "start" || command[1] == "run")) {
      REQUIRE(world
                  .sql(fmt::format("SELECT id FROM dependencies JOIN tasks ON id = needs WHERE task_id = "
                                   "'{}' AND status != 'DONE'",
                                   command[2]))
                  .empty());
    }
    monkey.learn(command, answer);
  }
  const Strings moves = lines(world.sql(moves_made));
  CHECK(moves.size() >= 12);
  for (const std::string& move : moves) {
    CAPTURE(move);
    CHECK(allowed_moves.contains(move));
  }
  CHECK(world.ok({"replay", "--all"})["divergences"] == "[]");
  CHECK(world.sql("SELECT count(*) + 1 FROM events WHERE type = 'merge.landed'") ==
        world.sh("git rev-list --count main"));
}
