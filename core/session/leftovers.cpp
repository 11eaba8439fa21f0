#include "session/leftovers.hpp"

#include "util/patterns.hpp"

namespace drudge {

fs::file_time_type Leftovers::written_at(const std::string& file) const {
  std::error_code deleted;
  return fs::last_write_time(bench_->worktree.path() / file, deleted);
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
    std::error_code deleted;
    if (fs::is_regular_file(fs::symlink_status(bench_->worktree.path() / file))) {
      fs::last_write_time(bench_->worktree.path() / file, written_at(file) - 20ms, deleted);
    }
    from_setup_[file] = written_at(file);
  }
}

bool Leftovers::is_setups(const std::string& file) const {
  const auto found = from_setup_.find(file);
  return found != from_setup_.end() && found->second == written_at(file);
}

bool Leftovers::is_merging() const { return fs::exists(bench_->worktree.git_directory() / "MERGE_HEAD"); }

Strings Leftovers::unresolved() const {
  const Pattern markers{R"((?ms)^<{7} .*^>{7} )"};
  Strings files = bench_->conflicts;
  std::erase_if(files, [&](const std::string& file) {
    const fs::path path = bench_->worktree.path() / file;
    return !fs::is_regular_file(fs::symlink_status(path)) || !markers.found_in(to_utf8(read_file(path)));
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
  std::erase_if(status.files, [&](const std::string& file) { return is_setups(file); });
  stage(worktree.git(), status.files);
  return is_merging() || !worktree.git().test({"diff", "--cached", "--quiet"});
}

Strings Leftovers::commit_command(const std::string& message) const {
  if (is_merging()) return {"git", "commit", "--quiet", "--no-edit", "--cleanup=strip"};
  return {"git", "commit", "--quiet", "--message", message};
}

void Leftovers::drop_setup_files() const {
  if (from_setup_.empty()) return;
  const Git& git = bench_->worktree.git();
  Strings files = read_status(git).files;
  std::erase_if(files, [&](const std::string& file) { return !is_setups(file); });
  if (files.empty()) return;
  stage(git, files);
  git.with({{"GIT_LITERAL_PATHSPECS", "1"}})
      .run({"restore", "--staged", "--worktree", "--source=HEAD", "--pathspec-from-file=-",
            "--pathspec-file-nul"},
           join(files, {"\0", 1}));
}

}  // namespace drudge
