#include <unistd.h>

#include "bench/measure.hpp"
#include "dashboard/browser.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// 100 Tasks in every status that rests, with Sessions, scope keys, dependencies and failures.
void add_hundred_tasks(const World& world) {
  for (int i = 0; i < 100; ++i) {
    const std::string task =
        world.add(fmt::format("Task number {}", i),
                  {"--scope", fmt::format("src/part-{}", i), "--description", std::string(400, 'x')});
    if (i % 10 == 1) world.ok({"task", "edit", task, "--block", fmt::format("T-{}", i)});
    if (i % 10 != 0) world.ok({"task", "queue", task});
    if (i % 10 < 3) continue;
    const std::string session =
        world.ok({"session", "start", task, "--owner", "bench", "--lease", "86400"})["session_id"];
    world.ok({"session", "checkpoint", session, "--summary", "s", "--evidence", "e", "--next", "n",
              "--tokens", "10"});
    if (i % 10 == 4) world.ok({"session", "fail", session, "--category", "tool", "--summary", task});
    if (i % 10 > 4) world.ok({"session", "finish", session, "--evidence", "e"});
    if (i % 10 > 5) world.ok({"task", "decide", task, "accept"});
  }
}

// Copies each row 999 times, with `renamed` columns made unique by a suffix.
std::string copy_rows(const World& world, const std::string& table, const Strings& renamed) {
  Strings names;
  Strings values;
  for (const std::string& column : lines(world.sql(fmt::format(
           "SELECT name FROM pragma_table_info('{}') WHERE name NOT IN ('serial', 'seq')", table)))) {
    names.push_back(fmt::format("[{}]", column));
    values.push_back(names.back() + (contains(renamed, column) ? " || '.' || value" : ""));
  }
  return fmt::format("INSERT INTO {0} ({1}) SELECT {2} FROM generate_series(1, 999) CROSS JOIN {0};", table,
                     join(names, ","), join(values, ","));
}

void grow_thousandfold(const World& world) {
  world.sql(
      "INSERT INTO events (type, task_id, created, data) SELECT type, task_id, created, data FROM events, "
      "generate_series(1, 2) "
      "LIMIT 1000 - (SELECT count(*) FROM events)");
  world.sql(copy_rows(world, "tasks", {"id"}) + copy_rows(world, "sessions", {"id", "task_id"}) +
            copy_rows(world, "events", {"task_id"}) + copy_rows(world, "decisions", {"task_id"}) +
            copy_rows(world, "dependencies", {"task_id", "needs"}) +
            copy_rows(world, "scope_paths", {"task_id"}) + copy_rows(world, "failures", {"task_id"}) +
            copy_rows(world, "failure_groups", {"fingerprint"}));
  REQUIRE(world.sql("SELECT (SELECT count(*) FROM tasks), count(*) FROM events") == "100000|1000000");
}

Trial command(const World& world, Strings arguments) {
  arguments.insert(arguments.begin(), World::program());
  return [&world, arguments] { return milliseconds(world, arguments); };
}

}  // namespace

TEST_CASE("reading the ledger is near the sqlite3 program's speed, and does not slow with its size") {
  const World small;
  add_hundred_tasks(small);
  compare(
      "task list", command(small, {"task", "list"}), "sqlite3, the same 50 rows",
      [&] {
        return milliseconds(small, {"sqlite3", "-json", small.home() / "ledger.sqlite",
                                    "SELECT id, title, status, phase FROM tasks LIMIT 50"});
      },
      3);

  const World large;
  add_hundred_tasks(large);
  grow_thousandfold(large);
  for (const Strings& words :
       {Strings{"status"}, {"task", "list"}, {"task", "next"}, {"task", "show", "T-57"}}) {
    compare(join(words, " ") + ", 100,000 tasks", command(large, words), "100 tasks", command(small, words),
            3);
  }
}

TEST_CASE("the dashboard's first screen does not slow with the ledger's size") {
  if (!variable("DRUDGE_TEST_BROWSER")) {
    WARN("SKIPPED: the first screen, since Chromium and Playwright are not installed");
    return;
  }
  const World small;
  const World large;
  for (const World* world : {&small, &large}) {
    add_hundred_tasks(*world);
    world->ok({"pause"});
  }
  grow_thousandfold(large);

  Pipe requests;
  Pipe times;
  const pid_t browser = spawn(browser_script(small, "first_screen.js"),
                              {requests.read.get(), times.write.get(), STDERR_FILENO});
  times.write.close();
  const auto first_screen = [&](const World& world) -> Trial {
    const std::string url = world.ok({"daemon", "start", "--port", "0"})["url"];
    return [&, line = fmt::format("{} {}\n", url, trim(read_file(world.home() / "token")))] {
      requests.write.write_all(line);
      return std::stod(times.read.read_some().value_or(""));
    };
  };
  compare("first screen, 100,000 tasks", first_screen(large), "100 tasks", first_screen(small), 2);
  requests.write.close();
  CHECK(wait_for(browser) == 0);
}
