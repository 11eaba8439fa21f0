#include "workspace/candidate.hpp"

#include "workspace/commits.hpp"

namespace drudge {
namespace {

struct Merged {
  // Empty when the two conflict.
  std::string tree;
  Strings conflicts;
};

Merged merge_trees(const Git& git, const Commit& ours, const Commit& theirs) {
  const Strings arguments{"merge-tree", "--write-tree", "--name-only", "--no-messages",
                          "-z",         ours.text,      theirs.text};
  const Finished finished = git.attempt(arguments);
  const Strings fields = split(finished.out, '\0');
  if (finished.exit_code > 1 || fields.empty()) git.fail(arguments, finished);
  return {finished.ok() ? fields.front() : "", {fields.begin() + 1, fields.end()}};
}

// What `commit` changed, applied to `tree`. A stand-in that shares the commit's parent makes that the merge
// base.
std::string pick(const Git& git, const Commit& commit, const Commit& parent, const std::string& tree) {
  const Commit stand_in{git.run({"commit-tree", "--no-gpg-sign", "-m", "stand-in", "-p", parent.text, tree})};
  return merge_trees(git, stand_in, commit).tree;
}

// Commits that apply only with a later resolution are folded into one last commit, so the result is always
// the tree that a merge gives.
Commit rebase(const Git& git, const Change& change, const Commit& onto, const std::string& final_tree,
              const std::string& message) {
  const Commit& head = change.head;
  if (git.is_ancestor(change.base, onto) && git.is_ancestor(onto, head) &&
      commits_between(git, onto, head, {"--merges"}).empty())
    return head;
  const CommitWriter writer{git};
  Commit tip = onto;
  std::string tree = read_commit(git, onto).tree;
  Strings own_commits{"--no-merges", "^" + change.base.text};
  if (change.is_stacked()) own_commits.push_back("^" + change.stacked_on.text);
  for (const Commit& commit : commits_between(git, onto, head, own_commits)) {
    CommitData data = read_commit(git, commit);
    data.tree = data.parents.empty() ? "" : pick(git, commit, data.parents.front(), tree);
    if (data.tree.empty()) break;
    if (data.tree == tree) continue;
    data.parents = {tip};
    tip = writer.write(data);
    tree = data.tree;
  }
  return tree == final_tree ? tip : writer.write({final_tree, {tip}, message});
}

}  // namespace

Strings conflicts_between(const Git& git, const Commit& ours, const Commit& theirs) {
  return merge_trees(git, ours, theirs).conflicts;
}

Commit base_to_merge(const Git& git, const Change& change, const Commit& base) {
  if (git.is_ancestor(change.base, base)) return base;
  return {
      git.run({"commit-tree", "--no-gpg-sign", "-m", fmt::format("Take the files of {}", change.base_branch),
               "-p", base.text, "-p", change.base.text, base.text + "^{tree}"})};
}

Candidate make_candidate(const Git& git, const Change& change, const Commit& onto, MergeMethod method,
                         const std::string& message) {
  const Commit ours = base_to_merge(git, change, onto);
  const Merged merged = merge_trees(git, ours, change.head);
  if (merged.tree.empty()) return {.conflicts = merged.conflicts};
  const Strings trees = lines(git.run({"rev-parse", onto.text + "^{tree}", change.head.text + "^{tree}"}));
  if (merged.tree == trees.at(0)) return {.commit = onto};
  Candidate candidate{.same_files = merged.tree == trees.at(1)};
  if (method == MergeMethod::rebase) {
    candidate.commit = rebase(git, change, onto, merged.tree, message);
  } else {
    CommitData data{merged.tree, {onto}, message};
    // Commits under the work that the base does not hold must not look merged.
    if (method == MergeMethod::merge && ours == onto) data.parents.push_back(change.head);
    candidate.commit = CommitWriter{git}.write(data);
  }
  return candidate;
}

Candidate make_update(const Git& git, const Change& change, const Commit& onto) {
  const Commit theirs = base_to_merge(git, change, onto);
  const Merged merged = merge_trees(git, change.head, theirs);
  if (merged.tree.empty()) return {.conflicts = merged.conflicts};
  return {.commit = CommitWriter{git}.write(
              {merged.tree,
               {change.head, theirs},
               fmt::format("Merge branch '{}' into {}", change.base_branch, change.branch)}),
          .same_files = merged.tree == read_commit(git, change.head).tree};
}

}  // namespace drudge
