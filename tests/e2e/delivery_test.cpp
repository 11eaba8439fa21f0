// Which notifications reach a receiver, and when.
#include <csignal>

#include "config/load.hpp"
#include "pipeline/notify.hpp"
#include "support/receiver.hpp"
#include "util/linux.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

void add_hook(const World& world, const Receiver& receiver, const std::string& more = "") {
  add_notifier(world, "webhook", fmt::format("url = '{}'\n{}", receiver.address(), more));
}

// Behind drudge's back, so that nothing starts a sender.
void put_in_outbox(const World& world, const std::string& key, Duration age = 0s) {
  world.sql(fmt::format(
      "INSERT INTO notifications (created, event, key, text) VALUES ({0}, 'queue_empty', '{1}', '{1}')",
      (now() - age).time_since_epoch().count(), key));
}

std::vector<pid_t> senders(const World& world) {
  std::vector<pid_t> found = processes_with_variable("DRUDGE_HOME", world.home().native());
  std::erase_if(found, [](pid_t pid) { return !is_running(pid); });
  return found;
}

// As the daemon asks it.
std::optional<Instant> next_delivery_in(const World& world) {
  setenv("DRUDGE_HOME", world.home().c_str(), 1);
  return next_delivery(Ledger{world.home() / "ledger.sqlite"}, load_machine_settings(world.home()));
}

void edit_settings(const World& world, const std::string& from, const std::string& to) {
  const fs::path file = world.home() / "config.toml";
  replace_file(file, replace_all(read_file(file), from, to));
}

}  // namespace

TEST_CASE("a Task that nobody waits for is announced, with a secret from env_file") {
  const World world{"echo working; hold go; echo x > x.txt"};
  const Receiver hook{world, "http", "hook"};
  world.add_machine_settings("env_file = 'env'");
  add_hook(world, hook, "secret_env = 'WORD'");
  write_file(world.home() / "env", "WORD=old\n");
  world.launch();
  write_file(world.home() / "env", "WORD=new\n");
  world.release("go");
  CHECK(hook.each("body/event", 1) == "review_ready");
  CHECK(hook.each("headers/X-Drudge-Secret", 1) == "new");
  wait_until([&] { return senders(world).empty(); });
}

TEST_CASE("while a daemon listens, a Task with no ticket links to its page there") {
  const World world;
  const Receiver hook{world, "http", "hook"};
  add_hook(world, hook, "events = ['review_ready']");
  const std::string url = world.ok({"daemon", "start", "--port", "0"})["url"];
  world.add("Work", {"--queue"});
  CHECK(hook.each("body/link", 1) == url + "/#/task/T-1");
}

TEST_CASE("an agent that has gone quiet is announced while it runs") {
  const World world{"echo working; hold go", "limits.quiet = '100ms'"};
  const Receiver hook{world, "http", "hook"};
  add_hook(world, hook);
  world.launch();
  CHECK_THAT(hook.each("body/text", 1), Has("written nothing"));
}

TEST_CASE("a program hears of a failure under both events, and a person once") {
  const World world{"echo broken; exit 1"};
  const Receiver hook{world, "http", "hook"};
  const Receiver chat{world, "http", "chat"};
  const Receiver failures{world, "http", "failures"};
  add_hook(world, hook);
  add_notifier(world, "slack", fmt::format("url = '{}'", chat.address()));
  add_notifier(world, "slack", fmt::format("url = '{}'\nevents = ['job_failed']", failures.address()));
  world.run();
  world.drudge({"task", "resume", "T-1", "--wait"});
  wait_until_sent(world);
  CHECK(hook.each("body/event", 4) == "needs_human job_failed needs_human job_failed");
  CHECK(chat.received().size() == 2);
  CHECK(failures.received().size() == 2);
}

TEST_CASE("events picks events, and one harness's limit") {
  const World world{R"(echo '{"type":"refusal","kind":"usage_limit","message":"spent"}'; exit 1)"};
  const Receiver hook{world, "http", "hook"};
  add_notifier(world, "webhook", fmt::format("url = '{}/mine'\nevents = ['Command_Limit']", hook.address()));
  add_notifier(world, "webhook",
               fmt::format("url = '{}/other'\nevents = ['claude_limit', 'cost_limit']", hook.address()));
  world.run();
  world.ok({"pause"});
  wait_until_sent(world);
  CHECK(hook.each("path", 1) == "/mine");
  CHECK(hook.each("body/event", 1) == "harness_limit");
  CHECK(hook.each("body/harness", 1) == "command");
}

TEST_CASE("a receiver that hangs delays no command and no other notifier, and misses nothing") {
  const World world;
  const Receiver stuck{world, "http", "stuck"};
  const Receiver hook{world, "http", "hook"};
  stuck.hang();
  add_hook(world, stuck, "timeout = '1h'");
  add_hook(world, hook);
  world.run();
  stuck.wait_for(1);
  world.ok({"pause"});
  CHECK(hook.each("body/event", 2) == "review_ready automation_paused");
  CHECK(stuck.received().size() == 1);
  stuck.go_on();
  CHECK(stuck.each("body/event", 2) == "review_ready automation_paused");
}

TEST_CASE("after a short outage everything arrives in order, with no further command") {
  const World world;
  const Receiver hook{world, "http", "hook"};
  hook.answer_with(503);
  add_hook(world, hook);
  world.add("Makes the ledger");
  for (const char* key : {"a", "b", "c"}) put_in_outbox(world, key);
  wait_until([&] { return contains(world.ok({"notify", "list"})["notifiers/0/error"], "503"); });
  hook.answer_with(200);
  wait_until([&] { return hook.each("body/key", 1).ends_with("c"); });
  CHECK_THAT(hook.each("body/key", 4), Has("a a b c") && !Has("b a") && !Has("b b"));
  wait_until_sent(world);
  CHECK(world.ok({"notify", "list"})["notifiers/0/error"] == "null");
}

TEST_CASE("a sender that is killed is followed by one that sends the same key again") {
  const World world;
  const Receiver hook{world, "http", "hook"};
  hook.hang();
  add_hook(world, hook);
  world.ok({"pause"});
  const std::string key = hook.each("body/key", 1);
  for (const pid_t pid : senders(world)) kill(pid, SIGKILL);
  hook.go_on();
  wait_until_sent(world);
  CHECK(hook.each("body/key", 2) == key + " " + key);
}

TEST_CASE("a long back-off is kept in the ledger, and a corrected secret ends it") {
  const World world;
  const Receiver hook{world, "http", "hook"};
  add_hook(world, hook, "secret = 'wrong'");
  world.ok({"pause"});
  wait_until_sent(world);
  CHECK(!next_delivery_in(world));
  hook.answer_with(401);
  world.sql("UPDATE deliveries SET failures = 20");
  put_in_outbox(world, "a");
  CHECK(next_delivery_in(world) > now());
  world.ok({"status"});
  hook.wait_for(2);
  wait_until([&] { return senders(world).empty(); });
  const std::string before = world.sql("SELECT * FROM deliveries");
  CHECK(world.sql("SELECT (retry_at - tried_at) / 60000 FROM deliveries") == "15");
  CHECK(next_delivery_in(world) ==
        Instant{Duration{std::stoll(world.sql("SELECT retry_at FROM deliveries"))}});
  CHECK(world.ok({"notify", "list"})["notifiers/0/failures"] == "21");
  CHECK(senders(world).empty());
  CHECK(world.sql("SELECT * FROM deliveries") == before);

  hook.answer_with(200);
  edit_settings(world, "wrong", "right");
  world.ok({"status"});
  CHECK(hook.each("headers/X-Drudge-Secret", 3) == "wrong wrong right");
  CHECK(hook.received().back()["body/key"] == "a");
}

TEST_CASE("a new notifier, or a wider one, gets nothing from before") {
  const World world;
  const Receiver hook{world, "http", "hook"};
  world.run();
  add_hook(world, hook, "events = ['review_ready']");
  world.run();
  world.ok({"pause"});
  wait_until_sent(world);
  edit_settings(world, "events", "# events");
  put_in_outbox(world, "new");
  wait_until_sent(world);
  CHECK(hook.each("body/event", 2) == "review_ready queue_empty");
  CHECK(hook.received().front()["body/task_id"] == "T-2");
}

TEST_CASE("a notification is given up after a day, and forgotten after forty") {
  const World world;
  const Receiver hook{world, "http", "hook"};
  add_hook(world, hook);
  world.ok({"pause"});
  wait_until_sent(world);
  put_in_outbox(world, "ancient", 41 * 24h);
  put_in_outbox(world, "stale", 25h);
  put_in_outbox(world, "late", 23h);
  wait_until_sent(world);
  REQUIRE(hook.received().size() == 2);
  CHECK(hook.received().back()["body/key"] == "late");
  CHECK(world.sql("SELECT key FROM notifications WHERE event = 'queue_empty' ORDER BY seq") == "stale\nlate");
}

TEST_CASE("what many commands raise at once arrives once and in order") {
  const World world;
  const Receiver hook{world, "http", "hook"};
  add_hook(world, hook);
  world.add("Makes the ledger");
  world.sh(
      fmt::format("for i in 1 2 3; do (for j in 1 2 3 4 5 6 7 8; do {0} unpause; {0} pause; done > "
                  "/dev/null) & done; wait",
                  shell_words({World::program()})));
  const Strings keys = lines(world.sql("SELECT key FROM notifications ORDER BY seq"));
  CHECK(keys.size() >= 8);
  CHECK(hook.each("body/key", keys.size()) == join(keys, " "));
}
