// The pure rules of packets, manifests and ticket files.
#include "model/packet.hpp"

#include "config/schemas.hpp"
#include "model/manifest.hpp"
#include "model/seal.hpp"
#include "model/ticket_file.hpp"
#include "session/prompt.hpp"
#include "support/catch.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

Task described(const std::string& description) {
  Task task;
  task.id = {"T-1"};
  task.title = "Do the work";
  task.description = description;
  task.scope = {"T-1"};
  tidy_ticket(task);
  return task;
}

Manifest steps(const std::string& description) { return make_manifest(described(description), {}); }

Strings ids_of(const Manifest& manifest) {
  Strings ids;
  ids.reserve(manifest.nodes.size());
  for (const Node& node : manifest.nodes) ids.push_back(node.id);
  return ids;
}

TicketFile with_front(const std::string& lines) {
  return read_ticket_file("---\nid: A-1\n" + lines + "\n---\n");
}

TEST_CASE("a prompt keeps to every budget, and holds each blob whole or names it") {
  const Task task = described("Some words.");
  const std::map<std::string, std::string> bodies{
      {"a", std::string(300, 'a')}, {"b", "é\"\n" + std::string(90, 'b')}, {"c", "tiny"}};
  std::vector<ContextEntry> entries;
  entries.reserve(bodies.size());
  for (const auto& [hash, body] : bodies) entries.push_back({hash, "from-" + hash, 0, body.size()});
  const auto measure = [&](const Briefing& tried) { return build_outside_prompt(task, tried).size(); };
  const auto fit = [&](std::size_t most) {
    return fit_context({}, entries, {}, {most, measure},
                       [&](const std::string& hash) { return bodies.at(hash); });
  };
  const std::size_t whole = measure(fit(SIZE_MAX));
  for (std::size_t most = measure(fit(1)); most <= whole; ++most) {
    const Briefing briefing = fit(most);
    const std::string prompt = build_outside_prompt(task, briefing);
    REQUIRE(prompt.size() <= most);
    REQUIRE(briefing.omitted.empty() == (most == whole));
    for (const auto& [hash, body] : bodies)
      REQUIRE(contains(prompt, body) != contains(prompt, fmt::format("\"from-{}\" (too large)", hash)));
  }
}

TEST_CASE("context expires at its time, and is then not read") {
  const Instant time{1000ms};
  const Briefing briefing = fit_context(
      {}, {{"old", "old", 0, 1, time}, {"new", "new", 0, 1, time + 1ms}}, time,
      {10, [](const Briefing& tried) { return tried.context.size(); }}, [](const std::string& hash) {
        CHECK(hash == "new");
        return "x";
      });
  CHECK(json::encode(briefing.omitted) == R"([{"hash":"old","reason":"expired","source":"old"}])");
  CHECK(briefing.context.size() == 1);
}

TEST_CASE("a prompt names ten omitted blobs, and counts the rest") {
  const Briefing briefing{.omitted = std::vector<Omission>(500, {"h", std::string(1000, 's')})};
  const std::string prompt = build_outside_prompt(described(""), briefing);
  CHECK_THAT(prompt, Has("and 490 more"));
  CHECK(prompt.size() < 2000);
}

TEST_CASE("prose with the word after is no dependency, and keeps its words") {
  const Manifest manifest = steps("- [ ] Tidy up after tests\n- [ ] It requires care, and depends on luck");
  CHECK(manifest.nodes[0].title == "Tidy up after tests");
  CHECK(manifest.nodes[1].title == "It requires care, and depends on luck");
  CHECK(manifest.nodes[0].depends_on.empty());
  CHECK(manifest.nodes[1].depends_on.empty());
}

TEST_CASE("a step names others by their numbers or their ids") {
  const std::string phrase =
      GENERATE("after n02, n03", "(Depends On n02-build and N03)", "requires n02 after n03-test");
  const Manifest manifest = steps("- [ ] Ship " + phrase + "\n- [x] Build\n  * [ ] Test, after n02");
  CHECK(ids_of(manifest) == Strings{"n02-build", "n03-test", "n01-ship"});
  CHECK(manifest.nodes[2].depends_on == Strings{"n02-build", "n03-test"});
  CHECK(manifest.edges.size() == 3);
  CHECK(manifest.next_node == "n03-test");
  CHECK(summarise(manifest).parallel_groups ==
        std::vector<Strings>{{"n02-build"}, {"n03-test"}, {"n01-ship"}});
}

TEST_CASE("a reference to no step is reported, and orders nothing") {
  const Manifest manifest = steps("- [ ] Ship after n07\n- [ ] Build");
  CHECK(ids_of(manifest) == Strings{"n01-ship", "n02-build"});
  CHECK(summarise(manifest).unresolved == Strings{"n07"});
}

TEST_CASE("steps come from the Tasks section alone, and never from code or notes") {
  CHECK(ids_of(steps("- [ ] Stray\n## TASKS \n- [ ] Real\n```md\n## Other\n- [ ] Code\n```\n- [ ] ???")) ==
        Strings{"n01-real", "n02-step"});
  CHECK(ids_of(steps("- [ ] First\n## Notes\n- [ ] Aside\n## Plan\n- [ ] Second")) ==
        Strings{"n01-first", "n02-second"});
  CHECK(ids_of(steps("No list.")) == Strings{"T-1:single"});
}

TEST_CASE("a pasted step reads like a typed one") {
  CHECK(ids_of(steps("-\u00A0[\u00A0]\u00A0Read it\n\x1b[32m- [ ] Ship\x1b[0m")) ==
        Strings{"n01-read-it", "n02-ship"});
}

TEST_CASE("a dash in a path does not cut it short") {
  const Outline outline = read_outline(
      "## Files Created\n- src/date-parser.c - the parser\n- `a - b.c`: odd\n- my-test.c: cases");
  CHECK(json::encode(outline.files) ==
        R"([{"note":"the parser","path":"src/date-parser.c"},{"note":"odd","path":"a - b.c"},)"
        R"({"note":"cases","path":"my-test.c"}])");
  CHECK(json::encode(outline.tests) == R"([{"note":"cases","path":"my-test.c"}])");
}

TEST_CASE("a file goes to the steps that name it, and to the last") {
  const Manifest manifest =
      steps("- [ ] Edit SRC/a.c\n- [ ] Think\n- [ ] End\n## Files Created\n- src/a.c\n- b.c");
  CHECK(manifest.nodes[0].files == Strings{"src/a.c"});
  CHECK(manifest.nodes[1].files.empty());
  CHECK(manifest.nodes[2].files == Strings{"src/a.c", "b.c"});
}

TEST_CASE("a seal is the hash of what Python's json.dumps writes") {
  CHECK(seal_of(json::parse(R"({"b":[1,null,true],"a":"é 😀 \"x\": 1, y\\","c":{"k":"l\n"},"hash":"x"})"),
                "hash") == "20754662490a8ccd");
}

TEST_CASE("a ticket file gives back any text to the byte") {
  const std::string text =
      GENERATE("null", "true", "12", "a: b # c", "it's \"so\"", "[x], {y}", "- [ ] é 😀", "---", "\\n\t\x01|",
               "a\n---\nb\n\n", "\n\n  indented", "## Description\n\nmine",
               "x\n\n## Acceptance Criteria\n\n- [ ] mine\n", "a\u2028b\u0085c\uFEFFd\x7F");
  const bool has_criteria = GENERATE(false, true);
  TicketFile file{described(text)};
  Task& task = file.task;
  task.objective = task.acceptance = task.reason = task.summary = text;
  task.title = task.owner = first_line(trim(text));
  task.tags = {task.title, "other"};
  if (has_criteria) task.acceptance_criteria = task.tags;
  task.created_at = task.updated_at = Instant{1792655698762ms};
  CHECK(json::encode(read_ticket_file(write_ticket_file(file)).task) == json::encode(task));
}

TEST_CASE("a ticket file may be written as people write YAML") {
  const Task task =
      with_front(
          "Title: 'Café'  # mine\nSTATUS: Ready\nkind: FIX\npriority: \"1\"\ntags:\n  - a\n  - b\n"
          "scope: api, web\nowner:\ncreated_at: 2026-10-22 10:03:21.5+02:00")
          .task;
  CHECK(task.objective == "Café");
  CHECK(task.state() == "READY/queued");
  CHECK(task.kind == TaskKind::fix);
  CHECK(task.priority == 1);
  CHECK(task.tags == Strings{"a", "b"});
  CHECK(task.scope == Strings{"api", "web"});
  CHECK(iso(task.created_at) == "2026-10-22T08:03:21.500Z");
}

TEST_CASE("a wrong ticket file is refused with its cause") {
  CHECK_THROWS_WITH(read_ticket_file("# Notes"), Has("front matter"));
  CHECK_THROWS_WITH(read_ticket_file("---\nid: ../x\ntitle: a\n---"), Has("cannot be a task's id"));
  CHECK_THROWS_WITH(with_front("titel: a"), Has("line 3: a ticket has no key titel"));
  CHECK_THROWS_WITH(with_front("title: a\ntitle: b"), Has("line 4: title is given twice"));
  CHECK_THROWS_WITH(with_front("title: a: b"), Has("line 3: this is not valid YAML"));
  CHECK_THROWS_WITH(with_front("title: a\ntags: &loop [*loop]"), Has("tags must be a list of texts"));
  CHECK_THROWS_WITH(with_front("title: a\npriority: high"), Has("priority"));
  CHECK_THROWS_WITH(with_front("title: a\ncreated_at: 2026-02-30T00:00:00Z"),
                    Has("created_at is not a time"));
  CHECK_THROWS_WITH(with_front("title: a\nstatus: done\nphase: queued"),
                    Has("does not belong to the status DONE"));
  CHECK_THROWS_WITH(with_front(R"(title: a
work: '{"changes":[{"repository":".","branch":"--force","base_branch":"main"}]}')"),
                    Has("work.changes"));
}

TEST_CASE("the handoff schema holds the other schemas as they are") {
  const json::Value handoff = json::parse(schema_text(SchemaName::handoff));
  for (const SchemaName name : {SchemaName::sandbox, SchemaName::manifest, SchemaName::packet}) {
    json::Object part = json::parse(schema_text(name)).as_object();
    for (const char* key : {"$schema", "$id", "title", "description"}) part.erase(key);
    CHECK(json::write(handoff.at("properties").at(name_of(name))) == json::write(part));
  }
}

TEST_CASE("each keyword of the schemas is checked") {
  const auto errors = [](const char* key, const json::Value& value) {
    json::Object ticket{{"id", "T-1"}, {"objective", "o"}, {"acceptance", "a"}, {"status", "DONE"}};
    ticket[key] = value;
    return join(schema_errors(SchemaName::ticket, ticket), "\n");
  };
  CHECK(errors("priority", 3).empty());
  CHECK(errors("priority", 3.0).empty());
  CHECK_THAT(errors("priority", 2.5), Has("$.priority: "));
  CHECK_THAT(errors("priority", 4), Has("$.priority: "));
  CHECK_THAT(errors("priority", 0), Has("$.priority: "));
  CHECK_THAT(errors("priority", true), Has("$.priority: "));
  CHECK_THAT(errors("priority", "2"), Has("$.priority: "));
  CHECK_THAT(errors("objective", ""), Has("$.objective: "));
  CHECK_THAT(errors("status", "LATE"), Has("$.status: "));
  CHECK_THAT(errors("scope", json::Array{}), Has("$.scope: "));
  CHECK_THAT(errors("blocks", json::Array{"T-2", "a b"}), Has("$.blocks[1]: "));
  CHECK_THAT(errors("colour", "red"), Has("colour"));
  CHECK_THAT(errors("id", json::Value(std::string(MiB, 'a'))), Has("$.id: "));
  CHECK_THAT(join(schema_errors(SchemaName::packet, json::Object{}), "\n"), Has("task_id"));
}

}  // namespace
}  // namespace drudge
