// What holds for every deployment plugin.
#include "plugin/check/troubles.hpp"
#include "plugin/platform.hpp"
#include "util/endpoint.hpp"
#include "util/json_codec.hpp"

namespace drudge::conformance {
namespace {

Platform platform_of(const Trial& trial) try {
  return {trial.plugin, trial.options(), "options"};
} catch (const json::BadValue&) {
  throw Skipped{"needs options that it takes"};
}

std::string describes_itself(const Trial& trial) try {
  const std::string url = Platform{trial.plugin, trial.options(), "options"}.public_url();
  expect(url.starts_with("https://") && parse_endpoint(url), "its public_url is no https:// address");
  return {};
} catch (const json::BadValue& error) {
  throw Invalid{error.what(), Hint{error.hint().empty() ? "give it with --option NAME=VALUE" : error.hint()}};
}

std::string tells_of(const Trial& trial, const Refusing& server) {
  const Platform platform = platform_of(trial);
  const PlatformAddress address{serve_status(server.status), "dummy-token"};
  expect_trouble(trial, "find", server.kind, [&] { platform.find(address, {std::string(40, 'a')}); });
  expect_trouble(trial, "log", server.kind, [&] { platform.log(address, "1"); });
  return {};
}

std::string finds_a_deployment(const Trial& trial) {
  if (trial.given.url.empty()) throw Skipped{"needs --url, --commit and --token-env"};
  const Platform platform = platform_of(trial);
  const PlatformAddress address{trial.given.url, trial.given.token};
  trial.at("in find");
  expect(!platform.find(address, {std::string(40, 'f')}), "it found one for a commit that does not exist");
  const auto found = platform.find(address, {trial.given.commit});
  expect(found && !found->id.empty(), "it found none with an id for " + trial.given.commit);
  expect(found->state != DeploymentState::awaited && found->state != DeploymentState::unknown,
         "its state is not building, live, failed or skipped");
  trial.at("in log");
  expect(found->state != DeploymentState::failed || !platform.log(address, found->id).empty(), "it is empty");
  return fmt::format("{} is {}", found->id, name_of(found->state));
}

}  // namespace

Suite deployment_suite() {
  Suite suite{{"it describes itself, and takes the options", describes_itself}};
  for (const Refusing& server : refusing_servers)
    suite.push_back({server.name, [server](const Trial& trial) { return tells_of(trial, server); }});
  suite.push_back({"it finds a commit's deployment", finds_a_deployment});
  return suite;
}

}  // namespace drudge::conformance
