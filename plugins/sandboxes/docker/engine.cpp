#include "sandboxes/docker/engine.hpp"

#include <unistd.h>

#include <thread>

#include "common/text.hpp"

namespace drudge::docker {
using namespace common;
using namespace sdk;
namespace {

std::string choose_program(View request) {
  if (const auto named = request["options"]["program"].text(); !named.empty()) return std::string{named};
  const bool only_podman = find_program("docker").empty() && !find_program("podman").empty();
  return only_podman ? "podman" : "docker";
}

Engine::Facts facts_of_podman(View info) {
  const View host = info["host"];
  Engine::Facts facts{"Podman " + std::string{info["version"]["Version"].text()},
                      {},
                      host["security"]["rootless"].flag(),
                      host["cpus"].number()};
  const Strings delegated = host["cgroupControllers"].texts();
  for (const auto& [limit, controller] : {std::pair{"memory", "memory"}, {"cpus", "cpu"}, {"pids", "pids"}}) {
    // Without root, it only warns of a limit that the first version of cgroups cannot keep.
    if (!facts.is_rootless ||
        (host["cgroupVersion"].text() != "v1" && std::ranges::count(delegated, controller) > 0)) {
      facts.limits.emplace_back(limit);
    }
  }
  return facts;
}

Engine::Facts facts_of_docker(View info) {
  Engine::Facts facts{"Docker " + std::string{info["ServerVersion"].text()},
                      {},
                      std::ranges::count(info["SecurityOptions"].texts(), "name=rootless") > 0,
                      info["NCPU"].number()};
  for (const auto& [limit, key] :
       {std::pair{"memory", "MemoryLimit"}, {"cpus", "CpuCfsQuota"}, {"pids", "PidsLimit"}}) {
    if (info[key].flag()) facts.limits.emplace_back(limit);
  }
  return facts;
}

}  // namespace

Engine::Engine(Call& call, View request)
    : call_{call}, program_{choose_program(request)}, arguments_{request["options"]["args"].texts()} {}

bool Engine::is_podman() const { return contains(fs::path{program_}.filename().native(), "podman"); }

Strings Engine::command(const Strings& arguments) const {
  Strings argv{program_};
  append(argv, arguments_);
  append(argv, arguments);
  return argv;
}

void Engine::require_program() const {
  if (find_program(program_).empty())
    throw Failure{program_ + " is not installed", "install Docker or Podman"};
}

Outcome Engine::run(const Strings& arguments) const {
  require_program();
  return common::run(call_, command(arguments));
}

std::string Engine::must_run(const Strings& arguments, const std::string& action,
                             const std::string& hint) const {
  require_program();
  return common::must_run(call_, command(arguments), action, hint);
}

Engine::Facts Engine::ask() const {
  const Outcome outcome = run({"info", "--format", "{{json .}}"});
  const Value parsed = parse(outcome.out);
  const View info{parsed};
  if (outcome.ok() && info["host"]) return facts_of_podman(info);
  if (outcome.ok() && !info["ServerVersion"].text().empty()) return facts_of_docker(info);
  const Strings errors = info["ServerErrors"].texts();
  throw Failure{program_ + " does not answer: " + (errors.empty() ? outcome.complaint() : errors.front()),
                "start its daemon, and see that your user may use it"};
}

Engine::Facts Engine::assume() const {
  const bool is_rootless = is_podman() ? geteuid() != 0 : contains(variable("DOCKER_HOST"), "/run/user/");
  return {
      "", {"memory", "cpus", "pids"}, is_rootless, static_cast<double>(std::thread::hardware_concurrency())};
}

}  // namespace drudge::docker
