#include "session/remote.hpp"

#include "config/paths.hpp"
#include "relay/protocol.hpp"
#include "session/liveness.hpp"
#include "util/error.hpp"
#include "util/json_codec.hpp"
#include "workspace/git.hpp"

namespace drudge {
namespace {

constexpr const char* install_script = R"sh(
set -e
cat >"$0.new"
chmod +x "$0.new"
mv "$0.new" "$0"
missing=$("./$0" find "$@")
echo "$missing" | head -n 1
pwd -P
)sh";

fs::path record_of(const SandboxSpec& spec) { return spec.state / "link"; }
fs::path drop_mark(const SandboxSpec& spec) { return spec.state / "dropped"; }

// The folder there, and which relay it holds.
Strings read_record(const SandboxSpec& spec) {
  return spec.traits.remote && !spec.state.empty() ? lines(read_tail(record_of(spec), 8 * KiB)) : Strings{};
}

// The receiver follows no link, so those above the project and drudge's home are resolved here.
fs::path without_links(const SandboxSpec& spec, const fs::path& path) {
  std::vector<fs::path> folders = spec.hidden;
  folders.insert(folders.begin(), ProjectPaths{spec.project}.state());
  for (const fs::path& trusted : folders) {
    if (const fs::path relative = path.lexically_relative(trusted); stays_inside(relative))
      return below(fs::weakly_canonical(trusted), relative);
  }
  return path;
}

}  // namespace

void install_link(const Sandbox& sandbox) {
  const SandboxSpec& spec = sandbox.spec();
  const std::string version = std::to_string(fs::last_write_time(spec.relay).time_since_epoch().count());
  if (const Strings record = read_record(spec); record.size() == 2 && record[1] == version) return;
  Strings argv{"sh", "-c", install_script, relay::program_name, "git", "sed"};
  const fs::path program = spec.agent.program;
  // A relative path is the repository's, which has not come yet.
  if (program.is_absolute() || (!program.empty() && !program.has_parent_path())) argv.push_back(program);
  const Finished done =
      run_program(sandbox.wrap({argv}, {spec.network}), Deadline{5min}, read_file(spec.relay));
  const Strings said = lines(done.out);
  if (!done.ok() || said.size() != 2) {
    throw OutsideFailure{fmt::format("cannot start {} in the sandbox: {}", relay::program_name,
                                     clip(printable(to_utf8(trim(done.err))), 500))};
  }
  if (!said[0].empty()) {
    throw OutsideFailure{fmt::format("the sandbox {} has no {}", spec.backend, clip(printable(said[0]), 200)),
                         Hint{"install it on the machines that run it, or name an image that has it"}};
  }
  replace_file(record_of(spec), fmt::format("{}\n{}\n", below(said[1], "files").string(), version));
}

void forget_link(const SandboxSpec& spec) { fs::remove(record_of(spec)); }

fs::path path_inside(const SandboxSpec& spec, const fs::path& path) {
  const Strings record = read_record(spec);
  return record.empty()
             ? path
             : fs::path{replace_all(path.native(), ProjectPaths{spec.project}.state().native(), record[0])};
}

Program over_link(const Sandbox& sandbox, Program command, const Passage& passage,
                  const std::vector<Mirror>& mirrors) {
  const SandboxSpec& spec = sandbox.spec();
  const Program carrier = sandbox.wrap({{fmt::format("./{}", relay::program_name), "answer"}}, passage);
  Program dial{{spec.relay, "dial", "--dropped", drop_mark(spec), "--cwd", path_inside(spec, command.cwd)},
               "/",
               overlay(carrier.env, select(command.env, {session_variable, git_caller_variable}))};
  const auto add = [&](const Strings& words) {
    dial.argv.insert(dial.argv.end(), words.begin(), words.end());
  };
  for (const Mirror& mirror : mirrors) {
    add({fmt::format("--{}", name_of(mirror.way)), without_links(spec, mirror.here),
         path_inside(spec, mirror.there.empty() ? mirror.here : mirror.there)});
  }
  add({"--carrier", std::to_string(carrier.argv.size())});
  add(carrier.argv);
  add({"--"});
  add(command.argv);
  add_git_setting(command.env, "safe.directory", "*");
  command.env["HOME"] = spec.home;
  for (const auto& [name, value] : command.env)
    dial.env[std::string{relay::inside_prefix} + name] = path_inside(spec, value);
  return dial;
}

bool take_drop_mark(const SandboxSpec& spec) { return spec.traits.remote && fs::remove(drop_mark(spec)); }

}  // namespace drudge
