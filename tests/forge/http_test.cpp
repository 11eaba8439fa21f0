// The rules of HTTP that every forge plugin keeps, against servers that say what the test tells them to.
#include <csignal>
#include <cstdlib>
#include <future>

#include "forge/rig.hpp"
#include "util/json_codec.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const std::string issues = "/api/v3/repos/owner/name/issues";
const std::string one_issue = R"([{"state": "open"}])";
const std::string job_log = "/api/v3/repos/owner/name/actions/jobs/1/logs";

struct Script {
  void answer(const std::string& route, int status, const std::string& body, const json::Object& headers = {},
              json::Object more = {}) const {
    more["status"] = status;
    more["body"] = body;
    more["headers"] = headers;
    site.special("answer", json::write(json::Array{route, more}));
  }
  void greet() const { answer("/api/v3/user", 200, R"({"login": "bot"})"); }
  std::string serve(const std::string& how, const std::string& arguments = "[]") const {
    return json::decode<std::string>(site.special(how, arguments));
  }
  Strings seen() const { return json::decode<Strings>(site.special("seen")); }
  Forge api() const { return {forge_plugin("github"), address}; }

  TemporaryDirectory scratch{"drudge-forge-test"};
  TestForge site{"scripted"};
  ForgeAddress address{site.url(), site.repository(), site.token(), {}, scratch.path() / "cache"};
};

class Variable {
 public:
  Variable(const char* name, const std::string& value) : name_{name}, before_{variable(name)} {
    setenv(name, value.c_str(), 1);
  }
  ~Variable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

}  // namespace

TEST_CASE("a next page on another origin is not asked for, and the list is not given in part") {
  const Script script;
  script.answer(issues, 200, one_issue,
                {{"link", fmt::format(R"(<{}/more>; rel="next")", script.serve("serve"))}});
  CHECK_THROWS_WITH(script.api().open_issues(), Has("does not get its token"));
  CHECK(script.seen() == Strings{issues + " with the token"});
}

TEST_CASE("a next page may be anywhere on the forge") {
  const Script script;
  script.answer(issues, 200, one_issue,
                {{"link", R"(</first?a=1,2>; rel="prev", </repositories/1?after=x>; rel="next")"}});
  script.answer("/repositories/1", 200, one_issue);
  CHECK(script.api().open_issues().size() == 2);
}

TEST_CASE("a repository that has moved is named, and not followed") {
  const Script script;
  script.answer(issues, GENERATE(301, 307), "", {{"location", "/repositories/1/issues"}});
  const ForgeFailure failure = failure_of([&] { script.api().create_issue("Title", ""); });
  CHECK(failure.is_general());
  CHECK_THAT(failure.full_text(), Has("owner/name or the forge may have moved") && Has("/repositories/1"));
  CHECK(script.seen().size() == 1);
}

TEST_CASE("a log's redirects are followed without the token, and its bytes become text") {
  const Script script;
  script.answer(job_log, 302, "", {{"location", script.serve("serve") + "/signed?signature=hidden"}});
  script.answer("/signed", 302, "", {{"location", "/stored"}});
  script.answer("/stored", 200, "bad \u00ff byte");
  CHECK(script.api().check_log("job:1") == "bad \uFFFD byte");
  CHECK(script.seen() == Strings{job_log + " with the token", "/signed", "/stored"});

  script.answer("/stored", 302, "", {{"location", "/signed"}});
  const ForgeFailure failure = failure_of([&] { script.api().check_log("job:1"); });
  CHECK_FALSE(failure.is_general());
  CHECK_THAT(failure.what(), !Has("hidden"));
}

TEST_CASE("a token that the forge repeats is in no message") {
  Script script;
  script.answer("/api/v3/user", 401, R"({"message": "the-secret-token is bad"})");
  CHECK_THROWS_WITH(script.api().whoami(), Has("[secret] is bad"));
  script.address.token = "two\nlines";
  CHECK_THROWS_WITH(script.api().whoami(), Has("line break") && !Has("lines"));
}

TEST_CASE("a page that is not the API is not taken for an empty list") {
  const Script script;
  script.answer(issues, 200, GENERATE("<html>Sign in</html>", R"({"hello": 1})", "[{"));
  CHECK(trouble_of([&] { script.api().open_issues(); }) == "unavailable");
}

TEST_CASE("a rate limit's end is read from whatever gives it, by the forge's own clock") {
  const Script script;
  const auto wait_after = [&](int status, const std::string& body, json::Object headers) {
    headers["date"] = "Sun, 09 Sep 2001 01:46:40 GMT";
    script.answer(issues, status, body, headers);
    const forge::Trouble trouble = failure_of([&] { script.api().open_issues(); }).trouble;
    return trouble.retry_at ? std::chrono::round<std::chrono::minutes>(*trouble.retry_at - now()).count()
                            : -1;
  };
  CHECK(wait_after(403, "", {{"retry-after", "120"}}) == 2);
  CHECK(wait_after(429, "", {{"retry-after", "Sun, 09 Sep 2001 01:49:40 GMT"}}) == 3);
  CHECK(wait_after(403, "", {{"x-ratelimit-remaining", "0"}, {"x-ratelimit-reset", "1000000240"}}) == 4);
  CHECK(wait_after(403, R"({"message": "You have exceeded a secondary rate limit"})", {}) == 1);
  CHECK(wait_after(403, R"({"message": "Not for you"})", {{"x-ratelimit-remaining", "7"}}) == -1);
}

TEST_CASE("a private authority is trusted only when it is named, and a proxy never sees the token") {
  Script script;
  script.greet();
  script.address.url = script.serve("serveTls", json::encode(Strings{script.scratch.path()}));
  CHECK_THAT(failure_of([&] { script.api().whoami(); }).hint(), Has("ca_file"));
  CHECK(script.seen().empty());

  script.address.ca_file = script.scratch.path() / "ca.pem";
  const Variable proxy{"https_proxy", script.serve("serveTunnels")};
  for (const char* spared : {"example.invalid", "127.0.0.1"}) {
    const Variable exceptions{"no_proxy", spared};
    CHECK(script.api().whoami() == "bot");
  }
  CHECK(script.seen() == Strings{"CONNECT", "/api/v3/user with the token", "/api/v3/user with the token"});
}

TEST_CASE("calls that share a cache send one request at a time") {
  const Script script;
  script.answer("/api/v3/user", 200, R"({"login": "bot"})", {}, {{"delay", 100}});
  const Forge api = script.api();
  std::array<std::future<std::string>, 4> calls;
  for (auto& call : calls) call = std::async(std::launch::async, [&] { return api.whoami(); });
  for (auto& call : calls) CHECK(call.get() == "bot");
  CHECK(script.site.special("busiest") == "1");
}

TEST_CASE("the cache is private and bounded, and survives damage") {
  const Script script;
  script.answer("/api/v3/user", 200, R"({"login": "bot"})", {{"etag", "\"1\""}});
  script.api().whoami();
  CHECK(fs::status(script.address.cache).permissions() == fs::perms::owner_all);
  for (const auto& entry : fs::directory_iterator{script.address.cache}) write_file(entry, "{\"etag\": ");
  const fs::path old = script.address.cache / "entry-old";
  write_file(old, "");
  fs::resize_file(old, 100 * MiB);
  fs::last_write_time(old, fs::last_write_time(old) - 1h);
  CHECK(script.api().whoami() == "bot");
  CHECK_FALSE(fs::exists(old));
  script.answer("/api/v3/user", 304, "");
  CHECK(script.api().whoami() == "bot");
}

TEST_CASE("a watch can keep a call from being made") {
  const Script script;
  const Forge api{forge_plugin("github"), script.address, {.before = [] { throw Conflict{"not now"}; }}};
  CHECK_THROWS_AS(api.whoami(), Conflict);
  CHECK(script.seen().empty());
}

TEST_CASE("a held reply keeps its client waiting after the write is done") {
  Rig rig{"gitlab"};
  rig.site.hold_reply();
  const std::string post = fmt::format(
      "curl --silent --header 'Private-Token: {}' --data '{{\"title\": \"Held\"}}' "
      "{}/api/v4/projects/7/issues",
      rig.site.token(), rig.site.url());
  const pid_t client =
      spawn({{"sh", "-c", "exec " + post}, {}, select(current_environment(), {"PATH"})}, {0, 1, 2});
  eventually([&] { return rig.site.has_misbehaved(); });
  CHECK(rig.site.issues().at(0).title == "Held");
  kill(client, SIGTERM);
  CHECK(wait_for(client) == 128 + SIGTERM);
}
