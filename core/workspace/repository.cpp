#include "workspace/repository.hpp"

#include <algorithm>

namespace drudge {
namespace {

constexpr std::string_view local = "refs/heads/";

bool asks_for_lfs(const fs::path& attributes) {
  return fs::is_regular_file(attributes) &&
         std::ranges::any_of(lines(read_file(attributes)), [](const std::string& line) {
           return !trim(line).starts_with('#') && contains(line, "filter=lfs");
         });
}

}  // namespace

Branches::Branches(const fs::path& directory, const std::string& remote, Bases bases)
    : directory_{directory} {
  if (!fs::exists(directory / ".git")) {
    throw Invalid{fmt::format("{} is not a git repository", directory.string()),
                  Hint{"run git init there, or correct repositories.path in drudge.toml"}};
  }
  const std::string remote_refs = fmt::format("refs/remotes/{}/", remote);
  const std::string listing =
      Git{directory}.run({"for-each-ref", "--format=%(refname)\t%(objectname)\t%(symref)\t%(HEAD)",
                          "refs/heads", bases == Bases::remote ? remote_refs : remote_refs + "HEAD"});
  for (const std::string& line : lines(listing)) {
    const Strings parts = split(line, '\t');
    if (parts.at(0).starts_with(local)) {
      const std::string name = parts[0].substr(local.size());
      tips_[name] = {parts.at(1)};
      if (parts.at(3) == "*") current_ = name;
    } else if (parts.at(2).starts_with(remote_refs)) {
      remote_head_ = parts[2].substr(remote_refs.size());
    } else {
      remote_tips_[parts[0].substr(remote_refs.size())] = {parts.at(1)};
    }
  }
  if (tips_.empty()) {
    throw Invalid{fmt::format("the repository {} has no commits yet", directory.string()),
                  Hint{"make a first commit, for work to branch from"}};
  }
}

Commit Branches::tip(const std::string& branch) const {
  const auto found = tips_.find(branch);
  return found == tips_.end() ? Commit{} : found->second;
}

Commit Branches::base_tip(const std::string& branch) const {
  const auto found = remote_tips_.find(branch);
  return found == remote_tips_.end() ? tip(branch) : found->second;
}

std::string Branches::base(const std::string& wanted) const {
  if (wanted.empty() && !base_tip(remote_head_).empty()) return remote_head_;
  const std::string& name = wanted.empty() ? current_ : wanted;
  if (!base_tip(name).empty()) return name;
  if (name.empty()) {
    throw Invalid{
        fmt::format("cannot tell the base branch of {}: no branch is checked out", directory_.string()),
        Hint{"set base under [[repositories]] in drudge.toml"}};
  }
  Strings names;
  for (const auto& entry : tips_) names.push_back(entry.first);
  throw Invalid{fmt::format("the base {} is not a local branch of {}", name, directory_.string()),
                Hint{fmt::format("make that branch, or choose one of: {}", list_some(names))}};
}

bool Branches::is_free(const std::string& branch) const {
  const auto next = tips_.lower_bound(branch + "/");
  return !tips_.contains(branch) && (next == tips_.end() || !next->first.starts_with(branch + "/"));
}

bool uses_lfs(const Git& git) { return asks_for_lfs(git.directory() / ".gitattributes"); }

void require_tools(const Git& git) {
  if (!uses_lfs(git) || git.attempt({"lfs", "version"}).ok()) return;
  throw OutsideFailure{
      fmt::format("{} needs Git LFS, and git-lfs is not installed", git.directory().string()),
      Hint{"install git-lfs, then run: git lfs install"}};
}

void require_identity(const Git& git) {
  if (git.attempt({"var", "GIT_COMMITTER_IDENT"}).ok()) return;
  throw Invalid{fmt::format("git does not know whose name to put on commits in {}", git.directory().string()),
                Hint{"set user.name and user.email with git config"}};
}

Strings changed_files(const Git& git, const Commit& from, const Commit& to, const Strings& patterns) {
  Strings arguments{"diff-tree", "-r",    "-z", "--name-only", "--no-renames", "--ignore-submodules=none",
                    from.text,   to.text, "--"};
  for (const std::string& pattern : patterns) arguments.push_back(":(glob)" + pattern);
  return git.fields(arguments);
}

std::string diff_of(const Git& git, const Change& change, const std::string& form, Renames renames) {
  const std::string prefix = change.repository == "." ? "" : change.repository + "/";
  const std::string text =
      git.with_setting("core.quotePath", "false")
          .run({"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none", form,
                renames == Renames::found ? "--find-renames" : "--no-renames", "--src-prefix=a/" + prefix,
                "--dst-prefix=b/" + prefix, change.base.text, change.head.text});
  return text.empty() ? text : text + "\n";
}

void refresh(const Git& git, Change& change) {
  const Commit tip = git.tip(change.branch);
  if (tip.empty() || !change.merged.empty()) return;
  if (tip != change.head) {
    change.head = tip;
    change.polished = false;
    change.drop_candidate();
  }
  if (!change.has_work()) return;
  const Finished shared = git.attempt({"merge-base", tip.text, change.base_ref()});
  const Commit base{std::string{trim(shared.out)}};
  const bool keeps_blocker = shared.ok() && change.stands_on_blocker() &&
                             git.is_ancestor(base, change.base) && git.is_ancestor(change.base, tip);
  if (shared.ok() && !keeps_blocker) change.base = base;
}

void delete_branch(const Git& git, const std::string& branch, const Commit& tip) {
  if (is_checked_out(git, branch)) return;
  git.attempt({"update-ref", "-d", std::string{local} + branch, tip.text});
}

std::vector<WorktreeEntry> list_worktrees(const Git& git) {
  std::vector<WorktreeEntry> entries;
  for (const std::string& field : git.fields({"worktree", "list", "--porcelain", "-z"})) {
    const std::string value = field.substr(field.find(' ') + 1);
    if (field.starts_with("worktree ")) entries.push_back({.path = value});
    if (field.starts_with("HEAD ")) entries.back().head = {value};
    if (field.starts_with("branch refs/heads/")) entries.back().branch = value.substr(local.size());
  }
  return entries;
}

bool is_checked_out(const Git& git, const std::string& branch) {
  return std::ranges::count(list_worktrees(git), branch, &WorktreeEntry::branch) > 0;
}

}  // namespace drudge
