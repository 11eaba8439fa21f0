#include "commands/doctor.hpp"
#include "session/choices.hpp"
#include "session/layout.hpp"
#include "session/sandbox_choice.hpp"

namespace drudge {
namespace {

Check check_limits(const Settings& settings, const SandboxSpec& spec, const SandboxFacts& facts) {
  const Resources& wanted = spec.resources;
  const std::vector<std::pair<std::string, std::string>> limits{{"memory", wanted.memory},
                                                                {"cpus", fmt::format("{}", wanted.cpus)},
                                                                {"pids", std::to_string(wanted.pids)}};
  Strings kept;
  Strings lacking;
  Check check{"sandbox-limits"};
  for (const auto& [name, value] : limits) {
    const bool is_on = !value.empty() && value != "0";
    if (contains(facts.limits, name)) {
      kept.push_back(fmt::format("{} {}", name, is_on ? value : "unlimited"));
      continue;
    }
    lacking.push_back(name);
    if (!is_on || !settings.origins.contains("sandbox." + name)) continue;
    check.status = Diagnosis::warn;
    check.remedy = "these settings have no effect here; choose a backend that has such limits";
  }
  check.detail = join(kept, ", ");
  if (!lacking.empty())
    check.detail +=
        fmt::format("{}{} cannot limit {} here", kept.empty() ? "" : "; ", spec.backend, join(lacking, ", "));
  return check;
}

Check check_billing(const Sandbox* sandbox, const std::string& harness, const Billing& billing) {
  const std::string login = "run: " + shell_words({"drudge", "login", harness});
  if (sandbox != nullptr && sandbox->has_own_login() && billing.kind != BillingKind::api_key) {
    return {"billing", Diagnosis::ok,
            fmt::format("{}'s own login will be billed, not the one on this machine; to set it up, {}",
                        sandbox->spec().backend, login)};
  }
  switch (billing.kind) {
    case BillingKind::subscription:
      return {"billing", Diagnosis::ok, "a subscription will be billed: " + billing.why};
    case BillingKind::api_key: return {"billing", Diagnosis::ok, "an API key will be billed: " + billing.why};
    case BillingKind::none:
      return {"billing", Diagnosis::warn, fmt::format("{} may be refused: {}", harness, billing.why), login};
    default:
      return {"billing", Diagnosis::ok, "neither a subscription nor an API key is in sight: " + billing.why};
  }
}

}  // namespace

void check_sandbox_and_agent(Report& report, Context& context) {
  const PluginPath plugins = PluginPath::standard(context.home());
  const Settings& settings = context.settings();
  const auto root = context.project_root();
  // Outside a project neither is needed yet.
  const Diagnosis severity = root ? Diagnosis::fail : Diagnosis::warn;
  std::optional<Sandbox> sandbox;
  SandboxFacts facts;
  const bool works = report.probe("sandbox", severity, [&] {
    const SandboxSpec& spec =
        sandbox.emplace(plugins, choose_sandbox(plugins, settings, root.value_or(""))).spec();
    facts = sandbox->probe();
    if (!sandbox->is_isolated())
      return fmt::format("{}: agents run as you, with all that you can reach", spec.backend);
    if (root) check_shown_paths(settings, *root, context.home());
    const Networks networks = choose_networks(settings, spec.traits.networks);
    return fmt::format("{} ({}); network {}, for setup {}, for verify {}", spec.backend, facts.version,
                       networks.agent, networks.setup, networks.verify);
  });
  const bool is_enclosed = works && sandbox->is_isolated();
  if (is_enclosed) report.add(check_limits(settings, sandbox->spec(), facts));

  const std::string& name = settings.agent.harness;
  std::optional<HarnessTraits> traits;
  report.probe("agent:" + name, severity, [&] {
    const Harness harness = choose_harness(plugins, settings, name);
    traits = harness.describe({root.value_or(""), current_environment()});
    if (!sandbox || !sandbox->spec().traits.uses_image)
      return find_agent_program(harness, *traits, root.value_or(context.caller().directory)).string();
    const std::string built = built_image(context.home(), sandbox->spec(), name);
    if (!built.empty()) return "in the image " + built;
    const std::string& image = sandbox->spec().traits.image;
    if (image.empty() && sandbox->is_remote()) return std::string{"from the machines that run the sandbox"};
    if (sandbox->is_remote()) return "from the image " + image;
    return image.empty()
               ? "from the sandbox's own image"
               : fmt::format("from the image {}; if that lacks it, run: drudge sandbox build", image);
  });
  if (!traits) return;
  if (is_enclosed && sandbox->spec().network == "model") {
    const Strings hosts = allowed_hosts(traits->hosts, settings);
    report.add({"sandbox-hosts", Diagnosis::ok, hosts.empty() ? "none" : join(hosts, ", ")});
  }
  if (traits->billing.kind != BillingKind::unknown)
    report.add(check_billing(sandbox ? &*sandbox : nullptr, name, traits->billing));
}

}  // namespace drudge
