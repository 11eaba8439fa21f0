#include "agents/claude/needs.hpp"

namespace drudge::claude {
using namespace common;
using namespace sdk;
namespace {

// In the order in which claude prefers them.
void find_billing(Needs& needs, View env, View settings, const Folder& own, const Folder& top) {
  for (const std::string cloud : {"BEDROCK", "VERTEX", "FOUNDRY"}) {
    const std::string name = "CLAUDE_CODE_USE_" + cloud;
    if (!env[name].text().empty() && env[name].text() != "0") needs.bills("other", name + " is set");
  }
  for (const std::string name : {"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"}) {
    if (!env[name].text().empty()) needs.bills("api_key", name + " is set");
  }
  if (settings["apiKeyHelper"]) needs.bills("api_key", "its settings have an apiKeyHelper");
  if (!env["CLAUDE_CODE_OAUTH_TOKEN"].text().empty())
    needs.bills("subscription", "CLAUDE_CODE_OAUTH_TOKEN is set");
  const Value login = read_settings(own / ".credentials.json");
  if (View{login}["claudeAiOauth"]) needs.bills("subscription", "it is logged in");
  if (read_file(top / ".claude.json").find(R"("primaryApiKey")") != std::string::npos)
    needs.bills("api_key", "it is logged in to the Console");
  needs.bills("none", "it is not logged in, and ANTHROPIC_API_KEY is not set");
}

}  // namespace

Needs needs(View request) {
  Needs needs;
  needs.provider = "anthropic";
  // Not all of CLAUDE_CODE_*: some of those tie a process to the claude that started drudge.
  needs.variables = {"ANTHROPIC_*",       "CLAUDE_CONFIG_DIR",   "CLAUDE_CODE_OAUTH_TOKEN",
                     "CLAUDE_CODE_USE_*", "CLAUDE_CODE_MAX_*",   "CLAUDE_CODE_DISABLE_*",
                     "API_TIMEOUT_MS",    "DISABLE_AUTOUPDATER", "DISABLE_ERROR_REPORTING",
                     "DISABLE_TELEMETRY", "NODE_EXTRA_CA_CERTS"};
  needs.locations = {"CLAUDE_CONFIG_DIR"};
  const Folder own{request["env"], "CLAUDE_CONFIG_DIR", ".claude"};
  const Folder top{request["env"], "CLAUDE_CONFIG_DIR", ""};
  needs.keep(own, "projects");
  needs.settings(own, {"settings.json", "CLAUDE.md", "agents", "commands", "hooks", "rules", "skills"});
  // The rest of that file is the history of every project, and the secrets of MCP servers.
  needs.settings(top, {".claude.json"}, {"primaryApiKey", "oauthAccount"});
  needs.login(own, ".credentials.json", {"claudeAiOauth"});

  const Value settings = read_settings(own / "settings.json");
  Value env = request["env"].members();
  for (const auto& entry : View{settings}["env"].members()) env.get_object()[entry.key()] = entry.value();
  for (const auto& entry : env.get_object()) {
    const std::string_view url = View{entry.value()}.text();
    if (entry.key().starts_with("ANTHROPIC_") && entry.key().ends_with("BASE_URL") && !url.empty())
      needs.hosts.emplace_back(url);
  }
  if (needs.hosts.empty()) needs.hosts = {"api.anthropic.com"};
  // Where it refreshes a login.
  append(needs.hosts, {"platform.claude.com", "claude.ai"});
  find_billing(needs, env, settings, own, top);
  return needs;
}

}  // namespace drudge::claude
