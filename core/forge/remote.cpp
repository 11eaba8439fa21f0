#include "forge/remote.hpp"

#include "util/log.hpp"
#include "util/secrets.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

Finished talk(const Connection& forge, const Strings& arguments) {
  forge.check_quota();
  try {
    return forge.git().with({{"LC_ALL", "C"}}).attempt(arguments);
  } catch (const OutsideFailure& error) {
    throw ForgeFailure{{forge::TroubleKind::unavailable, error.what()}};
  }
}

[[noreturn]] void fail(const Connection& forge, std::string_view action, const Finished& finished) {
  using forge::TroubleKind;
  const std::string said = to_utf8(finished.err);
  const auto says = [&](std::string_view words) { return contains(said, words); };
  const TroubleKind kind =
      contains(finished.out, "\n!\t") || says("couldn't find remote ref") || says("returned error: 403")
          ? TroubleKind::rejected
      : says("Authentication failed") || says("could not read Username") || says("Permission denied (")
          ? TroubleKind::auth
          : TroubleKind::unavailable;
  Strings parts;
  for (const std::string& line : lines(said + "\n" + finished.out)) {
    if (!trim(line).empty() && !line.starts_with("hint:") && !line.starts_with("To ") && line != "Done")
      parts.emplace_back(trim(replace_all(line, "\t", " ")));
  }
  throw ForgeFailure{{kind, fmt::format("cannot {} on {}: {}", action, forge.url(),
                                        clip(mask_secrets(join(parts, "; ")), 1000))}};
}

Commit fetch(const Connection& forge, const std::string& from, const std::string& to) {
  // Two fetches of one ref at once fail on git's lock.
  const FileLock turn = FileLock::acquire(forge.api().address().cache / "fetch.lock");
  const Finished finished = talk(forge, {"fetch", "--quiet", "--no-tags", "--no-prune",
                                         "--no-write-fetch-head", "--no-recurse-submodules", "--no-auto-gc",
                                         "--", forge.remote(), fmt::format("+{}:{}", from, to)});
  if (!finished.ok()) fail(forge, "fetch " + from, finished);
  return forge.git().resolve(to);
}

}  // namespace

Commit fetch_base(const Connection& forge, const std::string& branch) {
  return fetch(forge, "refs/heads/" + branch, fmt::format("refs/remotes/{}/{}", forge.remote(), branch));
}

Commit fetch_for(const Connection& forge, const std::string& ref, const TaskId& task) {
  return fetch(forge, ref, "refs/drudge/fetched/" + task.text);
}

Commit remote_tip(const Connection& forge, const std::string& branch) {
  const std::string ref = "refs/heads/" + branch;
  const Finished finished = talk(forge, {"ls-remote", "--", forge.remote(), ref});
  if (!finished.ok()) fail(forge, "look for " + branch, finished);
  for (const std::string& line : lines(finished.out)) {
    if (line.ends_with("\t" + ref)) return {line.substr(0, line.find('\t'))};
  }
  return {};
}

void push(const Connection& forge, const std::string& branch, const Commit& commit, const Commit& expected) {
  // No hook runs, and it is a hook that would send these.
  if (!commit.empty() && uses_lfs(forge.git())) {
    if (const Finished finished = talk(forge, {"lfs", "push", forge.remote(), commit.text}); !finished.ok())
      fail(forge, "push the LFS objects of " + branch, finished);
  }
  const Finished finished =
      talk(forge, {"push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules",
                   fmt::format("--force-with-lease=refs/heads/{}:{}", branch, expected), "--", forge.remote(),
                   fmt::format("{}:refs/heads/{}", commit, branch)});
  // git sends a push again when its connection drops, and the second is then refused for the first.
  if (!finished.ok() && remote_tip(forge, branch) != commit)
    fail(forge, (commit.empty() ? "delete " : "push ") + branch, finished);
}

std::string list_remote_tags(const Connection& forge) {
  Finished finished = talk(forge, {"ls-remote", "--tags", "--", forge.remote()});
  if (!finished.ok()) fail(forge, "list the tags", finished);
  return std::move(finished.out);
}

void fetch_tag(const Connection& forge, const std::string& tag) {
  fetch(forge, "refs/tags/" + tag, "refs/drudge/last-release");
}

void push_tag(const Connection& forge, const std::string& tag) {
  const Finished finished =
      talk(forge, {"push", "--porcelain", "--no-follow-tags", "--no-recurse-submodules", "--", forge.remote(),
                   fmt::format("refs/tags/{0}:refs/tags/{0}", tag)});
  if (!finished.ok() &&
      !contains(list_remote_tags(forge),
                fmt::format("{}\trefs/tags/{}\n", forge.git().run({"rev-parse", "refs/tags/" + tag}), tag)))
    fail(forge, "push the tag " + tag, finished);
}

void fetch_bases(Site& site, const Project& project, const Task& task) {
  if (project.settings.forge.is_local()) return;
  for (const RepositorySettings& repository : project.settings.repositories) {
    const Connection forge{site, project, repository};
    const std::string& named = task.base.empty() ? repository.base : task.base;
    try {
      fetch_base(forge, named.empty()
                            ? Branches{forge.git().directory(), repository.remote, Bases::remote}.base("")
                            : named);
    } catch (const ForgeFailure& failure) {
      log(LogLevel::warn,
          fmt::format("{} starts from the base as it was last fetched: {}", task.id, failure.what()));
    }
  }
}

}  // namespace drudge
