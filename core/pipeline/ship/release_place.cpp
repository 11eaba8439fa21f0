#include "pipeline/ship/release_place.hpp"

#include "config/validate.hpp"
#include "forge/effects.hpp"
#include "forge/remote.hpp"
#include "model/forge_text.hpp"
#include "model/version.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

// A key may wait for a passphrase that nobody types.
constexpr Duration time_to_tag = 20s;

void require_same_commit(const Release& release, const Commit& tagged) {
  if (tagged == release.commit) return;
  throw Conflict{fmt::format("cannot release {} as {}: that tag is on {}", abbreviated(release.commit),
                             release.tag, abbreviated(tagged)),
                 Hint{"choose another tag, or delete that one"}};
}

}  // namespace

const RepositorySettings& repository_to_release(const Project& project, const std::string& path) {
  const auto& all = project.settings.repositories;
  if (path.empty() && all.size() == 1) return all.front();
  if (const auto* found = path.empty() ? nullptr : project.settings.repository(normal_path(path)))
    return *found;
  Strings paths;
  for (const RepositorySettings& repository : all) paths.push_back(repository.path);
  throw Invalid{path.empty()
                    ? fmt::format("the project {} has several repositories", project.name)
                    : fmt::format("{} is not a repository of the project {}", clip(path, 200), project.name),
                Hint{"give --repo one of: " + join(paths, ", ")}};
}

ReleasePlace::ReleasePlace(Site& site, const Project& project, const std::string& repository)
    : ledger_{site.ledger},
      settings_{repository_to_release(project, repository)},
      git_{project.git(settings_.path)} {
  if (!project.settings.forge.is_local()) forge_.emplace(site, project, settings_);
}

std::string ReleasePlace::base_branch() const {
  if (forge_ && !settings_.base.empty()) return settings_.base;
  return Branches{git_.directory(), settings_.remote, forge_ ? Bases::remote : Bases::local}.base(
      settings_.base);
}

Commit ReleasePlace::tip(const std::string& branch) const {
  return forge_ ? fetch_base(*forge_, branch) : git_.tip(branch);
}

// An annotated tag has a second line, with its commit.
std::map<std::string, Commit> ReleasePlace::tags() const {
  constexpr std::string_view before = "\trefs/tags/";
  std::map<std::string, Commit> found;
  for (const std::string& line :
       lines(forge_ ? list_remote_tags(*forge_) : git_.run({"ls-remote", "--tags", "."}))) {
    const std::size_t tab = line.find(before);
    if (tab != std::string::npos)
      found[replace_all(line.substr(tab + before.size()), "^{}", "")] = checked_commit(line.substr(0, tab));
  }
  return found;
}

void ReleasePlace::ensure_fetched(const std::string& tag, const Commit& commit) const {
  if (forge_ && git_.resolve(commit.text).empty()) fetch_tag(*forge_, tag);
}

void ReleasePlace::make_tag(const Release& release) const {
  const auto known = tags();
  if (const auto found = known.find(release.tag); found != known.end())
    return require_same_commit(release, found->second);
  const Commit own = git_.resolve("refs/tags/" + release.tag);
  if (own.empty()) {
    git_.within(time_to_tag)
        .run(
            {"tag", "--annotate", "--cleanup=whitespace", "--file=-", "--", release.tag, release.commit.text},
            fmt::format("{}\n\n{}\n", release.tag, release.notes));
  } else {
    require_same_commit(release, own);
  }
  try {
    if (forge_) push_tag(*forge_, release.tag);
  } catch (const ForgeFailure&) {
    // Left here, it would stand in the way of the same version at a later commit.
    if (own.empty()) git_.run({"tag", "--delete", "--", release.tag});
    throw;
  }
}

std::string ReleasePlace::publish(const Release& release) const {
  make_tag(release);
  if (!forge_ || !forge_->api().can_release()) return {};
  const Forge& api = forge_->api();
  const auto ask = [&]() -> std::optional<std::string> {
    for (const forge::Release& known : api.releases()) {
      if (known.tag == release.tag) return known.url;
    }
    return std::nullopt;
  };
  // The project's own CI may make it on seeing the tag, before or during the request.
  const auto send = [&] {
    if (auto url = ask()) return std::move(*url);
    try {
      return api
          .create_release(release.tag, release.commit, clip(defused(release.notes), forge_->longest_text()),
                          is_prerelease(release.tag))
          .url;
    } catch (const ForgeFailure& failure) {
      if (auto url = failure.is_general() ? std::nullopt : ask()) return std::move(*url);
      throw;
    }
  };
  return carry_out(ledger_,
                   fmt::format("release:{}/{}:{}:{}", forge_->url(), api.address().repository, release.tag,
                               iso(release.created)),
                   {send, ask});
}

}  // namespace drudge
