// Server-sent events.
#include "support/api.hpp"
#include "support/scheduling.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

// The texts among a Session's events.
Strings texts_of(const std::vector<StreamEvent>& events) {
  Strings texts;
  for (const StreamEvent& event : events) {
    if (event["type"] == "text") texts.emplace_back(trim(event["text"]));
  }
  return texts;
}

}  // namespace

TEST_CASE("the ledger's stream goes on from Last-Event-ID with no gap, also across a restart") {
  const World world;
  world.add("Before");
  const Api api{world};
  Wire live = api.follow("/api/events?follow=true");
  world.add("While it listens");
  const std::vector<StreamEvent> seen = live.events_until("While it listens");
  CHECK(seen.front()["task_id"] == "T-2");
  CHECK(seen.back().id == seen.back()["seq"]);

  world.ok({"daemon", "stop"});
  CHECK(!live.next_event());
  world.sh("seq 100 | sed 's/^/- [ ] Missed /' > \"$SCRATCH/list.md\"");
  world.ok({"task", "add", "--from", world.scratch() / "list.md"});
  const Api again{world};
  Wire resumed = again.follow("/api/events?follow=true&after=0", seen.back().id);
  Wire one = again.follow("/api/events?follow=true&after=0&task=T-2");
  world.ok({"task", "edit", "T-2", "--title", "The last"});
  Strings ids;
  for (const StreamEvent& event : resumed.events_until("The last")) ids.push_back(event.id);
  CHECK(ids.size() > 100);
  CHECK(ids == lines(world.sql("SELECT seq FROM events WHERE seq > " + seen.back().id)));
  CHECK(one.events_until("The last").size() == 2);
  CHECK_THAT(again.curl("/api/events?follow=true",
                        {"--oauth2-bearer", again.token, "-H", "Last-Event-ID: x"})["error"],
             Has("Last-Event-ID"));
}

TEST_CASE(
    "an agent's lines stream live, resume with none lost or repeated, and go on into the next session") {
  const World world{
      R"sh(echo one; hold second; seq 3000; echo "token $(cat "$SCRATCH/token")"; hold end
    printf '{"type":"tool","name":"%0600000d"}\n' 0; echo x > x)sh",
      "[[repositories]]\nverify = ['true']"};
  const Api api{world};
  write_file(world.scratch() / "token", api.token);
  world.add("Work");
  const std::string target = "/api/task/runlog?follow=true&id=t-1";
  Wire live = api.follow(target);
  Wire log = api.follow("/api/logs?follow=true&task=T-1&lines=1");
  world.ok({"task", "queue", "T-1"});
  const std::vector<StreamEvent> start = live.events_until("\"one");
  CHECK(start.front()["type"] + " " + start.front()["kind"] == "start implement");
  CHECK(log.next_event().value()["task_id"] == "T-1");

  world.release("second");
  const std::vector<StreamEvent> first_half = live.events_until("\"1500");
  Wire resumed = api.follow(target, first_half.back().id);
  const Strings both =
      lines(join(texts_of(first_half), "\n") + "\n" + join(texts_of(resumed.events_until("token ")), "\n"));
  CHECK(both == lines(world.sh("seq 3000; echo 'token [secret]'")));
  const Strings tail = texts_of(api.follow(target + "&tail=200").events_until("token "));
  CHECK(tail.size() > 2);
  CHECK(tail.size() < 10);

  world.release("end");
  CHECK(resumed.next_event().value()["text"] == "an event of 585 KiB is left out here");
  const StreamEvent ended = resumed.events_until("outcome").back();
  CHECK(ended["outcome"] == "finished");
  CHECK(resumed.next_event().value()["kind"] == "check");
  CHECK(api.follow(target, ended.id).next_event().value()["session"] == "2");

  world.ok({"daemon", "stop"});
  wait_until([&] { return processes_of(world, "request").empty(); });
}
