#include "agents/codex/needs.hpp"

#include <algorithm>
#include <sstream>

// From its headers, toml++ adds no shared library to what a launch loads.
#define TOML_EXCEPTIONS 0
#include <toml++/toml.h>

namespace drudge::codex {
using namespace common;
using namespace sdk;
namespace {

// Null for text that codex will refuse itself.
Value from_toml(const std::string& text) {
  const toml::parse_result parsed = toml::parse(text);
  if (!parsed) return {};
  std::ostringstream json;
  json << toml::json_formatter{parsed.table()};
  return parse(json.str());
}

void merge(Object& base, View changes) {
  for (const auto& [key, value] : changes.members()) {
    base[key].is_object() && value.is_object() ? merge(base[key].get_object(), value)
                                               : void(base[key] = value);
  }
}

// The user's settings, with the profile and the overrides of the option `args`.
Value settings_of(const Folder& own, const Strings& args) {
  Object settings;
  const auto add = [&](const Value& layer) { merge(settings, layer); };
  add(from_toml(read_file(own / "config.toml")));
  for (std::size_t i = 0; i < args.size(); ++i) {
    const std::string next = i + 1 < args.size() ? args[i + 1] : "";
    if (args[i] == "-c" || args[i] == "--config") {
      // A value that is not TOML is plain text.
      const std::size_t equals = next.find('=');
      const Value layer = from_toml(next);
      add(layer.is_null() ? from_toml(next.substr(0, equals) + "='" + next.substr(equals + 1) + "'") : layer);
    }
    if (args[i] == "-p" || args[i] == "--profile") settings["profile"] = next;
    if (args[i] == "--local-provider") settings["oss_provider"] = next;
  }
  const Value given = settings;
  const std::string profile{View{given}["profile"].text()};
  merge(settings, View{given}["profiles"][profile]);
  if (!profile.empty()) add(from_toml(read_file(own / (profile + ".config.toml"))));
  if (std::ranges::count(args, "--oss") > 0)
    settings["model_provider"] =
        settings["oss_provider"].is_string() ? Value(settings["oss_provider"]) : Value("ollama");
  return settings;
}

void need_custom_provider(Needs& needs, View provider) {
  if (provider["base_url"]) needs.hosts.emplace_back(provider["base_url"].text());
  for (const auto& header : provider["env_http_headers"].members())
    needs.variables.emplace_back(View{header.value()}.text());
  if (const std::string key{provider["env_key"].text()}; !key.empty()) needs.variables.push_back(key);
}

void need_openai(Needs& needs, View env, View settings, const Folder& own) {
  for (const View url : {settings["openai_base_url"], env["OPENAI_BASE_URL"], settings["chatgpt_base_url"]}) {
    if (!url.text().empty()) needs.hosts.emplace_back(url.text());
  }
  if (needs.hosts.empty()) needs.hosts = {"api.openai.com", "chatgpt.com"};
  needs.hosts.emplace_back("auth.openai.com");
  if (!env["CODEX_API_KEY"].text().empty()) needs.bills("api_key", "CODEX_API_KEY is set");
  if (!env["CODEX_ACCESS_TOKEN"].text().empty()) needs.bills("subscription", "CODEX_ACCESS_TOKEN is set");
  const Value login = read_settings(own / "auth.json");
  if (View{login}["OPENAI_API_KEY"]) needs.bills("api_key", "it is logged in with one");
  if (View{login}["tokens"]) needs.bills("subscription", "it is logged in with ChatGPT");
  needs.bills("none", "it has no login in auth.json, and CODEX_API_KEY is not set");
}

}  // namespace

Needs needs(View request) {
  const View env = request["env"];
  const Folder own{env, "CODEX_HOME", ".codex"};
  const Value parsed = settings_of(own, request["options"]["args"].texts());
  const View settings{parsed};
  Needs needs;
  // codex gives a limit's reset in local time, so it needs drudge's own TZ.
  needs.variables = {"OPENAI_*",
                     "CODEX_HOME",
                     "CODEX_SQLITE_HOME",
                     "CODEX_API_KEY",
                     "CODEX_ACCESS_TOKEN",
                     "CODEX_CA_CERTIFICATE",
                     "TZ"};
  needs.locations = {"CODEX_HOME", "CODEX_SQLITE_HOME"};
  needs.keep(own, "sessions");
  needs.settings(own, {"config.toml", "AGENTS.md", "AGENTS.override.md", "hooks.json", "prompts", "rules"});
  if (settings["profile"]) needs.settings(own, {std::string{settings["profile"].text()} + ".config.toml"});
  needs.login(own, "auth.json");
  needs.show(env["CODEX_CA_CERTIFICATE"].text());

  needs.provider = settings["model_provider"] ? settings["model_provider"].text() : "openai";
  const View provider = settings["model_providers"][needs.provider];
  need_custom_provider(needs, provider);
  if (const std::string key{provider["env_key"].text()}; !key.empty()) {
    env[key].text().empty() ? needs.bills("none", key + " is not set")
                            : needs.bills("api_key", key + " is set, for the provider " + needs.provider);
  } else if (needs.provider == "openai" || provider["requires_openai_auth"].flag()) {
    need_openai(needs, env, settings, own);
  }
  if (needs.hosts.empty() && needs.provider == "ollama") needs.hosts = {"localhost:11434"};
  if (needs.hosts.empty() && needs.provider == "lmstudio") needs.hosts = {"localhost:1234"};
  needs.bills("other", "it uses the provider " + needs.provider);
  return needs;
}

}  // namespace drudge::codex
