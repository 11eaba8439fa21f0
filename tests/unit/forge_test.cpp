// What the core makes of a forge's addresses, text and checks.
#include "config/credentials.hpp"
#include "model/ci.hpp"
#include "model/forge_text.hpp"
#include "support/catch.hpp"

using namespace drudge;

TEST_CASE("a remote belongs to a forge only if that is its host") {
  const auto [remote, repository] = GENERATE(table<std::string, std::string>(
      {{"https://git.example.com/code/acme/api.git", "acme/api"},
       {"HTTPS://me:pass@Git.Example.com:443/code/acme/group/api/", "acme/group/api"},
       {"git@git.example.com:acme/api.git", "acme/api"},
       {"ssh://git@git.example.com:2222/acme/api", "acme/api"},
       {"https://git.example.com:8443/code/acme/api", "none"},
       {"https://git.example.com/coder/acme/api", "none"},
       {"https://git.example.com.evil.test/code/acme/api", "none"},
       {"https://git.example.com@evil.test/code/acme/api", "none"}}));
  CAPTURE(remote);
  CHECK(repository_on("https://git.example.com/code/", parse_remote(remote).value()).value_or("none") ==
        repository);
  CHECK(!parse_remote("/srv/git/api.git"));
}

TEST_CASE("only what a reader of the page sees is kept") {
  CHECK(visible_text("a<!-- hidden\r\nlines -->b\r\n[//]: # (hidden)\nc\u200B\U000E0041<!-- never closed") ==
        "ab\n\nc");
  CHECK(visible_text("```html\n<!-- shown -->\n```\n<!-- ` hidden ` -->") == "```html\n<!-- shown -->\n```");
}

TEST_CASE("an agent's words ping nobody, run nothing and forge no marker") {
  const std::string text = defused(
      "`code` me@example.com @everyone (@a/b)\n  /merge\r\n\r/close\n<!-- drudge:status x claimed -->");
  CHECK(replace_all(text, "\u200B", "|") ==
        "`code` me@example.com @|everyone (@|a/b)\n  |/merge\n|/close\n<|!-- drudge:status x claimed -->");
  CHECK(!marker_in(text));
  CHECK(marker_in(marked(std::string(900, 'x'), "reply 1", 100)) == "reply 1");
  CHECK(marked(std::string(900, 'x'), "reply 1", 100).size() <= 100);
  CHECK(!marker_in("> " + marker("reply 1")));
}

TEST_CASE("a failure is the code's, unless it names the machinery and no compiler or assertion has spoken") {
  const auto [description, log, fault] = GENERATE(table<std::string, std::string, Fault>(
      {{"", "", Fault::code},
       {"", "FAILED tests/test_billing.py::test_secret - expected 503", Fault::code},
       {"", "curl: (56) connection reset\nmain.go:3:1: undefined: x", Fault::code},
       {"", "AssertionError: ECONNRESET was not retried", Fault::code},
       {"", "npm ERR! code ETIMEDOUT", Fault::flaky},
       {"Timed out after 10m", "", Fault::flaky},
       {"", "write /tmp/x: no space left on device", Fault::infrastructure},
       {"Billing problem: the job never started", "", Fault::infrastructure}}));
  CAPTURE(description, log);
  CHECK(find_fault({.name = "ci", .state = forge::CheckState::failed, .description = description}, log) ==
        fault);
}

TEST_CASE("checks are green only when one has passed and none is awaited") {
  using forge::CheckState;
  const auto weigh = [](std::vector<forge::Check> checks, Strings required, Duration age) {
    forge::Pull pull;
    pull.checks = std::move(checks);
    pull.required_checks = std::move(required);
    return weigh_checks(pull, {}, 2min, Instant{age}).ci;
  };
  CHECK(weigh({}, {}, 1min) == Ci::waiting);
  CHECK(weigh({{"1", "a", CheckState::skipped}}, {}, 3min) == Ci::none);
  CHECK(weigh({{"1", "a", CheckState::passed}}, {"b"}, 3min) == Ci::waiting);
  CHECK(weigh({{"1", "a", CheckState::passed}}, {"a"}, 0min) == Ci::passed);
  CHECK(weigh({{"1", "a", CheckState::pending}, {"2", "b", CheckState::stopped}}, {}, 0min) == Ci::failed);
}
