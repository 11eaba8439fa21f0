// What holds for every sandbox.
#include <unistd.h>

#include "plugin/check/troubles.hpp"
#include "plugin/sandbox.hpp"
#include "util/endpoint.hpp"

namespace drudge::conformance {
namespace {

Sandbox sandbox_of(const Trial& trial, const SandboxSpec& spec) {
  return {PluginPath{{trial.plugin.file().path.parent_path()}}, spec};
}

SandboxSpec described(const Trial& trial) {
  SandboxSpec spec{.backend = trial.plugin.file().name,
                   .options = checked_options(trial.plugin, trial.options(), "options"),
                   .project = trial.folder,
                   .image = trial.given.image};
  spec.traits = sandbox_of(trial, spec).describe();
  expect(!spec.traits.networks.empty(), "it supports no network");
  return spec;
}

// As a Drudger's, with the closest network that the plugin has.
SandboxSpec laid_out(const Trial& trial) {
  if (!trial.given.live) throw Skipped{"needs --live, and makes a sandbox"};
  SandboxSpec spec = described(trial);
  if (spec.traits.uses_image && !spec.traits.remote && spec.traits.image.empty() && spec.image.empty())
    throw Skipped{"needs --image"};
  spec.name = fmt::format("drudge-check-{}", getpid());
  spec.network = contains(spec.traits.networks, "none") ? "none" : spec.traits.networks.front();
  spec.networks = {spec.network};
  spec.workspace = trial.folder / "workspace";
  spec.state = trial.folder / "state";
  spec.home = spec.traits.home.empty() ? "/home/drudge" : spec.traits.home;
  spec.relay = trial.folder / "shown" / trial.given.relay.filename();
  spec.hidden = {trial.folder};
  spec.mounts = {{spec.workspace, spec.workspace, MountMode::rw, "workspace"},
                 {trial.folder / "home", spec.home, MountMode::rw, "home"},
                 {spec.relay.parent_path(), spec.relay.parent_path(), MountMode::ro, "drudge"}};
  fs::create_directory(spec.state);
  for (const Mount& mount : spec.mounts) fs::create_directory(mount.source);
  fs::copy_file(trial.given.relay, spec.relay);
  return spec;
}

// A sandbox that is made for one check, and destroyed however that ends.
class Made {
 public:
  Made(const Trial& trial, const SandboxSpec& spec) : sandbox{sandbox_of(trial, spec)} {
    trial.at("in probe");
    sandbox.probe();
    trial.at("in create");
    sandbox.create();
    if (sandbox.has_own_policy()) sandbox.admit({spec.network});
    trial.at("");
  }
  Made(const Made&) = delete;
  Made& operator=(const Made&) = delete;
  ~Made() {
    try {
      sandbox.destroy();
    } catch (const std::exception& error) {
      // The check of `destroy` reports it.
      Fd{dup(STDERR_FILENO)}.write_some(error.what());
    }
  }

  Program wrapped(const std::string& script, const Environment& env = {}) const {
    const SandboxSpec& spec = sandbox.spec();
    return sandbox.wrap({{"/bin/sh", "-c", script, "sh", awkward_text},
                         spec.workspace,
                         overlay(select(current_environment(), {"PATH"}), env)},
                        {spec.network});
  }
  // What the script prints. It must succeed.
  std::string output_of(const std::string& script) const {
    const Finished done = run_program(wrapped(script), {});
    expect(done.ok(), fmt::format("a command exited with code {}: {}", done.exit_code, trim(done.err)));
    return done.out;
  }

  Sandbox sandbox;
};

SandboxSpec isolating(const Trial& trial) {
  if (!described(trial).traits.isolated) throw Skipped{"it does not say that it isolates"};
  return laid_out(trial);
}

std::string describes_itself(const Trial& trial) {
  const SandboxTraits traits = described(trial).traits;
  for (const std::string& network : traits.networks) {
    expect(contains(Strings{"model", "none", "open"}, network), network + " is not model, none or open");
    expect(traits.isolated || network == "open",
           fmt::format("it cannot enforce the network {} without isolating", network));
  }
  expect(traits.rank == 0 || (traits.rank > 0 && traits.isolated),
         "only one that isolates has a rank, above 0");
  expect(!traits.remote || (traits.isolated && traits.uses_image && traits.networks == Strings{"open"}),
         "a remote one is isolated, uses an image, and has only the network open");
  expect(traits.home.empty() || traits.home.is_absolute(), "its home is not a full path");
  return {};
}

std::string repeats_safely(const Trial& trial) {
  const Made made{trial, laid_out(trial)};
  const Sandbox& sandbox = made.sandbox;
  trial.at("in a second create");
  sandbox.create();
  expect(sandbox.inspect() == Health::usable, "it is not usable");
  for (int turn = 0; turn < 2; ++turn) {
    trial.at("in kill");
    sandbox.kill();
    trial.at("in destroy");
    expect(!sandbox.destroy() || turn == 0, "it says that it removed the sandbox a second time");
  }
  expect(!sandbox.is_isolated() || sandbox.inspect() == Health::gone, "it is not gone afterwards");
  return {};
}

std::string runs_a_command(const Trial& trial) {
  const Made made{trial, laid_out(trial)};
  const Program program =
      made.wrapped(R"(printf '%s|%s|' "$1" "$CHECKED"; cat; echo error >&2; echo made > made; exit 7)",
                   {{"CHECKED", "a secret value"}});
  expect(!contains(join(program.argv, " "), "a secret value"), "a variable's value is among the arguments");
  const Finished done = run_program(program, {}, "input");
  expect(done.exit_code == 7,
         fmt::format("the exit code is {}, and not 7: {}", done.exit_code, trim(done.err)));
  // To another machine, the variables and the directory travel on stdin.
  const bool is_remote = made.sandbox.is_remote();
  expect(done.out == fmt::format("{}|{}|input", awkward_text, is_remote ? "" : "a secret value"),
         "an argument, a variable or stdin did not arrive as it was: " + done.out);
  expect(contains(done.err, "error"), "stderr is lost");
  expect(
      is_remote ? made.output_of("cat made") == "made\n" : fs::exists(made.sandbox.spec().workspace / "made"),
      "the command did not write in its directory");
  return {};
}

std::string keeps_the_host_out_of_reach(const Trial& trial) {
  const Made made{trial, isolating(trial)};
  const SandboxSpec& spec = made.sandbox.spec();
  write_file(trial.folder / "outside", "the host's");
  const std::string seen =
      made.output_of(fmt::format("cat {}; echo > {}; :", shell_words({trial.folder / "outside"}),
                                 shell_words({spec.relay.parent_path() / "written"})));
  expect(seen.empty(), "a command can read a file that no mount holds");
  expect(!fs::exists(spec.relay.parent_path() / "written"), "a command can write in a read-only mount");
  if (spec.network == "open" || made.sandbox.has_own_policy()) return {};
  const int port = parse_endpoint(serve_status(500)).value().port;
  expect(!contains(made.output_of("cat /proc/net/tcp"), fmt::format("0100007F:{:04X} ", port)),
         fmt::format("under the network {}, a command shares the host's loopback", spec.network));
  expect(lines(made.output_of("cat /proc/net/route")).size() <= 1,
         fmt::format("under the network {}, a command has more than a loopback", spec.network));
  return {};
}

std::string kill_ends_everything(const Trial& trial) {
  const Made made{trial, isolating(trial)};
  Pipe output;
  spawn(made.wrapped("(trap '' TERM; echo up; while :; do sleep 1; done) & wait"),
        {nowhere, output.write.get(), nowhere});
  output.write.close();
  expect(!output.read.read_some().value_or("").empty(), "a command did not start");
  trial.at("in kill");
  made.sandbox.kill();
  expect(output.read.wait_readable(Deadline{10s}), "a process that ignores SIGTERM lives on");
  return {};
}

}  // namespace

Suite sandbox_suite() {
  return {{"it describes itself", describes_itself},
          {"create, kill and destroy are safe to repeat", repeats_safely},
          {"a command runs as it was given", runs_a_command},
          {"the host is out of reach", keeps_the_host_out_of_reach},
          {"kill ends every process", kill_ends_everything}};
}

}  // namespace drudge::conformance
