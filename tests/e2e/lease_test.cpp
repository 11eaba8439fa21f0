// Outside workers, and the rules that they share with launched agents: scopes, dependencies, budgets and the
// log.
#include <csignal>

#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// Its tasks belong to no project.
struct Office : World {
  Office() { cwd = scratch(); }

  std::string lease(const std::string& task = "T-1", const std::string& seconds = "900") const {
    return ok({"session", "start", task, "--owner", "terminal-1", "--lease", seconds})["session_id"];
  }
  Answer report(const std::string& session, const std::string& evidence, int tokens = 0) const {
    return drudge({"session", "checkpoint", session, "--summary", "Worked", "--evidence", evidence, "--next",
                   "More", "--tokens", std::to_string(tokens)});
  }
  Answer try_lease(const std::string& task) const {
    return drudge({"session", "start", task, "--owner", "terminal-2"});
  }
  void complete(const std::string& task) const {
    const std::string session = lease(task);
    report(session, "green");
    ok({"session", "finish", session, "--evidence", "green"});
    ok({"task", "decide", task, "accept"});
  }
};

void check_keys(const Answer& answer, const std::string& keys) {
  for (const std::string& key : split(keys, ' ')) {
    CAPTURE(key, answer.out);
    CHECK(answer.has(key));
  }
}

}  // namespace

TEST_CASE("a ticket goes from the inbox to done by an outside worker, with the documented keys and hashes") {
  const Office office;
  check_keys(office.ok({"init"}), "database initialized schema_version");
  const Answer added = office.ok({"task",
                                  "add",
                                  "Add request id echo endpoint",
                                  "--id",
                                  "M-1001",
                                  "--objective",
                                  "Expose GET /healthz",
                                  "--acceptance",
                                  "It returns 200",
                                  "--scope",
                                  "repo/api",
                                  "--scope",
                                  "terminal-1",
                                  "--budget",
                                  "4000",
                                  "--tags",
                                  "api,health",
                                  "--priority",
                                  "2",
                                  "--owner",
                                  "terminal-1"});
  CHECK(added["command"] == "task add");
  CHECK(added["created"] + added["idempotent"] + added["task_id"] == "truefalseM-1001");
  const Answer ready = office.ok({"task", "triage", "M-1001"});
  CHECK(ready["status"] == "READY");
  check_keys(ready,
             "id title objective acceptance kind scope priority token_budget tags depends_on blocks owner "
             "seed_key description "
             "acceptance_criteria created_at updated_at created_at_iso updated_at_iso");

  const Answer lease = office.ok({"session", "start", "M-1001", "--owner", "terminal-1", "--lease", "900"});
  check_keys(lease, "lease_until lease_until_iso task_id");
  CHECK(lease["token_budget"] + " " + lease["tokens_used"] == "4000 0");
  const std::string session = lease["session_id"];
  CHECK(session.size() == 32);
  CHECK(office.drudge({"session", "finish", session, "--evidence", "Trust me"})["kind"] == "Conflict");
  const Answer checkpoint = office.report(session, "diff 4f1c: router.py adds /healthz", 900);
  CHECK(checkpoint["evidence_hash"] == "a76892a0397f3a6abc3abcc0621b2734ee0699168d93951a04c4853d2e4e9a0f");
  CHECK(checkpoint["status"] + " " + checkpoint["stagnant"] + " " + checkpoint["tokens"] == "active 0 900");
  check_keys(office.ok({"session", "checkpoints", session}),
             "session_id count checkpoints/0/id checkpoints/0/summary checkpoints/0/evidence "
             "checkpoints/0/next_step checkpoints/0/tokens checkpoints/0/evidence_hash");
  CHECK(office.ok({"session", "finish", session, "--evidence", "unit test green"})["status"] == "REVIEW");

  const Answer replay = office.ok({"replay", "M-1001"});
  CHECK(replay["current_station"] + " " + replay["reconstructed_station"] + " " + replay["event_count"] +
            " " + replay["consistent"] ==
        "REVIEW REVIEW 5 true");
  CHECK(
      replay["steps/0"] ==
      R"({"detail":"scope=repo/api,terminal-1","event":"task.created","moved":true,"seq":1,"station":"INBOX"})");
  const Answer decided = office.ok({"task", "decide", "M-1001", "accept", "--reason", "Reviewed"});
  CHECK(decided["decision"] + " " + decided["status"] + " " + decided["task_id"] == "accept DONE M-1001");

  const Answer events = office.ok({"events"});
  CHECK(events.each("events", "type") ==
        "task.created task.triaged session.started session.checkpoint session.finished operator.accept "
        "task.done");
  check_keys(events,
             "count events/0/seq events/0/task_id events/0/data events/0/created events/0/created_iso");
  CHECK(office.ok({"events", "--after", "8"})["events"] == "[]");
  CHECK(office.ok({"task", "list", "--status", "done"}).each("tasks", "id") == "M-1001");
  const Answer status = office.ok({"status"});
  CHECK(status["tasks_by_status"] == R"({"DONE":1})");
  CHECK(status["metrics/accepted"] + " " + status["metrics/reported_tokens"] + " " +
            status["metrics/measured_cash_cost"] ==
        "1 900 null");
  CHECK(status["sessions/0/status"] == "finished");
  check_keys(status,
             "database failures schema_version metrics/note metrics/measured_token_savings tasks/0/title "
             "sessions/0/created sessions/0/error "
             "sessions/0/lease_until sessions/0/owner sessions/0/progress sessions/0/stagnant "
             "sessions/0/stop_reason sessions/0/task_id "
             "sessions/0/tokens sessions/0/warning");
  check_keys(office.ok({"doctor"}), "checks/0/name checks/0/status checks/0/detail failed warnings healthy");
}

TEST_CASE("failures have the documented fingerprint, and group across tasks") {
  const Office office;
  for (const std::string& task : {office.add("One"), office.add("Two")}) {
    const std::string session = office.lease(task);
    const Strings fail{"session",
                       "fail",
                       session,
                       "--category",
                       "Dependency",
                       "--summary",
                       "Upstream schema missing column request_id"};
    const Answer failed = office.ok(fail);
    CHECK(failed["fingerprint"] + " " + failed["category"] + " " + failed["status"] ==
          "30b9d5144fe36d3e dependency BLOCKED");
    CHECK(office.drudge(fail)["kind"] == "Conflict");
    CHECK(office.report(session, "late")["kind"] == "LeaseExpired");
  }
  const Answer groups = office.ok({"failures"});
  CHECK(groups.each("failures", "occurrences") == "2");
  check_keys(groups,
             "failures/0/fingerprint failures/0/category failures/0/summary failures/0/last_seen_iso");
  CHECK(office.ok({"failures", "--task", "T-2"}).each("failures", "fingerprint") == "30b9d5144fe36d3e");
}

TEST_CASE("a lease that has run out blocks its task, also when the command that finds it is refused") {
  const Office office;
  office.lease(office.add("One"), "1");
  Answer swept;
  wait_until([&] { return (swept = office.ok({"reconcile"}))["expired_count"] == "1"; });
  CHECK(swept["expired_tasks"] == R"(["T-1"])");
  CHECK(office.show()["sessions/0/status"] == "expired");

  const std::string session = office.lease(office.add("Two"), "1");
  wait_until([&] { return contains(office.show("T-2")["reason"], "run out"); });
  CHECK(office.report(session, "late")["kind"] == "LeaseExpired");
  CHECK(office.show("T-2").state() == "BLOCKED/lease_expired");
  CHECK(office.ok({"failures"}).each("failures", "occurrences") == "2");
}

TEST_CASE("a token budget is summed over attempts, and outranks stagnation") {
  const Office office;
  office.add("Work", {"--budget", "1000"});
  std::string session = office.lease();
  office.report(session, "one", 600);
  CHECK(office.report(session, "two", 599)["kind"] == "Conflict");
  office.ok({"session", "fail", session, "--category", "tool", "--summary", "Broke"});
  office.ok({"task", "decide", "T-1", "retry"});
  session = office.lease();
  office.report(session, "same", 1);
  office.report(session, "same", 2);
  CHECK(office.report(session, "same", 400)["status"] == "blocked");
  CHECK(office.show().state() == "BLOCKED/budget");
  CHECK(office.ok({"task", "decide", "T-1", "retry"}).state() == "READY/waiting_budget");
  CHECK(office.ok({"task", "list"}).each("tasks", "phase") == "waiting_budget");
  CHECK(office.try_lease("T-1")["kind"] == "BudgetExceeded");
  office.ok({"task", "edit", "T-1", "--field", "token_budget", "--value", "16000"});
  CHECK(office.try_lease("T-1")["tokens_used"] == "1000");
}

TEST_CASE("repeated evidence blocks a task, also behind a timestamp or by turns") {
  const Strings evidence =
      GENERATE(Strings{"a", "a", "a"}, Strings{"a", "b", "a", "b"},
               Strings{"2 failed at 2026-10-22T08:03:21Z", "2 failed at 2026-10-22T08:04:00Z",
                       "2 failed at 2026-10-23T09:00:00Z"});
  const Office office;
  const std::string session = office.lease(office.add("Work"));
  for (const std::string& text : evidence)
    CHECK(office.report(session, text)["status"] == (&text == &evidence.back() ? "blocked" : "active"));
  CHECK(office.show().state() == "BLOCKED/no_progress");
}

TEST_CASE("a scope key covers the paths below it, and is held until the task is done or cancelled") {
  const Office office;
  office.add("Holder", {"--scope", "repo/api"});
  for (const char* key : {"repo/api/v2", "repo", "./repo/api/", "repo/apis"})
    office.add("Other", {"--scope", key, "--queue"});
  const std::string session = office.lease();
  CHECK(office.ok({"task", "list"}).each("tasks", "phase") ==
        "working waiting_scope waiting_scope waiting_scope queued");
  CHECK(office.ok({"task", "next"})["task_id"] == "T-5");
  CHECK_THAT(office.try_lease("T-2")["error"], Has("T-1 holds the scope repo/api"));
  CHECK(office.try_lease("T-5").ok());
  office.ok({"session", "fail", session, "--category", "tool", "--summary", "Broke"});
  CHECK_THAT(office.show("T-2")["reason"], Has("T-1 holds"));
  CHECK(office.drudge({"task", "edit", "T-1", "--scope", "elsewhere"})["kind"] == "Conflict");
  office.ok({"task", "decide", "T-1", "cancel"});
  CHECK(office.try_lease("T-2").ok());
}

TEST_CASE("of 32 processes that race for one scope key, one gets a lease and none finds the ledger locked") {
  const Office office;
  std::vector<pid_t> racers(32);
  for (pid_t& racer : racers)
    racer = office.start({"task", "add", "Race", "--scope", "repo/api"}, "adds.out");
  REQUIRE(std::ranges::count(racers, 0, wait_for) == 32);
  int number = 0;
  for (pid_t& racer : racers)
    racer =
        office.start({"--compact", "session", "start", fmt::format("T-{}", ++number), "--owner", "racer"});
  CHECK(std::ranges::count(racers, 0, wait_for) == 1);
  CHECK(office.sh("grep -c 'holds the scope' background.out") == "31");
}

TEST_CASE("dependencies are enforced, and a cycle is refused with its chain") {
  const Office office;
  office.add("First");
  office.add("Second", {"--depends-on", "t-1", "--queue"});
  office.add("Third", {"--depends-on", "T-2"});
  CHECK(office.show()["blocks"] == R"(["T-2"])");
  CHECK(office.show("T-2").state() == "READY/waiting_dependency");
  CHECK_THAT(office.try_lease("T-2")["error"], Has("depends on T-1"));
  CHECK_THAT(office.drudge({"task", "edit", "T-1", "--block", "T-3"})["error"],
             Has("T-1 -> T-3 -> T-2 -> T-1"));
  CHECK_THAT(office.drudge({"task", "add", "Loop", "--depends-on", "T-3", "--blocks", "T-1"})["error"],
             Has("cycle"));
  CHECK(office.drudge({"task", "add", "Lost", "--depends-on", "T-99"})["kind"] == "NotFound");
  office.complete("T-1");
  const std::string session = office.lease("T-2");
  office.ok({"task", "abort", "T-2"});
  CHECK(office.report(session, "late")["kind"] == "LeaseExpired");
  CHECK(office.show("T-3").state() == "BLOCKED/dependency");
  office.ok({"task", "rm", "T-2"});
  CHECK(office.show("T-3")["depends_on"] == "[]");
}

TEST_CASE("fields are edited by name or by flag, but never the status") {
  const Office office;
  office.add("Old", {"--seed-key", "once"});
  CHECK(office.ok({"task", "add", "Other", "--seed-key", "once"})["idempotent"] == "true");
  CHECK(office.ok({"task", "edit", "T-1", "--field", "tags", "--value", "security, auth"})["tags"] ==
        R"(["security","auth"])");
  CHECK(office.ok({"task", "edit", "T-1", "--field", "acceptance_criteria", "--list", "a, b", "--list",
                   "c"})["acceptance_criteria"] == R"(["a, b","c"])");
  const Answer edited = office.ok({"task", "edit", "T-1", "--title", "New", "--kind", "FIX", "--tags="});
  CHECK(edited["objective"] + edited["kind"] + edited["tags"] == "Newfix[]");
  CHECK(office.drudge({"task", "edit", "T-1", "--field", "status", "--value", "DONE"})["kind"] ==
        "ValidationError");
  CHECK(office.drudge({"task", "edit", "T-1", "--priority", "4"})["kind"] == "ValidationError");
  CHECK(office.drudge({"task", "add", "Bad", "--id", "../up"})["kind"] == "ValidationError");
  office.add("Child", {"--parent", "T-1"});
  CHECK(office.ok({"task", "list", "--parent", "T-1"}).each("tasks", "id") == "T-2");
  CHECK_THAT(office.drudge({"task", "add", "Grandchild", "--parent", "T-2"})["error"], Has("one level deep"));
}

TEST_CASE("the queue goes by priority and then by place") {
  const Office office;
  for (const char* priority : {"2", "2", "1"})
    office.add("Work", {"--priority", priority, "--tags", "tonight"});
  CHECK(office.ok({"task", "next"})["task_id"] == "null");
  CHECK(office.ok({"task", "queue", "--label", "tonight"})["queued"] == R"(["T-1","T-2","T-3"])");
  CHECK(office.drudge({"task", "queue", "T-1"})["kind"] == "Conflict");
  office.ok({"task", "move", "T-2", "--before", "T-3"});
  office.ok({"task", "move", "T-1", "--before", "T-3"});
  for (const std::string expected : {"T-2", "T-1", "T-3"}) {
    CHECK(office.ok({"task", "next"})["task_id"] == expected);
    office.lease(expected);
  }
}

TEST_CASE("a Markdown list gives one task for each open item, and only new ones the next time") {
  const Office office;
  write_file(office.cwd / "TODO.md",
             "\xEF\xBB\xBF# Plan\r\n\r\n- [ ] Café menu\r\n  With prices.\r\n- [X] Done\r\n* Second\r\n");
  CHECK(office.ok({"task", "add", "--from", "TODO.md", "--in-order"})["added"] == R"(["T-1","T-2"])");
  CHECK(office.show()["title"] + "|" + office.show()["description"] == "Café menu|With prices.");
  write_file(office.cwd / "TODO.md", "- [x] Café menu\n- Second\n1. Third\n");
  CHECK(office.ok({"task", "add", "--from", "TODO.md", "--in-order"})["added"] == R"(["T-3"])");
  CHECK(office.show("T-3")["depends_on"] == R"(["T-2"])");
}

TEST_CASE("replay finds a row that was changed behind the log's back") {
  const auto [tampering, finding] = GENERATE(
      table<std::string, std::string>({{"UPDATE tasks SET status = 'DONE'", "status is \\\"DONE\\\""},
                                       {"UPDATE tasks SET token_budget = 99999", "token_budget"},
                                       {"UPDATE sessions SET tokens = 0", "tokens is 0"},
                                       {"DELETE FROM tasks", "row is gone"}}));
  const Office office;
  office.report(office.lease(office.add("Work")), "evidence", 50);
  CHECK(office.ok({"replay", "--all"})["consistent"] == "true");
  office.sql(tampering);
  const Answer replay = office.ok({"replay", "--all"});
  CHECK(replay["consistent"] == "false");
  CHECK_THAT(replay["divergences"], Has(finding));
}

TEST_CASE("events --follow prints each new event as a line") {
  const Office office;
  office.add("Before");
  const pid_t follower = office.start({"events", "--follow", "--after", "1"});
  office.add("After");
  const Answer line{{.out = office.wait_for_file("background.out")}};
  CHECK(line["seq"] + line["data/changes/title"] == "2After");
  kill(follower, SIGINT);
  CHECK(wait_for(follower) == 130);
}

TEST_CASE("a launched agent passes the same gates as an outside worker") {
  const World world;
  world.run("Holder", {"--scope", "src"});
  CHECK_THAT(world.run("Same scope", {"--scope", "src/parser"})["error"], Has("T-1 holds the scope src"));
  CHECK_THAT(world.run("Dependant", {"--depends-on", "T-1"})["error"], Has("depends on T-1"));
  world.add("Dependant", {"--depends-on", "T-1", "--scope", "src"});
  CHECK(world.accept()["unblocked"] == R"(["T-2"])");
  CHECK(world.drudge({"task", "run", "T-2", "--wait"}).ok());
}

TEST_CASE("a launched agent's budget is metered from its stream, apart from what workers declare") {
  const World world{R"(echo '{"type":"usage","input_tokens":700,"cost_usd":0.5}'; hold never)"};
  world.add("Work", {"--budget", "1000"});
  const std::string session = world.ok({"session", "start", "T-1", "--owner", "me"})["session_id"];
  world.ok({"session", "checkpoint", session, "--summary", "s", "--evidence", "e", "--next", "Try the lexer",
            "--tokens", "400"});
  world.ok({"session", "fail", session, "--category", "tool", "--summary", "Stuck"});
  CHECK(world.drudge({"task", "resume", "T-1", "--wait"}).state() == "BLOCKED/budget");
  const Answer status = world.ok({"status"});
  CHECK(status["metrics/reported_tokens"] + " " + status["metrics/metered_tokens"] + " " +
            status["metrics/measured_cash_cost"] ==
        "400 700 0.5");
  CHECK(status["needs_you/0/id"] == "T-1");
}

TEST_CASE("repairs that change nothing block a task before its attempts run out") {
  const World world{"echo same > x.txt; git add .; git commit -q --allow-empty -m Again",
                    "limits.attempts = 9\n[[repositories]]\nverify = ['false']"};
  const Answer task = world.run();
  CHECK(task.state() == "BLOCKED/no_progress");
  CHECK(task["attempts"] == "3");
}
