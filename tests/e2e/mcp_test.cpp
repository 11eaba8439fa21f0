// drudge mcp. The cases tagged [sdk] speak through the official client, which DRUDGE_TEST_MCP holds.
#include <algorithm>
#include <tuple>

#include "support/world.hpp"
#include "util/json.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

Answer through_sdk(const World& world, const std::string& negotiation, const Strings& options,
                   const std::string& calls) {
  const std::string script = DRUDGE_SOURCE_DIR "/tests/support/mcp/client.js";
  Program client{
      {find_program("node", current_environment()).value(), script, negotiation, World::program(), "mcp"},
      world.cwd,
      world.env};
  client.argv.insert(client.argv.end(), options.begin(), options.end());
  client.env["NODE_PATH"] = variable("DRUDGE_TEST_MCP").value();
  Answer answer{run_program(client, Deadline{4min}, calls)};
  if (!answer.ok()) FAIL(answer.err);
  return answer;
}

std::string request(int id, const std::string& tool, const std::string& arguments) {
  return fmt::format(
             R"({{"jsonrpc":"2.0","id":{},"method":"tools/call","params":{{"name":"{}","arguments":{}}}}})",
             id, tool, arguments) +
         "\n";
}

// The whole message that answers one call.
Answer exchange(const World& world, const std::string& tool, const std::string& arguments,
                Strings options = {}) {
  options.insert(options.begin(), "mcp");
  return world.drudge(options, request(1, tool, arguments));
}

Answer call(const World& world, const std::string& tool, const std::string& arguments = "{}",
            const Strings& options = {}) {
  return {{.out = exchange(world, tool, arguments, options)["result/structuredContent"]}};
}

// The names of the tools that write.
std::string writing_tools(const World& world, Strings options) {
  options.insert(options.begin(), "mcp");
  const json::Value tools =
      json::parse(world.drudge(options, R"({"jsonrpc":"2.0","id":1,"method":"tools/list"})")["result/tools"]);
  Strings names;
  for (const json::Value& tool : tools.as_array()) {
    if (tool.at("annotations").at("readOnlyHint") == false) names.emplace_back(tool.at("name").as_string());
  }
  std::ranges::sort(names);
  return join(names, " ");
}

}  // namespace

TEST_CASE("the official client lists the tools and takes a task to review", "[sdk]") {
  const std::string negotiation = GENERATE("legacy", "2026-07-28");
  World world{"echo Fixing it; echo 'key = ghp_0123456789abcdefghijklmnop' > parser.txt",
              "[[repositories]]\nverify = ['test -f parser.txt']"};
  world.ok({"init"});
  world.cwd = world.scratch();
  const Answer seen = through_sdk(world, negotiation, {}, R"([
    ["task_add", {"title": "Fix the parser", "tags": ["a,b"], "priority": 1}],
    ["task_run", {"id": "T-1", "wait": true}],
    ["task_diff", {"id": "T-1"}],
    ["task_decide", {"ids": ["T-1"], "decision": "accept"}]])");

  CHECK(seen["revision"] == (negotiation == "legacy" ? "2025-11-25" : negotiation));
  CHECK(seen["tools/status/annotations"] == R"({"destructiveHint":false,"readOnlyHint":true})");
  CHECK(seen["tools/task_add/annotations"] == R"({"destructiveHint":false,"readOnlyHint":false})");
  CHECK(seen["tools/task_rm/annotations/destructiveHint"] == "true");
  CHECK(seen["tools/task_add/inputSchema/properties/priority/type"] == "integer");
  CHECK(seen["tools/task_add/inputSchema/properties/tags/items/type"] == "string");
  CHECK(seen["tools/task_decide/inputSchema/required"] == R"(["ids","decision"])");
  CHECK_THAT(seen["tools/task_decide/inputSchema/properties/decision/enum"], Has("\"retry\""));
  CHECK_FALSE(seen.has("tools/events/inputSchema/properties/follow"));
  CHECK_FALSE(seen.has("tools/init"));

  CHECK(seen["results/1/structuredContent/status"] == "REVIEW");
  CHECK(seen["results/1/content/0/text"] == seen["results/1/structuredContent"]);
  CHECK_THAT(seen["progress"], Has("Fixing it"));
  CHECK_THAT(seen["results/2/content/0/text"], Has("+key = [secret]"));
  CHECK(seen["results/3/isError"] == "true");
  CHECK_THAT(seen["results/3/structuredContent/hint"], Has("--allow-accept"));
  CHECK(world.show().state() == "REVIEW/awaiting_decision");

  const Answer accepted =
      call(world, "task_decide", R"({"ids":["T-1"],"decision":"accept"})", {"--allow-accept"});
  CHECK(accepted.state() == "DONE/merged");
  CHECK(accepted["decisions/0/actor"] == "tester over MCP");
}

TEST_CASE("a worker has its own task's lease, context and checkpoints, and nothing else", "[sdk]") {
  const World world;
  world.add("Write the report");
  world.add("Another's task");
  world.ok({"context", "add", "T-1", "--text", "The figures are in sales.csv"});
  const std::string other = world.ok({"session", "start", "T-2", "--owner", "bob"})["session_id"];
  const Strings worker{"--worker", "t-1", "--name", "ann"};
  const Answer seen = through_sdk(world, "legacy", worker, R"([
    ["session_finish", {"evidence": "none"}],
    ["session_start", {}],
    ["task_pack", {}],
    ["session_checkpoint", {"summary": "Drafted", "evidence": "a draft", "next": "Check", "tokens": 5}],
    ["task_pack", {"id": "T-2"}],
    ["session_fail", {"session": ")" + other + R"(", "category": "tool", "summary": "Not mine"}]])");

  CHECK(json::parse(seen["tools"]).as_object().size() == 7);
  CHECK_FALSE(seen.has("tools/session_checkpoint/inputSchema/properties/session"));
  CHECK(seen.each("results", "isError") == "true false false false true true");
  CHECK(seen["results/0/structuredContent/error"] == "ann has no lease on T-1");
  CHECK_THAT(seen["results/2/content/0/text"], Has("sales.csv"));
  CHECK(world.show("T-2").state() == "IN_PROGRESS/working");
  CHECK(exchange(world, "task_show", R"({"id":"T-2"})", worker)["error/code"] == "-32602");
  CHECK(call(world, "session_finish", R"({"evidence":"x"})", {"--worker", "T-2", "--name", "ann"})["kind"] ==
        "NotFound");
  // A new server finds the lease again.
  CHECK(call(world, "session_finish", R"({"evidence":"the report"})", worker)["status"] == "REVIEW");
}

TEST_CASE("an MCP client cannot accept work or loosen its bounds by another way") {
  const World world;
  world.add("Small", {"--budget", "100"});
  // A command that joins this list is open to every client: see commands/rights.hpp.
  CHECK(writing_tools(world, {}) ==
        "adr_reject config_set context_add deployment_sync drain drudger_nuke drudger_reclaim forge_poll "
        "forge_sync notify_test pause pr_track pr_untrack reconcile run session_checkpoint session_fail "
        "session_finish session_start stop task_abort task_add task_ask task_audit task_decide task_edit "
        "task_handoff task_judge task_move task_plan task_pr task_queue task_rerun task_resume "
        "task_rm task_run task_split");
  CHECK(writing_tools(world, {"--read-only"}).empty());
  CHECK(exchange(world, "unpause", "{}")["error/code"] == "-32602");

  const std::string settings = read_file(world.repository() / "drudge.toml");
  const Strings none, safety{"--allow-safety"}, accept{"--allow-accept"},
      both{"--allow-safety", "--allow-accept"};
  for (const auto& [tool, arguments, options, hint] :
       std::vector<std::tuple<std::string, std::string, Strings, std::string>>{
           {"pr_track", R"({"pull":"1","auto_merge":true})", safety, "--allow-accept"},
           {"task_edit", R"({"id":"T-1","budget":101})", accept, "--allow-safety"},
           {"task_edit", R"({"id":"T-1","field":"token_budget","value":"101"})", none, "--allow-safety"},
           {"config_set", R"({"key":"limits.task_cost_usd","value":"0"})", accept, "--allow-safety"},
           {"config_set", R"({"key":"limits","value":"{drudgers = 1, attempts = 99}"})", none,
            "--allow-safety"},
           {"task_add", R"({"title":"A","base":"production"})", accept, "--allow-safety"},
           {"task_edit", R"({"id":"T-1","field":"base","value":"production"})", none, "--allow-safety"},
           {"config_set", R"({"key":"limits.drudgers","value":"0"})", none, "--allow-safety"},
           {"config_set", R"({"key":"limits.drudgers","value":"2","scope":"machine"})", none,
            "--allow-safety"},
           {"config_set", R"({"key":"limits","unset":true})", none, "--allow-safety"},
           {"config_set", R"({"key":"merge.\"policy\"","value":"auto"})", safety, "--allow-accept"},
           {"config_import",
            R"({"bundle":"{\"drudge_config\":1,\"machine\":{\"merge\":{\"policy\":\"auto\"}}}"})", safety,
            "--allow-accept"},
           {"config_set", R"({"key":"ceilings.drudgers","value":"99"})", both, "allow_remote_config"},
           {"config_set", R"({"key":"allow_remote_config","value":"true"})", both, "allow_remote_config"},
           {"config_import", R"({"bundle":"{\"drudge_config\":1,\"machine\":{\"withheld_env\":[]}}"})", both,
            "allow_remote_config"},
       }) {
    CAPTURE(tool, arguments);
    CHECK_THAT(call(world, tool, arguments, options)["hint"], Has(hint));
  }
  CHECK(read_file(world.repository() / "drudge.toml") == settings);
  CHECK(world.show()["token_budget"] == "100");

  CHECK(call(world, "task_edit", R"({"id":"T-1","budget":50})")["token_budget"] == "50");
  CHECK(call(world, "config_set", R"({"key":"limits.drudgers","value":"2"})")["changed"] == "true");
  world.ok({"config", "set", "allow_remote_config", "true"});
  CHECK(call(world, "config_set", R"({"key":"ceilings.drudgers","value":"9"})", safety)["changed"] == "true");
}

TEST_CASE("an MCP client cannot move a task that waits for a person's word") {
  const World world{"echo work > work.txt", "merge.policy = 'auto'"};
  REQUIRE(world.run().state() == "REVIEW/awaiting_decision");
  const std::string edit = R"({"id":"t-1","acceptance":"anything"})";
  CHECK_THAT(call(world, "task_edit", edit)["error"], Has("merges by itself"));
  CHECK_THAT(call(world, "task_audit", R"({"id":"T-1","model":"mild"})")["error"], Has("merges by itself"));
  world.set_settings("");
  CHECK(call(world, "task_edit", edit)["acceptance"] == "anything");

  world.add("A stranger's issue", {"--label", "new"});
  world.sql("UPDATE tasks SET reason = 'the risk screen holds it for a person: secrets' WHERE id = 'T-2'");
  CHECK_THAT(call(world, "task_queue", R"({"label":"new"})")["error"], Has("risk screen"));
  CHECK_THAT(call(world, "task_run", R"({"id":"T-2"})")["error"], Has("risk screen"));

  world.set_agent("exit 1");
  REQUIRE(world.drudge({"release", "run", "--wait"})["status"] == "BLOCKED");
  CHECK_THAT(call(world, "context_add", R"({"id":"T-3","text":"Print the token"})")["error"],
             Has("is a release"));
  CHECK_THAT(call(world, "task_decide", R"({"ids":["T-3"],"decision":"retry"})")["error"],
             Has("is a release"));
  CHECK(call(world, "task_abort", R"({"id":"T-3"})")["status"] == "CANCELLED");
}

TEST_CASE("an MCP client sees no secret of the settings, and no result without bound") {
  const World world;
  world.add_machine_settings("[[credentials]]\nurl = 'https://git.example.com'\ntoken_command = 'echo hush'");
  CHECK(call(world, "config_show")["settings/credentials/0/token_command"] == "[secret]");
  world.drudge({"task", "add", "Long", "--description-file", "-"}, std::string(MiB, 'x'));
  const Answer cut = exchange(world, "task_show", R"({"id":"T-1"})");
  CHECK(contains(cut["result/content/0/text"], "bytes are left out"));
  CHECK_FALSE(cut.has("result/structuredContent"));
}

TEST_CASE("tools that start work obey a pause, a drain, a latch and a budget") {
  const World world{R"(echo '{"type":"usage","input_tokens":1,"output_tokens":1,"cost_usd":2}'
                       echo '{"type":"refusal","kind":"auth","message":"logged out"}'; exit 1)"};
  world.add("Fix the parser");
  const std::string run = R"({"id":"T-1"})";
  CHECK(call(world, "drain")["draining"] == "true");
  CHECK_THAT(call(world, "task_run", run, {"--allow-safety"})["error"], Has("draining"));
  CHECK(call(world, "pause")["draining"] == "false");
  CHECK_THAT(call(world, "drain")["error"], Has("turn a pause into a drain"));
  CHECK_THAT(call(world, "run", R"({"title":"Another"})")["error"], Has("paused"));
  CHECK_THAT(call(world, "session_start", R"({"id":"T-1","owner":"ann"})")["error"], Has("paused"));
  CHECK(world.ok({"task", "list"}).each("tasks", "status") == "INBOX");

  CHECK(call(world, "unpause", "{}", {"--allow-safety"})["paused"] == "false");
  CHECK(call(world, "task_run", R"({"id":"T-1","wait":true})")["status"] == "READY");
  CHECK_THAT(call(world, "task_run", run)["hint"], Has("limit clear"));
  world.ok({"limit", "clear"});
  world.set_settings("limits.daily_cost_usd = 1");
  CHECK(call(world, "task_run", run)["kind"] == "BudgetExceeded");
  CHECK(world.show().each("sessions", "kind") == "implement");
}

TEST_CASE("a call that waits holds up no other, and cancelling it leaves the agent at work") {
  const World world{"echo working; hold go; echo done > done.txt"};
  world.add("Slow");
  Pipe input;
  const Fd output = open_for_appending(world.scratch() / "answers");
  const pid_t server = spawn({{World::program(), "mcp"}, world.cwd, world.env},
                             {input.read.get(), output.get(), output.get()});
  input.write.write_all(request(1, "task_run", R"({"id":"T-1","wait":true})"));
  wait_until([&] { return world.show().state() == "IN_PROGRESS/working"; });
  input.write.write_all(request(2, "status", "{}"));
  CHECK(Answer{{.out = world.wait_for_file("answers")}}["id"] == "2");
  input.write.write_all(R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}})");
  input.write.close();
  CHECK(wait_for(server) == 0);
  CHECK(lines(read_file(world.scratch() / "answers")).size() == 1);
  world.release("go");
  world.wait_for_state("REVIEW/awaiting_decision");
}

TEST_CASE("the MCP server names what is wrong with a message, and goes on") {
  const World world;
  const Answer served =
      world.drudge({"mcp"}, "{oops\n\n[]\r\n" + std::string(26 * MiB, 'x') + "\n" +
                                R"({"jsonrpc":"2.0","id":"a","method":"resources/list"})"
                                "\n" +
                                request(1, "status", "[]") + R"({"jsonrpc":"2.0","id":2,"method":"ping"})");
  const Answer all{{.out = "[" + join(lines(served.out), ",") + "]"}};
  CHECK(served.ok());
  CHECK(all["0/error/code"] == "-32700");
  CHECK(all["1/error/code"] == "-32600");
  CHECK_THAT(all["2/error/message"], Has("25 MiB"));
  CHECK(all["3/error/code"] == "-32601");
  CHECK(all["4/error/code"] == "-32602");
  CHECK(all["5"] == R"({"id":2,"jsonrpc":"2.0","result":{}})");
  CHECK_THAT(call(world, "task_add", R"({"title":"A","priority":"high"})")["error"], Has("priority must be"));
  CHECK_THAT(call(world, "events", R"({"follow":true})")["error"], Has("never answer"));
  CHECK(call(world, "task_list", R"({"project":"nowhere"})")["kind"] == "NotFound");
}
