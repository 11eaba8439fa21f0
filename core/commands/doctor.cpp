// doctor
#include "commands/doctor.hpp"

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "forge/connection.hpp"
#include "pipeline/notifiers.hpp"
#include "plugin/check/check.hpp"
#include "session/choices.hpp"
#include "session/templates.hpp"
#include "session/variables.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

std::string check_git() {
  const std::string version = git_version();
  const Strings parts = split(version, '.');
  if (std::pair{std::stoi(parts.at(0)), std::stoi(parts.at(1))} < std::pair{2, 38}) {
    throw OutsideFailure{fmt::format("git {} cannot merge without a work tree", version),
                         Hint{"install git 2.38 or newer"}};
  }
  return fmt::format("git {} at {}", version, find_program("git", current_environment())->string());
}

// False when loading one has crashed, since a later check might load it into this process.
bool check_plugins(Report& report, const PluginPath& plugins) {
  Strings names;
  bool is_safe = true;
  for (const PluginFile& file : plugins.files()) {
    try {
      if (const auto fault = conformance::fault_in_loading(file.path)) throw Invalid{*fault};
      names.push_back(Plugin{file}.file().name);
    } catch (const std::exception& error) {
      const bool has_crashed = contains(error.what(), "it crashed");
      is_safe = is_safe && !has_crashed;
      report.add({"plugin:" + file.name, has_crashed ? Diagnosis::fail : Diagnosis::warn, error.what(),
                  "rebuild it for this drudge, or remove " + file.path.string()});
    }
  }
  report.add({"plugins", Diagnosis::ok, join(names, ", ")});
  return is_safe;
}

void check_project(Report& report, const fs::path& root, const Settings& settings) {
  if (Check disk = check_disk("disk:project", root); disk.status != Diagnosis::ok)
    report.add(std::move(disk));
  for (const RepositorySettings& repository : settings.repositories) {
    const Git git{below(root, repository.path)};
    report.probe("repository:" + repository.path, Diagnosis::fail, [&] {
      const std::string base = Branches{git.directory(), repository.remote,
                                        settings.forge.is_local() ? Bases::local : Bases::remote}
                                   .base(repository.base);
      require_tools(git);
      require_identity(git);
      return fmt::format("{}, with the base {}", git.directory().string(), base);
    });
    if (repository.verify.empty()) {
      report.add({"verify:" + repository.path, Diagnosis::warn, "nothing checks the agent's work",
                  "set verify in drudge.toml"});
    }
  }
  report.probe("variables", Diagnosis::fail, [&] {
    require_variables(settings);
    return fmt::format("{} passed in by agent.env", count_of(std::ssize(settings.agent.env), "variable"));
  });
}

void check_forge(Report& report, Context& context) {
  for (const RepositorySettings& repository : context.settings().repositories) {
    report.probe("forge:" + repository.path, Diagnosis::fail, [&] {
      Connection forge{context.site(), context.project(), repository};
      const std::string name = fmt::format("{}/{}", forge.url(), forge.api().address().repository);
      forge.api().open_pulls();
      const auto can_write = forge.api().can_write(forge.login());
      if (can_write == false)
        throw Invalid{fmt::format("{} cannot write to {}", forge.login(), name),
                      Hint{"give it write access"}};
      return fmt::format("{}, as {}", name, forge.login());
    });
  }
}

// They are not needed until the first one is refused, or there is a change to audit.
void check_other_agents(Report& report, Context& context) {
  const Settings& settings = context.settings();
  Strings names = settings.agent.fallback;
  if (!settings.review.audit_harness.empty() && !contains(names, settings.review.audit_harness))
    names.push_back(settings.review.audit_harness);
  std::erase(names, settings.agent.harness);
  const fs::path root = context.project_root().value_or(context.caller().directory);
  for (const std::string& name : names) {
    report.probe("agent:" + name, Diagnosis::warn, [&] {
      const Harness harness = choose_harness(PluginPath::standard(context.home()), settings, name);
      return find_agent_program(harness, harness.describe({root, current_environment()}), root).string();
    });
  }
}

Report doctor(Context& asking, const NoParameters&) {
  Report report;
  Caller caller = asking.caller();
  caller.ledger = fs::weakly_canonical(fs::absolute(asking.ledger_file()));
  report.add({"sqlite", Diagnosis::ok, "SQLite " + sqlite::version()});
  const auto daemon = check_ledger(report, caller.ledger);
  report.add(check_disk("disk", caller.ledger));
  const DaemonsEyes eyes{report, daemon};
  Context context{std::move(caller)};
  const PluginPath plugins = PluginPath::standard(context.home());
  report.probe("adapter:git", Diagnosis::fail, check_git);
  if (!check_plugins(report, plugins)) return report;
  const bool has_settings = report.probe("settings", Diagnosis::fail, [&] {
    for (const std::string& warning : check_plugin_settings(plugins, context.settings())) {
      report.add({"unused-settings", Diagnosis::warn, warning, "remove it, or set up what would use it"});
    }
    for (const std::string& warning : check_notifiers(context.home(), context.settings())) {
      report.add({"notifiers", Diagnosis::warn, warning, "export it, or put it in env_file"});
    }
    if (const fs::path& file = context.settings().env_file; !file.empty() && !fs::exists(file))
      report.add(
          {"env-file", Diagnosis::warn, "there is no file " + file.string(), "make it, or remove env_file"});
    read_prompt_file(context.settings());
    return std::string{"valid"};
  });
  if (!has_settings) return report;
  check_sandbox_and_agent(report, context);
  check_other_agents(report, context);
  if (const auto root = context.project_root()) check_project(report, *root, context.settings());
  if (context.project_root() && !context.settings().forge.is_local()) check_forge(report, context);
  return report;
}

void render_report(Page& page, const Report& report) {
  for (const Check& check : report.checks) {
    const Tone tone = check.status == Diagnosis::ok     ? Tone::good
                      : check.status == Diagnosis::warn ? Tone::attention
                                                        : Tone::bad;
    page.line(
        {{fmt::format("{:4}", name_of(check.status)), tone}, fmt::format("{:14}", check.name), check.detail});
    if (check.remedy) page.line({fmt::format("{:19}", ""), {*check.remedy, Tone::faint}});
  }
}

Reply report_on(Context& context, const NoParameters& given) {
  Reply reply = reply_with(doctor(context, given), render_report);
  for (json::Value& check : reply.data["checks"].get_array()) {
    if (check.at("remedy").is_null()) check.get_object().erase("remedy");
  }
  return reply;
}

}  // namespace

void add_doctor(Commands& commands) {
  commands.push_back(define({.name = "doctor",
                             .help = "Check this machine and this project; it repairs nothing",
                             .survives_bad_settings = true},
                            report_on));
}

}  // namespace drudge
