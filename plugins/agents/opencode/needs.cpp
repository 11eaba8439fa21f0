#include "agents/opencode/needs.hpp"

#include <algorithm>
#include <map>

#include "common/text.hpp"

namespace drudge::opencode {
using namespace common;
using namespace sdk;
namespace {

struct Provider {
  Strings keys;
  Strings hosts;
  // For a subscription's requests, and for refreshing its login.
  Strings login_hosts;
};

// opencode's catalogue has no address for most of these, since their libraries know it.
const std::map<std::string, Provider> well_known{
    {"anthropic", {{"ANTHROPIC_API_KEY"}, {"api.anthropic.com"}, {"platform.claude.com"}}},
    {"cerebras", {{"CEREBRAS_API_KEY"}, {"api.cerebras.ai"}}},
    {"deepseek", {{"DEEPSEEK_API_KEY"}, {"api.deepseek.com"}}},
    {"github-copilot", {{}, {"api.githubcopilot.com"}}},
    {"google",
     {{"GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GEMINI_API_KEY"},
      {"generativelanguage.googleapis.com"}}},
    {"groq", {{"GROQ_API_KEY"}, {"api.groq.com"}}},
    {"mistral", {{"MISTRAL_API_KEY"}, {"api.mistral.ai"}}},
    {"openai", {{"OPENAI_API_KEY"}, {"api.openai.com"}, {"chatgpt.com", "auth.openai.com"}}},
    {"opencode", {{"OPENCODE_API_KEY"}, {"opencode.ai"}}},
    {"openrouter", {{"OPENROUTER_API_KEY"}, {"openrouter.ai"}}},
    {"togetherai", {{"TOGETHER_API_KEY"}, {"api.together.xyz"}}},
    {"xai", {{"XAI_API_KEY"}, {"api.x.ai"}}},
};

class Setup {
 public:
  explicit Setup(View request)
      : env_{request["env"]},
        config_{env_, "XDG_CONFIG_HOME", ".config", "opencode"},
        data_{env_, "XDG_DATA_HOME", ".local/share", "opencode"},
        logins_(read_settings(data_ / "auth.json")) {
    // Later ones win, as in opencode.
    for (const char* name : {"config.json", "opencode.json", "opencode.jsonc"})
      layers_.push_back(read_settings(config_ / name));
    layers_.push_back(read_settings(env_["OPENCODE_CONFIG"].text()));
    if (const fs::path project = request["project"].text(); !project.empty()) {
      for (const char* name :
           {"opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"})
        layers_.push_back(read_settings(project / name));
    }
    layers_.push_back(parse_settings(env_["OPENCODE_CONFIG_CONTENT"].text()));
    if (!request["options"]["model"].text().empty())
      layers_.emplace_back(Object{{"model", request["options"]["model"].text()}});
  }

  Needs needs() const {
    Needs needs;
    needs.locations = {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "OPENCODE_DB"};
    needs.variables = {"OPENCODE_*", "NODE_EXTRA_CA_CERTS"};
    append(needs.variables, needs.locations);
    needs.hosts = {"models.opencode.ai"};
    const Strings chosen = providers();
    needs.provider = chosen.front();
    for (const std::string& name : chosen) need_provider(needs, name);
    needs.keep(data_, ".");
    needs.login(data_, "auth.json", chosen);
    // opencode stops if it cannot give this folder a .gitignore, and installs packages in it if it can write
    // there.
    if (fs::exists(config_ / ".gitignore")) {
      needs.settings({env_, "XDG_CONFIG_HOME", ".config"}, {"opencode"});
    } else {
      needs.settings(config_, {"config.json", "opencode.json", "opencode.jsonc", "AGENTS.md", "agent",
                               "agents", "command", "commands", "skill", "skills"});
    }
    // It holds the model that the user chose last.
    needs.settings({env_, "XDG_STATE_HOME", ".local/state", "opencode"}, {"model.json"});
    for (const char* name : {"OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"}) needs.show(env_[name].text());
    return needs;
  }

 private:
  std::string setting(std::initializer_list<std::string_view> keys) const {
    std::string value;
    for (View found : layers_) {
      for (const std::string_view key : keys) found = found[key];
      if (found.is_text()) value = found.text();
    }
    return value;
  }

  bool is_set(const std::string& name) const { return !env_[name].text().empty(); }

  // With no model named, opencode picks among the providers that are set up.
  Strings providers() const {
    Strings names;
    const auto add = [&](std::string_view name) {
      if (!name.empty() && std::ranges::count(names, name) == 0) names.emplace_back(name);
    };
    const auto add_provider_of = [&](const std::string& model) { add(model.substr(0, model.find('/'))); };
    add_provider_of(setting({"model"}));
    if (names.empty()) {
      for (const View layer : layers_) {
        for (const auto& entry : layer["provider"].members()) add(entry.key());
      }
      for (const auto& entry : View{logins_}.members()) add(entry.key());
      for (const auto& [name, provider] : well_known) {
        if (std::ranges::any_of(provider.keys, [&](const std::string& key) { return is_set(key); }))
          add(name);
      }
      add("opencode");
    }
    add_provider_of(setting({"small_model"}));
    return names;
  }

  Provider known(const std::string& name) const {
    if (const auto found = well_known.find(name); found != well_known.end()) return found->second;
    // The catalogue is megabytes long, so it is read only for a provider that is in it.
    const std::string text = read_file(Folder{env_, "XDG_CACHE_HOME", ".cache", "opencode"} / "models.json");
    const Value catalogue = contains(text, '"' + name + "\":") ? parse(text) : Value{};
    const View entry = View{catalogue}[name];
    return {entry["env"].texts(), entry["api"] ? Strings{std::string{entry["api"].text()}} : Strings{}};
  }

  void need_provider(Needs& needs, const std::string& name) const {
    Provider provider = known(name);
    for (const View layer : layers_) {
      append(provider.keys, layer["provider"][name]["env"].texts());
      const std::string text = boost::json::serialize(layer["provider"][name]["options"].copy());
      for (std::string_view rest = after(text, "{env:"); !rest.empty(); rest = after(rest, "{env:"))
        needs.variables.emplace_back(rest.substr(0, rest.find('}')));
    }
    for (const std::string& url :
         {setting({"provider", name, "api"}), setting({"provider", name, "options", "baseURL"})}) {
      const std::string_view reference = after(url, "{env:");
      const std::string expanded =
          url.starts_with("{env:") ? std::string{env_[reference.substr(0, reference.find('}'))].text()} : url;
      if (!expanded.empty()) provider.hosts = {expanded};
    }
    append(needs.variables, provider.keys);
    append(needs.hosts, provider.hosts);

    const std::string_view login = View{logins_}[name]["type"].text();
    if (login == "oauth") append(needs.hosts, provider.login_hosts);
    if (!login.empty())
      needs.bills(login == "oauth" ? "subscription" : "api_key", "it is logged in to " + name);
    if (!setting({"provider", name, "options", "apiKey"}).empty())
      needs.bills("api_key", "its settings have one for " + name);
    for (const std::string& key : provider.keys) {
      if (is_set(key)) needs.bills("api_key", key + " is set");
    }
    provider.keys.empty() || name == "opencode"
        ? needs.bills("other", "it uses the provider " + name)
        : needs.bills("none",
                      "it is not logged in to " + name + ", and " + provider.keys.front() + " is not set");
  }

  View env_;
  Folder config_;
  Folder data_;
  Value logins_;
  std::vector<Value> layers_;
};

}  // namespace

Needs needs(View request) { return Setup{request}.needs(); }

}  // namespace drudge::opencode
