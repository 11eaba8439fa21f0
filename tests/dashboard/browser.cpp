#include "dashboard/browser.hpp"

namespace drudge::testing {

Program browser_script(const World& world, const std::string& name) {
  const auto node = find_program("node", current_environment());
  const auto chromium = find_program("chromium", current_environment());
  const auto modules = variable("DRUDGE_TEST_BROWSER");
  if (!node || !chromium || !modules)
    FAIL("this needs node, chromium and DRUDGE_TEST_BROWSER; run scripts/test");
  return {
      {*node, fs::path{DRUDGE_SOURCE_DIR} / "tests" / "dashboard" / name},
      world.cwd,
      overlay(world.env, {{"NODE_PATH", *modules}, {"CHROMIUM", *chromium}, {"PROGRAM", World::program()}})};
}

void browse(const World& world, const std::string& name) {
  world.ok({"-C", world.scratch(), "daemon", "start", "--port", "0"});
  const Finished finished = run_program(browser_script(world, name), Deadline{15min});
  if (!finished.ok()) FAIL(name << ": " << finished.out << finished.err);
}

}  // namespace drudge::testing
