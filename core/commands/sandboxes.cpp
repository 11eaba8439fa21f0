// sandbox build, apply and teardown
#include <glob.h>

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/staging.hpp"
#include "ledger/projects.hpp"
#include "ledger/tasks.hpp"
#include "session/choices.hpp"
#include "session/layout.hpp"
#include "session/sandbox_choice.hpp"

namespace drudge {
namespace {

struct Build {
  std::optional<std::string> agent;
  bool install = false;
};
BOOST_DESCRIBE_STRUCT(Build, (), (agent, install))

struct Built {
  std::string backend;
  std::string agent;
  std::string from;
  std::string image;
  // Nothing when the agent was installed in the image.
  std::optional<fs::path> copied;
};
BOOST_DESCRIBE_STRUCT(Built, (), (backend, agent, from, image, copied))

// A bundle is the folder above the `bin` of a program that needs nothing else.
void find_bundle(ImageAgent& agent, const fs::path& program, const Strings& patterns) {
  agent.bundle = program;
  for (const std::string& pattern : patterns) {
    glob_t found{};
    if (glob((program.parent_path() / pattern).c_str(), 0, nullptr, &found) == 0) {
      const fs::path standalone = fs::canonical(found.gl_pathv[0]);
      agent.bundle = standalone.parent_path().parent_path();
      agent.entry = standalone.lexically_relative(agent.bundle);
    }
    globfree(&found);
  }
}

Built build(Context& context, const Build& given) {
  const Project& project = context.project();
  const PluginPath& plugins = context.site().plugins;
  SandboxSpec spec = choose_sandbox(plugins, project.settings, project.root);
  if (!spec.traits.uses_image) {
    throw Invalid{
        fmt::format("the sandbox {} uses this machine's own programs, so there is no image to build",
                    spec.backend),
        Hint{"for an image, set sandbox.image and a sandbox.backend that uses one"}};
  }
  const std::string name = given.agent.value_or(project.settings.agent.harness);
  const Harness harness = choose_harness(plugins, project.settings, name);
  const HarnessTraits traits = harness.describe();
  if (given.install && traits.install.empty())
    throw Invalid{fmt::format("the harness {} has no command that installs its agent", name),
                  Hint{"leave --install out"}};
  ImageAgent agent{fs::path{traits.program}.filename(), traits.install};
  try {
    if (!given.install)
      find_bundle(agent, fs::canonical(find_agent_program(harness, traits, project.root)), traits.bundles);
  } catch (const OutsideFailure&) {
    if (traits.install.empty()) throw;
  }

  const TemporaryDirectory scratch{"drudge-image"};
  spec.name = fmt::format("{}-{}", sandbox_prefix(project.root), slug(name, 40));
  spec.state = scratch.path();
  context.caller().progress(
      {"Building an image with", {name, Tone::strong}, "in it. This may take minutes."});
  const std::string image = Sandbox{plugins, spec}.build(agent);
  record_built_image(context.home(), spec, name, image);
  return {spec.backend, name, spec.traits.image, image,
          agent.bundle.empty() ? std::nullopt : std::optional{agent.bundle}};
}

void render_built(Page& page, const Built& result) {
  page.line({"Built", {result.image, Tone::strong}});
  page.fields({{"  from", result.from},
               {"  agent", result.agent + (result.copied ? ", copied from " + result.copied->string()
                                                         : ", installed")}});
  page.line(Cell{"Each Drudger takes it at its next session.", Tone::faint});
}

struct Apply : OneTask, Staging {
  bool apply = false;
};
BOOST_DESCRIBE_STRUCT(Apply, (OneTask, Staging), (apply))

struct Applied {
  TaskId task_id;
  std::string backend;
  std::string container;
  bool applied = false;
  bool dry_run = true;
  bool created = false;
  std::optional<std::string> container_id;
  Strings argv;
  std::string spec_hash;
  Boundary boundary;
  std::string note = "A sandbox specification is prepared state, not permission to execute.";
};
BOOST_DESCRIBE_STRUCT(Applied, (),
                      (task_id, backend, container, applied, dry_run, created, container_id, argv, spec_hash,
                       boundary, note))

Applied apply_sandbox(Context& context, const Apply& given) {
  const Task task = get_task(context.ledger(), context.task_id(given.id));
  const Staged staged = stage_sandbox(context, task, given);
  const SandboxSpec& spec = staged.sandbox.spec();
  Applied result{.task_id = task.id,
                 .backend = spec.backend,
                 .container = spec.name,
                 .argv = staged.plan.argv,
                 .spec_hash = json::to<std::string>(staged.description.at("spec_hash")),
                 .boundary = staged.plan.boundary};
  if (!given.apply) return result;
  for (const Mount& mount : spec.mounts) {
    if (mount.mode == MountMode::ro && !fs::exists(mount.source))
      throw NotFound{fmt::format("cannot show {}: there is no such folder", mount.source.string())};
  }
  make_private_directory(spec.mounts.front().source);
  result.container_id = staged.sandbox.create();
  result.applied = result.created = true;
  result.dry_run = false;
  return result;
}

void render_applied(Page& page, const Applied& result) {
  page.line({result.applied ? "Created" : "Would create",
             {result.container, Tone::strong},
             "with " + result.backend});
  page.fields(
      {{"  command", shell_words(result.argv)},
       {"  writable", join(result.boundary.writable_paths, "\n")},
       {"  read-only", join(result.boundary.read_only_paths, "\n")},
       {"  network", result.boundary.network},
       {"  root", result.boundary.root_filesystem},
       {"  capabilities dropped", join(result.boundary.capabilities_dropped, ", ")},
       {"  next", result.applied ? shell_words({"drudge", "sandbox", "teardown", "--name", result.container})
                                 : "add --apply to create it"}});
  page.line(Cell{result.note, Tone::faint});
}

struct Teardown {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(Teardown, (), (name))

struct TornDown {
  std::string container;
  bool removed = false;
  // Why not.
  std::string stderr_;
};
BOOST_DESCRIBE_STRUCT(TornDown, (), (container, removed, stderr_))

TornDown tear_down(Context& context, const Teardown& given) {
  for (const Drudger& drudger : list_drudgers(context.ledger())) {
    if (json::decode<SandboxSpec>(drudger.sandbox.text).name != given.name) continue;
    throw Conflict{fmt::format("{} is a Drudger's sandbox", given.name),
                   Hint{fmt::format("run: drudge drudger nuke {}", drudger.slot)}};
  }
  const SandboxSpec spec =
      staging_spec(context, context.settings(), context.project_root().value_or(""), given.name);
  try {
    const bool removed = Sandbox{context.site().plugins, spec}.destroy();
    fs::remove_all(spec.state);
    return {given.name, removed, removed ? "" : fmt::format("{} has no sandbox of that name", spec.backend)};
  } catch (const OutsideFailure& error) {
    return {given.name, false, clip(error.full_text(), 400)};
  }
}

void render_torn_down(Page& page, const TornDown& result) {
  page.line(result.removed ? fmt::format("Removed {}.", result.container)
                           : fmt::format("Did not remove {}: {}", result.container, result.stderr_));
}

}  // namespace

void add_sandboxes(Commands& commands) {
  commands.push_back(define(
      {.name = "sandbox build",
       .help = "Add the agent to the project's container image",
       .effects = Effects::writes,
       .parameters = {{"agent", "The harness, if not agent.harness"},
                      {"install", "Install the agent in the image, in place of a copy of this machine's"}},
       .local_only = true},
      build, render_built));
  commands.push_back(define(
      {.name = "sandbox apply",
       .help = "Show the sandbox for a task's outside worker, and create it only when asked",
       .effects = Effects::writes,
       .parameters = {{"id", "The task", Form::argument, {"--id"}},
                      {"workdir",
                       "The absolute path to mount at /workspace; work/ID in drudge's home by default"},
                      {"image", "The container's image, if not the project's"},
                      {"repo_mount", "An absolute path to mount read-only at /repo"},
                      {"evidence_dir", "An absolute path to mount read-only at /evidence"},
                      {"name", "The sandbox's name; drudge-ID by default"},
                      {"apply", "Create it"}},
       .local_only = true},
      apply_sandbox, render_applied));
  commands.push_back(define({.name = "sandbox teardown",
                             .help = "Remove a sandbox that `sandbox apply` created",
                             .effects = Effects::writes,
                             .parameters = {{"name", "Its name", Form::argument, {"--name"}}},
                             .local_only = true},
                            tear_down, render_torn_down));
}

}  // namespace drudge
