#include "common/machine.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>

namespace drudge::common {
using namespace sdk;

std::string variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value != nullptr ? value : "";
}

Object all_variables() {
  Object all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text{*entry};
    all[text.substr(0, text.find('='))] = text.substr(text.find('=') + 1);
  }
  return all;
}

fs::path home() { return variable("HOME"); }

std::vector<fs::path> search_path() {
  std::vector<fs::path> folders;
  std::istringstream list{variable("PATH")};
  for (std::string folder; std::getline(list, folder, ':');) {
    if (folder.starts_with('/')) folders.push_back((fs::path{folder} / "").lexically_normal().parent_path());
  }
  return folders;
}

fs::path find_program(const fs::path& name) {
  const auto is_runnable = [](const fs::path& path) {
    return access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path);
  };
  if (name.has_parent_path()) return is_runnable(name) ? fs::absolute(name) : fs::path{};
  for (const fs::path& folder : search_path()) {
    if (is_runnable(folder / name)) return folder / name;
  }
  return {};
}

fs::path find_ending(const fs::path& folder, std::string_view ending) {
  std::error_code error;
  for (fs::recursive_directory_iterator entry{folder, error}, end; entry != end; entry.increment(error)) {
    if (entry->path().native().ends_with(ending) && fs::is_regular_file(entry->symlink_status(error)))
      return *entry;
  }
  return {};
}

bool is_within(const fs::path& path, const fs::path& folder) {
  return !folder.empty() &&
         std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

std::string read_file(const fs::path& path) {
  std::error_code unreadable;
  if (!fs::is_regular_file(path, unreadable)) return {};
  std::ostringstream text;
  text << std::ifstream{path}.rdbuf();
  return text.str();
}

void write_file(const fs::path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  std::ofstream file{path};
  if (!(file << text).flush()) throw std::runtime_error{"cannot write " + path.string()};
}

Value parse_settings(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  boost::json::parse_options options;
  options.allow_comments = options.allow_trailing_commas = true;
  boost::system::error_code error;
  // A comment on the last line needs an end.
  return boost::json::parse(std::string{text} + "\n", error, {}, options);
}

}  // namespace drudge::common
