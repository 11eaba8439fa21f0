// Guesses a project's settings from the files at the top of its repositories.
#pragma once

#include "config/settings.hpp"

namespace drudge {

struct Detected {
  std::vector<RepositorySettings> repositories;
  // Variables that the package manager's own settings name.
  Strings env;
};
BOOST_DESCRIBE_STRUCT(Detected, (), (repositories, env))

// The directory itself if it is a repository; or else those directly inside it.
Strings find_repositories(const fs::path& root);
Detected detect(const fs::path& root, const Strings& repositories);

}  // namespace drudge
