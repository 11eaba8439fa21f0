#include "session/enclosure.hpp"

#include <algorithm>

#include "relay/protocol.hpp"
#include "session/agent_files.hpp"
#include "session/liveness.hpp"
#include "session/proxy.hpp"
#include "session/remote.hpp"
#include "util/endpoint.hpp"
#include "util/error.hpp"
#include "util/untrusted.hpp"

namespace drudge {
namespace {

// A copy, since some backends show only folders, and an upgrade replaces the file.
void supply_relay(const fs::path& copy) {
  const fs::path original = own_program().parent_path() / relay::program_name;
  if (!fs::exists(original)) {
    throw OutsideFailure{fmt::format("cannot start a sandbox: {} is missing", original.string()),
                         Hint{"install drudge again"}};
  }
  if (fs::exists(copy) && fs::last_write_time(copy) == fs::last_write_time(original)) return;
  const fs::path draft = copy.string() + ".new";
  fs::copy_file(original, draft, fs::copy_options::overwrite_existing);
  fs::last_write_time(draft, fs::last_write_time(original));
  fs::rename(draft, copy);
}

// A machine may be lost just after the sandbox has been placed on it.
void make_reachable(const Sandbox& sandbox) {
  for (bool is_last = false;; is_last = true) {
    if (sandbox.inspect() != Health::usable) {
      sandbox.create();
      forget_link(sandbox.spec());
    }
    try {
      return install_link(sandbox);
    } catch (const OutsideFailure&) {
      if (is_last || sandbox.inspect() == Health::usable) throw;
    }
  }
}

// What stands in for the mounts of a command on another machine.
std::vector<Mirror> mirrors_for(const SandboxSpec& spec, const Passage& passage) {
  using enum Mirror::Way;
  std::vector<Mirror> mirrors{{send, spec.relay.parent_path() / "hooks"}};
  if (!passage.for_agent) {
    mirrors.push_back({fetch, std::ranges::find(spec.mounts, "setup", &Mount::purpose)->source});
    return mirrors;
  }
  for (const Mount& mount : spec.agent.mounts)
    mirrors.push_back({mount.mode == MountMode::ro ? send : watch, mount.source, mount.target});
  for (const AgentFile& file : spec.agent.files)
    mirrors.push_back(
        {file.role == FileRole::login ? share : send, copy_of(spec, file), spec.home / file.inside});
  return mirrors;
}

}  // namespace

void make_usable(const Sandbox& sandbox, const ProjectPaths& project) {
  const SandboxSpec& spec = sandbox.spec();
  if (sandbox.is_isolated()) {
    make_ignored_directory(project.state());
    for (const fs::path& folder : {spec.state.parent_path(), spec.state, spec.relay.parent_path()})
      make_private_directory(folder);
    for (const auto& [inside, folder] : spec.agent.kept) make_private_directory(folder);
    for (const auto* mounts : {&spec.mounts, &spec.agent.mounts}) {
      for (const Mount& mount : *mounts) {
        if (mount.mode == MountMode::rw) fs::create_directories(mount.source);
      }
    }
    supply_relay(spec.relay);
  }
  if (sandbox.is_remote()) return make_reachable(sandbox);
  if (sandbox.inspect() != Health::usable) sandbox.create();
}

Health quieten(const Sandbox& sandbox, const SessionId& session, const std::vector<Worktree>& worktrees) {
  if (sandbox.is_remote()) {
    // The end of a stream ends its command, and no git of drudge's own runs there.
    end_strays(session);
    return sandbox.inspect();
  }
  const bool is_needed = std::ranges::any_of(
      worktrees, [](const Worktree& worktree) { return worktree.health() != Health::gone; });
  try {
    sandbox.kill();
    end_strays(session);
    if (!is_needed) return sandbox.inspect();
  } catch (const OutsideFailure&) {
    // A backend that never started has nothing in it, and its first failure is the one to tell.
    if (is_needed) throw;
    return Health::gone;
  }
  make_usable(sandbox, worktrees.front().project());
  return Health::usable;
}

void demolish(const Sandbox& sandbox) {
  sandbox.destroy();
  if (sandbox.is_remote()) forget_link(sandbox.spec());
  for (const Mount& mount : sandbox.spec().mounts) {
    if (mount.purpose == "home") remove_tree(mount.source);
  }
}

fs::path proxy_socket(const SandboxSpec& spec) { return spec.relay.parent_path() / "proxy.sock"; }

bool goes_through_proxy(const Sandbox& sandbox, const Passage& passage) {
  return sandbox.is_isolated() && passage.network == "model" && !sandbox.has_own_policy();
}

Program enter(const Sandbox& sandbox, Program command, const Passage& passage) {
  if (!sandbox.is_isolated()) return sandbox.wrap(command, passage);
  if (sandbox.is_remote())
    return over_link(sandbox, std::move(command), passage, mirrors_for(sandbox.spec(), passage));
  Program relayed{{sandbox.spec().relay, "run"}, command.cwd};
  if (passage.ends_leftovers) relayed.argv.insert(relayed.argv.end(), {"--leftovers", "end"});
  if (goes_through_proxy(sandbox, passage)) {
    relayed.argv.insert(relayed.argv.end(), {"--proxy", proxy_socket(sandbox.spec())});
    // No program asks a proxy for its own machine, so such a port of the host's is offered inside.
    std::map<int, std::string> forwards;
    for (const std::string& host : passage.hosts) {
      const Endpoint endpoint = parse_endpoint(host).value();
      if (endpoint.is_own_machine() && endpoint.port != 0) forwards.emplace(endpoint.port, host);
    }
    for (const auto& [port, host] : forwards) relayed.argv.insert(relayed.argv.end(), {"--forward", host});
  }
  relayed.argv.emplace_back("--");
  relayed.argv.insert(relayed.argv.end(), command.argv.begin(), command.argv.end());
  // The address of the user's own proxy may hold a password.
  if (passage.network != "open" || sandbox.has_own_policy())
    command.env = without(std::move(command.env), proxy_variables);
  // The sandbox's user may have another number than the files' owner.
  add_git_setting(command.env, "safe.directory", "*");
  command.env["HOME"] = sandbox.spec().home;
  for (const auto& [name, value] : command.env) relayed.env[std::string{relay::inside_prefix} + name] = value;
  Program client = sandbox.wrap(relayed, passage);
  // By these the client is found when its parent has died.
  client.env = overlay(client.env, select(command.env, {session_variable, git_caller_variable}));
  return client;
}

Worktree worktree_in(const Sandbox& sandbox, const ProjectPaths& project, int slot,
                     const std::string& repository) {
  if (sandbox.is_remote()) return {project, slot, repository, {}, Checkout::linked};
  // git needs no network, and takes the agent's only so that it needs no second sandbox.
  const Passage passage{.network = sandbox.spec().network == "open" ? "open" : "none",
                        .ends_leftovers = true};
  return {project, slot, repository,
          [sandbox, passage](const Program& program) { return enter(sandbox, program, passage); },
          sandbox.is_isolated() ? Checkout::borrowed : Checkout::linked};
}

}  // namespace drudge
