#include "workspace/clone.hpp"

#include <algorithm>
#include <future>

#include <set>
#include "util/crypto.hpp"
#include "util/json_codec.hpp"
#include "util/untrusted.hpp"
#include "workspace/lending.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

bool has_type(const fs::path& path, fs::file_type type) {
  std::error_code unreadable;
  return fs::symlink_status(path, unreadable).type() == type;
}

void write_anew(const fs::path& file, std::string_view text) {
  remove_tree(file);
  if (!text.empty()) write_file(file, text);
}

void keep_only(const fs::path& directory, const Strings& names) {
  for (const auto& entry : fs::directory_iterator{directory}) {
    if (select({{entry.path().filename(), ""}}, names).empty()) remove_tree(entry);
  }
}

// A hook that is a link becomes a copy, since its target is out of the sandbox's sight.
void copy_hooks(const fs::path& from, const fs::path& to) {
  remove_tree(to);
  fs::create_directory(to);
  std::error_code missing;
  for (const auto& hook : fs::directory_iterator{from, missing}) {
    if (hook.path().extension() != ".sample" && fs::exists(hook.path()))
      fs::copy(hook, to / hook.path().filename(), fs::copy_options::recursive);
  }
}

// The git directories of submodules stay from Task to Task, but not what would run a program.
void disarm_modules(const Git& origin, const fs::path& folder) {
  if (!has_type(folder, fs::file_type::directory)) return remove_tree(folder);
  if (has_type(folder / "HEAD", fs::file_type::not_found)) {
    for (const auto& entry : fs::directory_iterator{folder}) disarm_modules(origin, entry);
    return;
  }
  keep_only(folder, {"HEAD", "index", "sharedindex.*", "objects", "refs", "packed-refs", "shallow", "config",
                     "modules", "lfs"});
  const fs::path settings = folder / "config";
  write_anew(settings, has_type(settings, fs::file_type::regular) ? plain_settings(origin, settings) : "");
  disarm_modules(origin, folder / "modules");
}

}  // namespace

Clone::Clone(const ProjectPaths& project, int slot, const std::string& repository, Git git, Git origin)
    : workspace_{project.workspace(slot)},
      repository_{repository},
      records_{project.drudger(slot) / "clones" / sha256(repository).substr(0, 12)},
      home_{project.sandbox_home(slot)},
      pins_{fmt::format("refs/drudge/lent/{}/", ProjectPaths::drudger_name(slot))},
      git_{std::move(git)},
      origin_{std::move(origin)} {}

Health Clone::health() const {
  const fs::path& top = git_.directory();
  if (!is_plainly_inside(workspace_, repository_) || has_type(top, fs::file_type::not_found))
    return Health::gone;
  if (!has_type(top, fs::file_type::directory)) return Health::misplaced;
  if (fs::is_empty(top)) return Health::gone;
  const bool is_whole = has_type(git_directory(), fs::file_type::directory) &&
                        has_type(git_directory() / "index", fs::file_type::regular) &&
                        fs::exists(records_ / "config");
  return is_whole ? Health::usable : Health::misplaced;
}

void Clone::create(const Commit& commit) const {
  fs::create_directories(workspace_);
  make_way(workspace_, repository_ / ".git");
  // What a record says of pins may no longer hold.
  remove_tree(records_);
  settle(commit);
  lend({commit});
}

Loan Clone::loan() const {
  const std::string text = read_plain_file(records_ / "loan.json", MiB);
  return text.empty() ? Loan{} : json::decode<Loan>(text, "a workspace's record");
}

bool Clone::is_lent(const Commit& commit) const {
  const Loan lent = loan();
  return commit == lent.commit || commit == lent.base_commit;
}

void Clone::pin(const Loan& loan) const {
  const Commit& base = loan.base_commit.empty() ? loan.commit : loan.base_commit;
  const std::string updates =
      fmt::format("update {0}head {1}\nupdate {0}base {2}\n", pins_, loan.commit, base);
  if (read_plain_file(records_ / "pins", MiB) == updates) return;
  fs::remove(records_ / "pins");
  origin_.run({"update-ref", "--stdin"}, updates);
  write_file(records_ / "pins", updates);
}

void Clone::lend(const Loan& loan) const {
  fs::create_directories(records_);
  // A launch waits for these three commands, so they run side by side.
  auto pinned = std::async(std::launch::async, [&] { pin(loan); });
  auto refs = std::async(std::launch::async, [&] {
    if (loan.base.empty()) return std::string{};
    const std::string others = origin_.run({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags",
                                            fmt::format("refs/remotes/{}/{}", loan.remote, loan.base)});
    return fmt::format("{} refs/heads/{}\n{}{}", loan.base_commit, loan.base, others,
                       others.empty() ? "" : "\n");
  });
  const LentSettings lent = read_lent_settings(origin_);
  const fs::path own = git_directory();
  write_anew(records_ / "config", lent.format + lent.text);
  restore_settings();
  // For the repositories inside: submodules, and those that tests make.
  fs::create_directories(home_);
  write_anew(home_ / ".gitconfig", lent.text);
  copy_hooks(lent.hooks, own / "hooks");
  write_anew(own / "info" / "exclude", lent.excludes);
  write_anew(own / "info" / "attributes", lent.attributes);
  write_anew(own / "shallow",
             read_plain_file(common_directory_of(origin_.directory()) / "shallow", SIZE_MAX));
  const std::string lent_refs = refs.get();
  write_anew(own / "packed-refs", lent_refs);
  write_anew(records_ / "refs", lent_refs);
  pinned.get();
  write_anew(records_ / "loan.new", json::encode(loan));
  fs::rename(records_ / "loan.new", records_ / "loan.json");
}

void Clone::restore_settings() const {
  const fs::path own = git_directory();
  for (const char* folder : {"info", "objects/info"}) make_way(own, folder);
  for (const char* name : {"commondir", "config.worktree"}) remove_tree(own / name);
  const bool is_sparse = has_type(own / "info" / "sparse-checkout", fs::file_type::regular);
  write_anew(own / "config",
             read_plain_file(records_ / "config", MiB) +
                 (is_sparse ? "[core]\n\tsparseCheckout = true\n\tsparseCheckoutCone = true\n" : ""));
  write_anew(own / "objects" / "info" / "alternates",
             (common_directory_of(origin_.directory()) / "objects").string() + "\n");
}

void Clone::bring(const Git& from, const std::vector<Commit>& commits) const {
  // The serving side runs in the sandbox. git adds a path to its command, which `:` swallows.
  const Program server =
      from.with({{"GIT_PROTOCOL", "version=2"}}).program({"upload-pack", from.directory()});
  std::string wanted;
  for (const Commit& commit : commits) wanted += checked_commit(commit.text).text + "\n";
  origin_.with(without(server.env, {"GIT_*"}))
      .with_setting("protocol.version", "2")
      .with_setting("protocol.file.allow", "always")
      .with_setting("fetch.fsckObjects", "true")
      .run({"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
            "--no-auto-gc", "--stdin", fmt::format("--upload-pack=exec {}; :", shell_words(server.argv)),
            origin_.directory()},
           wanted);
  bring_large_files();
}

// Git LFS names each file by its hash.
void Clone::bring_large_files() const {
  const fs::path from = git_directory() / "lfs" / "objects";
  if (!is_plainly_inside(git_directory(), "lfs/objects") || !has_type(from, fs::file_type::directory)) return;
  const fs::path store = common_directory_of(origin_.directory()) / "lfs" / "objects";
  for (const auto& entry : fs::recursive_directory_iterator{from}) {
    const std::string name = entry.path().filename();
    if (!has_type(entry, fs::file_type::regular) || name.size() < 4) continue;
    const fs::path place = store / name.substr(0, 2) / name.substr(2, 2) / name;
    if (fs::exists(place)) continue;
    const std::string bytes = read_plain_file(entry, SIZE_MAX);
    if (sha256(bytes) != name) continue;
    fs::create_directories(place.parent_path());
    replace_file(place, bytes);
  }
}

std::vector<Commit> Clone::bring_back(const Commit& head) const {
  const Loan lent = loan();
  const std::string ref = "refs/heads/" + lent.branch;
  Commit tip;
  std::vector<Commit> others;
  const Strings listed = lines(read_plain_file(records_ / "refs", SIZE_MAX));
  const std::set<std::string> lent_refs{listed.begin(), listed.end()};
  for (const std::string& line : lines(git_.run(
           {"for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/stash", "refs/tags"}))) {
    Commit commit = checked_commit(line.substr(0, line.find(' ')));
    const std::string name = line.substr(line.find(' ') + 1);
    if (name.starts_with("refs/tags/")) {
      commit = lent_refs.contains(line) ? Commit{} : git_.resolve(commit.text);
      if (commit.empty()) continue;
      commit = checked_commit(commit.text);
    }
    if (name == "refs/stash") {
      for (const std::string& stash : lines(git_.run({"stash", "list", "--format=%H"})))
        others.push_back(checked_commit(stash));
    }
    name == ref ? void(tip = commit) : others.push_back(commit);
  }
  const auto needs_nothing = [&](const Commit& commit) { return commit.empty() || is_lent(commit); };
  std::erase_if(others, needs_nothing);
  std::vector<Commit> all = others;
  all.insert(all.end(), {head, tip});
  std::erase_if(all, needs_nothing);
  if (!all.empty()) bring(git_, all);

  const Commit theirs = tip.empty() ? tip : origin_.tip(lent.branch);
  if (theirs == tip) return others;
  if (theirs.empty() || (theirs == lent.commit && !is_checked_out(origin_, lent.branch))) {
    origin_.run({"update-ref", "-m", "drudge: from the sandbox", ref, tip.text, theirs.text});
  } else if (!needs_nothing(tip)) {
    others.push_back(tip);
  }
  return others;
}

void Clone::settle(const Commit& commit) const {
  const fs::path own = git_directory();
  keep_only(own, {"HEAD", "index", "sharedindex.*", "info", "modules"});
  disarm_modules(origin_, own / "modules");
  make_way(own, "info");
  keep_only(own / "info", {"sparse-checkout"});
  fs::create_directory(own / "refs");
  write_anew(own / "HEAD", commit.text + "\n");
  restore_settings();
  fs::create_directories(records_);
  write_anew(records_ / "settled", commit.text + "\n");
}

bool Clone::is_settled() const {
  if (health() != Health::usable) return false;
  const fs::path own = git_directory();
  return read_plain_file(own / "HEAD", KiB) == read_plain_file(records_ / "settled", KiB) &&
         has_type(own / "refs", fs::file_type::directory) && fs::is_empty(own / "refs") &&
         has_type(own / "packed-refs", fs::file_type::not_found);
}

void Clone::move_to(const fs::path& place) const {
  if (git_.directory() != workspace_) return fs::rename(git_.directory(), place);
  fs::create_directory(place);
  for (const auto& entry : fs::directory_iterator{workspace_})
    fs::rename(entry, place / entry.path().filename());
}

void Clone::remove() const {
  if (git_.directory() == workspace_) {
    empty_directory(workspace_);
  } else if (is_plainly_inside(workspace_, repository_)) {
    remove_tree(git_.directory());
  }
  remove_tree(records_);
  if (fs::exists(origin_.directory() / ".git"))
    origin_.attempt({"update-ref", "--stdin"}, fmt::format("delete {0}head\ndelete {0}base\n", pins_));
}

}  // namespace drudge
