#include "support/real_agent.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <sys/wait.h>
#include <unistd.h>

#include <memory>

#include "util/json_codec.hpp"

namespace drudge::testing {
namespace {

// The fixture's directories are under /tmp, where codex's sandbox would let an agent write.
constexpr std::string_view codex_settings = R"(model = "gpt-6.1-sol"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
base_url = "{{url}}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
)";

constexpr std::string_view opencode_settings = R"({
  "$schema": "https://opencode.ai/config.json",
  "model": "scripted/usual",
  "enabled_providers": ["scripted"],
  "provider": {"scripted": {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": "{{url}}/v1", "apiKey": "dummy-key"},
    "models": {"usual": {"cost": {"input": 3, "output": 15, "cache_read": 0.3}}, "unpriced": {}}
  }}
})";

void require_only_loopback() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) throw_system_error("list the network interfaces");
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner{first, freeifaddrs};
  for (const ifaddrs* interface = first; interface != nullptr; interface = interface->ifa_next) {
    // Some kernels put tunnel devices, which are down, in every namespace.
    if ((interface->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP) {
      throw Invalid{
          fmt::format("cannot start a real agent where it could use the network {}; run the test "
                      "with scripts/test, or under `unshare -n` after `ip link set lo up`",
                      interface->ifa_name)};
    }
  }
}

fs::path installed(const std::string& name) {
  require_only_loopback();
  const auto folder = variable("DRUDGE_TEST_AGENTS");
  const auto program = folder ? find_program(*folder + "/" + name, {}) : std::nullopt;
  if (!program) throw NotFound{fmt::format("DRUDGE_TEST_AGENTS does not name a folder that holds {}", name)};
  return *program;
}

void put(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  write_file(path, text);
}

}  // namespace

Reply writes(const std::string& cli, const std::string& path) {
  if (cli == "codex") {
    return {.tool = "apply_patch",
            .input = {json::encode("*** Begin Patch\n*** Add File: " + path + "\n+text\n*** End Patch")}};
  }
  const bool is_claude = cli == "claude";
  return {.tool = is_claude ? "Write" : "write",
          .input = {
              json::write(json::Object{{is_claude ? "file_path" : "filePath", path}, {"content", "text"}})}};
}

RealAgent::RealAgent(const std::string& name, const std::vector<Turn>& script) : program_{installed(name)} {
  const fs::path temporary = directory_.path() / "tmp";
  const fs::path tools = directory_.path() / "bin";
  for (const fs::path& folder : {temporary, tools}) fs::create_directory(folder);
  // codex starts through Node. Node's own folder may hold the user's agents, so it stays off the PATH.
  if (const auto node = find_program("node", current_environment()))
    fs::create_symlink(*node, tools / "node");
  environment_ = {{"HOME", home()},
                  {"TMPDIR", temporary},
                  {"PATH", tools.string() + ":/usr/bin:/bin"},
                  {"SHELL", "/bin/bash"},
                  {"LANG", "C.UTF-8"}};
  put(home() / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
  configure(name, start_model(script));
}

RealAgent::~RealAgent() {
  lifeline_.write.close();
  waitpid(model_, nullptr, 0);
}

std::string RealAgent::start_model(const std::vector<Turn>& script) {
  Turn replies;
  for (const Turn& turn : script) replies.insert(replies.end(), turn.begin(), turn.end());
  const fs::path file = directory_.path() / "script.json";
  const fs::path log = directory_.path() / "requests.jsonl";
  write_file(file, json::encode(replies));
  write_file(log, "");

  Pipe out;
  model_ =
      spawn({{"python3", DRUDGE_SOURCE_DIR "/tests/support/scripted_model.py", file, log}, {}, environment_},
            {lifeline_.read.get(), out.write.get(), STDERR_FILENO});
  out.write.close();
  std::string url;
  while (!url.ends_with('\n')) {
    const std::string piece = out.read.read_some().value_or("");
    if (piece.empty())
      throw OutsideFailure{"the scripted model did not start; is the loopback interface up?"};
    url += piece;
  }
  return std::string{trim(url)};
}

void RealAgent::configure(const std::string& name, const std::string& url) {
  if (name == "claude") {
    environment_.insert({{"ANTHROPIC_BASE_URL", url},
                         {"ANTHROPIC_API_KEY", "dummy-key"},
                         {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"}});
  } else if (name == "codex") {
    environment_["OPENAI_API_KEY"] = "dummy-key";
    put(home() / ".codex/config.toml", replace_all(codex_settings, "{{url}}", url));
  } else {
    for (const char* feature : {"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"}) {
      environment_[fmt::format("OPENCODE_DISABLE_{}", feature)] = "1";
    }
    put(home() / ".config/opencode/opencode.json", replace_all(opencode_settings, "{{url}}", url));
  }
}

Strings RealAgent::requests() const { return lines(read_file(directory_.path() / "requests.jsonl")); }

}  // namespace drudge::testing
