#include "session/agent_files.hpp"

#include <algorithm>

#include "util/crypto.hpp"
#include "util/error.hpp"
#include "util/json.hpp"
#include "util/linux.hpp"
#include "util/untrusted.hpp"

namespace drudge {
namespace {

constexpr std::size_t largest_login = 256 * KiB;

// The host's side of a path in the sandbox's home.
struct Place {
  fs::path root;
  fs::path relative;
};

const fs::path& home_of(const SandboxSpec& spec) {
  return std::ranges::find(spec.mounts, "home", &Mount::purpose)->source;
}

Place place_of(const SandboxSpec& spec, const AgentFile& file) {
  for (const auto& [inside, folder] : spec.agent.kept) {
    if (const fs::path relative = file.inside.lexically_relative(inside); stays_inside(relative))
      return {folder, relative};
  }
  return {home_of(spec), file.inside};
}

// Nothing for what is no JSON object, as a file is while it is being written.
std::optional<json::Object> parse_object(const std::string& text) try {
  json::Value value = json::parse(text);
  return value.is_object() ? std::optional{std::move(value.get_object())} : std::nullopt;
} catch (const Invalid&) {
  return std::nullopt;
}

std::string only(const json::Object& whole, const Strings& keys) {
  json::Object part;
  for (const auto& [key, value] : whole) {
    if (keys.empty() || contains(keys, key)) part[key] = value;
  }
  return json::write(part);
}

bool has_same_shape(const json::Value& old, const json::Value& fresh) {
  if (old.is_string()) return fresh.is_string() && (old.get_string().empty() || !fresh.get_string().empty());
  if (!old.is_object()) return old.kind() == fresh.kind() || (old.is_number() && fresh.is_number());
  return fresh.is_object() && std::ranges::all_of(old.get_object(), [&](const auto& entry) {
           const json::Value* value = fresh.get_object().if_contains(entry.key());
           return !entry.value().is_string() || (value != nullptr && has_same_shape(entry.value(), *value));
         });
}

// A sandbox can put any value in a token's place, so the file is kept as the user or their own agent last
// wrote it.
void keep_users_version(const fs::path& file, const fs::path& folder, const std::string& next) {
  const fs::path kept =
      folder / fmt::format("{}-{}", sha256(file.native()).substr(0, 8), slug(file.filename().native(), 40));
  const fs::path last_written = kept.string() + ".last";
  make_private_directory(folder);
  if (const std::string text = read_file(file); sha256(text) != read_tail(last_written, KiB))
    replace_file(kept, text);
  replace_file(last_written, sha256(next));
}

// The user's file gains no entry and loses no token, so a sandbox can neither log them out nor add a login.
void give_back(const SandboxSpec& spec, const AgentFile& file, json::Object& users,
               const json::Object& copy) {
  const json::Object before = users;
  for (auto& entry : users) {
    const json::Value* fresh = copy.if_contains(entry.key());
    if (fresh != nullptr && (file.keys.empty() || contains(file.keys, entry.key())) &&
        has_same_shape(entry.value(), *fresh))
      entry.value() = *fresh;
  }
  if (users == before) return;
  const fs::path real = fs::canonical(file.path);
  const fs::path draft = real.string() + "." + random_hex(8);
  const std::string text = json::write(users, json::Layout::indented) + "\n";
  keep_users_version(real, spec.agent.login_lock.parent_path() / "logins", text);
  open_for_appending(draft).write_all(text);
  fs::rename(draft, real);
}

enum class Moment { start, later };

void share_login(const SandboxSpec& spec, const AgentFile& file, Moment moment) {
  const Place place = place_of(spec, file);
  const FileLock lock = FileLock::acquire(spec.agent.login_lock);
  if (!fs::is_regular_file(file.path)) return take_out(place.root, place.relative);
  auto users = parse_object(read_file(file.path));
  if (!users) return;
  // The hash of what both sides held when they last agreed.
  const fs::path record = place.root.parent_path() /
                          (".shared-" + sha256(file.inside.native() + join(file.keys, " ")).substr(0, 8));
  const std::string agreed = read_tail(record, KiB);
  const auto copy = is_plainly_inside(place.root, place.relative)
                        ? parse_object(read_plain_file(place.root / place.relative, largest_login))
                        : std::nullopt;
  const bool user_changed = sha256(only(*users, file.keys)) != agreed;
  if (copy && !user_changed) give_back(spec, file, *users, *copy);
  const std::string shared = only(*users, file.keys);
  const bool differs = !copy || only(*copy, file.keys) != shared;
  if (differs && (user_changed || moment == Moment::start)) {
    // Another Session may be using other entries of the same file.
    json::Object whole = file.keys.empty() ? *users : copy.value_or(json::Object{});
    for (const std::string& key : file.keys)
      users->contains(key) ? void(whole[key] = users->at(key)) : void(whole.erase(key));
    put_file(place.root, place.relative, json::write(whole));
  }
  if (sha256(shared) != agreed) replace_file(record, sha256(shared));
}

void copy_settings(const SandboxSpec& spec, const AgentFile& file) {
  const Place place = place_of(spec, file);
  if (!fs::is_regular_file(file.path)) return take_out(place.root, place.relative);
  const std::string text = read_file(file.path);
  put_file(place.root, place.relative,
           file.keys.empty() ? text : only(parse_object(text).value_or(json::Object{}), file.keys));
}

}  // namespace

fs::path copy_of(const SandboxSpec& spec, const AgentFile& file) {
  const Place place = place_of(spec, file);
  return place.root / place.relative;
}

void supply_agent_files(const SandboxSpec& spec) {
  for (const AgentFile& file : spec.agent.files)
    file.role == FileRole::login ? share_login(spec, file, Moment::start) : copy_settings(spec, file);
}

void share_logins(const SandboxSpec& spec) {
  for (const AgentFile& file : spec.agent.files) {
    if (file.role == FileRole::login && fs::exists(place_of(spec, file).root))
      share_login(spec, file, Moment::later);
  }
}

void withdraw_agent_files(const SandboxSpec& spec) {
  share_logins(spec);
  for (const AgentFile& file : spec.agent.files) {
    if (const Place place = place_of(spec, file); place.root == home_of(spec))
      take_out(place.root, place.relative);
  }
}

}  // namespace drudge
