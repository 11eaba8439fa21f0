// The sandbox that is staged for an outside worker: no network, and only the folders that the caller names.
#pragma once

#include "commands/context.hpp"
#include "plugin/sandbox.hpp"

namespace drudge {

struct Staging {
  std::optional<fs::path> workdir;
  std::optional<std::string> image;
  std::optional<fs::path> repo_mount;
  std::optional<fs::path> evidence_dir;
  std::optional<std::string> name;
};
BOOST_DESCRIBE_STRUCT(Staging, (), (workdir, image, repo_mount, evidence_dir, name))

// With the settings' backend; or, where that isolates nothing, the one in sandbox.staging.
// Throws Invalid for a name that no backend would take.
SandboxSpec staging_spec(Context& context, const Settings& settings, const fs::path& root,
                         const std::string& name);

struct Staged {
  Sandbox sandbox;
  SandboxPlan plan;
  // As the schema `sandbox` describes it.
  json::Value description;
};

// Makes nothing.
Staged stage_sandbox(Context& context, const Task& task, const Staging& given);

}  // namespace drudge
