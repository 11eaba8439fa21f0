#include "ledger/events.hpp"
#include "ledger/listing.hpp"
#include "ledger/migrations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "support/catch.hpp"
#include "util/error.hpp"

using namespace drudge;

namespace {

struct Scratch {
  TemporaryDirectory directory{"drudge-ledger"};
  fs::path file = directory.path() / "ledger.sqlite";
  Ledger ledger{file};

  Task add() {
    Task task;
    Transaction transaction{ledger};
    add_task(transaction, task);
    transaction.commit();
    return task;
  }
};

}  // namespace

TEST_CASE("a change and its event are stored together or not at all") {
  Scratch scratch;
  Task task = scratch.add();
  {
    Transaction abandoned{scratch.ledger};
    task.move_to(Phase::queued);
    save_task(abandoned, task, "task.triaged");
  }
  CHECK(get_task(scratch.ledger, task.id).status == Status::inbox);
  CHECK(events_after(scratch.ledger, 0, 10).size() == 1);
  CHECK(count_tasks(scratch.ledger, {}) == std::map<std::string, std::int64_t>{{"INBOX", 1}});
  CHECK_THROWS_WITH(scratch.ledger.database().execute("DELETE FROM events"), Has("append-only"));
}

TEST_CASE("a task cannot have two working sessions") {
  Scratch scratch;
  const Task task = scratch.add();
  Transaction transaction{scratch.ledger};
  save_session(transaction, {.id = {"one"}, .task_id = task.id, .number = 1});
  CHECK_THROWS_AS(save_session(transaction, {.id = {"two"}, .task_id = task.id, .number = 2}), Conflict);
}

TEST_CASE("usage that is metered twice counts once, and outlives its task") {
  Scratch scratch;
  const Task task = scratch.add();
  Session session{.id = {"one"}, .task_id = task.id, .number = 1};
  Transaction transaction{scratch.ledger};
  const auto digest = [](std::int64_t tokens) {
    return Digest{.spend = {tokens}, .by_model = {{"", {tokens}}}};
  };
  meter_session(transaction, session, digest(1000), 10);
  meter_session(transaction, session, digest(1800), 20);
  meter_session(transaction, session, digest(1000), 10);
  remove_task(transaction, task);
  CHECK(usage_totals(scratch.ledger, {}).metered_tokens == 1800);
}

TEST_CASE("a ledger of a newer version is neither opened nor written to") {
  Scratch scratch;
  scratch.ledger.database().execute(fmt::format("PRAGMA user_version = {}", schema_version() + 1));
  CHECK_THROWS_WITH(Ledger{scratch.file}, Has("this drudge knows up to"));
  CHECK_THROWS_WITH(scratch.add(), Has("newer drudge"));
}

TEST_CASE("another program's database is left as it is") {
  const TemporaryDirectory directory{"drudge-ledger"};
  const fs::path file = directory.path() / "other.sqlite";
  write_file(file, "");
  sqlite::Database{file, 1s}.execute("CREATE TABLE theirs (x)");
  const std::string before = read_file(file);
  CHECK_THROWS_WITH(Ledger{file}, Has("another program's database"));
  CHECK(read_file(file) == before);
}
