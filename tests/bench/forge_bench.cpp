// What a poll costs of GitHub's quota, counted by the stand-in.
#include <algorithm>

#include "forge/hosted.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("a hundred unchanged pull requests cost at most 5 requests for each poll") {
  if (!variable("DRUDGE_TEST_FORGES")) {
    WARN("SKIPPED: the cost of a poll, since DRUDGE_TEST_FORGES is not set");
    return;
  }
  const Hosted world{"github"};
  world.as_maintainer("main",
                      "for i in $(seq 100); do git switch -qC b$i origin/main; echo $i > $i; git add .; git "
                      "commit -qm $i; done; git push -q --all");
  for (int i = 1; i <= 100; ++i)
    world.ok(
        {"pr", "track", std::to_string(world.forge.open_pull("maintainer", fmt::format("b{}", i), "Work"))});
  for (const Seen& pull : world.forge.pulls()) world.pass(pull);
  world.sync_until_true(
      [&] { return world.sql("SELECT count(*) FROM tasks WHERE phase = 'awaiting_decision'") == "100"; });
  world.sync_until_true([&] { return world.sync()["changed"] == "[]"; });

  constexpr int polls = 3;
  const std::size_t before = world.forge.requests().size();
  for (int i = 0; i < polls; ++i) world.sync();
  const Strings all = world.forge.requests();
  const auto counted = std::count_if(all.begin() + static_cast<std::ptrdiff_t>(before), all.end(),
                                     [](const std::string& request) { return !request.ends_with("(free)"); });
  fmt::print(
      "a poll of 100 unchanged pull requests: {:.1f} requests against the quota (at most 5), {:.1f} in all\n",
      static_cast<double>(counted) / polls, static_cast<double>(all.size() - before) / polls);
  CHECK(counted <= 5L * polls);
}
