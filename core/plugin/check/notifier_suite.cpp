// What holds for every notifier.
#include "plugin/call.hpp"
#include "plugin/check/suite.hpp"
#include "plugin/notifier.hpp"

namespace drudge::conformance {
namespace {

struct Problems {
  bool for_people = false;
  std::map<std::string, std::string> problems;
};
BOOST_DESCRIBE_STRUCT(Problems, (), (for_people, problems))

void check_description(const Trial& trial, const Options& options) {
  const auto described =
      ask<Problems>(trial.plugin, trial.plugin.table<drudge_notifier>(DRUDGE_NOTIFIER).describe,
                    json::Value(json::Object{{"options", json::from(options)}}), 10s);
  for (const auto& [name, problem] : described.problems) {
    expect(options.contains(name),
           fmt::format("it has a problem with {}, which is none of its options", name));
    expect(!problem.empty(), fmt::format("its problem with {} has no words", name));
  }
}

std::string describes_itself(const Trial& trial) {
  const Options defaults = checked_options(trial.plugin, {}, "options");
  check_description(trial, defaults);
  for (const auto& [name, value] : defaults) {
    if (!value.text.starts_with('"')) continue;
    trial.at("with odd text as its option " + name);
    Options odd = defaults;
    odd[name] = {json::encode(std::string{awkward_text})};
    check_description(trial, odd);
  }
  return {};
}

Notifier notifier_of(const Trial& trial) {
  return {trial.plugin, trial.options(), "options", fs::current_path()};
}

std::string takes_the_options(const Trial& trial) {
  if (trial.given.options.empty()) throw Skipped{"needs --option"};
  return notifier_of(trial).is_for_people() ? "it is for people" : "it is for programs";
}

std::string sends(const Trial& trial) {
  if (!trial.given.live) throw Skipped{"needs --live, and sends two"};
  const Notifier notifier = notifier_of(trial);
  trial.at("with only a text");
  notifier.send({{Occasion::test, "check:plain:" + iso(now()), "A check of a drudge plugin"}, now()}, 30s);
  trial.at("with every key, and odd text");
  notifier.send({{Occasion::test, "check:odd:" + iso(now()), awkward_text, TaskId{"T-1"}, "agent"},
                 now(),
                 "http://127.0.0.1:3737/#/task/T-1"},
                30s);
  return {};
}

}  // namespace

Suite notifier_suite() {
  return {{"it describes itself, whatever its options hold", describes_itself},
          {"it takes the options", takes_the_options},
          {"it sends notifications", sends}};
}

}  // namespace drudge::conformance
