#include "commands/staging.hpp"

#include "model/seal.hpp"
#include "session/layout.hpp"
#include "session/sandbox_choice.hpp"
#include "util/json_codec.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

fs::path absolute_path(std::string_view flag, const fs::path& given) {
  const fs::path path = expand_home(given);
  if (!path.is_absolute())
    throw Invalid{fmt::format("{} must be an absolute path, not \"{}\"", flag, path.string())};
  return below(path, "");
}

json::Value describe(const TaskId& task, const SandboxSpec& spec, const SandboxPlan& plan) {
  const auto limit = [&](const char* name, const auto& value) {
    return contains(plan.limits, name) ? value : std::decay_t<decltype(value)>{};
  };
  const double cpus = limit("cpus", spec.resources.cpus);
  json::Object description{{"task_id", task.text},
                           {"backend", spec.backend},
                           {"name", spec.name},
                           {"image", plan.image},
                           {"workdir", spec.mounts.front().source.native()},
                           {"resources", json::Object{{"memory", limit("memory", spec.resources.memory)},
                                                      {"cpus", cpus == 0 ? "" : fmt::format("{}", cpus)},
                                                      {"pids", limit("pids", spec.resources.pids)}}},
                           {"network", plan.boundary.network},
                           {"read_only_root", plan.boundary.root_filesystem == "read-only"},
                           {"created", false},
                           {"provenance", "the sandbox plugin's dry run; nothing has been created"}};
  description["mounts"] = json::from(spec.mounts);
  description["environment"] = json::from(spec.environment);
  description["cap_drop"] = json::from(plan.boundary.capabilities_dropped);
  description["argv"] = json::from(plan.argv);
  description["boundary"] = json::from(plan.boundary);
  const std::string hash = seal_of(description, "spec_hash");
  description["spec_hash"] = hash;
  return description;
}

}  // namespace

SandboxSpec staging_spec(Context& context, const Settings& settings, const fs::path& root,
                         const std::string& name) {
  if (!Pattern{"^[A-Za-z0-9][A-Za-z0-9_.-]{0,127}$"}.found_in(name)) {
    throw Invalid{fmt::format("\"{}\" is not a sandbox's name", clip(name, 80)),
                  Hint{"use letters, digits, dots, dashes and underscores"}};
  }
  const PluginPath plugins = PluginPath::standard(context.home());
  SandboxSpec spec = choose_backend(plugins, settings, root, settings.sandbox.backend);
  if (!spec.traits.isolated) spec = choose_backend(plugins, settings, root, settings.sandbox.staging);
  spec.name = name;
  spec.state = context.home() / "sandboxes" / "staged" / name;
  spec.network = "none";
  spec.hidden = {context.home()};
  return spec;
}

Staged stage_sandbox(Context& context, const Task& task, const Staging& given) {
  const fs::path workdir =
      absolute_path("--workdir", given.workdir.value_or(context.home() / "work" / task.id.text));
  const Project project =
      task.project_id ? project_of(context.site(), task) : Project{{}, context.machine_settings()};
  SandboxSpec spec =
      staging_spec(context, project.settings, project.root,
                   given.name.value_or("drudge-" + replace_all(lower(task.id.text), "_", "-")));
  if (given.image && (!spec.traits.uses_image || given.image->empty() || given.image->starts_with('-'))) {
    throw Invalid{spec.traits.uses_image ? fmt::format("\"{}\" is not an image's name", *given.image)
                                         : fmt::format("the sandbox {} uses no image", spec.backend),
                  Hint{"leave --image out"}};
  }
  const std::string built = built_image(context.home(), spec, project.settings.agent.harness);
  spec.image = given.image.value_or(built.empty() ? spec.image : built);
  const auto mount = [&](const fs::path& source, const std::string& purpose, MountMode mode) {
    spec.mounts.push_back({source, spec.traits.same_paths ? source : fs::path{"/" + purpose}, mode, purpose});
  };
  mount(workdir, "workspace", MountMode::rw);
  if (given.repo_mount) mount(absolute_path("--repo-mount", *given.repo_mount), "repo", MountMode::ro);
  if (given.evidence_dir)
    mount(absolute_path("--evidence-dir", *given.evidence_dir), "evidence", MountMode::ro);
  spec.workspace = spec.mounts.front().target;
  spec.environment = {{"DRUDGE_TASK_ID", task.id.text}};

  const Sandbox sandbox{context.site().plugins, spec};
  const SandboxPlan plan = sandbox.plan();
  return {sandbox, plan, describe(task.id, spec, plan)};
}

}  // namespace drudge
