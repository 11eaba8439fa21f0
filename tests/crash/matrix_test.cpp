// The crash matrix (docs/testing.md). DRUDGE_TEST_CELLS is how many cells of each test are tried, or "all",
// and DRUDGE_TEST_SEED chooses them. DRUDGE_TEST_ONLY keeps those whose name holds that text.
#include <algorithm>
#include <iostream>
#include <random>
#include <set>

#include "crash/journey.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const Route by_commands{.name = "commands", .stumbles = true, .base_moves = true};
const Route by_daemon{.name = "daemon", .has_daemon = true};
const Route in_warm_drudger{.name = "warm", .has_daemon = true, .is_warm = true};
const Route on_forge{.name = "forge", .has_daemon = true, .has_forge = true};
const Route on_forge_by_commands{.has_forge = true};
const Route in_sandbox{.name = "sandbox", .has_sandbox = true, .stumbles = true};
const Route in_container{.name = "engine", .has_sandbox = true};

Strings named_points(const std::string& route) {
  Strings points;
  for (const std::string& line : lines(read_file(DRUDGE_SOURCE_DIR "/tests/crash/points.txt"))) {
    if (line.empty() || line.starts_with('#')) continue;
    const Strings columns = split(line, '|');
    if (contains(split(trim(columns.at(1)), ' '), route)) points.emplace_back(trim(columns.at(0)));
  }
  return points;
}

std::vector<Passed> rehearse(const Route& route) {
  Journey journey{route};
  journey.travel();
  return journey.trap().trace();
}

struct Cell {
  Blow blow;
  // A process that lived in the rehearsal may have ended by itself, and a call that only looks may not be
  // needed.
  bool may_miss = false;
  // Sets a trap of the forge's own, in place of the blow.
  std::function<void(const TestForge&)> arm;
};

void try_cells(const Route& route, const std::string& title, std::vector<Cell> cells) {
  const std::size_t total = cells.size();
  const auto name = [](const Cell& cell) { return cell.blow.point + ": " + cell.blow.harm; };
  const std::string only = variable("DRUDGE_TEST_ONLY").value_or("");
  std::erase_if(cells, [&](const Cell& cell) { return !contains(name(cell), only); });
  REQUIRE(!cells.empty());
  if (const std::string most = variable("DRUDGE_TEST_CELLS").value_or("4"); most != "all") {
    std::ranges::shuffle(cells, std::mt19937{std::stoul(variable("DRUDGE_TEST_SEED").value_or("4"))});
    cells.resize(std::min(cells.size(), std::stoul(most)));
  }
  std::map<std::string, int> tally;
  for (const Cell& cell : cells) {
    INFO("the cell is \"" << name(cell) << '"');
    // One that fails must not hide the rest.
    CHECK_NOTHROW([&] {
      Journey journey{route, cell.blow};
      if (cell.arm) cell.arm(journey.forge());
      journey.travel();
      const bool has_struck = cell.arm ? journey.forge().has_misbehaved() : journey.trap().has_struck();
      CHECK((has_struck || cell.may_miss));
      ++tally[has_struck ? cell.blow.harm : "missed"];
      if (journey.resumes() > 0) ++tally["resumed by a person"];
    }());
  }
  CHECK(tally["missed"] <= std::max<int>(3, std::ssize(cells) / 5));
  std::cout << fmt::format("{}: {} of {} cells", title, cells.size(), total);
  for (const auto& [harm, count] : tally) std::cout << fmt::format(", {} {}", harm, count);
  std::cout << '\n' << std::flush;
}

void kill_at_each_point(const Route& route, const std::set<std::string>& kinds) {
  const std::vector<Passed> trace = rehearse(route);
  const Strings points = named_points(route.name);
  Strings passed;
  Strings unnamed;
  for (const Passed& each : trace) {
    if (each.point.starts_with("called ")) continue;
    passed.push_back(each.point);
    if (!contains(points, action_of(each.point))) unnamed.push_back(each.point);
  }
  std::vector<Cell> cells;
  std::set<std::string> victims;
  Strings unreached;
  for (const std::string& point : points) {
    const auto found = std::ranges::find(trace, point, &Passed::point);
    if (found == trace.end()) {
      unreached.push_back(point);
      continue;
    }
    // With one kind alive, that is all of them.
    cells.push_back({{point, found->living.size() == 1 ? found->living.front() : std::string{harm::all}}});
    for (const std::string& kind : found->living) {
      if (found->living.size() > 1) cells.push_back({{point, kind}, true});
      victims.insert(kind);
    }
    if (point.starts_with("ran "))
      cells.push_back({{"called " + point.substr(4), std::string{harm::orphan}}});
  }
  {
    INFO("the rehearsal passed:\n" << join(passed, "\n"));
    CAPTURE(unnamed, unreached, victims);
    REQUIRE((unnamed.empty() && unreached.empty() && std::ranges::includes(victims, kinds)));
  }
  try_cells(route, fmt::format("kills at {} points of {}", points.size(), route.name), cells);
}

void fail_each_git_call(const Route& route, const std::string& title) {
  std::vector<Cell> cells;
  for (const Passed& passed : rehearse(route)) {
    if (passed.point.starts_with("called git "))
      cells.push_back({{passed.point, std::string{harm::failure}}, passed.point != action_of(passed.point)});
  }
  try_cells(route, title, cells);
}

}  // namespace

TEST_CASE("a task that commands drive survives a kill at each point", "[local]") {
  kill_at_each_point(by_commands, {"command", "outer", "inner", "harness", "close-out"});
}

TEST_CASE("a task that the daemon drives survives a kill at each point", "[local][daemon]") {
  kill_at_each_point(by_daemon, {"command", "daemon", "worker", "outer", "inner", "harness"});
}

TEST_CASE("a task in a warm drudger survives a kill at each point", "[local][daemon]") {
  kill_at_each_point(in_warm_drudger, {"daemon", "worker", "outer", "inner", "harness"});
}

TEST_CASE("a task on a forge survives a kill at each point", "[forge][daemon]") {
  kill_at_each_point(on_forge, {"daemon", "worker"});
}

TEST_CASE("a task in a sandbox survives a kill at each point", "[sandbox]") {
  kill_at_each_point(in_sandbox, {"command", "outer", "inner", "close-out"});
}

TEST_CASE("a task in a container survives a kill at each point", "[engine]") {
  kill_at_each_point(in_container, {"command", "outer", "inner", "close-out"});
}

TEST_CASE("a task survives the failure of each git call", "[local]") {
  fail_each_git_call(by_commands, "git failures");
}

TEST_CASE("a task that the daemon drives survives the failure of each git call", "[local][daemon]") {
  fail_each_git_call(in_warm_drudger, "git failures under the daemon");
}

TEST_CASE("a task in a sandbox survives the failure of each git call", "[sandbox]") {
  fail_each_git_call({.has_sandbox = true}, "git failures in a sandbox");
}

TEST_CASE("a task on a forge survives the failure of each git call", "[forge]") {
  fail_each_git_call(on_forge_by_commands, "git failures on a forge");
}

TEST_CASE("a task survives the failure of each request to its forge, and the loss of each write's reply",
          "[forge]") {
  Journey rehearsal{on_forge_by_commands};
  rehearsal.travel();
  std::vector<Cell> cells;
  int skip = 0;
  // git's own requests are among its calls.
  for (const std::string& request : rehearsal.forge().requests()) {
    if (contains(request, ".git/")) continue;
    cells.push_back(
        {{fmt::format("request {}, {}", skip + 1, request), "502"}, skip > 0, [skip](const TestForge& forge) {
           forge.special("failRequest", fmt::format("[{}]", skip));
         }});
    ++skip;
  }
  skip = 0;
  for (const std::string& write : rehearsal.forge().writes()) {
    cells.push_back({{fmt::format("write {}, {}", skip + 1, write), "lost reply"},
                     false,
                     [skip](const TestForge& forge) { forge.drop_reply(skip); }});
    ++skip;
  }
  try_cells(on_forge_by_commands, "forge failures", cells);
}
