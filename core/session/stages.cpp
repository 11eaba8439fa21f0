#include "session/stages.hpp"

#include <algorithm>
#include <future>

#include "relay/protocol.hpp"
#include "session/agent_run.hpp"
#include "session/answering.hpp"
#include "session/excerpt.hpp"
#include "session/layout.hpp"
#include "session/leftovers.hpp"
#include "session/liveness.hpp"
#include "session/outpost.hpp"
#include "session/remote.hpp"
#include "session/untouched.hpp"
#include "session/variables.hpp"
#include "util/secrets.hpp"
#include "util/untrusted.hpp"

namespace drudge {
namespace {

// drudge's own exit code for a failure of something outside.
constexpr int outside_failure = 3;

// Shared with the tree, since a command's background processes may write after it has ended.
struct CommandLog {
  Fd file;
  SecretFilter secrets;
  Excerpt excerpt;

  void write(std::string_view masked) {
    file.write_all(masked);
    excerpt.add(masked);
  }
};

class Stages {
 public:
  Stages(const RunDirectory& directory, Plan plan, const PluginPath& plugins, Tree& tree, Journal& journal,
         Allowance& allowance, HarnessProcess& harness)
      : directory_{directory},
        plugins_{plugins},
        tree_{tree},
        journal_{journal},
        allowance_{allowance},
        harness_{harness},
        plan_{std::move(plan)},
        sandbox_{plugins, plan_.sandbox},
        gateway_{sandbox_, directory, tree, journal},
        outpost_{sandbox_, plan_.slot, directory},
        env_{command_environment(plan_)} {}

  Ending run() try {
    take_drop_mark(plan_.sandbox);
    return run_in_order();
  } catch (const OutsideFailure&) {
    gateway_.throw_if_dropped();
    throw;
  }

 private:
  Ending run_in_order() {
    benches_ = prepare(plan_, plugins_, gateway_, directory_, journal_);
    outpost_.furnish(plan_, benches_);
    if (const Ending setup = set_up(); !setup.is_clean()) {
      if (plan_.setup_must_pass || setup.cause == Cause::stopped) return setup;
      journal_.notice(setup.problem + "; the agent starts all the same, since its work may be the cause");
    }
    if (tree_.is_asked_to_stop()) return {Stage::setup, Cause::stopped, 0, "it was stopped before it began"};
    if (!plan_.agent) return run_each(Stage::verify, &RepositorySettings::verify);
    if (is_pass(plan_.kind)) return get_answer();
    outpost_.expect_work();
    Ending ending = work(read_file(directory_.prompt()));
    // A stop has little time, so close-out fetches its work.
    if (ending.cause != Cause::stopped) outpost_.fetch();
    return ending.is_clean() && ending.problem.empty() ? commit_leftovers() : ending;
  }

  fs::path own_files() const { return ProjectPaths{plan_.root}.setup_files(plan_.slot); }
  fs::path hooks_of(const Bench& bench) const {
    return setup_hooks({plan_.root}, plan_.slot, bench.plan.path);
  }

  Ending run_command(Stage stage, const Bench& bench, const Strings& argv, const std::string& shown) {
    journal_.add(event::Step{stage, shown});
    const auto log = std::make_shared<CommandLog>(CommandLog{open_for_appending(directory_.log(stage))});
    log->file.write_all(fmt::format("$ {}\n", mask_secrets(shown)));
    const Tree::Exit exit =
        gateway_.run({.program = {argv, bench.worktree.path(), env_},
                      .out = [log](std::string_view bytes) { log->write(log->secrets.pass(bytes)); },
                      .deadline = Deadline{plan_.limits.check_time}},
                     stage == Stage::setup ? plan_.setup_passage : plan_.verify_passage);
    log->write(log->secrets.finish());
    Ending ending{stage, exit.cause, exit.code};
    if (ending.is_clean()) return ending;
    const std::string how = exit.cause == Cause::out_of_time
                                ? fmt::format("did not finish within {} (limits.check_time)",
                                              format_duration(plan_.limits.check_time))
                            : exit.cause == Cause::exited ? fmt::format("failed with exit code {}", exit.code)
                                                          : "was stopped";
    const std::string where = (bench.plan.path == "." ? "" : " in " + bench.plan.path) +
                              (stage == Stage::verify ? " on " + abbreviated(bench.plan.commit) : "");
    ending.problem = mask_secrets(
        stage == Stage::commit ? fmt::format("the commit of the agent's uncommitted files {}{}", how, where)
                               : fmt::format("the {} command `{}` {}{}", name_of(stage), shown, how, where));
    ending.output = log->excerpt.text();
    return ending;
  }

  Ending run_each(Stage stage, Strings RepositorySettings::* commands) {
    for (const Bench& bench : benches_) {
      for (const std::string& command : bench.plan.listed ? bench.plan.*commands : Strings{}) {
        if (stage == Stage::setup) env_["DRUDGE_HOOKS"] = hooks_of(bench);
        Ending ending = run_command(stage, bench, {"sh", "-c", command}, command);
        if (stage == Stage::setup) extend_path();
        if (!ending.is_clean()) return ending;
      }
    }
    return {stage};
  }

  void extend_path() {
    Strings folders = lines(read_plain_file(own_files() / "path", MiB));
    std::erase(folders, "");
    if (folders.empty()) return;
    // Only a sandbox knows its own PATH.
    if (!sandbox_.is_isolated()) folders.push_back(variable("PATH").value_or("/usr/bin:/bin"));
    env_[sandbox_.is_isolated() ? relay::path_front : "PATH"] = join(folders, ":");
  }

  Ending set_up() {
    leftovers_.assign(benches_.begin(), benches_.end());
    if (std::ranges::all_of(benches_, [](const Bench& bench) { return bench.plan.setup.empty(); }))
      return {Stage::setup};
    empty_directory(own_files());
    for (const Bench& bench : benches_) fs::create_directories(hooks_of(bench));
    write_file(env_["DRUDGE_PATH"] = own_files() / "path", "");
    for (Leftovers& leftovers : leftovers_) leftovers.before_setup();
    Ending ending = run_each(Stage::setup, &RepositorySettings::setup);
    // What setup left running would keep its network, and could change files under the host's hands.
    if (sandbox_.is_isolated()) gateway_.end_all();
    if (plan_.agent && !is_pass(plan_.kind) && ending.cause != Cause::stopped) outpost_.fetch();
    for (Leftovers& leftovers : leftovers_) leftovers.after_setup();
    for (const Bench& bench : benches_) use_hooks(bench);
    return ending;
  }

  // Hooks that setup installed apply to this worktree alone, and leave the user's own as they are.
  void use_hooks(const Bench& bench) {
    const fs::path hooks = hooks_of(bench);
    if (!fs::is_directory(hooks) || fs::is_empty(hooks)) return;
    const fs::path settings =
        below(ProjectPaths{plan_.root}.shown(plan_.slot) / "hooks", bench.plan.path) / "gitconfig";
    fs::create_directories(settings.parent_path());
    bench.worktree.origin().run(
        {"config", "--file", settings, "core.hooksPath", path_inside(plan_.sandbox, hooks)});
    std::set<fs::path> names{bench.worktree.git_directory()};
    if (sandbox_.is_isolated()) names.insert(below(agent_directory(plan_.sandbox), bench.plan.path) / ".git");
    for (const fs::path& name : names)
      add_git_setting(env_, fmt::format("includeIf.gitdir:{}.path", name.string()), settings);
  }

  Ending work(std::string prompt) {
    std::map<std::string, Provided> provided;
    for (const Leftovers& leftovers : leftovers_) {
      if (!leftovers.provided().empty()) provided[leftovers.bench().plan.path] = leftovers.provided();
    }
    directory_.write_provided(provided);
    AgentRequest request = agent_request(plan_, std::move(prompt), agent_environment(plan_, env_));
    request.scratch = directory_.scratch();
    make_private_directory(request.scratch);
    for (const Bench& bench : benches_) {
      request.git_dirs.insert(request.git_dirs.end(),
                              {bench.worktree.git_directory(), bench.worktree.common_directory()});
    }
    journal_.add(event::Step{Stage::agent, plan_.agent->harness.name});
    return run_agent(plan_, request, gateway_, directory_, journal_, allowance_, harness_);
  }

  // An answer of the wrong form is asked for once more, in the same conversation if the harness can resume
  // it.
  Ending get_answer() {
    std::string prompt = read_file(directory_.prompt());
    mark_untouched(directory_);
    for (bool is_last = false;; is_last = true) {
      Ending ending = work(prompt);
      if (!ending.is_clean() || !ending.problem.empty()) return ending;
      const Reading reading = read_answer(directory_, plan_);
      if (reading.complaint.empty()) {
        replace_file(answer_file(directory_), reading.answer.text);
        return ending;
      }
      if (is_last)
        return {Stage::agent, Cause::exited, 0, "its answer was of no use, twice: " + reading.complaint};
      journal_.notice("its answer is of no use, so it is asked once more: " + reading.complaint);
      const Digest& digest = journal_.digest();
      if (!digest.conversation.empty() &&
          Harness{plan_.agent->harness}.describe().resume != ResumeAbility::none) {
        plan_.agent->resume = Resume{digest.conversation, digest.state};
        prompt = answer_rules(plan_.kind);
      }
      prompt += fmt::format("\nYour last answer could not be used: {}. Give the whole answer again.\n",
                            reading.complaint);
    }
  }

  Ending commit_leftovers() {
    journal_.add(event::Step{Stage::commit});
    for (const Leftovers& leftovers : leftovers_) {
      if (const Strings marked = leftovers.unresolved(); !marked.empty()) {
        return {Stage::commit, Cause::exited, 1, "conflict markers are left in " + list_some(marked)};
      }
      if (leftovers.stage_them()) {
        outpost_.send();
        outpost_.expect_work();
        Ending ending = run_command(Stage::commit, leftovers.bench(),
                                    leftovers.commit_command(plan_.agent->leftovers_message), "git commit");
        if (ending.cause != Cause::stopped) outpost_.fetch();
        if (!ending.is_clean()) return ending;
        if (sandbox_.is_isolated() && &leftovers != &leftovers_.back()) gateway_.end_all();
      }
    }
    return {Stage::commit};
  }

  const RunDirectory& directory_;
  const PluginPath& plugins_;
  Tree& tree_;
  Journal& journal_;
  Allowance& allowance_;
  HarnessProcess& harness_;
  Plan plan_;
  Sandbox sandbox_;
  Gateway gateway_;
  Outpost outpost_;
  Environment env_;
  std::vector<Bench> benches_;
  std::vector<Leftovers> leftovers_;
};

}  // namespace

Ending run_stages(const RunDirectory& directory, const Plan& plan, const PluginPath& plugins, Tree& tree,
                  Allowance& allowance, HarnessProcess& harness, const std::function<void()>& await_release) {
  const Stopwatch stopwatch;
  Journal journal{directory};
  Ending ending;
  try {
    // The search of every process on the machine takes about as long as loading the sandbox.
    auto strays = std::async(std::launch::async, [&] {
      if (plan.earlier_session) end_strays(*plan.earlier_session);
    });
    Stages stages{directory, plan, plugins, tree, journal, allowance, harness};
    journal.add(event::Step{Stage::workspace});
    strays.get();
    await_release();
    ending = stages.run();
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    // A shutdown ends git too, and that is no fault of the Task's.
    tree.throw_if_interrupted();
    ending = {journal.digest().stage, Cause::error, outside_failure, mask_secrets(full_text(error))};
  }
  journal.flush();
  ending.elapsed = stopwatch.elapsed();
  return ending;
}

}  // namespace drudge
