// topology, schema, export and import.
#include "support/world.hpp"
#include "util/json.hpp"

namespace drudge::testing {
namespace {

void write_ticket(const World& world, const std::string& id, const std::string& front = "") {
  fs::create_directories(world.cwd / "drudge-export/tickets");
  write_file(world.cwd / "drudge-export/tickets" / (id + ".md"),
             fmt::format("---\nid: {0}\ntitle: Do {0}\n{1}\n---\n", id, front));
}

// From here on, commands use an empty ledger.
void change_ledger(World& world) { world.env["DRUDGE_DB"] = world.scratch() / "other.sqlite"; }

std::string without_history(const Answer& shown) {
  json::Object task = json::parse(shown.out).as_object();
  for (const char* key : {"sessions", "decisions"}) task.erase(key);
  return json::write(task);
}

TEST_CASE("topology describes this machine") {
  const World world;
  const Answer answer = world.ok({"topology"});
  CHECK(answer["host"] == world.sh("uname -n"));
  CHECK(answer["machine"] == world.sh("uname -m"));
  CHECK(answer["processor"] == world.sh("uname -m"));
  CHECK(answer["platform"] == world.sh("uname -srm | tr ' ' -"));
}

TEST_CASE("schema prints and writes the five published files") {
  const World world;
  CHECK(world.ok({"schema", "--name", "Handoff"})["definition"] == world.ok({"schema"})["schemas/handoff"]);
  // Each file stands alone, so a handoff's holds copies.
  const Answer all = world.ok({"schema"});
  for (const std::string name : {"packet", "manifest", "sandbox"})
    CHECK(all["schemas/handoff/properties/" + name + "/properties"] ==
          all["schemas/" + name + "/properties"]);
  CHECK(world.ok({"schema", "--out", "schema/"})["written"] ==
        R"(["ticket.json","packet.json","manifest.json","sandbox.json","handoff.json"])");
  CHECK(world.sh("diff -r -x answers.json schema " + shell_words({DRUDGE_SOURCE_DIR "/config/schemas"}))
            .empty());
  CHECK(world.drudge({"schema", "--name", "other"})["kind"] == "ValidationError");
  CHECK(world.drudge({"schema", "--against", "ticket"})["kind"] == "ValidationError");
  CHECK(world.drudge({"schema", "--out", "README.md"})["kind"] == "ValidationError");
}

TEST_CASE("what commands give is valid, and a mismatch exits 2") {
  const World world;
  world.run("Work", {"--description", "- [ ] A\n- [ ] B after n01", "--budget", "900"});
  const auto validate = [&](const std::string& document, const std::string& schema) {
    write_file(world.cwd / "payload.json", "\xEF\xBB\xBF" + replace_all(document, "\n", "\r\n"));
    return world.drudge({"schema", "--validate", "payload.json", "--against", schema});
  };
  const Answer handed = world.ok({"task", "handoff", "T-1"});
  CHECK(validate(world.show().out, "ticket")["errors"] == "[]");
  CHECK(validate(world.ok({"task", "dag", "T-1"}).out, "manifest")["errors"] == "[]");
  CHECK(validate(world.ok({"task", "pack", "T-1"})["packet"], "packet")["errors"] == "[]");
  CHECK(validate(handed["handoff/sandbox"], "sandbox")["errors"] == "[]");
  const Answer valid = validate(handed["handoff"], "handoff");
  CHECK(valid.exit_code == 0);
  CHECK(valid["file"] == "payload.json");
  CHECK(valid["schema"] == "handoff");
  CHECK(valid["valid"] == "true");

  const Answer wrong =
      validate(replace_all(handed["handoff"], "authorized\":false", "authorized\":true"), "handoff");
  CHECK(wrong.exit_code == 2);
  CHECK(wrong["valid"] == "false");
  CHECK_THAT(wrong["errors"], Has("$.authorized: ") && Has("$.manifest.execution_authorized: "));
  CHECK_THAT(validate("{\"priority\": NaN}", "ticket")["error"], Has("payload.json: it is not JSON"));
}

TEST_CASE("export writes a tree, and removes only its own stale files") {
  const World world;
  world.add("First: one",
            {"--id", "M-1001", "--scope", "repo/api", "--objective", "Expose it", "--criterion", "It works"});
  world.add("Second", {"--id", "M-1002"});
  const Answer exported = world.ok({"export", "--dir", ".hidratador"});
  CHECK(exported["root"] == ".hidratador");
  CHECK(exported["index"] == ".hidratador/index.json");
  CHECK(exported["written"] == R"(["M-1001.md","M-1002.md"])");
  CHECK_THAT(world.sh("cat .hidratador/tickets/M-1001.md"),
             Has("---\nid: M-1001\ntitle: \"First: one\"\nstatus: INBOX\npriority: 2\nkind: code\nscope: "
                 "[repo/api]\n") &&
                 Has("objective: Expose it\n") && Has("## Acceptance Criteria\n\n- [ ] It works"));
  world.ok({"task", "rm", "M-1001"});
  world.sh("echo mine > .hidratador/tickets/notes.md");
  CHECK(world.ok({"export", "--dir", ".hidratador"})["removed"] == R"(["M-1001.md"])");
  CHECK(world.sh("ls .hidratador/tickets") == "M-1002.md\nnotes.md");
  CHECK(json::write(json::parse(world.sh("cat .hidratador/index.json"))) ==
        R"({"M-1002":{"file":"M-1002.md","kind":"code","priority":"2","status":"INBOX","title":"Second"}})");

  world.sh(R"(echo '{"name": "shop"}' > index.json)");
  CHECK_THAT(world.drudge({"export", "--dir", "."})["error"], Has("not the index of an export"));
  CHECK_THAT(world.sh("cat index.json"), Has("shop"));
}

TEST_CASE("import restores every field, and is safe to repeat") {
  World world;
  world.run("Merged");
  world.accept();
  world.run("In review");
  world.add("Café: \"all\" #fields",
            {"--objective",  "Two\nlines", "--acceptance",  "200",
             "--criterion",  "a, b",       "--kind",        "fix",
             "--priority",   "1",          "--description", "Text\n\n## Acceptance Criteria\n- [ ] mine\n",
             "--scope",      "a/b,c",      "--tags",        "x,null",
             "--depends-on", "T-1",        "--budget",      "4000",
             "--owner",      "me",         "--seed-key",    "k:1",
             "--parent",     "T-2",        "--ticket",      "#12",
             "--repos",      ".",          "--base",        "main",
             "--agent",      "command",    "--model",       "m",
             "--queue"});
  world.add("Ahead", {"--queue"});
  world.ok({"task", "move", "T-4", "--before", "T-3"});
  world.add("Blocker", {"--blocks", "T-3"});
  std::map<std::string, std::string> before;
  for (const char* id : {"T-1", "T-2", "T-3", "T-4", "T-5"}) before[id] = without_history(world.show(id));
  world.ok({"export"});
  const bool as_on_windows = GENERATE(false, true);
  world.sh("cp -r drudge-export clean");
  if (as_on_windows)
    world.sh(
        R"(sed -i -e 's/$/\r/' -e '1s/^/\xEF\xBB\xBF/' -e 's/^kind: fix/kind: FIX/' drudge-export/tickets/*)");

  change_ledger(world);
  const Answer imported = world.ok({"import"});
  CHECK(imported["imported"] == R"(["T-1","T-2","T-3","T-4","T-5"])");
  CHECK(imported["notes"] == "[]");
  for (const auto& [id, shown] : before) CHECK(without_history(world.show(id)) == shown);
  world.ok({"export", "--dir", "again"});
  CHECK(world.sh("diff -r clean again").empty());
  const std::string events = world.ok({"events"})["count"];
  CHECK(world.ok({"import"})["unchanged"] == imported["imported"]);
  CHECK(world.ok({"events"})["count"] == events);

  CHECK(world.accept("T-2").state() == "DONE/merged");
  CHECK(world.sh("cat T-2.txt") == "T-2");
  CHECK(world.ok({"import"})["differing"] == R"(["T-2"])");
  CHECK(world.show("T-2").state() == "DONE/merged");
  CHECK(world.add("Next") == "T-6");
  CHECK(world.ok({"replay", "--all"})["consistent"] == "true");
}

TEST_CASE("a task that was under way arrives stopped, and says so") {
  World world;
  world.ok({"session", "start", world.add("Busy", {"--scope", "api"}), "--owner", "me"});
  world.ok({"export"});
  change_ledger(world);
  CHECK(world.ok({"import"})["notes/0"] == "T-1 was IN_PROGRESS/working, and is now BLOCKED/stopped");
  CHECK(world.show().state() == "BLOCKED/stopped");
  CHECK(world.drudge({"session", "start", world.add("Rival", {"--scope", "api/v2"}), "--owner",
                      "me"})["kind"] == "Conflict");
}

TEST_CASE("one wrong file stops the whole import") {
  const World world;
  world.add("Here", {"--seed-key", "taken"});
  write_ticket(world, "A", "depends_on: [z]");
  const auto [front, cause] =
      GENERATE(table<std::string, std::string>({{"priority: 9", "priority must be"},
                                                {"depends_on: [Gone]", "names the task Gone"},
                                                {"depends_on: [a]", "the cycle Z -> A -> Z"},
                                                {"parent: Z", "one level deep"},
                                                {"seed_key: taken", "T-1 has the seed key"},
                                                {"owner: caf\xE9", "not UTF-8"}}));
  write_ticket(world, "Z", front);
  const Answer refused = world.drudge({"import"});
  CHECK(refused.exit_code == 2);
  CHECK_THAT(refused["error"], Has("Z.md") && Has(cause));
  CHECK(world.ok({"task", "list", "--all"}).each("tasks", "id") == "T-1");
}

TEST_CASE("files written by hand join the ledger's tasks, but never replace one") {
  const World world;
  CHECK(world.drudge({"import"})["kind"] == "NotFound");
  world.add("Here");
  write_ticket(world, "A", "blocks: [t-1, b]");
  write_ticket(world, "B");
  CHECK(world.ok({"import"})["imported"] == R"(["A","B"])");
  CHECK(world.show("A")["blocks"] == R"(["T-1","B"])");
  CHECK(world.ok({"import"})["unchanged"] == R"(["A","B"])");
  write_ticket(world, "T-1");
  CHECK_THAT(world.drudge({"import"})["error"], Has("another task with the id T-1"));
  CHECK(world.show()["title"] == "Here");
}

}  // namespace
}  // namespace drudge::testing
