// init
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "config/load.hpp"
#include "config/toml.hpp"
#include "forge/connection.hpp"
#include "ledger/migrations.hpp"
#include "session/choices.hpp"
#include "session/layout.hpp"
#include "session/sandbox_choice.hpp"
#include "workspace/detect.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

struct Init {
  std::optional<std::string> agent;
  std::optional<std::string> sandbox;
  std::optional<std::string> forge;
  std::optional<Strings> verify;

  bool is_bare() const { return !agent && !sandbox && !forge && !verify; }
};
BOOST_DESCRIBE_STRUCT(Init, (), (agent, sandbox, forge, verify))

struct Initialized {
  fs::path database;
  bool initialized = true;
  int schema_version = 0;
  std::optional<std::string> project;
  std::optional<fs::path> config;
  bool config_written = false;
  std::optional<std::string> agent;
  std::optional<std::string> sandbox;
  Strings verify;
  Strings warnings;
  std::optional<std::string> forge;
  Strings notes;
};
BOOST_DESCRIBE_STRUCT(Initialized, (),
                      (database, initialized, schema_version, project, config, config_written, agent, sandbox,
                       verify, warnings, forge, notes))

std::optional<fs::path> choose_root(Context& context) {
  if (auto root = context.project_root()) return root;
  const fs::path here = fs::canonical(context.caller().directory);
  if (auto repository = find_repository(here)) return repository;
  // These hold repositories by chance, not as one project.
  const bool is_common =
      here == variable("HOME").value_or("") || here == fs::temp_directory_path() || !here.has_relative_path();
  return is_common || find_repositories(here).empty() ? std::nullopt : std::optional{here};
}

std::string setting(std::string_view key, const auto& value, std::string_view comment = {}) {
  const std::string line = fmt::format("{} = {}", key, toml_literal(json::from(value)));
  return comment.empty() ? line + "\n" : fmt::format("{:32}  # {}\n", line, comment);
}

std::string starter_settings(const fs::path& root, const Settings& machine, const Init& given) {
  Detected detected = detect(root, find_repositories(root));
  std::string text =
      "# drudge's settings for this project. Commit this file, and keep secrets out of it.\n"
      "# `drudge config show` lists every setting.\n\n[project]\n" +
      setting("name", root.filename());
  for (RepositorySettings& repository : detected.repositories) {
    text +=
        "\n[[repositories]]\n" + setting("path", repository.path) +
        setting("base", Branches{below(root, repository.path), repository.remote}.base(""),
                "work is cut from this branch and merged into it") +
        setting("setup", repository.setup, "commands to run in the workspace before the agent") +
        setting("copy", repository.copy, "ignored files to copy in") +
        setting("verify", given.verify.value_or(repository.verify), "commands that must pass before review");
  }
  text += "\n[agent]\n" +
          setting("harness", given.agent.value_or(machine.agent.harness), "see: drudge plugin list");
  if (!detected.env.empty()) text += setting("env", detected.env, "variables to pass in");
  text += "# allow_commands = []             # what it may run beside git and the verify commands\n";
  if (given.sandbox) {
    text += "\n[sandbox]\n" + setting("backend", *given.sandbox,
                                      *given.sandbox == automatic_backend
                                          ? "the best sandbox on this machine, and never none"
                                          : "");
    text += "# allow_hosts = []                # what the agent may reach beside its model\n";
  }
  if (given.forge) {
    text += "\n[forge]\n" + setting("kind", *given.forge);
    text += "# bots = []                       # review bots whose comments the agent acts on\n";
    if (!ForgeSettings{*given.forge}.is_local())
      text += "\n[review]\n" + setting("judge", true, "an agent holds the work against each acceptance term");
  }
  return text +
         "\n# [merge]\n# policy = \"auto\"                 # merge without asking once verify passes\n"
         "\n# [limits]\n# task_cost_usd = 5               # stop a task that has cost this much\n";
}

// A flag's bad value is no line of a file, since none has been written yet.
Settings checked_starter(Context& context, const fs::path& root, const std::string& text) try {
  Settings settings = load_project_settings(context.machine_settings(), root, text);
  check_plugin_settings(PluginPath::standard(context.home()), settings);
  return settings;
} catch (const Invalid& error) {
  const std::string_view message = error.what();
  const std::string file = ProjectPaths{root}.settings();
  if (!message.starts_with(file)) throw;
  throw Invalid{std::string{message.substr(message.find(": ", file.size()) + 2)}, Hint{error.hint()}};
}

// A backend that config.toml names is the user's choice for every project.
Init with_sandbox(Context& context, const fs::path& root, Init given, Strings& warnings) try {
  const Settings& machine = context.machine_settings();
  if (given.sandbox || machine.origins.contains("sandbox.backend")) return given;
  choose_backend(PluginPath::standard(context.home()), machine, root, std::string{automatic_backend});
  given.sandbox = automatic_backend;
  return given;
} catch (const OutsideFailure& error) {
  warnings.push_back(fmt::format(
      R"({}, so agents will run as you, with all that you can reach. Once one works, set sandbox.backend = "auto")",
      error.what()));
  return given;
}

void look_for_trouble(Context& context, const fs::path& root, const Settings& settings, Initialized& result) {
  const PluginPath plugins = PluginPath::standard(context.home());
  try {
    const SandboxSpec spec = choose_sandbox(plugins, settings, root);
    result.sandbox = spec.backend;
    if (!spec.automatic) Sandbox{plugins, spec}.probe();
    const Harness harness = choose_harness(plugins, settings, settings.agent.harness);
    if (!spec.traits.uses_image) find_agent_program(harness, harness.describe(), root);
    if (!spec.traits.image.empty() && built_image(context.home(), spec, settings.agent.harness).empty()) {
      result.warnings.push_back(
          fmt::format("unless {} has the agent already, run: drudge sandbox build", spec.traits.image));
    }
  } catch (const Error& error) {
    result.warnings.push_back(error.full_text());
  }
  for (const RepositorySettings& repository : settings.repositories)
    std::ranges::copy(repository.verify, std::back_inserter(result.verify));
  if (result.verify.empty())
    result.warnings.emplace_back(
        "no verify command is set, so nothing will check the agent's work; add one to drudge.toml");
}

// It asks the forge nothing, so that init works with no network.
void look_at_forge(Context& context, Initialized& result, const Project& project) {
  const Settings& settings = project.settings;
  if (settings.forge.is_local()) return;
  result.forge = lower(settings.forge.kind);
  result.notes.push_back(fmt::format("Label an issue {} and run drudge work, or drudge daemon start.",
                                     settings.forge.queue_label));
  if (settings.merge.policy == MergePolicy::manual)
    result.notes.emplace_back(
        R"(A green pull request waits for your decision, unless merge.policy = "auto".)");
  for (const RepositorySettings& repository : settings.repositories) {
    try {
      [[maybe_unused]] const Connection set_up{context.site(), project, repository};
    } catch (const Error& error) {
      if (!contains(result.warnings, error.full_text())) result.warnings.push_back(error.full_text());
    }
  }
}

Initialized init(Context& context, const Init& given) {
  Initialized result{.schema_version = schema_version()};
  const auto root = choose_root(context);
  if (!root && !given.is_bare()) context.project();
  if (root) {
    const ProjectPaths paths{*root};
    result.config = paths.settings();
    result.config_written = !fs::exists(paths.settings());
    const std::string text = result.config_written
                                 ? starter_settings(*root, context.machine_settings(),
                                                    with_sandbox(context, *root, given, result.warnings))
                                 : "";
    const Settings settings =
        result.config_written ? checked_starter(context, *root, text) : context.settings();
    std::ranges::move(check_plugin_settings(PluginPath::standard(context.home()), settings),
                      std::back_inserter(result.warnings));
    Ledger& ledger = context.ledger();
    if (result.config_written) replace_file(paths.settings(), text);
    make_ignored_directory(paths.state());
    const Project project{register_project(ledger, *root, settings.project.name), settings};
    result.project = project.name;
    look_at_forge(context, result, project);
    result.agent = settings.agent.harness;
    look_for_trouble(context, *root, settings, result);
    const bool differs = given.agent.value_or(settings.agent.harness) != settings.agent.harness ||
                         given.verify.value_or(result.verify) != result.verify ||
                         given.sandbox.value_or(settings.sandbox.backend) != settings.sandbox.backend ||
                         given.forge.value_or(settings.forge.kind) != settings.forge.kind;
    if (differs && !result.config_written)
      result.warnings.emplace_back(
          "drudge.toml exists and was left as it is, so the flags were not applied; edit that file");
  }
  result.database = context.ledger().file();
  return result;
}

struct AddProject : Init {
  fs::path path;
};
BOOST_DESCRIBE_STRUCT(AddProject, (Init), (path))

Initialized add_project(Context& context, const AddProject& given) {
  Caller caller = context.caller();
  const fs::path path = expand_home(given.path);
  if (path.empty() || (caller.remote && !path.is_absolute()))
    throw Invalid{"the path must start with / or ~/",
                  Hint{"give the repository's whole path on drudge's machine"}};
  caller.ledger = context.ledger_file();
  caller.directory = below(caller.directory, path);
  caller.project.clear();
  if (!fs::is_directory(caller.directory))
    throw NotFound{fmt::format("there is no directory {}", clip(caller.directory.native(), 200))};
  Context there{std::move(caller)};
  if (!choose_root(there)) {
    throw Invalid{fmt::format("{} is no git repository, and holds none", there.caller().directory.string()),
                  Hint{"clone the repository first, or run git init in it"}};
  }
  return init(there, given);
}

void render_init(Page& page, const Initialized& result) {
  page.line(result.project ? Row{"The project", {*result.project, Tone::strong}, "is ready."}
                           : Row{"The ledger is ready. This is no git repository, so there is no project; "
                                 "run drudge init in one."});
  page.fields(
      {{"  settings",
        result.config ? result.config->string() + (result.config_written ? " (new; commit it)" : "") : ""},
       {"  agent", result.agent.value_or("")},
       {"  sandbox", result.sandbox.value_or("")},
       {"  forge", result.forge.value_or("")},
       {"  verify", join(result.verify, "\n")},
       {"  ledger", result.database.string()},
       {"  next", result.project ? "drudge run \"What you want done\"" : ""}});
  for (const std::string& note : result.notes) page.line(note);
  for (const std::string& warning : result.warnings) page.line(warning_row(warning));
}

}  // namespace

void add_init(Commands& commands) {
  std::vector<Parameter> parameters{
      {"agent", "The harness to use"},
      {"sandbox", "The sandbox to use, if not the best one here; host for none"},
      {"forge", "The forge that the remote is on, for issues and pull requests; see drudge plugin list"},
      {"verify", "A command that must pass before review; may be repeated"}};
  commands.push_back(define({.name = "init",
                             .help = "Make the ledger, and make this repository a project",
                             .effects = Effects::writes,
                             .parameters = parameters,
                             .local_only = true},
                            init, render_init));
  parameters.insert(parameters.begin(), {"path", "The repository, or a folder of them", Form::argument});
  commands.push_back(define({.name = "project add",
                             .help = "Make the repository at a path a project, as init does",
                             .effects = Effects::writes,
                             .parameters = parameters,
                             .survives_bad_settings = true,
                             .needs = Right::safety},
                            add_project, render_init));
}

}  // namespace drudge
