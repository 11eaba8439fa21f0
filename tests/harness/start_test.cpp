// What the harnesses declare, and what they do before their CLI runs.
#include <algorithm>

#include "harness/transcript.hpp"
#include "support/catch.hpp"
#include "support/harness_run.hpp"
#include "util/patterns.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

struct Workspace {
  TemporaryDirectory directory{"drudge-start"};
  fs::path path = directory.path();
  fs::path rules = path / ".codex/rules/drudge.rules";
  AgentRequest request{.program = "/bin/agent", .prompt = "The prompt", .workspace = path, .scratch = path};
};

bool is_attribution(const std::string& cli, const std::string& line) {
  return std::ranges::any_of(load_harness(cli).describe().attribution, [&](const std::string& pattern) {
    return Pattern{"(?i)" + pattern}.found_in(line);
  });
}

}  // namespace

TEST_CASE("the prompt goes to stdin, and the options to the command line") {
  const Workspace workspace;
  const Harness harness = load_harness(
      GENERATE("claude", "codex", "opencode"),
      {{"program", {R"("mine")"}}, {"model", {R"("large")"}}, {"args", {R"(["--extra", "two words"])"}}});
  HarnessRun run{harness, workspace.request};
  CHECK(harness.describe().program == "mine");
  CHECK(run.input() == "The prompt");
  CHECK(run.wants_input_closed());
  CHECK(run.program().argv.at(0) == "/bin/agent");
  CHECK_THAT(join(run.program().argv, "|"), Has("|--model|large|--extra|two words") && !Has("The prompt"));
}

TEST_CASE("an argument that would undo the permissions is refused") {
  const auto start = [](const std::string& cli, const std::string& args) {
    const HarnessRun run{load_harness(cli, {{"args", {args}}}), Workspace{}.request};
  };
  CHECK_THROWS_WITH(start("claude", R"(["--settings={}"])"), Has("cannot pass --settings"));
  CHECK_THROWS_WITH(start("codex", R"(["-s", "read-only"])"), Has("cannot pass -s"));
  CHECK_THROWS_WITH(start("opencode", R"(["--agent", "build"])"), Has("cannot pass --agent"));
}

TEST_CASE("a dry run writes nothing") {
  Workspace workspace;
  workspace.request.scratch.clear();
  const HarnessRun run{load_harness(GENERATE("claude", "codex", "opencode")), workspace.request};
  CHECK(fs::is_empty(workspace.path));
}

TEST_CASE("a person can open the conversation") {
  const AgentRequest request{.program = "agent", .workspace = "/project", .resume = Resume{"ID"}};
  CHECK(shell_words(load_harness("claude").attach(request)) == "agent --resume ID");
  CHECK(shell_words(load_harness("codex").attach(request)) == "agent resume --cd /project ID");
  CHECK(shell_words(load_harness("opencode").attach(request)) == "agent /project --session ID");
}

TEST_CASE("an agent's trailers are attribution, and a person's are not") {
  CHECK(is_attribution("claude", "Co-Authored-By: Claude Opus 5.6 <noreply@anthropic.com>"));
  CHECK(is_attribution("claude", "🤖 Generated with [Claude Code](https://claude.com/claude-code)"));
  CHECK(is_attribution("codex", "Co-authored-by: Codex <noreply@openai.com>"));
  CHECK(is_attribution("opencode", "Co-Authored-By: Claude <noreply@anthropic.com>"));
  for (const char* cli : {"claude", "codex", "opencode"}) {
    CHECK_FALSE(is_attribution(cli, "Co-authored-by: Claude <claude@example.com>"));
    CHECK_FALSE(is_attribution(cli, "fix: drop the line \"Generated with Claude Code\""));
  }
}

TEST_CASE("an allowed command is taken apart as a shell would") {
  Workspace workspace;
  workspace.request.allowed_commands = {R"(cd 'a b' && run "x; \"y\"" c\ d 2>&1 | tee $(one; two);)"};
  const HarnessRun run{load_harness("codex"), workspace.request};
  const Strings rules = lines(read_file(workspace.rules));
  REQUIRE(rules.size() == 5);
  CHECK_THAT(rules[1], Has(R"(["cd","a b"])"));
  CHECK_THAT(rules[2], Has(R"(["run","x; \"y\"","c d","2>&1"])"));
  CHECK_THAT(rules[3], Has(R"-(["tee","$(one; two)"])-"));
}

TEST_CASE("codex's rules go when the run ends, and the project's own files stay") {
  const Workspace workspace;
  const fs::path own = workspace.rules.parent_path() / ".gitignore";
  fs::create_directories(own.parent_path());
  write_file(own, "local.rules\n");
  HarnessRun run{load_harness("codex"), workspace.request};
  CHECK(fs::exists(workspace.rules));
  run.finish(0);
  CHECK_FALSE(fs::exists(workspace.rules));
  CHECK(read_file(own) == "local.rules\n");
}

TEST_CASE("rules that a killed run left behind do not reach the next") {
  Workspace workspace;
  const HarnessRun killed{load_harness("codex"), workspace.request};
  workspace.request.permissions = Access::full;
  const HarnessRun next{load_harness("codex"), workspace.request};
  CHECK(fs::is_empty(workspace.path));
}

TEST_CASE("codex's rules are not written through a link") {
  const Workspace workspace;
  const TemporaryDirectory outside{"drudge-outside"};
  fs::create_directory_symlink(outside.path(), workspace.path / ".codex");
  CHECK_THROWS_WITH(HarnessRun(load_harness("codex"), workspace.request), Has("a link is in the way"));
  CHECK(fs::is_empty(outside.path()));
}

TEST_CASE("opencode keeps the settings that the user passes in its variable") {
  Workspace workspace;
  std::string& settings = workspace.request.env["OPENCODE_CONFIG_CONTENT"];
  settings = R"({"share": "disabled", "agent": {"mine": {}}})";
  const HarnessRun run{load_harness("opencode"), workspace.request};
  CHECK_THAT(run.program().env.at("OPENCODE_CONFIG_CONTENT"),
             Has(R"({"share":"disabled","agent":{"mine":{},"drudge":)"));
  settings = "{broken";
  CHECK_THROWS_WITH(HarnessRun(load_harness("opencode"), workspace.request), Has("is not a JSON object"));
}
