// A container of Docker or Podman as a sandbox. A container's network is fixed, so where some commands have
// an open network and others do not, a second container stands beside the first, over the same workspace.
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "common/text.hpp"
#include "sandboxes/docker/image.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::docker;
using namespace drudge::sdk;

constexpr const char* staging_image = "python:3.12-slim";
constexpr const char* mounts_label = "drudge.mounts";

std::string text(View value) { return std::string{value.text()}; }
// A staged sandbox has none of drudge's own files in it.
bool is_staged(View request) { return request["relay"].text().empty(); }

struct Container {
  std::string name;
  bool is_open = false;
  Visitor visitor = Visitor::agent;
};

Container container_for(View request, std::string_view network) {
  const bool is_open = network == "open";
  if (is_open == (request["network"].text() == "open")) return {text(request["name"]), is_open};
  return {text(request["name"]) + (is_open ? "-open" : "-closed"), is_open, Visitor::project};
}

std::vector<Container> containers_of(View request) {
  std::vector<Container> all{container_for(request, request["network"].text())};
  for (const View network : request["networks"].items()) {
    const Container needed = container_for(request, network.text());
    if (std::ranges::count(all, needed.name, &Container::name) == 0) all.push_back(needed);
  }
  return all;
}

fs::path users_file(View request) { return fs::path{request["state"].text()} / "passwd"; }

std::vector<Mount> mounts_in(View request, const Container& container) {
  std::vector<Mount> mounts = mounts_of(request, container.visitor);
  if (is_staged(request)) return mounts;
  mounts.push_back({users_file(request), "/etc/passwd"});
  sort_by_target(mounts);
  return mounts;
}

// What it was made from. A running container goes on showing a folder that has been removed and made anew.
std::string fingerprint(View request, const std::vector<Mount>& mounts) {
  std::string identities;
  for (const char* key : {"image", "traits", "network", "resources", "options"})
    identities += boost::json::serialize(request[key].copy());
  for (const Mount& mount : mounts) {
    struct stat status{};
    stat(mount.source.c_str(), &status);
    identities += std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino) + " ";
  }
  return std::to_string(std::hash<std::string>{}(identities));
}

// --mount takes one record of CSV.
std::string field(const std::string& value) {
  if (value.find_first_of(",\"\n") == std::string::npos) return value;
  std::string quoted = "\"";
  for (const char letter : value) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

Strings limit_flags(View resources, const Engine::Facts& facts) {
  const auto has = [&](const char* limit) { return std::ranges::count(facts.limits, limit) > 0; };
  Strings flags;
  if (const std::string memory = text(resources["memory"]); has("memory") && !memory.empty())
    append(flags, {"--memory", memory, "--memory-swap", memory});
  if (const double cpus = resources["cpus"].number(); has("cpus") && cpus > 0) {
    std::ostringstream number;
    number << (facts.cpus > 0 ? std::min(cpus, facts.cpus) : cpus);
    append(flags, {"--cpus", number.str()});
  }
  if (const std::int64_t pids = resources["pids"].integer(); has("pids"))
    append(flags, {"--pids-limit", pids > 0 ? std::to_string(pids) : "-1"});
  return flags;
}

Strings user_flags(const Engine& engine, const Engine::Facts& facts) {
  const std::string own = std::to_string(geteuid()) + ":" + std::to_string(getegid());
  // Labelling would have to change the user's own files. The host's proxy is for drudge to pass on.
  Strings flags =
      engine.is_podman() ? Strings{"--security-opt", "label=disable", "--http-proxy=false"} : Strings{};
  // A rootless engine's root is the user.
  if (facts.is_rootless && !engine.is_podman()) return {"--user", "0:0"};
  if (facts.is_rootless) flags.emplace_back("--userns=keep-id");
  append(flags, {"--user", own});
  return flags;
}

std::string image_of(View request) {
  const ImageSource source{request};
  if (!source.name.empty() && source.build.empty()) return source.name;
  if (is_staged(request)) return staging_image;
  if (source.name.empty()) throw no_image();
  throw Failure{source.name + " has not been built", "run: drudge sandbox build"};
}

Strings run_arguments(const Engine& engine, const Engine::Facts& facts, View request,
                      const Container& container) {
  Strings words{"run", "-d", "--name", container.name, "--read-only"};
  if (const std::string network = container.is_open ? text(request["options"]["open_network"]) : "none";
      !network.empty()) {
    append(words, {"--network", network});
  }
  const std::vector<Mount> mounts = mounts_in(request, container);
  for (const Mount& mount : mounts) {
    append(words,
           {"--mount", "type=bind," + field("source=" + mount.source.string()) + "," +
                           field("target=" + mount.target.string()) + (mount.writable ? "" : ",readonly")});
  }
  append(words, limit_flags(request["resources"], facts));
  append(words,
         {"--cap-drop", "ALL", "--security-opt", "no-new-privileges", "--tmpfs", "/tmp:rw,exec,mode=1777"});
  append(words, user_flags(engine, facts));
  append(words, request["options"]["run_args"].texts());
  if (!is_staged(request)) {
    append(words, {"--label", mounts_label + ("=" + fingerprint(request, mounts)), "--no-healthcheck",
                   "--entrypoint", text(request["relay"]), "--workdir", "/", image_of(request), "idle"});
    return words;
  }
  for (const auto& entry : request["environment"].members())
    append(words, {"-e", std::string{entry.key()} + "=" + text(entry.value())});
  append(words, {"--workdir", text(request["workspace"]), image_of(request), "sleep", "infinity"});
  return words;
}

// Podman waits ten seconds for a container that it is told to remove by force.
Outcome remove(const Engine& engine, const std::string& name) {
  return engine.run(engine.is_podman() ? Strings{"rm", "-f", "--time", "0", name}
                                       : Strings{"rm", "-f", name});
}

bool is_missing(const Outcome& outcome) {
  return contains_any(outcome.err, {"No such", "no such", "no container"});
}

void require_programs(const Engine& engine, View request) {
  Strings words{"exec", text(request["name"]), text(request["relay"]), "find", "sh", "git"};
  if (!request["agent"]["program"].text().empty()) words.push_back(text(request["agent"]["program"]));
  const std::string missing = engine.must_run(words, "run a command in the container");
  if (missing.empty()) return;
  const std::string first = missing.substr(0, missing.find('\n'));
  remove(engine, text(request["name"]));
  throw Failure{
      "the image " + image_of(request) + " has no " + first,
      first == "sh" || first == "git" ? "set sandbox.image to one that has it" : "run: drudge sandbox build"};
}

struct Docker {
  static constexpr const char* options = R"({
    "program": {"type": "text", "default": "", "help": "The client's name or path"},
    "args": {"type": "list", "default": [], "help": "Arguments before each of its commands"},
    "run_args": {"type": "list", "default": [], "help": "Further arguments for `run`"},
    "build_args": {"type": "list", "default": [], "help": "Further arguments for `build`"},
    "open_network": {"type": "text", "default": "", "help": "The network of commands whose own is open"}
  })";

  static Object describe(Call&, View request) {
    return {{"isolated", true},   {"networks", to_array({"model", "none", "open"})},
            {"rank", 20},         {"home", "/home/drudge"},
            {"uses_image", true}, {"image", ImageSource{request}.name}};
  }

  static Object probe(Call& call, View request) {
    if (ImageSource{request}.name.empty()) throw no_image();
    const Engine::Facts facts = Engine{call, request}.ask();
    return {{"version", facts.version}, {"limits", to_array(facts.limits)}};
  }

  static Object plan(Call& call, View request) {
    const Engine engine{call, request};
    const Container container = containers_of(request).front();
    return {{"argv", to_array(engine.command(run_arguments(engine, engine.assume(), request, container)))},
            {"image", image_of(request)},
            {"limits", to_array(engine.assume().limits)},
            {"boundary", boundary(mounts_in(request, container), request["network"].text())}};
  }

  static Object build(Call& call, View request) { return build_image({call, request}, request); }

  static Object create(Call& call, View request) {
    const Engine engine{call, request};
    if (is_staged(request)) {
      return {{"id", engine.must_run(
                         run_arguments(engine, engine.assume(), request, containers_of(request).front()),
                         "create the container")}};
    }
    image_of(request);
    const Engine::Facts facts = engine.ask();
    // Some programs stop when their user has no name.
    write_file(users_file(request),
               "drudge:x:" + user_flags(engine, facts).back() + "::" + text(request["home"]) + ":/bin/sh\n");
    for (const Container& container : containers_of(request)) {
      remove(engine, container.name);
      make_mount_points(mounts_in(request, container));
      engine.must_run(run_arguments(engine, facts, request, container), "create the container",
                      "check sandbox.image, or run: drudge sandbox build");
    }
    require_programs(engine, request);
    return {{"id", request["name"].text()}};
  }

  static Object inspect(Call& call, View request) {
    Strings words{"container", "inspect", "--format",
                  "{{.State.Status}} {{index .Config.Labels \"" + std::string{mounts_label} + "\"}}"};
    std::string expected;
    for (const Container& container : containers_of(request)) {
      words.push_back(container.name);
      expected += "running " + fingerprint(request, mounts_in(request, container)) + "\n";
    }
    const Outcome found = Engine{call, request}.run(words);
    return {{"health", found.out == expected ? "usable" : trim(found.out).empty() ? "gone" : "misplaced"}};
  }

  static Object wrap(Call& call, View request) {
    const View command = request["command"];
    Strings words{"exec", "-i", "--workdir", text(command["cwd"])};
    append(words, variable_flags(command));
    words.push_back(container_for(request, request["command_network"].text()).name);
    append(words, command["argv"].texts());
    return client_command(Engine{call, request}.command(words), command);
  }

  // A container that has no room left for one more process is killed whole, and made anew when it is needed.
  static Object kill(Call& call, View request) {
    const Engine engine{call, request};
    for (const Container& container : containers_of(request)) {
      if (!engine.run({"exec", container.name, text(request["relay"]), "end"}).ok())
        remove(engine, container.name);
    }
    return {};
  }

  static Object destroy(Call& call, View request) {
    const Engine engine{call, request};
    Object reply;
    for (const Container& container : containers_of(request)) {
      const Outcome done = remove(engine, container.name);
      if (!done.ok() && !is_missing(done))
        throw Failure{"cannot remove " + container.name + ": " + done.complaint(), ""};
      reply.emplace("removed", done.ok() && !is_missing(done) && !trim(done.out).empty());
    }
    return reply;
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = sandbox<Docker>("docker", DRUDGE_VERSION);
