#include "session/gateway.hpp"

#include <csignal>

#include "session/enclosure.hpp"
#include "session/liveness.hpp"
#include "session/remote.hpp"

namespace drudge {

void Gateway::open(const Passage& passage) {
  if (!sandbox_.is_isolated() ||
      (open_ && open_->network == passage.network && open_->hosts == passage.hosts))
    return;
  if (sandbox_.has_own_policy()) sandbox_.admit(passage);
  const bool is_proxied = goes_through_proxy(sandbox_, passage);
  if (is_proxied && !proxy_) {
    proxy_.emplace(proxy_socket(sandbox_.spec()), current_environment(),
                   [&directory = directory_](Endpoint host) {
                     if (!host.is_own_machine() && (host.port == 80 || host.port == 443)) host.port = 0;
                     directory.add_refused_host(host.text());
                   });
  }
  std::vector<Endpoint> hosts;
  for (const std::string& host : is_proxied ? passage.hosts : Strings{})
    hosts.push_back(parse_endpoint(host).value());
  if (proxy_) proxy_->allow(std::move(hosts));
  open_ = passage;
}

Program Gateway::enter(const Program& command, const Passage& passage) {
  open(passage);
  return drudge::enter(sandbox_, command, passage);
}

Tree::Exit Gateway::run(Tree::Job job, const Passage& passage) {
  job.program = enter(job.program, passage);
  // A signal to a backend's client does not reach what it has started.
  job.end_elsewhere = [this] {
    try {
      if (!sandbox_.is_remote()) sandbox_.kill();
    } catch (const Error& error) {
      journal_.notice("cannot end what runs in the sandbox: " + error.full_text());
    }
  };
  const Tree::Exit exit = tree_.run(job);
  if (exit.cause == Cause::exited) throw_if_dropped();
  const Strings refused = proxy_ ? directory_.refused_hosts() : Strings{};
  for (; refusals_told_ < refused.size(); ++refusals_told_) {
    journal_.notice(fmt::format("the sandbox refused {}; to allow it, set {}", refused[refusals_told_],
                                setting_that_allows(refused[refusals_told_])));
  }
  const SandboxSpec& spec = sandbox_.spec();
  if (exit.cause == Cause::exited && exit.code == 128 + SIGKILL && spec.traits.uses_image &&
      !spec.resources.memory.empty())
    journal_.notice(
        fmt::format("it was killed, perhaps for using more than {} (sandbox.memory)", spec.resources.memory));
  return exit;
}

void Gateway::throw_if_dropped() const {
  if (!take_drop_mark(sandbox_.spec())) return;
  journal_.flush();
  write_file(directory_.dropped(), "");
  throw Interrupted{};
}

bool Gateway::hold_still(const SessionId& session, const std::function<bool()>& decide) const {
  if (!sandbox_.encloses_workspace())
    return tree_.hold_still(decide, sandbox_.is_remote() ? SIGTSTP : SIGSTOP);
  // They have left the job's process group, but the host sees them unless they are in a machine of their own.
  const std::vector<pid_t> inside = processes_with_variable(session_variable, session.text);
  const auto signal_all = [&](int signal) {
    for (const pid_t pid : inside) kill(pid, signal);
  };
  signal_all(SIGSTOP);
  const bool goes_on = decide();
  if (!goes_on) signal_all(SIGTERM);
  signal_all(SIGCONT);
  return goes_on;
}

void Gateway::end_all() {
  // There, what a command leaves running ends with it.
  if (sandbox_.is_remote()) return tree_.end_all();
  sandbox_.kill();
  tree_.end_all();
  // A backend may have had to end the whole sandbox, and its policy with it.
  open_.reset();
  if (sandbox_.is_isolated()) make_usable(sandbox_, {sandbox_.spec().project});
}

std::string setting_that_allows(const std::string& host) {
  return fmt::format(R"(sandbox.allow_hosts = ["{}"])", host);
}

}  // namespace drudge
