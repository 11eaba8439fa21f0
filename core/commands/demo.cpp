// demo
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/task_view.hpp"
#include "config/embedded.hpp"
#include "config/toml.hpp"

namespace drudge {
namespace {

constexpr std::string_view broken_code = R"(slug() {
  printf '%s' "$1" | tr ' ' '-'
}
)";

constexpr std::string_view test = R"sh(. ./slug.sh
expect() {
  [ "$(slug "$1")" = "$2" ] || { echo "FAIL: slug '$1' gave '$(slug "$1")', not '$2'"; exit 1; }
}
expect 'Hello World' hello-world
expect 'Wait, what?' wait-what
echo 'All tests pass.'
)sh";

struct Demo {
  std::string agent;
  bool keep = false;
};
BOOST_DESCRIBE_STRUCT(Demo, (), (agent, keep))

struct Told {
  std::string agent;
  TaskId task_id;
  Status status{};
  Strings steps;
  std::optional<fs::path> directory;
  fs::path database;

  int exit_code() const { return status == Status::done ? 0 : 1; }
};
BOOST_DESCRIBE_STRUCT(Told, (), (agent, task_id, status, steps, directory, database))

void make_project(const fs::path& root, const std::string& agent) {
  fs::create_directories(root);
  write_file(root / "slug.sh", broken_code);
  write_file(root / "test.sh", test);
  std::string settings = fmt::format(
      "[[repositories]]\nverify = [\"sh test.sh\"]\n\n[merge]\npolicy = \"manual\"\n\n[agent]\nharness = "
      "{}\n",
      toml_literal(json::from(agent.empty() ? "scripted" : agent)));
  if (agent.empty()) {
    const fs::path script = root.parent_path() / "agent.sh";
    write_file(script, embedded::demo_agent());
    settings += fmt::format("\n[agents.scripted]\nplugin = \"command\"\nargv = {}\n",
                            toml_literal(json::from(Strings{"sh", script})));
  }
  write_file(ProjectPaths{root}.settings(), settings);
  const Git git{root};
  git.run({"init", "--quiet", "--initial-branch=main"});
  git.run({"config", "user.name", "drudge demo"});
  git.run({"config", "user.email", "demo@localhost"});
  git.run({"config", "commit.gpgsign", "false"});
  git.run({"add", "."});
  git.run({"commit", "--quiet", "--message", "feat: make slugs"});
}

// Runs real commands in a scratch project, and says what they do.
class Story {
 public:
  Story(Context& outer, const fs::path& root, Told& told)
      : told_{told}, root_{root}, inner_{caller_in(outer, root, told.database)} {}

  void say(const std::string& text, Tone tone = Tone::attention) {
    told_.steps.push_back(text);
    inner_.caller().progress({{text, tone}});
  }

  json::Object run(const std::string& name, const json::Object& parameters, const std::string& shown) {
    say(fmt::format("$ drudge {} {}", name, shown), Tone::strong);
    return find_command(name)->run(inner_, parameters).data;
  }

  std::string test_result() const {
    return first_line(run_program({{"sh", "test.sh"}, root_, current_environment()}, Deadline{1min}).out);
  }

 private:
  static Caller caller_in(Context& outer, const fs::path& root, const fs::path& ledger) {
    Caller caller = outer.caller();
    caller.directory = root;
    caller.ledger = ledger;
    caller.project.clear();
    return caller;
  }

  Told& told_;
  fs::path root_;
  Context inner_;
};

void tell(Story& story, const fs::path& root, Told& told) {
  story.say(fmt::format("This is a scratch repository, {}, whose test fails:", root.string()));
  story.say("  " + story.test_result(), Tone::plain);
  story.say(told.agent == "scripted"
                ? "The agent is a bundled script, not a model, so this costs nothing. All else is the real "
                  "pipeline."
                : fmt::format("The agent is your own {}, at its usual cost.", told.agent));
  const std::string title = "Fix slug.sh so that test.sh passes";
  auto task = json::to<TaskView>(story.run("run", {{"title", title}}, shell_words({title})));
  told.task_id = task.id;
  told.status = task.status;
  if (task.phase != Phase::awaiting_decision)
    return story.say(fmt::format("{} ended in {}: {}", task.id, name_of(task.status), task.reason),
                     Tone::bad);
  if (task.attempts > 1)
    story.say("The agent said that it was done, but the check disagreed, so the output went back to it.");
  story.say(fmt::format("The check passed on the exact commit. {} is in REVIEW: only a decision merges it.",
                        task.id));
  story.say(std::string{trim(
                story.run("task diff", {{"id", task.id.text}}, task.id.text).at("content").get_string())},
            Tone::plain);
  task = json::to<TaskView>(story.run("task decide",
                                      {{"ids", json::from(Strings{task.id.text})}, {"decision", "accept"}},
                                      task.id.text + " accept"));
  told.status = task.status;
  story.say(
      fmt::format("{} is {}: {}. On main, the test now says:", task.id, name_of(task.status), task.reason));
  story.say("  " + story.test_result(), Tone::plain);
}

Told demo(Context& context, const Demo& given) {
  TemporaryDirectory scratch{"drudge-demo"};
  const fs::path root = scratch.path() / "slugs";
  Told told{
      .agent = given.agent.empty() ? "scripted" : given.agent,
      .database = context.caller().ledger.empty() ? scratch.path() / "ledger.sqlite" : context.ledger_file()};
  make_project(root, given.agent);
  Story story{context, root, told};
  tell(story, root, told);
  if (given.keep || told.status != Status::done) {
    scratch.keep();
    told.directory = root;
  }
  return told;
}

void render_demo(Page& page, const Told& told) {
  if (told.directory)
    page.line(fmt::format("It is kept. Look at it with: {}",
                          shell_words({"drudge", "-C", *told.directory, "--db", told.database, "task", "show",
                                       told.task_id.text})));
  if (told.status == Status::done)
    page.line(
        Cell{"That is the whole loop. In a repository of your own, start with: drudge init", Tone::good});
}

}  // namespace

void add_demo(Commands& commands) {
  commands.push_back(
      define({.name = "demo",
              .help = "Take a failing test to a merged fix in a scratch repository, and narrate it",
              .effects = Effects::writes,
              .parameters = {{"agent", "Use this harness of yours rather than the scripted agent"},
                             {"keep", "Keep the scratch repository and its ledger"}},
              .local_only = true,
              .survives_bad_settings = true,
              .narrates = true},
             demo, render_demo));
}

}  // namespace drudge
