// The acp harness: with the real `opencode acp`, and with the test in the agent's place.
#include "harness/transcript.hpp"
#include "support/harness_run.hpp"
#include "support/real_agent.hpp"
#include "support/world.hpp"
#include "util/json_codec.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

constexpr std::string_view opencode_table = R"(
[agents.mine]
plugin = "acp"
argv = ['{{program}}', "acp"]
env = ['OPENCODE_PERMISSION={"bash": "ask", "edit": "ask", "webfetch": "ask", "task": "deny"}']
model = "scripted/usual"
mode = "build"
read_only = true
variables = ["OPENCODE_*"]
hosts = ['{{url}}']
state = ["~/.local/share/opencode"]
settings = ["~/.config/opencode/opencode.json"]
logins = ["~/.local/share/opencode/auth.json"]
)";

void merge_with_opencode(const std::string& backend) {
  const RealAgent agent{
      "opencode",
      {{runs("git mv README.md halfway.txt"), runs("git status && ln -s halfway.txt denied.txt")},
       {says("The first try is done.")},
       {writes("opencode", "whole.txt"), runs("sort -o sorted.txt halfway.txt"), says("Whole.")}}};
  const fs::path file = agent.home() / ".config/opencode/opencode.json";
  json::Value settings = json::parse(read_file(file));
  json::Value& provider = settings.at("provider").at("scripted");
  // opencode reports the cost only of a model whose context it knows.
  provider.at("models").at("usual").as_object()["limit"] =
      json::parse(R"({"context": 200000, "output": 8000})");
  settings.at("model") = "scripted/unpriced";
  write_file(file, json::write(settings));

  World world;
  world.set_settings(
      fmt::format("agent = {{harness = 'mine', permissions = 'edit', allow_commands = "
                  "['sort']}}\nsandbox.backend = '{}'\n"
                  "[[repositories]]\nverify = ['ls whole.txt']",
                  backend));
  world.sh("git commit -qam Settings");
  world.adopt(agent.environment());
  write_file(world.home() / "config.toml",
             replace_all(replace_all(opencode_table, "{{program}}", agent.program().native()), "{{url}}",
                         provider.at("options").at("baseURL").as_string().c_str()));

  const Answer task = world.run("Rename the README");
  INFO(task.out << task.err << world.drudge({"task", "runlog", "T-1"}).out);
  REQUIRE(task.state() == "REVIEW/awaiting_decision");
  CHECK(task.each("sessions", "kind") == "implement check fix check");
  CHECK(task["sessions/2/agent_session_id"] == task["sessions/0/agent_session_id"]);
  // Three replies each, of which opencode counts the tokens of only the last for a prompt.
  CHECK(task["sessions/0/cost_usd"] == "0.01143");
  CHECK(task["sessions/2/cost_usd"] == "0.01143");
  CHECK(task.each("sessions", "tokens") == "2500 0 1250 0");
  CHECK_THAT(agent.requests().back(), Has("The first try is done.") && Has("ln is not among the allowed"));
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("git ls-files") == "drudge.toml\nhalfway.txt\nsorted.txt\nwhole.txt");
}

Harness acp(Options options = {}) {
  options["argv"] = {R"(["agent"])"};
  return load_harness("acp", options);
}

// The agent's end of the pipes.
class Peer {
 public:
  explicit Peer(const AgentRequest& request = {.program = "agent",
                                               .prompt = "Work.",
                                               .workspace = "/project"},
                const Options& options = {})
      : run_{acp(options), request} {}

  // Returns what drudge writes in answer.
  std::string say(const std::string& line) {
    run_.input().clear();
    seen.add(run_.read(Channel::out, line));
    return run_.input();
  }
  std::string result(const std::string& value) {
    return say(fmt::format(R"({{"id":{},"result":{}}})", ++id_, value));
  }
  void error(int code, const std::string& text) {
    say(fmt::format(R"({{"id":{},"error":{{"code":{},"message":"{}"}}}})", ++id_, code, text));
  }
  void update(const std::string& type, const std::string& fields, const std::string& session = "S") {
    say(fmt::format(
        R"({{"method":"session/update","params":{{"sessionId":"{}","update":{{"sessionUpdate":"{}",{}}}}}}})",
        session, type, fields));
  }
  void text(const std::string& piece, const std::string& session = "S") {
    update("agent_message_chunk", R"("content":{"type":"text","text":)" + json::encode(piece) + "}", session);
  }
  std::string greet(const std::string& abilities = "{}") {
    return result(R"({"protocolVersion":1,"agentCapabilities":)" + abilities + "}");
  }
  std::string open() {
    greet();
    return result(R"({"sessionId":"S"})");
  }
  std::string ask(const std::string& fields, const std::string& options = usual_options) {
    return say(fmt::format(R"({{"id":"q","method":"session/request_permission",)"
                           R"("params":{{"toolCall":{{"toolCallId":"t{}",{}}},"options":[{}]}}}})",
                           ++tools_, fields, options));
  }
  bool may(const std::string& fields) {
    const std::string answer = ask(fields);
    REQUIRE_THAT(answer, Has(R"("id":"q")") && (Has(R"("optionId":"yes")") || Has(R"("optionId":"no")")));
    return contains(answer, "yes");
  }
  bool may_run(const std::string& script) {
    return may(R"("kind":"execute","rawInput":{"command":)" + json::encode(script) + "}");
  }
  bool may_use(const std::string& kind, const std::string& path) {
    return may(fmt::format(R"("kind":"{}","locations":[{{"path":"{}"}}])", kind, path));
  }
  void poll() { seen.add(run_.poll()); }
  std::string outcome() {
    CHECK(run_.wants_input_closed() == seen.digest.result.has_value());
    seen.add(run_.finish(0));
    return seen.outcome();
  }

  Transcript seen;

 private:
  static constexpr const char* usual_options =
      R"({"optionId":"ever","kind":"allow_always"},{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"})";

  HarnessRun run_;
  int id_ = 0;
  int tools_ = 0;
};

struct Workspace {
  Workspace() {
    fs::create_directories(path / "web/src");
    fs::create_directory_symlink(root.path(), path / "out");
    fs::create_directory_symlink("web/src", path / "deep");
    fs::create_symlink("../new", path / "dangling");
    fs::create_symlink("loop", path / "loop");
  }
  AgentRequest request(Access access) const {
    return {.program = "agent",
            .workspace = path,
            .permissions = access,
            .allowed_commands = {"cd web && npm test 2>&1", "make -j$(nproc)", "git fetch", "git push"}};
  }

  TemporaryDirectory root{"drudge-acp"};
  fs::path path = root.path() / "work";
};

AgentRequest resuming() { return {.program = "agent", .resume = Resume{"S", {R"({"cost_usd": 2})"}}}; }

}  // namespace

TEST_CASE("opencode acp merges a task through a denial and a resumed fix") { merge_with_opencode("host"); }

TEST_CASE("opencode acp does so in a sandbox, with what its options name", "[.bwrap]") {
  merge_with_opencode("bwrap");
}

TEST_CASE("acp allows a script only if every command and path in it is allowed") {
  const Workspace workspace;
  Peer peer{workspace.request(Access::edit)};
  for (const std::string& script : Strings{
           "git add -A && git commit -m 'Fix $x; (really)\n\nSee #1'",
           "cd web && npm test -- src 2>&1 | tail -5", "npm test > log.txt 2>/dev/null", "make -j$(nproc)",
           "git -C web --no-pager diff HEAD~1", "git fetch origin", "git stash push", "grep -rn '.*' web/*",
           "git checkout --ours a", "cp deep/a " + (workspace.path / "b").string()}) {
    CAPTURE(script);
    CHECK(peer.may_run(script));
  }
  for (const char* script : {"",
                             "npm install",
                             "npm testing",
                             "npm test; id",
                             "npm test & id",
                             "ls\nid",
                             "ls | sh",
                             "ls || id",
                             "ls $(id)",
                             "ls \"`id`\"",
                             "cat <(id)",
                             "(id)",
                             "echo \\>; id",
                             "ls #'\nid\n#'",
                             "echo $'\\''; id #'",
                             "ls 'open",
                             "X=1 npm test",
                             "make -j$(nproc); id",
                             "cat <<E\nx\nE",
                             "cat &>a echo ../x",
                             "ls >&../x",
                             "git push",
                             "git -C web pu''sh",
                             "git -c alias.p=push p",
                             "git config --global a.b c",
                             "git rebase -x id main",
                             "git -C .. status",
                             "git diff --output=../x",
                             "echo x > ../x",
                             "echo x >>dangling",
                             "cat < ../x",
                             "cat ../work2/x",
                             "cat ~/x",
                             "cat $HOME/x",
                             "cat {..,a}/x",
                             "cat out/x",
                             "cat none/../out/x",
                             "ls o*",
                             "ls .*/",
                             "cat loop",
                             "cp -rt.. a",
                             "rm /dev/null",
                             "npm test ../x",
                             "cd",
                             "cd -",
                             "cd ..",
                             "cd deep/../..",
                             "cd none; rm ../x"}) {
    CAPTURE(script);
    CHECK_FALSE(peer.may_run(script));
  }
  CHECK(peer.may(R"("kind":"execute","rawInput":{"command":["/bin/bash","-lc","npm test"]})"));
  CHECK(peer.may(R"("kind":"execute","rawInput":{"command":["cat","../a; b"],"cwd":"web"})"));
  CHECK_FALSE(peer.may(R"("kind":"execute","rawInput":{"command":["/bin/bash","-lc","ls; id"]})"));
  CHECK_FALSE(peer.may(R"("kind":"execute","rawInput":{"command":"ls","workdir":"out"})"));
  CHECK_FALSE(peer.may(R"("kind":"execute","title":"ls")"));
}

TEST_CASE("acp answers for each kind of tool from the Session's permissions") {
  const Workspace workspace;
  const Access access = GENERATE(Access::read_only, Access::edit, Access::full);
  CAPTURE(name_of(access));
  const bool edits = access != Access::read_only;
  const bool is_full = access == Access::full;
  Peer peer{workspace.request(access)};
  peer.open();
  CHECK(peer.may_use("read", workspace.path / "a"));
  CHECK(peer.may_run("git log -3 | head 2>/dev/null"));
  for (const char* script : {"npm test", "touch a", "ls > a", "git commit", "git diff --output=a"})
    CHECK(peer.may_run(script) == edits);
  for (const char* kind : {"edit", "delete", "move"}) CHECK(peer.may_use(kind, "web/a") == edits);
  for (const char* kind : {"read", "search", "edit"}) CHECK(peer.may_use(kind, "out/a") == is_full);
  for (const char* kind : {"fetch", "switch_mode", "other"}) CHECK(peer.may_use(kind, "a") == is_full);
  CHECK(peer.may(R"("kind":"edit")") == is_full);
  CHECK(peer.may(R"("kind":"edit","locations":[{"path":"a"}],"content":[{"type":"diff","path":"../a"}])") ==
        is_full);
  CHECK_THAT(peer.ask(R"("kind":"search")", R"({"optionId":"ever","kind":"allow_always"})"),
             Has(is_full ? "ever" : "cancelled"));

  peer.update("tool_call",
              R"("toolCallId":"x","kind":"execute","status":"completed","rawInput":{"command":"id"})");
  CHECK(contains(peer.seen.text(), "did not ask") != is_full);
}

TEST_CASE("acp joins chunks, shows each tool once, and turns down methods that it did not offer") {
  Peer peer;
  peer.say("Starting up...");
  CHECK_THAT(peer.open(), Has("session/prompt") && Has("Work."));
  peer.text("One.\n\nT");
  peer.poll();
  CHECK(peer.seen.digest.last_message == "One.");
  peer.text("wo.");
  peer.update("tool_call", R"("toolCallId":"t1","kind":"execute","status":"pending")");
  peer.update("tool_call_update", R"("toolCallId":"t1","rawInput":{"command":"ls"})");
  CHECK(peer.may(R"("title":"List")"));
  peer.update("tool_call_update",
              R"("toolCallId":"t1","status":"failed","content":[{"content":{"text":"No ls."}}])");
  CHECK_THAT(peer.say(R"({"id":3,"method":"terminal/create"})"), Has(R"("id":3)") && Has("-32601"));
  peer.say(R"({"id":99,"result":{"stopReason":"cancelled"}})");
  peer.text("Do");
  peer.text("A subagent's.", "other");
  peer.text("ne.");
  peer.result(R"({"stopReason":"end_turn",)"
              R"("usage":{"inputTokens":100,"cachedReadTokens":60,"outputTokens":5,"totalTokens":105}})");
  CHECK(peer.outcome() == "finished");
  CHECK(peer.seen.digest.result->text == "Done.");
  CHECK(peer.seen.all<event::Text>().at(1).text == "Two.");
  REQUIRE(peer.seen.all<event::Tool>().size() == 1);
  CHECK(peer.seen.all<event::Tool>()[0].input == "ls");
  CHECK_THAT(peer.seen.all<event::Notice>().at(0).text, Has("No ls."));
  CHECK(peer.seen.digest.spend.unpriced_tokens == 105);
  // This agent cannot load a conversation.
  CHECK(peer.seen.digest.conversation.empty());
}

TEST_CASE("acp loads a conversation without its history or its earlier cost") {
  Peer peer{resuming()};
  CHECK_THAT(peer.greet(R"({"loadSession":true})"), Has("session/load"));
  peer.text("Said before.");
  peer.result("null");
  for (const char* cost : {R"(2.25,"currency":"USD")", R"(2.5,"currency":"USD")", R"(400,"currency":"JPY")"})
    peer.update("usage_update", fmt::format(R"("cost":{{"amount":{}}})", cost));
  peer.result(R"({"stopReason":"end_turn"})");
  CHECK(peer.outcome() == "finished");
  CHECK(peer.seen.all<event::Text>().empty());
  CHECK(peer.seen.digest.spend.cost_usd.to_number() == 0.5);
  CHECK(json::parse(peer.seen.resume().state.text).at("cost_usd") == 2.5);

  Peer unable{resuming()};
  CHECK(unable.greet().empty());
  CHECK(unable.outcome() == "unknown_conversation");
  for (const auto& [code, outcome] : {std::pair{-32002, "unknown_conversation"}, {-32000, "auth"}}) {
    Peer lost{resuming()};
    CHECK_THAT(lost.greet(R"({"sessionCapabilities":{"resume":{}}})"), Has("session/resume"));
    lost.error(code, "No.");
    CHECK(lost.outcome() == outcome);
  }
}

TEST_CASE("acp classes an agent's errors") {
  const auto [code, text, outcome] = GENERATE(
      table<int, std::string, std::string>({{-32000, "Log in", "auth"},
                                            {-32603, "Incorrect API key", "auth"},
                                            {-32000, "Insufficient credit", "billing"},
                                            {-32603, "The usage limit has been reached", "usage_limit"},
                                            {429, "Slow down", "rate_limit"},
                                            {-32603, "Overloaded", "outage"},
                                            {-32603, "The prompt is too long", "failed"}}));
  Peer peer;
  peer.open();
  peer.error(code, text);
  CHECK(peer.outcome() == outcome);
  CHECK_THAT(peer.seen.digest.result->text, Has(text));
}

TEST_CASE("acp says why an agent did not finish") {
  Peer peer;
  std::string cause;
  SECTION("another version") {
    peer.result(R"({"protocolVersion":2})");
    cause = "version 2";
  }
  SECTION("no protocol") {
    peer.say("usage: agent [options]");
    cause = "without answering initialize: usage: agent";
  }
  SECTION("an early stop") {
    peer.open();
    peer.result(R"({"stopReason":"max_tokens"})");
    cause = "max_tokens";
  }
  SECTION("a stop at every denial") {
    peer.open();
    for (int prompt = 1; prompt <= 10; ++prompt) {
      peer.may_run("id");
      CHECK(contains(peer.result(R"({"stopReason":"end_turn"})"), "id is not among") == (prompt < 10));
    }
    cause = "kept stopping";
  }
  CHECK(peer.outcome() == "failed");
  CHECK_THAT(peer.seen.digest.result->text, Has(cause));
}

TEST_CASE("each option of acp has an effect, or is refused") {
  Peer peer{{.program = "agent"}, {{"auth_method", {R"("key")"}}, {"mode", {R"("ask")"}}}};
  CHECK_THAT(peer.greet(), Has(R"("methodId":"key")"));
  CHECK_THAT(peer.result("{}"), Has("session/new"));
  CHECK_THAT(peer.result(R"({"sessionId":"S","modes":{}})"), Has(R"("modeId":"ask")"));
  Peer fixed{{.program = "agent"}, {{"model", {R"("big")"}}}};
  fixed.open();
  CHECK(fixed.outcome() == "failed");
  CHECK_THAT(fixed.seen.digest.result->text, Has("no choice of model"));

  CHECK_FALSE((acp().describe().read_only || acp().describe().reports_cost));
  const HarnessTraits traits =
      acp({{"read_only", {"true"}}, {"reports_cost", {"true"}}, {"logins", {R"(["~/.a/b.json"])"}}})
          .describe({.env = {{"HOME", "/home/me"}}});
  CHECK((traits.read_only && traits.reports_cost));
  CHECK(traits.files.at(0).path == "/home/me/.a/b.json");
  CHECK(traits.files.at(0).inside == ".a/b.json");
  CHECK_THROWS_WITH(acp({{"state", {R"(["~/../x"])"}}}).describe(), Has("not a path below the home"));
  CHECK_THROWS_WITH(Peer({.program = "agent"}, {{"env", {R"(["KEY"])"}}}), Has("NAME=VALUE"));
  CHECK_THROWS_WITH(load_harness("acp").describe(), Has("no program is set"));
}
