// What config export prints and config import reads.
#pragma once

#include "config/setting_key.hpp"
#include "util/patterns.hpp"

namespace drudge {

constexpr int bundle_version = 1;

// What the files set, without the defaults.
struct ProjectBundle {
  std::string name;
  json::Value settings;
  json::Value local;
  // The edited templates, by name.
  std::map<std::string, std::string> prompts;
};
BOOST_DESCRIBE_STRUCT(ProjectBundle, (), (name, settings, local, prompts))

struct Bundle {
  int drudge_config = 0;
  json::Value machine;
  std::vector<ProjectBundle> projects;
  Strings left_out;
};
BOOST_DESCRIBE_STRUCT(Bundle, (), (drudge_config, machine, projects, left_out))

// It says what one machine or one repository is, and not how to work there.
inline bool stays_home(const SettingKey& key) {
  static const Pattern own{R"(^(env_file|allow_remote_config|project\.name|repositories\[\d+\]\.base)$)"};
  return own.found_in(key.text());
}

}  // namespace drudge
