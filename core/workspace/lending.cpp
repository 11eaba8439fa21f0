#include "workspace/lending.hpp"

#include <algorithm>

#include "workspace/submodules.hpp"

namespace drudge {
namespace {

const Strings lent_keys{"user.name",     "user.email",      "author.*",        "committer.*",
                        "core.autocrlf", "core.eol",        "core.safecrlf",   "core.filemode",
                        "core.symlinks", "core.ignorecase", "core.whitespace", "core.commentchar",
                        "filter.*",      "merge.*",         "i18n.*",          "init.defaultbranch"};

fs::path git_directory_of(const fs::path& checkout) {
  const fs::path elsewhere = read_pointer(checkout / ".git", "gitdir: ");
  return elsewhere.empty() ? checkout / ".git" : elsewhere;
}

std::string content(const fs::path& file) { return fs::is_regular_file(file) ? read_file(file) + "\n" : ""; }

void add_objects(const fs::path& objects, std::vector<fs::path>& folders) {
  if (!fs::is_directory(objects) || std::ranges::count(folders, objects) > 0) return;
  folders.push_back(objects);
  // Git LFS looks for its own files beside the objects that a repository borrows.
  if (const fs::path large = objects.parent_path() / "lfs" / "objects"; fs::is_directory(large))
    folders.push_back(large);
  for (const std::string& line : lines(content(objects / "info" / "alternates"))) {
    if (!line.empty() && !line.starts_with('#')) add_objects(below(objects, line), folders);
  }
}

Strings checked_out_submodules(const fs::path& checkout) {
  Strings paths = submodule_paths(Git{checkout});
  std::erase_if(paths, [&](const std::string& path) { return !fs::exists(checkout / path / ".git"); });
  return paths;
}

std::string quoted(std::string_view text) {
  return '"' + replace_all(replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\""), "\n", "\\n") + '"';
}

// "section.subsection.name", where only the subsection may hold a dot.
std::string setting(const std::string& key, const std::string& value) {
  const std::size_t first = key.find('.');
  const std::size_t last = key.rfind('.');
  return fmt::format(
      "[{}{}]\n\t{} = {}\n", key.substr(0, first),
      first == last ? "" : " " + quoted(std::string_view{key}.substr(first + 1, last - first - 1)),
      key.substr(last + 1), quoted(std::string_view{value}));
}

}  // namespace

fs::path read_pointer(const fs::path& file, std::string_view prefix) {
  if (!fs::is_regular_file(file)) return {};
  const std::string text = first_line(read_file(file));
  return text.starts_with(prefix) ? below(file.parent_path(), text.substr(prefix.size())) : fs::path{};
}

fs::path common_directory_of(const fs::path& checkout) {
  const fs::path own = git_directory_of(checkout);
  const fs::path shared = read_pointer(own / "commondir", "");
  return fs::weakly_canonical(shared.empty() ? own : shared);
}

std::vector<fs::path> object_folders(const fs::path& checkout) {
  std::vector<fs::path> folders;
  add_objects(common_directory_of(checkout) / "objects", folders);
  for (const std::string& path : checked_out_submodules(checkout)) {
    for (const fs::path& folder : object_folders(checkout / path)) {
      if (std::ranges::count(folders, folder) == 0) folders.push_back(folder);
    }
  }
  return folders;
}

void lend_submodules(const fs::path& checkout, const fs::path& folder) {
  for (const std::string& path : checked_out_submodules(checkout)) {
    const fs::path own = common_directory_of(checkout / path);
    const fs::path lender = folder / path / ".git";
    for (const char* part : {"objects/info", "refs/heads"}) fs::create_directories(lender / part);
    write_file(lender / "objects" / "info" / "alternates", (own / "objects").string() + "\n");
    write_file(lender / "HEAD", "ref: refs/heads/lent\n");
    write_file(lender / "refs" / "heads" / "lent", Git{checkout / path}.resolve("HEAD").text + "\n");
    fs::remove(lender / "shallow");
    if (fs::exists(own / "shallow")) fs::copy(own / "shallow", lender / "shallow");
    lend_submodules(checkout / path, folder / path);
  }
}

std::string plain_settings(const Git& origin, const fs::path& file) {
  const Strings plain_keys{"core.repositoryformatversion",
                           "core.filemode",
                           "core.symlinks",
                           "core.ignorecase",
                           "core.worktree",
                           "extensions.objectformat",
                           "remote.origin.url",
                           "remote.origin.fetch"};
  std::string text;
  for (const std::string& entry :
       split(origin.attempt({"config", "--file", file, "--list", "-z"}).out, '\0')) {
    const std::size_t end = entry.find('\n');
    if (end != std::string::npos && contains(plain_keys, entry.substr(0, end)))
      text += setting(entry.substr(0, end), entry.substr(end + 1));
  }
  return text;
}

LentSettings read_lent_settings(const Git& origin) {
  const fs::path common = common_directory_of(origin.directory());
  const fs::path usual = variable("XDG_CONFIG_HOME").value_or(variable("HOME").value_or("") + "/.config");
  std::map<std::string, std::string> last{{"core.excludesfile", usual / "git" / "ignore"},
                                          {"core.attributesfile", usual / "git" / "attributes"}};
  LentSettings lent;
  const Strings entries = origin.fields({"config", "--list", "-z", "--show-scope"});
  for (std::size_t i = 1; i < entries.size(); i += 2) {
    const std::size_t end = entries[i].find('\n');
    const std::string key = entries[i].substr(0, end);
    const std::string value = end == std::string::npos ? "true" : entries[i].substr(end + 1);
    // drudge turns hooks off for its own commands.
    if (entries[i - 1] == "command" && key == "core.hookspath") continue;
    last[key] = value;
    if (!select({{key, value}}, lent_keys).empty()) lent.text += setting(key, value);
  }
  const auto path_in = [&](const char* key) { return below(origin.directory(), expand_home(last[key])); };
  const std::string& hashes = last["extensions.objectformat"];
  lent.format = setting("core.repositoryformatversion", hashes.empty() ? "0" : "1") +
                (hashes.empty() ? "" : setting("extensions.objectformat", hashes));
  // A relative path names hooks in the work tree, which the clone has itself.
  const std::string& hooks = last["core.hookspath"];
  if (!hooks.empty() && expand_home(hooks).is_relative()) {
    lent.format += setting("core.hooksPath", hooks);
  } else {
    lent.hooks = hooks.empty() ? common / "hooks" : path_in("core.hookspath");
  }
  lent.excludes = content(path_in("core.excludesfile")) + content(common / "info" / "exclude");
  lent.attributes = content(path_in("core.attributesfile")) + content(common / "info" / "attributes");
  return lent;
}

}  // namespace drudge
