// Backups, retention, a full disk, a damaged ledger, and doctor.
#include "ledger/migrations.hpp"
#include "support/scheduling.hpp"
#include "util/json.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

void add_undescribed(const json::Value& schema, const std::string& key, Strings& found) {
  for (const char* inner : {"items", "additionalProperties"}) {
    const json::Value* part = schema.as_object().if_contains(inner);
    if (part != nullptr && part->is_object()) add_undescribed(*part, key, found);
  }
  if (!schema.as_object().contains("properties")) return;
  for (const auto& entry : schema.at("properties").as_object()) {
    const std::string path = key + "." + std::string{entry.key()};
    if (!entry.value().as_object().contains("description")) found.push_back(path);
    add_undescribed(entry.value(), path, found);
  }
}

}  // namespace

TEST_CASE("a backup taken under load restores whole, and nothing starts by itself after it") {
  const World world{notes_its_start + "[ $DRUDGE_TASK_ID != T-1 ] || hold go", merges_itself};
  for (int i = 0; i < 5; ++i) enqueue(world);
  const pid_t work = world.start({"work"});
  wait_for_starts(world, 2);
  Strings backups;
  do {
    backups.push_back(world.ok({"backup"})["path"]);
  } while (backups.size() < 3 ||
           (world.sql("SELECT count(*) FROM tasks WHERE status = 'DONE'") != "4" && backups.size() < 50));
  CHECK_THAT(world.drudge({"restore", backups.front()})["error"], Has("the scheduler is running"));
  world.release("go");
  CHECK(wait_for(work) == 0);
  CHECK(world.run("After the backups")["id"] == "T-6");

  for (const std::string& backup : {backups.back(), backups[backups.size() / 2], backups.front()}) {
    CHECK((fs::status(backup).permissions() & fs::perms::others_read) == fs::perms::none);
    const std::string events = world.sh("sqlite3 " + backup + " 'SELECT seq, type, data FROM events'");
    Answer restored;
    wait_until([&] { return (restored = world.drudge({"restore", backup})).ok(); });
    CHECK(world.sql("SELECT seq, type, data FROM events").starts_with(events));
    CHECK(world.sql("SELECT count(*) FROM tasks; PRAGMA journal_mode") == "5\nwal");
    CHECK(world.ok({"replay", "--all"})["divergences"] == "[]");
    if (backup == backups.back())
      CHECK(world.sh("sqlite3 " + restored["replaced"] + " 'SELECT count(*) FROM tasks'") == "6");
  }
  const std::string before = started(world) + world.sh("git rev-parse main");
  CHECK(world.ok({"status"})["paused"] == "true");
  world.ok({"work"});
  CHECK(started(world) + world.sh("git rev-parse main") == before);
  CHECK(world.add("New") == "T-7");
}

TEST_CASE("restore refuses a running agent and what is no sound backup, and backup overwrites nothing") {
  const World world{"echo working; hold go"};
  world.launch();
  const std::string backup = world.ok({"backup", "../mine.sqlite"})["path"];
  CHECK(world.drudge({"backup", "../mine.sqlite"})["kind"] == "Conflict");
  CHECK_THAT(world.drudge({"restore", backup})["error"], Has("at work"));
  world.ok({"stop", "T-1"});
  world.sh(
      "cd ..; echo words > text; touch empty; sqlite3 other 'CREATE TABLE t (x)'; head -c 20000 mine.sqlite "
      "> cut; "
      "cp mine.sqlite newer; sqlite3 newer 'PRAGMA user_version = 999'");
  const std::string before = world.sql("SELECT max(seq) FROM events");
  for (const std::string name : {"missing", "text", "empty", "other", "cut", "newer"}) {
    CAPTURE(name);
    CHECK_THAT(world.drudge({"restore", "../" + name})["error"], Has(name));
  }
  CHECK(world.sql("SELECT max(seq) FROM events") == before);
  CHECK(world.ok({"backup", "--list"})["backups"] == "[]");
}

TEST_CASE("a damaged ledger is named, doctor says how to restore it, and its bytes are kept") {
  const World world;
  world.add("Kept");
  const std::string backup = world.ok({"backup"})["path"];
  world.sql("PRAGMA wal_checkpoint(TRUNCATE)");
  world.sh(
      std::string{
          "yes | dd of=$HOME/.drudge/ledger.sqlite conv=notrunc iflag=fullblock bs=4096 count=40 seek="} +
      GENERATE("0", "1"));
  const std::string bytes = read_file(world.home() / "ledger.sqlite");
  const Answer refused = world.drudge({"task", "add", "Lost"});
  CHECK_THAT(refused["error"], Has("ledger.sqlite"));
  CHECK_THAT(refused["hint"], Has("restore"));
  CHECK_FALSE(world.drudge({"backup"}).ok());
  CHECK(finding(world.drudge({"doctor"}), "ledger", "remedy") == "run: drudge restore " + backup);
  CHECK(read_file(world.ok({"restore", backup})["replaced"]) == bytes);
  CHECK(world.ok({"task", "list"}).each("tasks", "title") == "Kept");
}

TEST_CASE("a ledger that is damaged under a running daemon can be restored") {
  const World world;
  world.add("Kept");
  const std::string backup = world.ok({"backup"})["path"];
  const pid_t daemon = start_daemon(world);
  world.sql("PRAGMA wal_checkpoint(TRUNCATE)");
  world.sh("yes | dd of=$HOME/.drudge/ledger.sqlite conv=notrunc iflag=fullblock bs=4096 count=40");
  CHECK_THAT(world.drudge({"restore", backup})["hint"], Has("daemon stop"));
  CHECK(world.ok({"daemon", "stop"})["stopped"] == "true");
  wait_until([&] { return !is_running(daemon) && world.drudge({"restore", backup}).ok(); });
  CHECK(world.ok({"task", "list"}).each("tasks", "title") == "Kept");
}

TEST_CASE("a ledger that is cut to nothing, or has a wrong index, counts as damaged") {
  const World world;
  world.add("Kept");
  const std::string backup = world.ok({"backup"})["path"];
  SECTION("cut") {
    world.sh(": > ~/.drudge/ledger.sqlite");
    CHECK_THAT(world.drudge({"task", "add", "Lost"})["error"], Has("has been emptied"));
    CHECK(finding(world.drudge({"doctor"}), "ledger", "remedy") == "run: drudge restore " + backup);
  }
  SECTION("index") {
    world.sql(
        "CREATE INDEX wrong ON tasks (title); PRAGMA writable_schema = ON; "
        "UPDATE sqlite_schema SET sql = 'CREATE INDEX wrong ON tasks (status)' WHERE name = 'wrong'");
  }
  CHECK_THAT(world.drudge({"backup"})["hint"], Has("restore"));
  CHECK_THAT(world.ok({"restore", backup})["replaced"], Has(".damaged"));
  CHECK(world.ok({"task", "list"}).each("tasks", "title") == "Kept");
}

TEST_CASE("doctor names the backup of a ledger that has been deleted") {
  const World world;
  world.add("Kept");
  const std::string backup = world.ok({"backup"})["path"];
  world.sh("rm -f ~/.drudge/ledger.sqlite ~/.drudge/ledger.sqlite-*");
  CHECK(finding(world.drudge({"doctor"}), "ledger", "remedy") == "run: drudge restore " + backup);
  world.ok({"restore", backup});
  CHECK(world.ok({"task", "list"}).each("tasks", "title") == "Kept");
}

TEST_CASE("a full disk gives a clear error, and loses nothing that was committed") {
  const World world;
  write_file(world.scratch() / "fill.sh", R"(mkdir ../small; mount -t tmpfs -o size=3m none ../small
export DRUDGE_DB=$SCRATCH/small/ledger.sqlite
head -c 300000 /dev/urandom | base64 > ../long
$1 task add First >/dev/null; head -c 500000 /dev/zero > ../small/spare
added=1
while $1 task add More --description-file ../long > ../add.json; do added=$((added + 1)); done
$1 backup > ../backup.json; $1 doctor > ../doctor.json
mount -o remount,size=20m ../small
echo $added $(ls ../small/backups) $(sqlite3 $DRUDGE_DB 'SELECT count(*) FROM tasks; PRAGMA integrity_check')
$1 task add Again >/dev/null && $1 replay --all >/dev/null)");
  const Strings seen = split(world.sh("unshare -rm sh ../fill.sh " + World::program().string()), ' ');
  REQUIRE(seen.size() == 3);
  CHECK((seen[0] != "1" && seen[0] == seen[1] && seen[2] == "ok"));
  for (const char* file : {"add.json", "backup.json"})
    CHECK_THAT(read_file(world.scratch() / file), Has("disk is full"));
  CHECK_THAT(read_file(world.scratch() / "doctor.json"), Has("free some space"));
}

TEST_CASE("the scheduler backs up each day, and removes only old logs and old daily backups") {
  const World world{prints(R"({"type":"usage","input_tokens":1,"cost_usd":1})") + "touch $DRUDGE_TASK_ID"};
  for (int i = 0; i < 4; ++i) world.run();
  world.accept("T-1");
  world.accept("T-2");
  world.ok({"task", "abort", "T-3"});
  const std::string manual = world.ok({"backup"})["path"];
  const std::string daily = replace_all(manual, "manual", "daily");
  world.sh(fmt::format("cp {0} {1}; touch -d '8 days ago' {0} {1}", manual, daily));
  CHECK(finding(world.ok({"doctor"}), "backups", "status") == "warn");
  CHECK(world.ok({"prune", "--dry-run"})["backups"] == "[]");
  world.sql(
      "UPDATE tasks SET updated_at = updated_at - 31 * 86400000 WHERE id != 'T-2'; REPLACE INTO counters "
      "VALUES ('housekeeping', 1)");
  const std::string kept =
      "git for-each-ref; sqlite3 ~/.drudge/ledger.sqlite 'SELECT * FROM usage; SELECT * FROM sessions'";
  const std::string before = world.sh(kept);
  for (int i = 0; i < 2; ++i) world.ok({"work"});
  CHECK(world.sh("ls .drudge/runs") == "T-2\nT-4");
  CHECK(world.sh("ls ~/.drudge/backups | sed 's/.*Z-//'") == "manual.sqlite\ndaily.sqlite");
  CHECK_FALSE(fs::exists(daily));
  CHECK(world.sh(kept) == before);
  CHECK_THAT(world.ok({"task", "runlog", "T-1"}).out, Has("retention.days"));
  CHECK_THAT(world.ok({"task", "diff", "T-3"}).out, Has("T-3"));

  world.add_machine_settings("backup = {daily = false, keep_days = 0}\nretention.days = 0");
  world.sql("UPDATE tasks SET updated_at = 1; REPLACE INTO counters VALUES ('housekeeping', 1)");
  world.ok({"work"});
  CHECK(world.sh("ls .drudge/runs ~/.drudge/backups | grep -c 'T-\\|sqlite'") == "4");
}

TEST_CASE("an older ledger is backed up before it is migrated") {
  const World world;
  world.sh(shell_words(
      {"sqlite3", world.home() / "ledger.sqlite",
       std::string{migrations().front()} + "PRAGMA application_id = 0x64726467; PRAGMA user_version = 1"}));
  world.add("Work");
  CHECK(world.run()["status"] == "REVIEW");
  CHECK(world.sh("sqlite3 ~/.drudge/backups/*-migration.sqlite 'PRAGMA user_version'") == "1");
  const std::string backup = world.ok({"backup", "--list"})["backups/0/path"];
  wait_until([&] { return world.drudge({"restore", backup}).ok(); });
  CHECK(world.ok({"task", "list"})["count"] == "0");
}

TEST_CASE("doctor sees what the daemon sees") {
  World world{"", "agent.env = ['NEEDED']\nagent.fallback = ['codex']"};
  start_daemon(world);
  world.env["NEEDED"] = "here";
  const Answer report = world.drudge({"doctor"});
  CHECK(report["failed"] == R"(["variables"])");
  CHECK(finding(report, "agent:codex", "status") == "warn");
  world.ok({"daemon", "stop"});
  CHECK(world.drudge({"doctor"})["failed"] == "[]");
}

TEST_CASE("the settings' schema describes every key, takes the defaults and refuses a mistake") {
  const World world;
  const std::string schema = world.ok({"config", "schema"}).out;
  Strings undescribed;
  add_undescribed(json::parse(schema), "", undescribed);
  CHECK(undescribed == Strings{});
  write_file(world.scratch() / "schema.json", schema);
  write_file(world.scratch() / "check.py", R"(import json, sys, tomllib, jsonschema
schema = json.load(open("../schema.json"))
jsonschema.Draft7Validator.check_schema(schema)
print(*[len(list(jsonschema.Draft7Validator(schema).iter_errors(tomllib.load(open(name, "rb"))))) for name in sys.argv[1:]]))");
  world.set_settings("merge.policy = 'never'\nlimits = {drudger = 1, quiet = 5, run_time = 0}");
  CHECK(world.sh("python3 ../check.py " DRUDGE_SOURCE_DIR "/config/defaults.toml " DRUDGE_SOURCE_DIR
                 "/config/drudge.example.toml drudge.toml") == "0 0 3");
}
