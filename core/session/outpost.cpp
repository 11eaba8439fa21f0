#include "session/outpost.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "session/enclosure.hpp"
#include "session/handback.hpp"
#include "session/liveness.hpp"
#include "session/remote.hpp"
#include "util/json_codec.hpp"
#include "util/untrusted.hpp"
#include "workspace/lending.hpp"
#include "workspace/parcel.hpp"
#include "workspace/parking.hpp"
#include "workspace/submodules.hpp"

namespace drudge {
namespace {

// Takes COUNT OLD... NEW...
constexpr const char* clear_script = R"sh(
set -e
count=$1
shift
while [ $((count -= 1)) -ge 0 ]; do rm -rf "$1" && shift; done
mkdir -p "$@"
)sh";
// So many fit in an argument list.
constexpr std::size_t most_mirrors = 1000;

// A repository of the project, or a submodule in one.
struct Part {
  std::string repository;
  fs::path submodule;
  std::string branch;
  // What the copy's base branch was given.
  Commit base;
};
BOOST_DESCRIBE_STRUCT(Part, (), (repository, submodule, branch, base))

// Stranded work was out of reach when its Session was closed out.
enum class Work { here, expected, stranded };
BOOST_DESCRIBE_ENUM(Work, here, expected, stranded)

struct Manifest {
  TaskId task;
  // Parents first.
  std::vector<Part> parts;
  Work work = Work::here;
};
BOOST_DESCRIBE_STRUCT(Manifest, (), (task, parts, work))

void add_submodules(std::vector<Part>& parts, const Worktree& worktree, const fs::path& parent) {
  for (const std::string& path : submodule_paths(worktree.git().in(parent))) {
    if (!fs::exists(worktree.path() / parent / path / ".git")) continue;
    parts.push_back({worktree.repository(), parent / path});
    add_submodules(parts, worktree, parent / path);
  }
}

class Post {
 public:
  Post(const Sandbox& sandbox, int slot, const RunDirectory& directory)
      : sandbox_{sandbox}, spec_{sandbox.spec()}, paths_{spec_.project}, slot_{slot}, directory_{directory} {
    if (fs::exists(record())) manifest_ = json::decode<Manifest>(read_file(record()), "a sandbox's record");
  }

  Work work() const { return manifest_.work; }
  void note(Work work) {
    manifest_.work = work;
    replace_file(record(), json::encode(manifest_));
  }

  void list(const Plan& plan, const std::vector<Bench>& benches) {
    manifest_ = {plan.task};
    for (const Bench& bench : benches) {
      const Strings large = bench.worktree.git().fields({"ls-files", "-z", ":(attr:filter=lfs)"});
      if (!large.empty()) {
        throw Invalid{fmt::format("the sandbox {} cannot be given files of Git LFS, such as {}",
                                  spec_.backend, large.front()),
                      Hint{"choose a sandbox on this machine for this project"}};
      }
      manifest_.parts.push_back({bench.plan.path, {}, bench.plan.branch, bench.plan.base_commit});
      add_submodules(manifest_.parts, bench.worktree, {});
    }
    note(Work::here);
  }

  void furnish(const std::vector<Bench>& benches) const {
    Strings old{paths_.setup_files(slot_), paths_.shown(slot_), spec_.workspace / ".drudge"};
    Strings fresh{spec_.home, paths_.caches()};
    std::vector<Mirror> files{{.here = spec_.workspace / ".drudge"}};
    for (const AgentFile& file : spec_.agent.files) old.push_back(spec_.home / file.inside);
    for (const auto& [inside, folder] : spec_.agent.kept) fresh.push_back(spec_.home / inside);
    for (const auto* mounts : {&spec_.mounts, &spec_.agent.mounts}) {
      for (const Mount& mount : *mounts) {
        if (mount.purpose == "shown" || mount.purpose == "settings") old.push_back(mount.target);
        if (mount.purpose == "shown") files.push_back({.here = mount.source, .there = mount.target});
      }
    }
    for (const Bench& bench : benches) {
      const fs::path& top = bench.worktree.path();
      old.push_back(top / ".drudge");
      fresh.push_back(setup_hooks(paths_, slot_, bench.plan.path));
      if (top != spec_.workspace) files.push_back({.here = top / ".drudge"});
      for (const std::string& file : bench.copied) files.push_back({.here = top / file});
      if (const fs::path hooks = read_lent_settings(bench.worktree.origin()).hooks; !hooks.empty())
        files.push_back({.here = hooks, .there = top / ".git" / "hooks"});
    }
    Strings argv{"sh", "-c", clear_script, "sh", std::to_string(old.size())};
    for (const Strings* list : {&old, &fresh}) {
      for (const std::string& path : *list) argv.push_back(path_inside(spec_, path));
    }
    run(argv, {});
    for (const Part& part : manifest_.parts) {
      const Bench& bench =
          *std::ranges::find(benches, part.repository, [](const Bench& b) { return b.plan.path; });
      const bool is_top = part.submodule.empty();
      const DistantCopy copy = copy_of(part);
      copy.renew(is_top ? bench.worktree.origin() : git_of(part), is_top ? bench.plan.sparse : Strings{});
      Strings refs{"refs/tags/*:refs/tags/*"};
      if (is_top && !bench.plan.base_commit.empty())
        refs.push_back(fmt::format("{}:refs/heads/{}", bench.plan.base_commit, bench.plan.base));
      copy.send(refs);
    }
    for (auto next = files.begin(); next != files.end();) {
      const auto first = std::exchange(next, std::ranges::next(next, most_mirrors, files.end()));
      run({"true"}, {first, next});
    }
  }

  void send() const {
    for (const Part& part : manifest_.parts) {
      if (part.submodule.empty()) copy_of(part).send({});
    }
  }

  // All of it is on this machine before any of it is unpacked.
  void fetch() const {
    for (const Part& part : manifest_.parts) {
      std::vector<Mirror> handed;
      for (const fs::path& top : std::set{spec_.workspace, git_of(part).directory()}) {
        for (fs::path& file : part.submodule.empty() ? handback_files(top) : std::vector<fs::path>{})
          handed.push_back({Mirror::Way::fetch, std::move(file)});
      }
      if (is_there(part)) copy_of(part, handed).fetch(ref());
    }
  }

  // Safe to repeat, until the refs are dropped.
  void unpack_all() const {
    for (const Part& part : std::views::reverse(manifest_.parts)) {
      const Git git = git_of(part);
      const Commit fetched = is_there(part) ? git.resolve(ref()) : Commit{};
      if (fetched.empty()) continue;
      Parcel parcel = read_parcel(git, fetched);
      // Of the user's branches, only the Task's own follows the copy.
      if (const auto own = parcel.branches.find(part.branch); own != parcel.branches.end())
        git.run(
            {"update-ref", "-m", "drudge: from the sandbox", "refs/heads/" + own->first, own->second.text});
      if (parcel.branch != part.branch || parcel.head.empty()) parcel.branch.clear();
      if (parcel.head.empty()) parcel.head = git.resolve("HEAD");
      unpack(git, parcel);
      if (!part.submodule.empty() || part.branch.empty()) continue;
      for (const auto& [name, commit] : parcel.branches) {
        if (commit != parcel.head && commit != part.base) parcel.others.push_back(commit);
      }
      for (const Commit& commit : parcel.others)
        directory_.add_kept(pin_if_unreachable(worktree_of(part), commit, manifest_.task));
    }
  }

  void keep_all() const {
    for (const Part& part : manifest_.parts) {
      if (!part.submodule.empty() || !is_there(part)) continue;
      const Worktree worktree = worktree_of(part);
      std::vector<Kept> kept = pin_if_unreachable(worktree, worktree.git().resolve(ref()), manifest_.task);
      for (Kept& entry : kept) entry.why = "work from a machine that had been out of reach";
      directory_.add_kept(kept);
    }
  }

  // What git cannot bring back stays on the node, beside the next copy.
  void put_aside() const { run({"sh", "-c", R"sh(mv "$PWD" "$PWD.$(date +%s)")sh"}, {}); }

  void drop_refs() const {
    for (const Part& part : manifest_.parts) {
      if (is_there(part)) git_of(part).run({"update-ref", "-d", ref()});
    }
  }

 private:
  fs::path record() const { return spec_.state / "outpost.json"; }
  std::string ref() const { return "refs/drudge/fetched/" + ProjectPaths::drudger_name(slot_); }
  Worktree worktree_of(const Part& part) const {
    return worktree_in(sandbox_, paths_, slot_, part.repository);
  }
  Git git_of(const Part& part) const { return worktree_of(part).git().in(part.submodule); }

  // What is unpacked may put anything in a submodule's place, but for a file named .git.
  bool is_there(const Part& part) const {
    const Worktree worktree = worktree_of(part);
    return worktree.health() == Health::usable &&
           is_plainly_inside(worktree.path(), part.submodule / ".git") &&
           fs::exists(worktree.path() / part.submodule / ".git");
  }

  Program reach(Program program, const std::vector<Mirror>& mirrors) const {
    program.env.merge(select(current_environment(), {session_variable}));
    return over_link(sandbox_, std::move(program), {spec_.network}, mirrors);
  }

  DistantCopy copy_of(const Part& part, const std::vector<Mirror>& mirrors = {}) const {
    return {git_of(part), [this, mirrors](const Program& program) { return reach(program, mirrors); }};
  }

  void run(const Strings& argv, const std::vector<Mirror>& mirrors) const {
    const Finished done = run_program(reach({argv, spec_.workspace}, mirrors), Deadline{1h});
    if (!done.ok())
      throw OutsideFailure{"cannot furnish the sandbox: " + clip(printable(to_utf8(trim(done.err))), 500)};
  }

  const Sandbox& sandbox_;
  const SandboxSpec& spec_;
  ProjectPaths paths_;
  int slot_;
  const RunDirectory& directory_;
  Manifest manifest_;
};

template <class Action>
bool succeeds(const Action& action) try {
  action();
  return true;
} catch (const OutsideFailure&) {
  return false;
}

}  // namespace

bool Outpost::rescue() const {
  if (!sandbox_.is_remote()) return true;
  Post post{sandbox_, slot_, directory_};
  if (post.work() == Work::here) return true;
  const bool is_fetched = succeeds([&] { post.fetch(); });
  post.keep_all();
  post.drop_refs();
  if (is_fetched) post.note(Work::here);
  return is_fetched;
}

void Outpost::furnish(const Plan& plan, const std::vector<Bench>& benches) const {
  if (!sandbox_.is_remote()) return;
  const bool is_rescued = rescue();
  Post post{sandbox_, slot_, directory_};
  if (!is_rescued) succeeds([&] { post.put_aside(); });
  post.drop_refs();
  post.list(plan, benches);
  if (!succeeds([&] { post.furnish(benches); })) {
    // An agent can break the copy in any way.
    demolish(sandbox_);
    make_usable(sandbox_, {plan.root});
    post.furnish(benches);
  }
  take_drop_mark(sandbox_.spec());
}

void Outpost::send() const {
  if (sandbox_.is_remote()) Post{sandbox_, slot_, directory_}.send();
}

void Outpost::expect_work() const {
  if (sandbox_.is_remote()) Post{sandbox_, slot_, directory_}.note(Work::expected);
}

void Outpost::fetch() const {
  if (!sandbox_.is_remote()) return;
  Post post{sandbox_, slot_, directory_};
  post.fetch();
  post.unpack_all();
  post.note(Work::here);
  post.drop_refs();
}

bool Outpost::recover() const {
  if (!sandbox_.is_remote()) return true;
  Post post{sandbox_, slot_, directory_};
  if (post.work() != Work::expected) return post.work() == Work::here;
  const bool is_fetched = succeeds([&] {
    sandbox_.kill();
    post.fetch();
  });
  // A supervisor may have died between fetching and unpacking.
  post.unpack_all();
  post.note(is_fetched ? Work::here : Work::stranded);
  post.drop_refs();
  return is_fetched;
}

}  // namespace drudge
