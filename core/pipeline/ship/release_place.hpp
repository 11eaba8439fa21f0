// Where a repository's releases are: on its forge, or with no forge among its own tags.
#pragma once

#include "forge/connection.hpp"
#include "model/shipping.hpp"

namespace drudge {

class ReleasePlace {
 public:
  // An empty `repository` is the project's only one. Throws Invalid when it names none.
  ReleasePlace(Site& site, const Project& project, const std::string& repository);

  const std::string& path() const { return settings_.path; }
  const Git& git() const { return git_; }
  std::string base_branch() const;
  // On a forge, as the forge has them now.
  Commit tip(const std::string& branch) const;
  std::map<std::string, Commit> tags() const;
  void ensure_fetched(const std::string& tag, const Commit& commit) const;

  // Makes the tag, and then the forge's release, as far as they are not there. Returns the release's address.
  std::string publish(const Release& release) const;

 private:
  void make_tag(const Release& release) const;

  Ledger& ledger_;
  RepositorySettings settings_;
  Git git_;
  std::optional<Connection> forge_;
};

// Throws Invalid, listing the repositories.
const RepositorySettings& repository_to_release(const Project& project, const std::string& path);

}  // namespace drudge
