// Each harness reads what its CLI really printed.
#include <algorithm>

#include <cstdlib>
#include <ctime>
#include <set>

#include "harness/transcript.hpp"
#include "support/catch.hpp"
#include "support/harness_run.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

fs::path folder_of(const std::string& cli) { return DRUDGE_SOURCE_DIR "/tests/support/recordings/" + cli; }

Transcript replay(const std::string& cli, const std::string& name, int exit_code,
                  const std::optional<Resume>& resume = {}) {
  const Harness harness = load_harness(cli, {{"model", {cli == "codex" ? R"("gpt-6.1-sol")" : R"("")"}}});
  const TemporaryDirectory home{"drudge-replay"};
  HarnessRun run{
      harness, {.program = cli, .workspace = home.path(), .env = {{"HOME", home.path()}}, .resume = resume}};
  Transcript transcript{.prices = harness.describe().prices, .exit_code = exit_code};
  read_lines(folder_of(cli) / (name + ".stderr"), 0,
             [&](std::string_view line) { transcript.add(run.read(Channel::err, line)); });
  for (const std::string& line : lines(read_file(folder_of(cli) / (name + ".jsonl")))) {
    transcript.add(run.read(Channel::out, line));
  }
  transcript.add(run.finish(exit_code));
  return transcript;
}

constexpr std::int64_t reply_tokens = 1250;

// Recordings that end alike.
struct Expected {
  int exit_code;
  std::string outcome;
  std::int64_t replies;
  Strings names;
};

// `reply_cost` is in micro-dollars. The recordings in `elsewhere` have tests of their own.
void check_recordings(const std::string& cli, std::int64_t reply_cost, const std::vector<Expected>& table,
                      std::set<std::string> elsewhere) {
  for (const Expected& expected : table) {
    for (const std::string& name : expected.names) {
      const Transcript run = replay(cli, name, expected.exit_code);
      INFO(cli << "/" << name << "\n" << run.text());
      CHECK(run.outcome() == expected.outcome);
      CHECK(run.digest.spend.tokens == expected.replies * reply_tokens);
      CHECK(run.digest.spend.cost_usd.count == expected.replies * reply_cost);
      CHECK(run.digest.spend.cost_estimated == (cli == "codex" && expected.replies > 0));
      CHECK_THAT(run.text(), !Has("skipped the event"));
      elsewhere.insert(name);
    }
  }
  std::set<std::string> recorded;
  for (const auto& file : fs::directory_iterator{folder_of(cli)}) recorded.insert(file.path().stem());
  CHECK(recorded == elsewhere);
}

std::int64_t epoch_seconds(const std::optional<Instant>& instant) {
  return instant.value().time_since_epoch() / 1s;
}

// A conversation of codex that has had this many replies.
Resume codex_after(const std::string& recording, std::int64_t replies) {
  return {replay("codex", recording, 0).digest.conversation,
          {fmt::format(R"({{"input_tokens": {}, "cached_input_tokens": {}, "output_tokens": {}}})",
                       replies * 1200, replies * 200, replies * 50)}};
}

}  // namespace

TEST_CASE("claude's recordings give their outcome, tokens and cost") {
  check_recordings(
      "claude", 5040,
      {{0, "finished", 1, {"prompt_300kb", "retry_then_success", "schema"}},
       {0, "finished", 2, {"success", "background_child", "tool_output_5mb"}},
       {0,
        "finished",
        2,
        {"resume_same_cwd", "resume_other_cwd", "resume_worktree_cwd", "resume_after_sigterm"}},
       {0, "finished", 3, {"schema_violated"}},
       {0, "finished", 4, {"allowlist", "default_mode", "read_only", "read_only_tools"}},
       {0, "failed", 1, {"sigint"}},
       {1, "failed", 0, {"context_overflow", "root_unrestricted", "session_id_reused"}},
       {1, "failed", 2, {"max_budget", "max_turns"}},
       {1, "failed", 4, {"read_only_plan"}},
       {1, "unknown_conversation", 0, {"resume_unknown"}},
       {1, "auth", 0, {"auth_401", "auth_401_default_retries", "auth_401_login", "not_logged_in"}},
       {1, "billing", 0, {"quota"}},
       {1, "usage_limit", 0, {"usage_limit_429"}},
       {1, "rate_limit", 0, {"rate_limit_429", "rate_limit_429_long_retry_after"}},
       {1, "outage", 0, {"overload_529", "server_500", "stall", "unreachable"}}},
      {"model_and_session_id", "usage_warning", "sigterm", "sigkill"});
}

TEST_CASE("codex's recordings give their outcome, tokens and cost") {
  check_recordings(
      "codex", 2520,
      {{0, "finished", 1, {"prompt_300kb", "retry_then_success", "schema", "schema_violated"}},
       {0, "finished", 1, {"unknown_model", "usage_warning"}},
       {0, "finished", 2, {"success", "background_child", "tool_output_5mb", "sandbox_commit_main"}},
       {0, "finished", 2, {"sandbox_commit_main_add_git", "sandbox_commit_worktree"}},
       {0, "finished", 2, {"sandbox_commit_worktree_add_both", "sandbox_commit_worktree_add_common"}},
       {0, "finished", 3, {"default_mode", "file_edit", "read_only", "root_read_only"}},
       {0, "finished", 4, {"rules"}},
       {1, "failed", 0, {"not_a_repo", "sigint", "sigterm", "sigterm_group", "sigterm_sandboxed", "stall"}},
       {137, "failed", 0, {"sigkill"}},
       {1, "unknown_conversation", 0, {"resume_unknown"}},
       {1, "auth", 0, {"auth_401", "not_logged_in"}},
       {1, "billing", 0, {"quota", "fail_after_work"}},
       {1, "usage_limit", 0, {"usage_limit_429", "usage_limit_429_weekly"}},
       {1, "rate_limit", 0, {"rate_limit_429", "rate_limit_429_long_retry_after"}},
       {1, "outage", 0, {"overload_503", "overload_529", "server_500", "server_500_default_retries"}},
       {1, "outage", 0, {"unreachable", "unreachable_default_retries"}}},
      {"resume_same_cwd", "resume_worktree_cwd", "resume_other_cwd", "resume_other_cwd_with_cd",
       "resume_read_only", "resume_after_sigterm", "resume_unknown_name"});
}

TEST_CASE("opencode's recordings give their outcome, tokens and cost") {
  check_recordings(
      "opencode", 3810,
      {{0, "finished", 1, {"prompt_300kb"}},
       {0, "finished", 2, {"success", "background_child", "stale_pwd", "tool_output_5mb"}},
       {0, "finished", 2, {"resume_same_cwd", "resume_other_cwd_with_dir", "resume_after_sigterm"}},
       {0, "finished", 3, {"allowlist"}},
       {0, "finished", 4, {"max_turns", "read_only", "read_only_plan_agent"}},
       {0, "failed", 4, {"default_mode"}},
       {1, "failed", 0, {"unknown_model"}},
       {130, "failed", 0, {"sigint"}},
       {137, "failed", 0, {"sigkill"}},
       {143, "failed", 0, {"sigterm", "sigterm_group", "resume_other_cwd", "resume_worktree_cwd"}},
       // Recorded without the log that the harness asks for, so it holds nothing at all.
       {143, "failed", 0, {"usage_limit_429"}},
       {1, "unknown_conversation", 0, {"resume_unknown"}},
       {1, "auth", 0, {"auth_401"}},
       {1, "billing", 0, {"quota", "quota_402"}},
       {1, "rate_limit", 0, {"rate_limit_429"}},
       {1, "outage", 0, {"overload_529", "stall", "unreachable"}}},
      {});
}

TEST_CASE("a run shows its conversation, words, commands and turns") {
  const std::string cli = GENERATE("claude", "codex", "opencode");
  const Transcript run = replay(cli, "success", 0);
  INFO(run.text());
  REQUIRE(run.all<event::Session>().size() == 1);
  CHECK_THAT(read_file(folder_of(cli) / "success.jsonl"), Has("\":\"" + run.digest.conversation + "\""));
  CHECK(run.all<event::Text>().at(0).text == "I will edit the file.");
  REQUIRE(run.all<event::Tool>().size() == 1);
  CHECK(run.all<event::Tool>()[0].input ==
        R"(echo world >> README.md && git add README.md && git commit -m "Add world")");
  CHECK(run.digest.result->text == "Done: committed.");
  CHECK(run.digest.result->turns == 2);
}

TEST_CASE("a failure says why") {
  CHECK_THAT(replay("claude", "root_unrestricted", 1).digest.last_message, Has("cannot be used with root"));
  CHECK_THAT(replay("claude", "max_turns", 1).digest.last_message, Has("maximum number of turns"));
  CHECK_THAT(replay("codex", "not_a_repo", 1).digest.last_message, Has("Not inside a trusted directory"));
  CHECK_THAT(replay("opencode", "default_mode", 0).digest.last_message, Has("auto-rejecting"));
  CHECK(replay("opencode", "resume_unknown", 1).digest.last_message == "Error: Session not found");
}

TEST_CASE("a denied or failed tool is a notice") {
  const auto notice = [](const std::string& cli, const std::string& name) {
    return replay(cli, name, 0).all<event::Notice>().at(0).text;
  };
  CHECK_THAT(notice("claude", "allowlist"), Has("Permission to use Bash has been denied"));
  CHECK(notice("codex", "file_edit") == "Exit code 3\noops");
  CHECK_THAT(notice("codex", "rules"), Has("policy forbids"));
  CHECK_THAT(notice("opencode", "allowlist"), Has("a rule which prevents you"));
}

TEST_CASE("claude's cost is that of the model it used") {
  const Transcript run = replay("claude", GENERATE("model_and_session_id", "usage_warning"), 0);
  CHECK(run.outcome() == "finished");
  CHECK(run.all<event::Usage>().back().model == "claude-sonnet-5-6");
  CHECK(run.digest.spend.tokens == reply_tokens);
  CHECK(run.digest.spend.cost_usd.count == 2520);
}

TEST_CASE("a killed claude keeps an estimate of what its stream showed") {
  const Transcript run = GENERATE(replay("claude", "sigterm", 143), replay("claude", "sigkill", 137));
  CHECK(run.outcome() == "failed");
  // These have no partial messages, so the reply's output stands at its first token.
  CHECK(run.digest.spend.tokens == 1201);
  CHECK(run.digest.spend.cost_usd.count == 4060);
  CHECK(run.digest.spend.cost_estimated);
}

TEST_CASE("claude reports its limits as gauges, and when a spent one resets") {
  const auto gauges = replay("claude", "usage_warning", 0).all<event::Gauge>();
  REQUIRE(gauges.size() == 2);
  CHECK(gauges[0].window == "five_hour");
  CHECK(std::lround(gauges[0].used * 100) == 92);
  CHECK(epoch_seconds(gauges[1].reset_at) == 1798528800);
  CHECK(epoch_seconds(replay("claude", "usage_limit_429", 1).digest.refusal->reset_at) == 1798228800);
}

TEST_CASE("claude may renew a login, but is stopped on a bad key") {
  const auto stops = [](const std::string& name) {
    return std::ranges::count_if(replay("claude", name, 1).all<event::Refusal>(), &event::Refusal::stop);
  };
  CHECK(stops("auth_401_login") == 0);
  CHECK(stops("auth_401_default_retries") == 1);
}

TEST_CASE("a resumed codex counts only what is new") {
  Transcript run = replay("codex", "success", 0);
  for (const auto& [name, replies] : std::vector<std::pair<std::string, int>>{
           {"resume_same_cwd", 2}, {"resume_worktree_cwd", 2}, {"resume_other_cwd", 2}}) {
    run = replay("codex", name, 0, Resume{replay("codex", name, 0).digest.conversation, run.digest.state});
    INFO(name);
    CHECK(run.outcome() == "finished");
    CHECK(run.digest.spend.tokens == replies * reply_tokens);
  }
  const auto new_replies = [](const std::string& name, std::int64_t earlier) {
    const Transcript resumed = replay("codex", name, 0, codex_after(name, earlier));
    CHECK(resumed.outcome() == "finished");
    return resumed.digest.spend.tokens / reply_tokens;
  };
  CHECK(new_replies("resume_other_cwd_with_cd", 1) == 2);
  CHECK(new_replies("resume_read_only", 4) == 3);
  // What a stopped run could not report is counted now.
  CHECK(new_replies("resume_after_sigterm", 0) == 4);
}

TEST_CASE("a refused codex hands on the conversation's total") {
  const Transcript refused = replay("codex", "quota", 1, codex_after("quota", 2));
  const Resume next{replay("codex", "resume_same_cwd", 0).digest.conversation, refused.digest.state};
  CHECK(replay("codex", "resume_same_cwd", 0, next).digest.spend.tokens == 2 * reply_tokens);
}

TEST_CASE("codex starting afresh in place of a resume is an unknown conversation") {
  const Transcript run = replay("codex", "resume_unknown_name", 0, codex_after("success", 2));
  CHECK(run.outcome() == "unknown_conversation");
  CHECK(run.digest.spend.tokens == reply_tokens);
}

TEST_CASE("codex's reset time is read in the local zone, to the end of its minute") {
  setenv("TZ", "EAST-2", 1);
  tzset();
  const auto reset = [](const std::string& name) {
    return replay("codex", name, 1).digest.refusal->reset_at;
  };
  CHECK(iso(reset("usage_limit_429_weekly").value()) == "2026-12-28T18:01:00.000Z");
  const Instant today = reset("usage_limit_429").value();
  CHECK_THAT(iso(today), Has("T18:01:00"));
  CHECK(std::chrono::abs(today - now()) < 24h);
  unsetenv("TZ");
  tzset();
}

TEST_CASE("opencode's reset time follows from retry-after") {
  CHECK(epoch_seconds(replay("opencode", "rate_limit_429", 1).digest.refusal->reset_at) == 1798219309);
}

TEST_CASE("lines that are not the CLI's events are passed over") {
  HarnessRun run{load_harness(GENERATE("claude", "codex", "opencode")), {.program = "agent"}};
  for (const char* line : {"", "plain words", "[1, 2]", R"({"type": 7})", R"({"type": "assistant", "mess)",
                           R"({"type": "assistant", "message": "text"})", "\xff\xfe"}) {
    CHECK(run.read(Channel::out, line).empty());
  }
}
