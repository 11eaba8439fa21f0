#include "dashboard/browser.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("in a browser, a task is added, queued, watched, answered, accepted and merged") {
  const World world{R"sh(
    markup='<img src=x onerror=alert(1)>'
    if [ "$DRUDGE_SESSION_KIND" = ask ]; then
      echo '{"type": "result", "ok": true, "text": "It is **safe**."}'
    elif [ "$DRUDGE_SESSION_KIND" = audit ]; then
      cat "$SCRATCH/audit"
    elif ! grep -q 'Use teal' "$PROMPT"; then
      echo "reading $markup"; hold first; echo 'still reading'; hold second
      mkdir -p .drudge
      echo "Which **colour**? $markup [here](javascript:alert(1)) ![it](http://127.0.0.1:1/x.png)" > .drudge/QUESTIONS.md
    else
      printf '%s\n' "$markup" '-- a/dashes' > 'café menu.html'
      echo '{"type": "usage", "input_tokens": 1200, "output_tokens": 50, "cost_usd": 0.42}'
    fi)sh",
                    "[[repositories]]\nverify = ['grep -q img caf*']"};
  browse(world, "journey.js");

  const Answer task = world.show();
  CHECK(task.state() == "DONE/merged");
  CHECK(task.each("decisions", "decision") == "retry accept");
  CHECK(task["decisions/0/reason"] == "Use teal");
  CHECK(world.sh("git show 'main:café menu.html'") == "<img src=x onerror=alert(1)>\n-- a/dashes");
}

TEST_CASE("in a browser, the queue, the settings, the prompts and the daemon are steered") {
  const World world{R"(
    echo working
    [ "$DRUDGE_TASK_ID" = T-1 ] || hold never
    mkdir -p docs/adr; printf '# Use SQLite\n\nIt is <b>small</b>.\n' > docs/adr/0001-sqlite.md)",
                    "[limits]\ndrudgers = 1"};
  world.run("Choose a database");
  world.ok({"pause"});
  for (const char* title : {"Second", "Third", "Fourth, at 100%", "Fifth"}) world.add(title);
  browse(world, "steering.js");

  CHECK(world.ok({"task", "list", "--status", "ready", "--order", "queue"}).each("tasks", "id") == "T-2 T-3");
  CHECK(world.show("T-4").state() == "BLOCKED/stopped");
  CHECK(world.ok({"adr", "list", "--all"}).each("adrs", "state") == "approved");
  CHECK(world.ok({"config", "show"})["settings/limits/attempts"] == "7");
  CHECK(world.ok({"prompt", "history", "implement"}).each("versions", "number") == "2 1 0");
}

TEST_CASE("task lists are searched, ordered and paged, and a task names the actions that it allows") {
  const World world;
  world.add("Fix the Parser", {"--label", "bug"});
  world.add("Reach 100% coverage", {"--description", "of the parser"});
  world.add("Rename snake_case", {"--priority", "1"});
  const auto listed = [&](Strings options) {
    options.insert(options.begin(), {"task", "list"});
    return world.ok(options).each("tasks", "id");
  };
  CHECK(listed({"--search", "PARSER"}) == "T-1 T-2");
  CHECK(listed({"--search", " bug  parser"}) == "T-1");
  CHECK(listed({"--search", "%"}) == "T-2");
  CHECK(listed({"--search", "_"}) == "T-3");
  CHECK(listed({"--order", "newest", "--after", "T-3"}) == "T-2 T-1");
  world.ok({"task", "move", "T-1", "--after", "T-2"});
  CHECK(listed({"--order", "queue"}) == "T-3 T-2 T-1");
  CHECK(listed({"--order", "queue", "--after", "T-3", "--limit", "1"}) == "T-2");
  CHECK(world.drudge({"task", "move", "T-1"})["error"] == "task move needs either --before or --after");
  CHECK(world.show()["actions"] == R"(["queue","run","cancel","take"])");
  world.ok({"task", "run", "T-1", "--detach"});
  CHECK(world.wait_for_state("REVIEW/awaiting_decision")["actions"] ==
        R"(["resume","rerun","accept","retry","cancel","take"])");
  CHECK(listed({"--order", "changed", "--limit", "1"}) == "T-1");
}

TEST_CASE("old failures do not hide a new question from what needs a person") {
  const World world{"echo asking; mkdir -p .drudge; echo 'Which one?' > .drudge/QUESTIONS.md"};
  for (int i = 0; i < 10; ++i) {
    const std::string task = world.add("Fails", {"--queue"});
    const std::string session = world.ok({"session", "start", task, "--owner", "worker"})["session_id"];
    world.ok({"session", "fail", session, "--category", "tool", "--summary", "broken"});
  }
  CHECK(world.run("Asks").state() == "BLOCKED/question");
  CHECK(world.ok({"status"}).each("needs_you", "id") == "T-1 T-2 T-3 T-4 T-5 T-6 T-7 T-8 T-9 T-11");
}
