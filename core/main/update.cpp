#include "main/update.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "commands/define.hpp"
#include "main/installation.hpp"
#include "session/daemon_record.hpp"
#include "util/crypto.hpp"
#include "util/linux.hpp"
#include "workspace/git.hpp"

namespace drudge {
namespace {

struct Update {
  bool check = false;
};
BOOST_DESCRIBE_STRUCT(Update, (), (check))

struct Updated {
  InstalledBy installed_by{};
  // Of the program that ran this command.
  std::string version = DRUDGE_VERSION;
  // Nothing when there is no source to ask.
  std::optional<int> new_commits;
  bool updated = false;
  bool daemon_restarted = false;
  // What is left for the user to do.
  std::optional<std::string> next;
};
BOOST_DESCRIBE_STRUCT(Updated, (), (installed_by, version, new_commits, updated, daemon_restarted, next))

// Shows the output as it comes, since a build takes minutes. With the pipe gone after Ctrl-C, the step ends
// too.
void run_step(const Context& context, const Strings& argv) {
  context.caller().progress({{"$ " + shell_words(argv), Tone::strong}});
  Pipe output;
  const pid_t child = spawn({argv, "/", without(current_environment(), {"DESTDIR"})},
                            {open_file("/dev/null", O_RDONLY).get(), output.write.get(), output.write.get()});
  output.write.close();
  std::string said;
  std::size_t shown = 0;
  for (auto bytes = output.read.read_some(); bytes && !bytes->empty(); bytes = output.read.read_some()) {
    said += *bytes;
    for (std::size_t end = 0; (end = said.find('\n', shown)) != std::string::npos; shown = end + 1)
      context.caller().progress({{to_utf8(said.substr(shown, end - shown)), Tone::faint}});
  }
  if (wait_for(child) == 0) return;
  const std::string last = to_utf8(said.substr(said.size() - std::min(said.size(), 2 * KiB)));
  throw OutsideFailure{fmt::format("{} failed:\n{}", shell_words(argv), trim(last)),
                       Hint{"put that right, and run drudge update again"}};
}

void build(const Context& context, const fs::path& folder) {
  // Ninja's default is two more jobs than cores, and each compiler takes up to 1 GB.
  run_step(context,
           {"ninja", "-C", folder, "-j", std::to_string(std::thread::hardware_concurrency()), "program"});
}

int count_new_commits(const Git& git, const std::string& since) {
  return std::stoi(git.run({"rev-list", "--count", since + "..@{upstream}"}));
}

// Through a Context of its own, so that this program keeps no ledger open that the new one may migrate.
bool is_serving(const Caller& caller) {
  Context context{caller};
  return fs::exists(context.ledger_file()) && find_daemon(context.ledger()).value_or(DaemonRecord{}).url;
}

void update_checkout(const Context& context, const Installation& installation, bool only_check,
                     Updated& result) {
  const Git git{installation.root};
  if (!fs::exists(installation.root / ".git") || !git.attempt({"rev-parse", "@{upstream}"}).ok()) {
    result.next =
        fmt::format("{} follows no git branch: bring it up to date, and run: {}", installation.root.string(),
                    shell_words({"ninja", "-C", own_program().parent_path(), "program"}));
    return;
  }
  git.run({"fetch", "--quiet"});
  result.new_commits = count_new_commits(git, "HEAD");
  if (only_check) return;
  git.run({"merge", "--quiet", "--ff-only", "@{upstream}"});
  // Also with no new commit, since the last update may have stopped in its build.
  const auto built = fs::last_write_time(own_program());
  build(context, own_program().parent_path());
  result.updated = result.new_commits > 0 || fs::last_write_time(own_program()) != built;
}

// The clone is drudge's own, so the user's may be gone or hold other work. It is kept for the next build.
void update_source(const Context& context, const Installation& installation, bool only_check,
                   Updated& result) {
  const fs::path clones = context.home() / "update";
  make_private_directory(clones);
  const auto lock = FileLock::try_acquire(clones / "lock");
  if (!lock) throw Conflict{"another drudge update is running", Hint{"wait for it"}};
  const Git git{clones / sha256(installation.url + " " + installation.branch).substr(0, 12)};
  if (!fs::exists(git.directory())) {
    const fs::path draft = clones / "draft";
    fs::remove_all(draft);
    Strings clone{"clone", "--quiet", "--", installation.url, draft};
    if (!installation.branch.empty()) clone.insert(clone.begin() + 1, "--branch=" + installation.branch);
    Git{clones}.run(clone);
    fs::rename(draft, git.directory());
  }
  git.run({"fetch", "--quiet"});
  if (git.resolve(installation.commit.text).empty() ||
      !git.is_ancestor(installation.commit, git.resolve("@{upstream}"))) {
    throw Conflict{
        fmt::format("this drudge was built from the commit {:.12}, which is not on its branch at {}",
                    installation.commit.text, installation.url),
        Hint{"an update would drop that work: run meson install in the checkout that has it"}};
  }
  result.new_commits = count_new_commits(git, installation.commit.text);
  if (only_check || result.new_commits == 0) return;

  git.run({"reset", "--quiet", "--hard", "@{upstream}"});
  const fs::path folder = git.directory() / "build";
  Strings set_up{"meson", "setup", folder, git.directory(), "--prefix", installation.root, "-Dtests=false"};
  if (fs::exists(folder / "build.ninja")) set_up.emplace_back("--reconfigure");
  set_up.insert(set_up.end(), installation.meson_options.begin(), installation.meson_options.end());
  run_step(context, set_up);
  build(context, folder);
  const Strings install{"meson", "install", "-C", folder, "--no-rebuild", "--quiet"};
  if (access(own_program().parent_path().c_str(), W_OK) != 0) {
    result.next =
        fmt::format("it is built, but you cannot write to {}; run: sudo {}{}", installation.root.string(),
                    shell_words(install), is_serving(context.caller()) ? " && drudge daemon restart" : "");
    return;
  }
  run_step(context, install);
  result.updated = true;
}

Updated update(Context& context, const Update& given) {
  const Installation installation = find_installation(own_program());
  Updated result{installation.by};
  if (installation.by == InstalledBy::checkout) {
    update_checkout(context, installation, given.check, result);
  } else if (installation.by == InstalledBy::package) {
    result.next =
        "make a newer package with scripts/deb, and run: sudo apt install ./drudge_VERSION_ARCH.deb";
  } else if (installation.url.empty()) {
    result.next =
        "nothing records where this drudge came from: get newer source, and run meson install there";
  } else {
    update_source(context, installation, given.check, result);
  }
  if (given.check && result.new_commits > 0) result.next = "run: drudge update";
  if (result.updated && is_serving(context.caller())) {
    run_step(context, {own_program(), "--db", context.ledger_file(), "daemon", "restart", "--text"});
    result.daemon_restarted = true;
  }
  return result;
}

std::string in_words(InstalledBy by) {
  switch (by) {
    case InstalledBy::checkout: return "runs in the build folder of a checkout";
    case InstalledBy::source: return "was installed from source";
    case InstalledBy::package: return "was installed from a Debian package";
    case InstalledBy::unknown: break;
  }
  return "was copied here";
}

void render_updated(Page& page, const Updated& result) {
  page.line(fmt::format("drudge {} {}.", result.version, in_words(result.installed_by)));
  const std::string news = count_of(result.new_commits.value_or(0), "new commit");
  if (result.updated) {
    page.line(Cell{fmt::format("It is updated, with {}.", news), Tone::good});
  } else if (result.new_commits) {
    page.line(result.new_commits == 0 ? "It is up to date." : fmt::format("Its source has {}.", news));
  }
  if (result.next) page.line({{"next:", Tone::attention}, *result.next});
}

}  // namespace

void add_update(Commands& commands) {
  commands.push_back(define({.name = "update",
                             .help = "Update drudge in the way that it was installed, or say how to",
                             .effects = Effects::writes,
                             .parameters = {{"check", "Only say whether there is anything newer"}},
                             .local_only = true,
                             .survives_bad_settings = true},
                            update, render_updated));
}

}  // namespace drudge
