// Docker Sandboxes (sbx), which are virtual machines, as a sandbox. It shows folders only, each at its own
// path, and has its own network policy and its own store of logins.
#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "common/sandboxing.hpp"
#include "common/text.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::sdk;

constexpr const char* inside_home = "/home/agent";
constexpr const char* login_sandbox = "drudge-login";
// No agent needs this host, so a policy that allows it allows everything.
constexpr const char* canary = "example.com";
// sbx exits 1 for its own failures too. A command's 1 crosses as 199, so that the two stay apart.
constexpr const char* inside_script = R"("$@"; code=$?; [ $code = 1 ] && exit 199; exit $code)";
constexpr const char* outside_script =
    R"("$@"; code=$?; case $code in 199) exit 1;; 1) exit 125;; esac; exit $code)";
constexpr const char* link_script =
    R"sh(mkdir -p "$(dirname "$HOME/$2")" && rm -rf "$HOME/$2" && ln -s "$1" "$HOME/$2")sh";

std::string text(View value) { return std::string{value.text()}; }
std::string program_of(View request) { return text(request["options"]["program"]); }

std::string sbx(Call& call, View request, const Strings& arguments) {
  if (find_program(program_of(request)).empty())
    throw Failure{program_of(request) + " is not installed", "install Docker Sandboxes"};
  Strings argv{program_of(request)};
  append(argv, arguments);
  Outcome outcome = run(call, argv);
  if (!outcome.ok() && contains(outcome.err, "ensure daemon")) outcome = run(call, argv);
  // A denial is an answer, whatever its exit code.
  if (outcome.ok() || contains(outcome.out, "Denied: ")) return outcome.out;
  const bool is_signed_out =
      contains_any(outcome.err, {"not authenticated", "session has expired", "401 Unauthorized"});
  throw Failure{"sbx " + arguments.front() + " failed: " + outcome.complaint(),
                is_signed_out ? "run: sbx login" : "run: sbx diagnose"};
}

// Null when there is none of that name. A notice may stand before the listing, and its shape varies by
// version.
Value listed(Call& call, View request, std::string_view name) {
  const std::string said = "\n" + sbx(call, request, {"ls", "--json"});
  const Value parsed = parse(said.substr(std::min({said.find("\n{"), said.find("\n["), said.size()})));
  if (!parsed.is_structured()) throw Failure{"sbx ls printed no JSON", "update sbx"};
  for (const View sandbox : (parsed.is_array() ? View{parsed} : View{parsed}["sandboxes"]).items()) {
    if (sandbox["name"].text() == name) return sandbox.copy();
  }
  return {};
}

// The workspace comes first. The machine has a home of its own.
std::vector<Mount> shared_folders(View request) {
  std::vector<Mount> mounts = mounts_of(request, Visitor::agent);
  std::erase_if(mounts, [](const Mount& mount) { return mount.purpose == "home"; });
  for (const Mount& mount : mounts) {
    if (fs::is_regular_file(mount.source) || contains(mount.source.native(), ":")) {
      throw Failure{"sbx cannot show " + mount.source.string(),
                    "it shows only folders, with no colon in their paths"};
    }
  }
  return mounts;
}

std::string kind_of_agent(View request) {
  const std::string plugin = text(request["agent"]["plugin"]);
  return plugin == "claude" || plugin == "codex" || plugin == "opencode" ? plugin : "shell";
}

Strings create_arguments(View request) {
  Strings words{"create", "--name", text(request["name"])};
  const View resources = request["resources"];
  append(words, {"--cpus", std::to_string(std::lround(std::ceil(resources["cpus"].number())))});
  if (!resources["memory"].text().empty()) append(words, {"-m", text(resources["memory"])});
  if (!request["image"].text().empty()) append(words, {"-t", text(request["image"])});
  if (request["relay"].text().empty()) {
    append(words, {"--deny-network", "**"});
    for (const auto& entry : request["environment"].members())
      append(words, {"-e", std::string{entry.key()} + "=" + text(entry.value())});
  }
  words.push_back(kind_of_agent(request));
  for (const Mount& mount : shared_folders(request))
    words.push_back(mount.source.string() + (mount.writable ? "" : ":ro"));
  return words;
}

// Each line is a decision and a resource that drudge has given this sandbox's policy.
fs::path rules_file(View request) { return fs::path{request["state"].text()} / "rules"; }

using Rules = std::set<std::pair<std::string, std::string>>;

Rules given_rules(View request) {
  Rules rules;
  std::istringstream lines{read_file(rules_file(request))};
  for (std::string decision, resource; lines >> decision >> resource;) rules.emplace(decision, resource);
  return rules;
}

void record(View request, const Rules& rules) {
  std::string lines;
  for (const auto& [decision, resource] : rules)
    lines.append(decision).append(" ").append(resource).append("\n");
  write_file(rules_file(request), lines);
}

void set_rules(Call& call, View request, const Rules& wanted) {
  const std::string name = text(request["name"]);
  Rules rules = given_rules(request);
  for (const auto& rule : given_rules(request)) {
    if (wanted.contains(rule)) continue;
    sbx(call, request, {"policy", "rm", "network", "--sandbox", name, "--resource", rule.second});
    rules.erase(rule);
    record(request, rules);
  }
  for (const auto& rule : wanted) {
    if (!rules.insert(rule).second) continue;
    sbx(call, request, {"policy", rule.first, "network", "--sandbox", name, rule.second});
    record(request, rules);
  }
}

struct Sbx {
  static constexpr const char* options =
      R"({"program": {"type": "text", "default": "sbx", "help": "The program's name or path"}})";

  static Object describe(Call&, View request) {
    return {{"isolated", true},   {"networks", to_array({"model", "none", "open"})},
            {"rank", 30},         {"home", inside_home},
            {"uses_image", true}, {"image", request["image"].text()},
            {"same_paths", true}};
  }

  static Object probe(Call& call, View request) {
    const std::string version = sbx(call, request, {"version"});
    listed(call, request, "");
    return {{"version", trim(version.substr(0, version.find('\n')))},
            {"limits", to_array({"memory", "cpus"})}};
  }

  static Object plan(Call&, View request) {
    Strings argv{program_of(request)};
    append(argv, create_arguments(request));
    Object report = boundary(shared_folders(request), request["network"].text());
    report["root_filesystem"] = "writable, in a virtual machine";
    report["capabilities_dropped"] = Array{};
    return {{"argv", to_array(argv)},
            {"image", request["image"].text()},
            {"limits", to_array({"memory", "cpus"})},
            {"boundary", report}};
  }

  static Object create(Call& call, View request) {
    const std::string name = text(request["name"]);
    const Strings arguments = create_arguments(request);
    if (!request["relay"].text().empty()) destroy(call, request);
    sbx(call, request, arguments);
    for (const Mount& mount : shared_folders(request)) {
      if (mount.source == mount.target || !is_within(mount.target, inside_home)) continue;
      sbx(call, request,
          {"exec", name, "sh", "-c", link_script, "sh", mount.source,
           mount.target.lexically_relative(inside_home)});
    }
    record(request, {});
    return {{"id", name}};
  }

  // One that has stopped is usable, since the next command starts it.
  static Object inspect(Call& call, View request) {
    Value found = listed(call, request, request["name"].text());
    // A listing is sometimes empty for a moment.
    if (found.is_null()) found = listed(call, request, request["name"].text());
    if (found.is_null()) return {{"health", "gone"}};
    const Strings folders = View{found}["workspaces"].texts();
    const bool fits = !View{found}["workspace_missing"].flag() && fs::exists(rules_file(request)) &&
                      (folders.empty() || folders.front() == request["workspace"].text());
    return {{"health", fits ? "usable" : "misplaced"}};
  }

  static Object admit(Call& call, View request) {
    const std::string_view network = request["command_network"].text();
    Rules wanted;
    for (const View host : request["hosts"].items()) wanted.emplace("allow", host.text());
    if (network == "open") wanted = {{"allow", "**"}};
    if (wanted.empty()) wanted = {{"deny", "**"}};
    set_rules(call, request, wanted);
    if (network == "open" || wanted.contains({"allow", canary})) return {};
    if (contains(
            sbx(call, request, {"policy", "check", "network", "--sandbox", text(request["name"]), canary}),
            "Denied"))
      return {};
    throw Failure{"sbx's own policy lets a sandbox reach any host",
                  R"(make it deny by default, or set sandbox.network = "open")"};
  }

  static Object wrap(Call&, View request) {
    const View command = request["command"];
    Strings argv{"sh", "-c", outside_script,      "sh", program_of(request), "exec",
                 "-i", "-w", text(command["cwd"])};
    append(argv, variable_flags(command));
    // Only bash reads the machine's own variables.
    append(argv, {text(request["name"]), "bash", "-c", inside_script, "bash"});
    append(argv, command["argv"].texts());
    Object reply = client_command(argv, command);
    // sbx would hand the user's keys to the agent.
    reply["env"].get_object().erase("SSH_AUTH_SOCK");
    return reply;
  }

  static Object login(Call& call, View request) {
    const std::string agent = kind_of_agent(request);
    const std::string provider = text(request["provider"]);
    if (agent == "codex")
      return {{"argv", to_array({program_of(request), "secret", "set", "openai", "--oauth"})}};
    if (agent != "claude") {
      if (provider.empty()) throw Failure{"cannot tell which provider the agent uses", "set its model"};
      return {{"argv", to_array({program_of(request), "secret", "set", provider})}};
    }
    if (!request["dry_run"].flag() && listed(call, request, login_sandbox).is_null()) {
      fs::create_directories(request["state"].text());
      sbx(call, request, {"create", "--name", login_sandbox, agent, text(request["state"])});
    }
    return {{"argv", to_array({program_of(request), "exec", "-i", "-t", login_sandbox, agent, "/login"})}};
  }

  static Object kill(Call& call, View request) {
    const Value found = listed(call, request, request["name"].text());
    if (View{found}["status"].text() == "running") sbx(call, request, {"stop", text(request["name"])});
    return {};
  }

  static Object destroy(Call& call, View request) {
    const bool exists = !listed(call, request, request["name"].text()).is_null();
    if (exists) {
      // Its rules might outlive it, and pass to the next sandbox of this name.
      set_rules(call, request, {});
      sbx(call, request, {"rm", "--force", text(request["name"])});
    }
    fs::remove(rules_file(request));
    return {{"removed", exists}};
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = sandbox<Sbx>("sbx", DRUDGE_VERSION);
