// The queue of architecture decision records, and its gate.
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const std::string decides_on_storage = R"(mkdir -p docs/adr; store=files
  if grep -q 'Use a database' "$PROMPT"; then store='a database'; fi
  printf '\357\273\277---\r\n# not the title\r\n---\r\n# Keep it in %s\r\n\r\nBecause.\r\n' "$store" > 'docs/adr/0001 störe.md')";

}  // namespace

TEST_CASE("with no gate, a new ADR is queued for review and holds nothing back") {
  const World world{decides_on_storage, merges_itself};
  CHECK(world.run().state() == "DONE/merged");
  const Answer queue = world.ok({"adr", "list"});
  CHECK(queue.each("adrs", "title") == "Keep it in files");
  CHECK(queue.each("adrs", "path") == "docs/adr/0001 störe.md");
  CHECK_THAT(world.ok({"status"})["warnings"], Has("1 ADR to review"));
  CHECK_THAT(world.ok({"adr", "show", "1"})["text"], Has("Because."));
  CHECK(world.ok({"adr", "reject", "1"})["task/status"] == "DONE");
  CHECK(world.ok({"adr", "list"})["count"] == "0");
  CHECK(world.ok({"adr", "list", "--all"}).each("adrs", "state") == "rejected");
  CHECK(world.drudge({"adr", "approve", "2"})["kind"] == "NotFound");
}

TEST_CASE("under the gate, a rejected ADR goes back to the agent, and only an approved one merges") {
  World world{decides_on_storage, "adr.gate = true\n" + merges_itself};
  const Answer held = world.run();
  CHECK(held.state() == "REVIEW/awaiting_decision");
  CHECK_THAT(held["reason"], Has("drudge adr approve 1"));
  CHECK_THAT(world.accept()["error"], Has("waits for review"));

  CHECK(world.ok({"adr", "reject", "1", "--reason", "Use a database."})["task/status"] == "READY");
  CHECK(world.ok({"task", "run", "T-1", "--wait"}).state() == "REVIEW/awaiting_decision");
  CHECK(world.ok({"adr", "list", "--all"}).each("adrs", "title") == "Keep it in a database");
  CHECK(world.drudge({"adr", "approve", "1"})["kind"] == "NotFound");
  world.env["DRUDGE_SESSION_ID"] = "some-agent";
  CHECK_THAT(world.drudge({"adr", "approve", "2"})["error"], Has("an agent cannot"));
  world.env.erase("DRUDGE_SESSION_ID");
  CHECK(world.sh("git ls-tree -r main docs").empty());

  CHECK(world.ok({"adr", "approve", "2"})["task/phase"] == "merged");
  CHECK_THAT(world.sh("cat docs/adr/*"), Has("a database"));
}

TEST_CASE("a rejection that comes while the task is blocked still reaches its agent") {
  const World world{decides_on_storage + "; test ! -e \"$SCRATCH/fail\"", "adr.gate = true"};
  world.run();
  world.release("fail");
  CHECK(world.drudge({"task", "resume", "T-1", "--wait"}).state() == "BLOCKED/failed");
  world.ok({"adr", "reject", "1", "--reason", "Use a database."});
  fs::remove(world.scratch() / "fail");
  CHECK(world.drudge({"task", "resume", "T-1", "--wait"})["status"] == "READY");
  world.ok({"task", "run", "T-1", "--wait"});
  CHECK(world.ok({"adr", "list"}).each("adrs", "title") == "Keep it in a database");
}
