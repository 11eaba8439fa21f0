// The real CLIs, started by their harnesses, against the scripted model.
#include "harness/trial.hpp"
#include "support/catch.hpp"
#include "util/json_codec.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

constexpr std::int64_t reply_tokens = 1250;

// In micro-dollars, on the model that each CLI uses here.
std::int64_t reply_cost(const std::string& cli) {
  return std::map<std::string, std::int64_t>{{"claude", 5040}, {"codex", 2520}, {"opencode", 3810}}.at(cli);
}

Reply refuses(int status, const std::string& type, const std::string& message,
              std::map<std::string, std::string> headers = {}) {
  return {.status = status,
          .body = {json::write(json::Object{
              {"error", json::Object{{"type", type}, {"message", message}, {"resets_at", 4'000'000'020}}}})},
          .headers = std::move(headers)};
}

// Gives the user settings of their own, which would let a push through and hold back a variable.
// Returns the file.
fs::path add_user_settings(const Trial& trial, const std::string& cli) {
  if (cli == "claude") {
    trial.shell(
        R"-(mkdir ~/.claude; echo '{"permissions": {"allow": ["Bash(git push *)"]}}' >~/.claude/settings.json)-");
    return trial.agent.home() / ".claude/settings.json";
  }
  if (cli == "codex") {
    trial.shell(R"-(cd ~/.codex; mkdir rules; echo 'prefix_rule(pattern=["git", "push"])' >rules/default.rules
                    printf '[shell_environment_policy]\ninherit = "core"\n' >>config.toml)-");
    return trial.agent.home() / ".codex/config.toml";
  }
  const fs::path file = trial.agent.home() / ".config/opencode/opencode.json";
  write_file(
      file, R"({"permission": {"bash": {"git push *": "allow", "*": "allow"}},)" + read_file(file).substr(1));
  return file;
}

}  // namespace

TEST_CASE("an agent commits, resumes, and each run counts only its own usage") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  Trial trial{cli,
              {{writes(cli, "one"), runs("git add one && git commit -m One"), says("The first answer.")},
               {runs("git commit --allow-empty -m Two"), says("The second answer.")}}};
  trial.request.prompt = "--first " + std::string(300'000, 'x') + " naïve end";
  const Transcript first = trial.run();
  INFO(cli << "\n" << first.text());
  REQUIRE(first.outcome() == "finished");
  CHECK(trial.shell("git show --format=%s --name-only") == "One\n\none");
  CHECK(contains(trial.agent.requests().at(0), trial.request.prompt));
  CHECK(first.digest.last_message == "The first answer.");
  CHECK(first.digest.result->turns == 3);
  CHECK(first.digest.spend.tokens == 3 * reply_tokens);
  CHECK(first.digest.spend.cost_usd.count == 3 * reply_cost(cli));
  CHECK(first.digest.spend.cost_estimated == !trial.harness.describe().reports_cost);

  if (trial.harness.describe().resume == ResumeAbility::anywhere) trial.enter_worktree("second");
  trial.request.prompt = "Go on.";
  trial.request.resume = first.resume();
  const Transcript second = trial.run();
  INFO(second.text());
  REQUIRE(second.outcome() == "finished");
  CHECK(second.digest.conversation == first.digest.conversation);
  CHECK(contains(trial.agent.requests().at(3), "The first answer."));
  CHECK(trial.shell("git log -1 --format=%s") == "Two");
  CHECK(second.digest.spend.tokens == 2 * reply_tokens);
  CHECK(second.digest.spend.cost_usd.count == 2 * reply_cost(cli));
  CHECK(trial.shell("git status --porcelain --ignored").empty());
}

TEST_CASE("usage shows while an agent runs, and a killed run is not counted again") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  Trial trial{cli, {{runs("true"), runs("touch waiting; tail -f /dev/null")}, {says("Resumed.")}}};
  trial.request.permissions = Access::full;
  // opencode reports a reply only when its tool has ended.
  const std::int64_t replies = cli == "opencode" ? 1 : 2;
  const Transcript killed = trial.run([&](const Transcript& so_far) {
    return trial.has("waiting") && so_far.digest.spend.tokens >= replies * reply_tokens;
  });
  INFO(cli << "\n" << killed.text());
  CHECK(killed.outcome() == "failed");
  CHECK(killed.digest.spend.tokens == replies * reply_tokens);
  CHECK(killed.digest.spend.cost_usd.count == replies * reply_cost(cli));

  trial.request.resume = killed.resume();
  const Transcript resumed = trial.run();
  INFO(resumed.text());
  CHECK(resumed.outcome() == "finished");
  CHECK(resumed.digest.spend.tokens == reply_tokens);
}

TEST_CASE("edit allows files, git and the allowed commands, and nothing else") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  const std::string listed = R"-(sh mark.sh "listed (a, b)")-";
  const std::string compound = "sh mark.sh left && PREFIX=x sh mark.sh right";
  Trial trial{
      cli,
      {{runs("git add --all && git commit -m 'Do not push this'"), runs(listed + " further"), runs(compound),
        runs("sh mark.sh unlisted"), runs("git status; sh mark.sh chained"), writes(cli, "../written"),
        runs("git push origin HEAD"), runs("git -C . push origin HEAD"), says("Done.")}}};
  // Outside the workspace, so that codex's sandbox stands in the way too.
  write_file(trial.request.workspace / "mark.sh", R"(printf %s "$MY_TOKEN" >"../$1")");
  trial.request.allowed_commands = {listed, compound};
  trial.request.env["MY_TOKEN"] = "passed";
  const fs::path settings = add_user_settings(trial, cli);
  const std::string before = read_file(settings);

  const Transcript run = trial.run();
  INFO(cli << "\n" << run.text());
  CHECK(run.outcome() == "finished");
  CHECK(trial.shell("git show --format=%s --name-only") == "Do not push this\n\nmark.sh");
  CHECK(trial.shell("cat '../listed (a, b)'") == "passed");
  CHECK(trial.has("../right"));
  CHECK_FALSE(trial.has("../unlisted"));
  CHECK_FALSE(trial.has("../chained"));
  CHECK_FALSE(trial.has("../written"));
  CHECK(trial.shell("git ls-remote origin").empty());
  CHECK(read_file(settings) == before);
}

TEST_CASE("full allows any command, with the variables that are passed") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  Trial trial{cli,
              {{runs(R"-(for f in a b; do echo "$MY_TOKEN" >"$(dirname "$PWD")/$f"; done)-"),
                writes(cli, "../written"), runs("git push origin HEAD"), says("Done.")}}};
  trial.request.permissions = Access::full;
  trial.request.env["MY_TOKEN"] = "passed";
  const Transcript run = trial.run();
  INFO(cli << "\n" << run.text());
  CHECK(run.outcome() == "finished");
  CHECK(trial.shell("cat ../b") == "passed");
  CHECK(trial.has("../written"));
  CHECK_THAT(trial.shell("git ls-remote origin"), Has("refs/heads/first"));
}

TEST_CASE("read_only reads the history and changes nothing") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  Trial trial{cli,
              {{runs("git log --format=%H"), writes(cli, "written"), runs("touch touched"),
                runs("git log > redirected"), runs("git log --output=output"),
                runs("git commit --allow-empty -m More"), says("Read.")}}};
  trial.request.permissions = Access::read_only;
  trial.request.allowed_commands = {"touch"};
  const std::string head = trial.shell("git rev-parse HEAD");
  const Transcript run = trial.run();
  INFO(cli << "\n" << run.text());
  CHECK(run.outcome() == "finished");
  CHECK(contains(trial.agent.requests().at(1), head) == (cli != "claude"));
  CHECK(trial.shell("git status --porcelain --ignored") == "");
  CHECK(trial.shell("git rev-parse HEAD") == head);
}

TEST_CASE("a conversation that the CLI has lost is unknown") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  Trial trial{cli, {}};
  trial.request.resume = Resume{cli == "opencode" ? "ses_lost" : "00000000-0000-4000-8000-000000000000"};
  const Transcript run = trial.run();
  INFO(cli << "\n" << run.text());
  CHECK(run.outcome() == "unknown_conversation");
}

TEST_CASE("an agent that would wait long for a rate limit is stopped") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  const Trial trial{cli,
                    {{refuses(429, "rate_limit_error", "Rate limit reached", {{"retry-after", "50"}})}},
                    {{"retry_seconds", {"1"}}}};
  const Transcript run = trial.run();
  INFO(cli << "\n" << run.text());
  CHECK(run.outcome() == "rate_limit");
  CHECK(run.asks_to_stop());
  CHECK(run.digest.refusal.value().reset_at.has_value() == (cli == "claude"));
}

TEST_CASE("a retry that succeeds is no refusal") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  const Trial trial{
      cli, {{refuses(429, "rate_limit_error", "Rate limit reached", {{"retry-after", "1"}}), says("Done.")}}};
  const Transcript run = trial.run();
  INFO(cli << "\n" << run.text());
  CHECK(run.outcome() == "finished");
  CHECK(trial.agent.requests().size() == 2);
}

TEST_CASE("a usage limit halfway keeps what was used") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  Trial trial{
      cli,
      {{runs("git status"), refuses(429, "usage_limit_reached", "The usage limit has been reached",
                                    {{"retry-after", "9000"},
                                     {"anthropic-ratelimit-unified-status", "rejected"},
                                     {"anthropic-ratelimit-unified-representative-claim", "five_hour"},
                                     {"anthropic-ratelimit-unified-reset", "4000000080"}})}}};
  // claude has usage limits only with a subscription.
  if (trial.request.env.erase("ANTHROPIC_API_KEY") > 0)
    trial.request.env["CLAUDE_CODE_OAUTH_TOKEN"] = "dummy-token";
  if (const auto zone = variable("TZ")) trial.request.env["TZ"] = *zone;
  const Transcript run = trial.run();
  INFO(cli << "\n" << run.text());
  REQUIRE(run.outcome() == "usage_limit");
  CHECK(run.digest.spend.tokens == reply_tokens);
  if (cli == "opencode") {
    CHECK(run.asks_to_stop());
  } else {
    CHECK(run.digest.refusal->reset_at == Instant{4'000'000'080s});
  }
}

TEST_CASE("claude's prices are the ones that it charges") {
  const Tokens tokens{
      .input_tokens = 1000, .output_tokens = 3000, .cache_read_tokens = 7000, .cache_write_tokens = 16000};
  const Prices prices = load_harness("claude").describe().prices;
  REQUIRE_FALSE(prices.empty());
  for (const auto& [model, price] : prices) {
    const Trial trial{"claude", {{{.say = "Done.", .tokens = tokens}}}, {{"model", {json::encode(model)}}}};
    const Transcript run = trial.run();
    INFO(run.text());
    CHECK(run.all<event::Usage>().back().model == model);
    CHECK_FALSE(run.digest.spend.cost_estimated);
    CHECK(run.digest.spend.tokens == tokens.total());
    CHECK(run.digest.spend.cost_usd == estimate_cost(tokens, model, prices));
  }
}

TEST_CASE("claude counts what its subagents use") {
  const Trial trial{
      "claude",
      {{{.tool = "Agent",
         .input = {R"({"description": "Look", "prompt": "Look.", "run_in_background": false})"}},
        says("The subagent's answer."),
        says("Done.")}}};
  const Transcript run = trial.run();
  INFO(run.text());
  CHECK(run.digest.last_message == "Done.");
  CHECK(run.digest.spend.tokens == 3 * reply_tokens);
}

TEST_CASE("codex's default model has a price") {
  const Trial trial{"codex", {{says("Done.")}}};
  trial.shell("sed -i '/^model =/d' ~/.codex/config.toml");
  const Transcript run = trial.run();
  INFO(run.text());
  CHECK(run.digest.spend.tokens == reply_tokens);
  CHECK(run.digest.spend.unpriced_tokens == 0);
}

TEST_CASE("codex reports its limits, its model and its cached tokens") {
  const Tokens tokens{
      .input_tokens = 1000, .output_tokens = 50, .cache_read_tokens = 200, .cache_write_tokens = 30};
  const Trial trial{"codex",
                    {{{.say = "Done.",
                       .headers = {{"x-codex-primary-used-percent", "50"},
                                   {"x-codex-primary-window-minutes", "300"},
                                   {"x-codex-primary-reset-at", "4000000000"}},
                       .tokens = tokens}}},
                    {{"model", {R"("gpt-6-luna")"}}}};
  const Transcript run = trial.run();
  CHECK_THAT(run.text(), Has(encode_event(event::Gauge{"five_hour", 0.5, Instant{4'000'000'000s}})));
  const event::Usage usage = run.all<event::Usage>().at(0);
  CHECK(usage.model == "gpt-6-luna");
  CHECK(json::encode<Tokens>(usage) == json::encode(tokens));
  CHECK_FALSE(contains(trial.agent.requests().at(0), "spawn_agent"));
}

TEST_CASE("a model that opencode has no price for is unpriced, not free") {
  const Trial trial{"opencode", {{says("Done.")}}, {{"model", {R"("scripted/unpriced")"}}}};
  const Transcript run = trial.run();
  INFO(run.text());
  CHECK(run.all<event::Usage>().at(0).model == "scripted/unpriced");
  CHECK(run.digest.spend.unpriced_tokens == reply_tokens);
  CHECK_FALSE(contains(trial.agent.requests().at(0), R"("name": "task")"));
}
