#include "session/layout.hpp"

#include <algorithm>

#include "ledger/projects.hpp"
#include "relay/protocol.hpp"
#include "session/choices.hpp"
#include "session/remote.hpp"
#include "session/sandbox_choice.hpp"
#include "util/crypto.hpp"
#include "util/endpoint.hpp"
#include "util/json_codec.hpp"
#include "workspace/lending.hpp"

namespace drudge {
namespace {

constexpr const char* second_path = "/workspace";

// Logins are copied here, so it is no part of the project's own directory.
fs::path store_of(const fs::path& home, const fs::path& root) {
  return home / "sandboxes" / sandbox_prefix(root);
}

fs::path image_record(const fs::path& home, const SandboxSpec& spec, const std::string& harness) {
  return store_of(home, spec.project) / "images" /
         sha256(json::encode(Strings{spec.backend, spec.traits.image, harness})).substr(0, 16);
}

void show(std::vector<Mount>& mounts, Mount mount) {
  if (std::ranges::count(mounts, mount.target, &Mount::target) == 0) mounts.push_back(std::move(mount));
}

// What `auto` chose for a Drudger that still works. An image may call for another backend.
std::string proven_backend(const Site& site, const Project& project) {
  if (lower(project.settings.sandbox.backend) != automatic_backend) return {};
  for (const Drudger& drudger : list_drudgers(site.ledger)) {
    if (drudger.project_id != project.id || drudger.sandbox_health != Health::usable) continue;
    const auto spec = json::decode<SandboxSpec>(drudger.sandbox.text);
    if (spec.automatic && (spec.traits.uses_image || project.settings.sandbox.image.empty()) &&
        site.plugins.find(PluginKind::sandbox, spec.plugin)) {
      return spec.backend;
    }
  }
  return {};
}

void show_users_paths(SandboxSpec& spec, const Site& site, const Settings& settings) {
  check_shown_paths(settings, spec.project, site.home);
  for (const std::string& given : settings.sandbox.read_only) {
    const fs::path source = below(spec.project, expand_home(given));
    if (spec.traits.remote && !(given.starts_with("~/") && stays_inside(given.substr(2)))) {
      settings.refuse(
          "sandbox.read_only[0]",
          fmt::format("the sandbox {} is on another machine, and cannot show {}", spec.backend, given),
          Hint{"name only paths that start with ~/, which are copied there"});
    }
    show(spec.mounts, {source, given.starts_with("~/") ? below(spec.home, given.substr(2)) : source,
                       MountMode::ro, "shown"});
  }
  if (spec.traits.same_paths || spec.traits.remote) return;
  for (const char* name : {"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"}) {
    const fs::path path = variable(name).value_or("");
    if (path.is_absolute() && fs::exists(path))
      show(spec.mounts, {fs::canonical(path), path, MountMode::ro, "certificates"});
  }
}

void lodge_file(SandboxSpec& spec, const AgentFile& file, const fs::path& store, bool has_own_login) {
  Lodging& agent = spec.agent;
  if (file.role == FileRole::shown) {
    if (fs::exists(file.path) && !spec.traits.same_paths && !spec.traits.remote)
      show(agent.mounts, {file.path, file.path, MountMode::ro, "program"});
  } else if (!stays_inside(file.inside)) {
    throw Invalid{fmt::format("the harness {} names {}, which is not a path in the home", agent.plugin,
                              file.inside.string())};
  } else if (file.role == FileRole::state) {
    agent.kept[file.inside] = store / file.inside;
    // A backend with its own login also sets the agent up itself.
    const fs::path part = below(file.inside, has_own_login || spec.traits.remote ? file.conversations : "");
    // A whole folder may hold a database, and copies from several machines would spoil that.
    if (spec.traits.remote && part == below(file.inside, "")) return;
    show(agent.mounts, {store / part, spec.home / part, MountMode::rw, "conversations"});
  } else if (has_own_login) {
    return;
  } else if (fs::is_directory(file.path)) {
    show(agent.mounts, {file.path, spec.home / file.inside, MountMode::ro, "settings"});
  } else {
    agent.files.push_back(file);
  }
}

}  // namespace

std::string sandbox_prefix(const fs::path& root) { return "drudge-" + sha256(root.native()).substr(0, 8); }

Strings allowed_hosts(Strings hosts, const Settings& settings) {
  hosts.insert(hosts.end(), settings.sandbox.allow_hosts.begin(), settings.sandbox.allow_hosts.end());
  Strings plain;
  for (const std::string& host : hosts) {
    const auto endpoint = parse_endpoint(host);
    if (endpoint && !contains(plain, endpoint->text())) plain.push_back(endpoint->text());
  }
  return plain;
}

void check_shown_paths(const Settings& settings, const fs::path& root, const fs::path& home) {
  for (std::size_t i = 0; i < settings.sandbox.read_only.size(); ++i) {
    const std::string& given = settings.sandbox.read_only[i];
    const std::string key = fmt::format("sandbox.read_only[{}]", i);
    const fs::path source = below(root, expand_home(given));
    if (!fs::exists(source)) settings.refuse(key, fmt::format("{} ({}) does not exist", key, given));
    for (const fs::path& guarded : {fs::path{variable("HOME").value_or("/")}, home}) {
      if (!stays_inside(fs::weakly_canonical(guarded).lexically_relative(fs::canonical(source)))) continue;
      settings.refuse(key, fmt::format("{} ({}) would show all of {}", key, given, guarded.string()),
                      Hint{"name only the folders that the project needs"});
    }
  }
}

void lay_out(Plan& plan, const Site& site, const Project& project) {
  const Settings& settings = project.settings;
  SandboxSpec& spec = plan.sandbox =
      choose_sandbox(site.plugins, settings, project.root, proven_backend(site, project));
  const Networks networks = choose_networks(settings, spec.traits.networks);
  plan.setup_passage = {networks.setup, allowed_hosts({}, settings)};
  plan.verify_passage = {networks.verify, plan.setup_passage.hosts};
  if (!spec.traits.isolated) return;

  spec.home = spec.traits.home.empty() ? below(variable("HOME").value_or(""), "") : spec.traits.home;
  if (!spec.home.is_absolute() || !spec.home.has_relative_path()) spec.home = "/home/drudge";
  if (spec.traits.remote) spec.home = project.paths().state() / "home";
  spec.hidden = {project.root, site.home};
  spec.networks = {networks.verify};
  const fs::path caches = project.paths().caches();
  show(spec.mounts, {caches, caches, MountMode::rw, "caches"});
  for (const auto& [name, folder] : settings.sandbox.caches) {
    if (!folder.empty()) spec.environment[name] = below(caches, folder);
  }
  for (const RepositorySettings& repository : settings.repositories) {
    const fs::path checkout = below(project.root, repository.path);
    for (const fs::path& folder : object_folders(checkout))
      show(spec.mounts, {folder, folder, MountMode::ro, "objects"});
    if (!repository.setup.empty() || fs::exists(checkout / ".gitmodules"))
      spec.networks = {networks.verify, networks.setup};
  }
  if (spec.networks.size() == 1) plan.setup_passage = plan.verify_passage;
  show_users_paths(spec, site, settings);
  if (const std::string built = built_image(site.home, spec, settings.agent.harness); !built.empty())
    spec.image = built;
}

fs::path lodge(Plan& plan, const Site& site, const Project& project, const Harness& harness,
               const HarnessTraits& traits) {
  SandboxSpec& spec = plan.sandbox;
  const std::string& name = harness.choice().name;
  plan.agent_passage = {spec.network, allowed_hosts(traits.hosts, project.settings), true};
  if (!spec.traits.isolated) return find_agent_program(harness, traits, project.root);

  const std::string built = built_image(site.home, spec, name);
  spec.image = built.empty() ? project.settings.sandbox.image : built;
  Lodging& agent = spec.agent = {harness.plugin().file().name, traits.program};
  agent.login_lock = site.home / "sandboxes" / "login.lock";
  if (!built.empty()) {
    agent.program = fs::path{traits.program}.filename();
  } else if (!spec.traits.uses_image || (!spec.traits.remote && contains(traits.program, "/") &&
                                         fs::exists(below(project.root, expand_home(traits.program))))) {
    agent.program = find_agent_program(harness, traits, project.root);
    lodge_file(spec, {.path = agent.program}, {}, false);
  }
  const fs::path store = store_of(site.home, project.root) / "agents" /
                         fmt::format("{}-{}", slug(name, 40), sha256(name).substr(0, 4));
  const bool has_own_login = Sandbox{site.plugins, spec}.has_own_login();
  for (const AgentFile& file : traits.files) lodge_file(spec, file, store, has_own_login);
  // Its source is the Drudger's own, and so comes later.
  if (traits.resume == ResumeAbility::same_directory && !spec.traits.same_paths && !spec.traits.remote)
    agent.mounts.push_back({{}, second_path, MountMode::rw, "workspace"});
  return agent.program;
}

void place_sandbox(Plan& plan, const std::optional<SandboxSpec>& earlier) {
  const ProjectPaths paths{plan.root};
  SandboxSpec& spec = plan.sandbox;
  spec.name = fmt::format("{}-{}", sandbox_prefix(plan.root), plan.slot);
  spec.workspace = paths.workspace(plan.slot);
  if (!spec.traits.isolated) return;
  const fs::path shown = paths.shown(plan.slot);
  const fs::path setup = paths.setup_files(plan.slot);
  spec.state = paths.drudger(plan.slot) / "sandbox";
  spec.relay = shown / relay::program_name;
  spec.mounts.insert(spec.mounts.begin(), {{spec.workspace, spec.workspace, MountMode::rw, "workspace"},
                                           {paths.sandbox_home(plan.slot), spec.home, MountMode::rw, "home"},
                                           {setup, setup, MountMode::rw, "setup"},
                                           {shown, shown, MountMode::ro, "drudge"}});
  for (Mount& mount : spec.agent.mounts) {
    if (mount.source.empty()) mount.source = spec.workspace;
  }
  if (plan.agent || !earlier) return;
  SandboxSpec kept = spec;
  kept.agent = earlier->agent;
  kept.image = earlier->image;
  const bool is_whole =
      std::ranges::all_of(kept.agent.mounts, [](const Mount& mount) { return fs::exists(mount.source); });
  if (is_whole && json::encode(kept) == json::encode(*earlier)) spec = std::move(kept);
}

fs::path agent_directory(const SandboxSpec& spec) {
  return std::ranges::count(spec.agent.mounts, second_path, &Mount::target) > 0
             ? second_path
             : path_inside(spec, spec.workspace);
}

std::string built_image(const fs::path& home, const SandboxSpec& spec, const std::string& harness) {
  return spec.traits.uses_image ? read_tail(image_record(home, spec, harness), KiB) : "";
}

void record_built_image(const fs::path& home, const SandboxSpec& spec, const std::string& harness,
                        const std::string& image) {
  const fs::path record = image_record(home, spec, harness);
  make_private_directory(record.parent_path());
  replace_file(record, image);
}

}  // namespace drudge
