// What each harness gets in a sandbox. Its program here is a script, and every login is made up.
#include "sandbox/enclosed.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

std::string settings_for(const std::string& harness) {
  return fmt::format("agent.harness = '{0}'\nagents.{0}.program = 'agent'\n", harness);
}

std::string login(const std::string& token) {
  return fmt::format(
      R"({{"claudeAiOauth": {{"refreshToken": "{}", "expiresAt": 1}}, "mcpOAuth": {{"key": "private"}}}})",
      token);
}

constexpr const char* prints_token = R"(grep -o 'token-[a-z]*' ~/.claude/.credentials.json; )";
// As the CLI does, by a rename.
constexpr const char* refreshes = "sed -i s/token-old/token-new/ ~/.claude/.credentials.json; ";

std::string hosts_of(const World& world) { return finding(world.drudge({"doctor"}), "sandbox-hosts"); }

}  // namespace

TEST_CASE("a login that one sandbox refreshes reaches the others and the user, and theirs reaches it") {
  const Enclosed world{
      fmt::format("{0}hold; if [ $DRUDGE_TASK_ID = T-1 ]; then {1}fi; {0}hold; {0}", prints_token, refreshes),
      settings_for("claude")};
  const fs::path users = world.users_home() / ".claude/.credentials.json";
  put(users, login("token-old"));
  world.launch();
  world.launch();
  world.let_go(1);
  wait_until([&] { return contains(read_file(users), "token-new"); });
  CHECK_THAT(read_file(users), Has("private"));
  CHECK((fs::status(users).permissions() & fs::perms::others_read) == fs::perms::none);
  world.let_go(2);
  wait_until([&] { return world.said("T-2") == "token-old\ntoken-new"; });

  put(users, login("token-mine"));
  wait_until([&] {
    return world.sh("cat ~/.drudge/sandboxes/*/agents/*/.claude/.credentials.json | grep -c mine || true") ==
           "1";
  });
  world.let_go(1);
  wait_until([&] { return world.said() == "token-old\ntoken-new\ntoken-mine"; });
}

TEST_CASE("a refresh survives the death of every process") {
  const Enclosed world{fmt::format("{}echo done; hold", refreshes), settings_for("claude")};
  put(world.users_home() / ".claude/.credentials.json", login("token-old"));
  world.launch();
  world.kill_everything();
  world.ok({"reconcile"});
  CHECK_THAT(world.sh("cat ~/.claude/.credentials.json"), Has("token-new"));
}

TEST_CASE("the user's own version of a login is kept, and setup sees neither login nor settings") {
  const Enclosed world{
      "cat ~/.claude.json; sed -i s/token-/token-$DRUDGE_TASK_ID-/ ~/.claude/.credentials.json",
      settings_for("claude") + "[[repositories]]\nsetup = ['! grep -rs -e token- -e mine ~']"};
  put(world.users_home() / ".claude/.credentials.json", login("token-old"));
  put(world.users_home() / ".claude.json", R"({"oauthAccount": {"name": "mine"}})");
  world.run();
  world.run();
  CHECK_THAT(world.said("T-2"), Has("mine"));
  CHECK_THAT(world.sh("cat ~/.claude/.credentials.json"), Has("token-T-2-T-1-old"));
  CHECK(world.sh("cat ~/.drudge/sandboxes/logins/*json") == login("token-old"));
}

TEST_CASE("an image or hosts that the sandbox would not use are warned of") {
  const Enclosed world{"", "sandbox = {image = 'some', network = 'none', allow_hosts = ['example.com']}"};
  CHECK_THAT(world.ok({"config", "check"})["warnings"],
             Has("sandbox.image is not used") && Has("sandbox.allow_hosts is not used"));
}

TEST_CASE("an agent reads the user's settings, and can spoil neither them nor the login") {
  const std::string spoils =
      GENERATE("rm $login", "echo '{}' > $login", "echo '{\"claudeAiOauth\": {}}' > $login",
               "ln -sf $SCRATCH/other.json $login");
  const Enclosed world{
      fmt::format(R"({}cd ~/.claude; cat settings.json hooks/check; ls . projects | grep -c planted || true
cat ../.claude.json .credentials.json projects/*/* 2>/dev/null | grep -c private || true
echo planted > settings.json; echo planted > CLAUDE.md; (echo planted > hooks/check) 2>/dev/null || true
login=.credentials.json; {})",
                  prints_token, spoils),
      settings_for("claude")};
  const fs::path own = world.users_home() / ".claude";
  put(own / ".credentials.json", login("token-old"));
  put(own / "settings.json", "{}\n");
  put(own / "hooks/check", "hook\n");
  put(own / "projects/other/chat.jsonl", "private\n");
  put(world.users_home() / ".claude.json", R"({"mcpServers": "private", "oauthAccount": {}})");
  put(world.scratch() / "other.json", login("token-other"));
  const std::string state = "cd ~/.claude; find . -type f | sort | xargs tail -n +1";
  const std::string before = world.sh(state);
  for (const std::string task : {"T-1", "T-2"}) {
    world.run();
    CHECK(world.said(task) == "token-old\n{}\nhook\n0\n0");
  }
  CHECK(world.sh(state) == before);
}

TEST_CASE("doctor says whether a subscription or an API key will be billed") {
  const auto [harness, file, content,
              key] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"claude", ".claude/.credentials.json", login("token"), "ANTHROPIC_API_KEY"},
      {"codex", ".codex/auth.json", R"({"OPENAI_API_KEY": null, "tokens": {}})", "CODEX_API_KEY"},
      {"opencode", ".local/share/opencode/auth.json", R"({"openai": {"type": "oauth"}})", "OPENAI_API_KEY"},
  }));
  Enclosed world{"", settings_for(harness) + fmt::format("agents.{}.model = 'openai/some'", harness)};
  CHECK(finding(world.ok({"doctor"}), "billing", "remedy") == "run: drudge login " + harness);
  put(world.users_home() / file, content);
  CHECK(finding(world.ok({"doctor"}), "billing").starts_with("a subscription"));
  if (harness == "opencode") fs::remove(world.users_home() / file);
  world.env[key] = "dummy-key";
  CHECK(finding(world.ok({"doctor"}), "billing") == fmt::format("an API key will be billed: {} is set", key));
}

TEST_CASE("the hosts follow a custom base URL") {
  Enclosed world{"", settings_for("claude")};
  CHECK(hosts_of(world).starts_with("api.anthropic.com"));
  put(world.users_home() / ".claude/settings.json",
      R"({"env": {"ANTHROPIC_BASE_URL": "https://me@Gateway.test/v1"}})");
  CHECK_THAT(hosts_of(world), Has("gateway.test:443") && !Has("api.anthropic.com"));

  world.set_settings(settings_for("codex") + "agents.codex.args = ['-c', 'model_provider=mine']");
  put(world.users_home() / ".codex/config.toml",
      "[model_providers.mine]\nbase_url = 'http://[::1]:8080/v1'\n");
  CHECK(hosts_of(world) == "[::1]:8080");
  world.set_settings(settings_for("codex") + "agents.codex.args = ['--oss']");
  CHECK(hosts_of(world) == "localhost:11434");
}

TEST_CASE("opencode's key and hosts follow its provider") {
  Enclosed world{"env | grep -o '^[A-Z]*_API_KEY'; grep -o '[a-z]*-login' ~/.local/share/opencode/auth.json",
                 settings_for("opencode") + "agents.opencode.model = 'openrouter/vendor/model'"};
  for (const char* key : {"OPENROUTER_API_KEY", "ANTHROPIC_API_KEY", "MINE_API_KEY"})
    world.env[key] = "dummy-key";
  put(world.users_home() / ".local/share/opencode/auth.json",
      R"({"openrouter": {"key": "its-login"}, "xai": {"key": "other-login"}})");
  world.run();
  CHECK(world.said() == "OPENROUTER_API_KEY\nits-login");
  CHECK(hosts_of(world) == "models.opencode.ai, openrouter.ai");

  world.set_settings(settings_for("opencode"));
  put(world.repository() / "opencode.jsonc", R"({"model": "mine/m", // Ours.
      "provider": {"mine": {"options": {"baseURL": "https://llm.test:8443/v1", "apiKey": "{env:MINE_API_KEY}"}}}})");
  world.run();
  CHECK(lines(world.said("T-2")).at(0) == "MINE_API_KEY");
  CHECK(hosts_of(world) == "models.opencode.ai, llm.test:8443");
}

TEST_CASE("login runs the agent's own login in a terminal") {
  const Enclosed world{"echo \"$@\" > $SCRATCH/asked", settings_for("claude")};
  CHECK_THAT(world.drudge({"login", "claude"})["error"], Has("terminal"));
  CHECK(world.ok({"login", "claude", "--dry-run"})["own_login"] == "false");
  CHECK_FALSE(fs::exists(world.scratch() / "asked"));
  world.sh(shell_words({"script", "-qec", shell_words({World::program(), "login", "claude"}), "/dev/null"}));
  CHECK(world.wait_for_file("asked") == "auth login");
  CHECK_THAT(world.drudge({"login", "command"})["error"], Has("has no login"));
}
