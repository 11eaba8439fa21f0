#include "common/sandboxing.hpp"

#include <algorithm>
#include <fstream>

#include "common/text.hpp"

namespace drudge::common {
using namespace sdk;
namespace {

void make_place(fs::path place, const fs::path& relative, bool is_folder) {
  const fs::path last = place / relative;
  for (const fs::path& part : relative) {
    place /= part;
    const bool wants_folder = is_folder || place != last;
    const fs::file_type found = fs::symlink_status(place).type();
    if (found == (wants_folder ? fs::file_type::directory : fs::file_type::regular)) continue;
    fs::remove_all(place);
    wants_folder ? void(fs::create_directory(place)) : void(std::ofstream{place});
  }
}

}  // namespace

std::vector<Mount> mounts_of(View request, Visitor visitor) {
  std::vector<Mount> mounts;
  for (const View list :
       {request["mounts"], visitor == Visitor::agent ? request["agent"]["mounts"] : View{}}) {
    for (const View mount : list.items()) {
      mounts.push_back({mount["source"].text(), mount["target"].text(), mount["mode"].text() == "rw",
                        std::string{mount["purpose"].text()}});
    }
  }
  return mounts;
}

void sort_by_target(std::vector<Mount>& mounts) { std::ranges::sort(mounts, {}, &Mount::target); }

void make_mount_points(const std::vector<Mount>& sorted) {
  for (auto mount = sorted.begin(); mount != sorted.end(); ++mount) {
    const auto around =
        std::find_if(std::make_reverse_iterator(mount), sorted.rend(),
                     [&](const Mount& other) { return is_within(mount->target, other.target); });
    if (around == sorted.rend() || !around->writable || around->target == mount->target) continue;
    make_place(around->source, mount->target.lexically_relative(around->target),
               fs::is_directory(mount->source));
  }
}

Object boundary(const std::vector<Mount>& mounts, std::string_view network) {
  Array writable;
  Array read_only;
  for (const Mount& mount : mounts)
    (mount.writable ? writable : read_only).emplace_back(mount.target.native());
  return {{"writable_paths", writable},
          {"read_only_paths", read_only},
          {"network", network},
          {"root_filesystem", "read-only"},
          {"capabilities_dropped", to_array({"ALL"})}};
}

std::string Outcome::complaint() const {
  constexpr std::size_t longest = 800;
  const std::string_view said = trim(trim(err).empty() ? out : err);
  if (said.empty()) return "it exited with code " + std::to_string(exit_code);
  return std::string{said.substr(said.size() - std::min(said.size(), longest))};
}

Outcome run(Call& call, const Strings& argv) {
  const Value result = call.run({{"argv", to_array(argv)}});
  const View done{result};
  if (done["error"]) throw std::runtime_error{std::string{done["error"].text()}};
  return {done["exit_code"].integer(), std::string{done["stdout"].text()},
          std::string{done["stderr"].text()}};
}

std::string must_run(Call& call, const Strings& argv, const std::string& action, const std::string& hint) {
  const Outcome outcome = run(call, argv);
  if (!outcome.ok()) throw Failure{"cannot " + action + ": " + outcome.complaint(), hint};
  return std::string{trim(outcome.out)};
}

Strings variable_flags(View command) {
  Strings flags;
  for (const auto& entry : command["env"].members()) append(flags, {"-e", entry.key()});
  return flags;
}

Object client_command(const Strings& argv, View command) {
  Object env = all_variables();
  for (const auto& entry : command["env"].members()) env[entry.key()] = entry.value();
  return {{"argv", to_array(argv)}, {"cwd", "/"}, {"env", env}};
}

}  // namespace drudge::common
