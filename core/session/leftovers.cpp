#include "session/leftovers.hpp"

#include "util/patterns.hpp"
#include "util/untrusted.hpp"

namespace drudge {
namespace {

std::int64_t written_at(const fs::path& file) {
  std::error_code deleted;
  return fs::last_write_time(file, deleted).time_since_epoch().count();
}

bool is_plain_file(const Worktree& worktree, const std::string& file) {
  return worktree.health() == Health::usable && is_plainly_inside(worktree.path(), file) &&
         fs::is_regular_file(fs::symlink_status(worktree.path() / file));
}

}  // namespace

void leave_out(TreeStatus& status, const fs::path& root, const Provided& provided) {
  std::erase_if(status.files, [&](const std::string& file) {
    const auto found = provided.find(file);
    return found != provided.end() && (!found->second || found->second == written_at(root / file));
  });
}

Leftovers::Leftovers(const Bench& bench) : bench_{&bench} {
  for (const std::string& file : bench.copied) provided_[file];
}

void Leftovers::before_setup() {
  if (!is_worked_on()) return;
  const Strings files = read_status(bench_->worktree.git()).files;
  before_setup_ = {files.begin(), files.end()};
}

void Leftovers::after_setup() {
  if (!is_worked_on()) return;
  for (const std::string& file : read_status(bench_->worktree.git()).files) {
    if (before_setup_.contains(file)) continue;
    // The clock of file times is coarse, so the file is dated back: any write by the agent then shows.
    const fs::path path = bench_->worktree.path() / file;
    if (is_plain_file(bench_->worktree, file)) fs::last_write_time(path, fs::last_write_time(path) - 20ms);
    provided_.emplace(file, written_at(path));
  }
}

bool Leftovers::is_merging() const { return fs::exists(bench_->worktree.git_directory() / "MERGE_HEAD"); }

Strings Leftovers::unresolved() const {
  const Pattern markers{R"((?ms)^<{7} .*^>{7} )"};
  Strings files = bench_->conflicts;
  if (is_worked_on() && bench_->worktree.health() == Health::usable) {
    for (std::string& file : read_status(bench_->worktree.git()).conflicts) {
      if (!contains(files, file)) files.push_back(std::move(file));
    }
  }
  std::erase_if(files, [&](const std::string& file) {
    return !is_plain_file(bench_->worktree, file) ||
           !markers.found_in(to_utf8(read_file(bench_->worktree.path() / file)));
  });
  return files;
}

bool Leftovers::stage_them() const {
  if (!is_worked_on()) return false;
  const Worktree& worktree = bench_->worktree;
  if (worktree.health() != Health::usable) {
    throw OutsideFailure{fmt::format("{} is no longer a git worktree", worktree.path().string())};
  }
  worktree.clear_debris(bench_->plan.branch);
  TreeStatus status = read_status(worktree.git());
  if (status.is_clean()) return is_merging();
  leave_out(status, worktree.path(), provided_);
  // Another branch, which may be the base, is not drudge's to commit on. Close-out rescues the commit.
  if (!status.branch.empty() && status.branch != bench_->plan.branch && !status.head.empty()) {
    worktree.git().run({"update-ref", "--no-deref", "HEAD", status.head.text});
  }
  stage(worktree.git(), status.files);
  return is_merging() || !worktree.git().test({"diff", "--cached", "--quiet"});
}

Strings Leftovers::commit_command(const std::string& message) const {
  if (is_merging()) return {"git", "commit", "--quiet", "--no-edit", "--cleanup=strip"};
  return {"git", "commit", "--quiet", "--message", message};
}

}  // namespace drudge
