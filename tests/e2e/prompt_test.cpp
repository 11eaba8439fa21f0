// Versions of prompt templates.
#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("an edited template reaches the next session, which analytics counts under its version") {
  const World world;
  const std::string built_in = world.ok({"prompt", "show", "implement"})["version"];
  CHECK(world.run()["sessions/0/prompt_version"] == built_in);

  write_file(world.scratch() / "saved.md",
             "\xEF\xBB\xBF"
             "Be brief.\r\nDo {{title}}: {{description}}\r\n");
  const Answer edited =
      world.ok({"prompt", "edit", "implement", "--file", world.scratch() / "saved.md", "-m", "Shorter"});
  CHECK(edited["number"] == "1");
  CHECK(world.run("it", {"--description", "well"})["sessions/0/prompt_version"] == edited["version"]);
  CHECK(world.run_file(0, "prompt.txt", "T-2") == "Be brief.\nDo it: well\n");
  world.accept("T-2");
  const Answer analytics = world.ok({"analytics"});
  const std::string group = analytics["by_prompt/0/name"] == built_in ? "by_prompt/1/" : "by_prompt/0/";
  CHECK(analytics[group + "name"] == edited["version"]);
  CHECK(analytics[group + "tasks"] + analytics[group + "merged"] == "11");

  CHECK(world.ok({"prompt", "edit", "implement", "--text",
                  "Be brief.\nDo {{title}}: {{description}}"})["changed"] == "false");
  world.ok({"prompt", "edit", "implement", "--text", "Be brief.\n{{task}}", "--after", "1"});
  CHECK_THAT(world.ok({"prompt", "diff", "implement"}).out,
             Has("\n Be brief.\n-Do {{title}}: {{description}}\n+{{task}}\n"));
  CHECK_THAT(world.ok({"prompt", "diff", "implement", "0", "1"}).out,
             Has("--- " + built_in) && Has("-## How to work"));
  CHECK(world.ok({"prompt", "restore", "implement", edited["version"]})["version"] == edited["version"]);
  CHECK(world.ok({"prompt", "restore", "implement", "0"})["source"] == "built_in");
  const Answer history = world.ok({"prompt", "history", "implement"});
  CHECK(history.each("versions", "number") == "4 3 2 1 0");
  CHECK(history.each("versions", "sessions") == "1 1 0 1 1");
  CHECK(history["versions/3/note"] == "Shorter");
  CHECK(world.ok({"prompt", "show", "implement", "2"})["text"] == "Be brief.\n{{task}}\n");
  CHECK_THAT(world.ok({"prompt", "list"}).each("prompts", "version"), Has(built_in) && Has("audit@"));
}

TEST_CASE("a bad or stale edit is refused, and what was typed in the editor is kept") {
  World world;
  const auto refusal = [&](const Strings& arguments) {
    const Answer answer = world.drudge(arguments);
    CHECK(answer.exit_code == 2);
    return answer.out;
  };
  CHECK_THAT(refusal({"prompt", "edit", "implement", "--text", "{{tsak}}"}), Has("did you mean {{task}}"));
  CHECK_THAT(refusal({"prompt", "edit", "audit", "--text", "Approve {{task}}"}), Has("leaves out"));
  CHECK_THAT(refusal({"prompt", "edit", "implement", "--text", "{{task}}", "--after", "3"}),
             Has("at edit 0"));
  CHECK_THAT(refusal({"prompt", "show", "implemnt"}), Has("did you mean implement"));
  CHECK_THAT(refusal({"prompt", "restore", "implement", "7"}), Has("has no version 7"));
  CHECK_THAT(refusal({"prompt", "edit", "implement"}), Has("set EDITOR"));

  world.env["DRUDGE_SESSION_ID"] = "some-agent";
  CHECK_THAT(refusal({"prompt", "edit", "implement", "--text", "{{task}}"}), Has("an agent cannot"));
  world.env.erase("DRUDGE_SESSION_ID");

  world.env["EDITOR"] = "sed -i 's/{{task}}/An hour of typing/'";
  const std::string hint = world.drudge({"prompt", "edit", "implement"})["hint"];
  CHECK_THAT(read_file(hint.substr(hint.find('/'))), Has("An hour of typing"));
  CHECK(world.ok({"prompt", "history", "implement"})["count"] == "1");
  world.env["EDITOR"] = "sed -i '1i Take care.'";
  CHECK(world.ok({"prompt", "edit", "implement"})["number"] == "1");
  CHECK(world.ok({"prompt", "show", "implement"})["text"].starts_with("Take care.\nYou are working"));

  world.set_settings("agent.prompt = 'own.md'");
  world.sh("echo 'Own {{task}}' > own.md");
  CHECK(world.ok({"prompt", "show", "implement"})["source"] == "file");
  CHECK_THAT(refusal({"prompt", "edit", "implement"}), Has("own.md"));
}
