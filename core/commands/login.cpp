// login
#include <unistd.h>

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "session/choices.hpp"
#include "session/sandbox_choice.hpp"

namespace drudge {
namespace {

struct Login {
  std::string harness;
  bool dry_run = false;
};
BOOST_DESCRIBE_STRUCT(Login, (), (harness, dry_run))

struct LoginCommand {
  std::string harness;
  std::string backend;
  // The backend keeps a login of its own, apart from the user's.
  bool own_login = false;
  Strings argv;
};
BOOST_DESCRIBE_STRUCT(LoginCommand, (), (harness, backend, own_login, argv))

LoginCommand log_in(Context& context, const Login& given) {
  const PluginPath plugins = PluginPath::standard(context.home());
  const fs::path root = context.project_root().value_or("");
  const Harness harness = choose_harness(plugins, context.settings(), given.harness);
  const HarnessTraits traits = harness.describe({root, current_environment()});
  if (traits.login.empty())
    throw Invalid{fmt::format("the harness {} has no login", given.harness),
                  Hint{"pass its key in with agent.env"}};
  if (!given.dry_run && isatty(STDIN_FILENO) == 0)
    throw Invalid{"a login needs a terminal", Hint{"run it in one, or add --dry-run to see its command"}};
  SandboxSpec spec = choose_sandbox(plugins, context.settings(), root);
  spec.agent.plugin = harness.plugin().file().name;
  spec.state = context.home() / "sandboxes" / "login";
  const Sandbox sandbox{plugins, spec};
  LoginCommand result{given.harness, spec.backend, sandbox.has_own_login(), traits.login};
  if (result.own_login) {
    result.argv = sandbox.login(traits.provider, {.dry_run = given.dry_run});
  } else {
    result.argv.insert(result.argv.begin(),
                       find_agent_program(harness, traits, root.empty() ? context.caller().directory : root));
  }
  if (given.dry_run) return result;
  result.argv.at(0) = find_program(result.argv.at(0), current_environment()).value_or(result.argv[0]);
  become(result.argv);
}

void render_login(Page& page, const LoginCommand& result) {
  page.line(result.own_login
                ? fmt::format("{} keeps a login of its own, which this sets up:", result.backend)
                : fmt::format("Agents use your own login to {}, which this sets up:", result.harness));
  page.line("  " + shell_words(result.argv));
}

}  // namespace

void add_login(Commands& commands) {
  commands.push_back(define(
      {.name = "login",
       .help = "Log an agent in, where its sandbox will find the login",
       .effects = Effects::writes,
       .parameters = {{"harness", "The harness", Form::argument}, {"dry_run", "Only show the command"}},
       .local_only = true},
      log_in, render_login));
}

}  // namespace drudge
