// One repository on its forge: where it is, its token, who is trusted there, and the quota that all share.
#pragma once

#include "plugin/forge.hpp"
#include "session/site.hpp"

namespace drudge {

struct ForgePlace {
  std::string url;
  std::string repository;
  // Nothing for the maker's own service.
  std::optional<Credentials> credentials;
};

// From the remote's address alone. Throws Invalid, with the entry to add, when no [[credentials]] name its
// host.
ForgePlace locate(const Settings& settings, const ForgeTraits& traits, const Git& git,
                  const std::string& remote);

// Throws Invalid when its variable or its command gives none.
std::string token_from(const Credentials& entry);

class Connection {
 public:
  // Makes no request. `name` replaces the repository's own. Throws Invalid when the forge or its token is not
  // set up.
  Connection(Site& site, const Project& project, const RepositorySettings& repository,
             const std::string& name = {});
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  // Its calls throw at once, with no request, while the forge's quota is used up.
  const Forge& api() const { return *api_; }
  const ForgeTraits& traits() const { return traits_; }
  std::size_t longest_text() const { return static_cast<std::size_t>(traits_.longest_text); }
  const std::string& url() const { return api_->address().url; }
  // The repository's path in the project, and its remote.
  const std::string& path() const { return repository_.path; }
  const std::string& remote() const { return repository_.remote; }
  // It gives the token to this forge alone.
  const Git& git() const { return git_; }
  // Throws ForgeFailure while the forge has asked to be left alone.
  void check_quota() const;
  const std::optional<forge::Rate>& rate() const { return rate_; }

  const std::string& login();
  // Nothing when the forge will not say whether they can write.
  std::optional<bool> trusts_person(const std::string& login);
  // A person's text, or that of a bot in forge.bots.
  bool trusts(const forge::Authored& text);
  // The words of the marker, if drudge wrote this with its own token.
  std::optional<std::string> own_marker(const forge::Authored& text);

 private:
  void note(const std::optional<forge::Rate>& rate, const std::optional<forge::Trouble>& trouble);

  Ledger& ledger_;
  ForgeSettings settings_;
  RepositorySettings repository_;
  ForgeTraits traits_;
  Git git_;
  std::optional<Forge> api_;
  std::optional<forge::Rate> rate_;
  std::string login_;
  std::map<std::string, std::optional<bool>> writers_;
};

// A project's, each made when it is first needed.
class Connections {
 public:
  Connections(Site& site, const Project& project) : site_{site}, project_{project} {}

  // By the repository's path in the project.
  Connection& to(const std::string& repository);
  const std::map<std::string, Connection>& made() const { return made_; }

 private:
  Site& site_;
  const Project& project_;
  std::map<std::string, Connection> made_;
};

// Whether a list of logins or labels holds one, in any letter case, with or without "@" and "[bot]".
bool is_listed(const Strings& list, std::string_view name);

}  // namespace drudge
