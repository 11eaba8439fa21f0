// Commands over HTTP, and who may call them.
#include "support/api.hpp"

#include <csignal>

#include "support/scheduling.hpp"
#include "util/json.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("a task goes from added to merged over HTTP, and a named token shows who decided") {
  const World world{"echo '<b>new</b>' > page.html; echo working", "[[repositories]]\nverify = ['true']"};
  const Api api{world};
  const HttpAnswer added = api.post(
      "/api/task/add",
      "\xEF\xBB\xBF{\"title\": \"Añadir\", \"description\": \"a\\r\\nb\", \"queue\": true, \"id\": null}");
  CHECK(added["command"] == "task add");
  CHECK(world.wait_for_state("REVIEW/awaiting_decision")["description"] == "a\nb");
  CHECK(json::parse(api.get("/api/task/show?id=t-1").out) == json::parse(world.show().out));
  CHECK(api.get("/api/task/list?status=REVIEW&limit=1&all").each("tasks", "title") == "Añadir");
  const HttpAnswer diff = api.get("/api/task/diff?id=T-1");
  CHECK_THAT(diff.out, Has("+<b>new</b>"));
  CHECK_THAT(diff.err, Has("text/plain") && Has("nosniff"));
  CHECK_THAT(api.get("/api/logs?task=T-1")["items"], Has("T-1"));
  CHECK_THAT(api.get("/metrics").out,
             Has("drudge_tasks{project=\"repo\",status=\"REVIEW\"} 1\n") && Has("drudge_paused 0\n"));

  Api alice = api;
  alice.token = world.ok({"token", "add", "alice"})["token"];
  CHECK(world.drudge({"token", "add", "Alice"})["kind"] == "Conflict");
  CHECK(world.drudge({"token", "add", "../x"})["kind"] == "ValidationError");
  CHECK(world.drudge({"token", "add", "merge.policy"})["kind"] == "Conflict");
  CHECK(world.ok({"token", "list"}).each("tokens", "name") == "alice");
  CHECK(world.sh(fmt::format("grep -rl {} {} || true", alice.token, world.home().string())).empty());
  CHECK(alice.get("/api/whoami")["name"] == "alice");
  CHECK(alice.post("/api/task/decide", R"({"ids": ["T-1"], "decision": "accept"})").status == 200);
  CHECK(world.wait_for_state("DONE/merged").each("decisions", "actor") == "alice");

  Wire stream = alice.follow("/api/events?follow=true");
  world.ok({"token", "revoke", "alice"});
  CHECK(alice.get("/api/status").status == 401);
  world.add("Not for alice");
  while (const auto event = stream.next_event()) CHECK_THAT(event->out, !Has("Not for alice"));
}

TEST_CASE("a request with no token, or with another Host or Origin, changes nothing") {
  const World world;
  world.add_machine_settings("http.hosts = ['drudge.example']");
  const Api api{world};
  const std::string body = R"({"title": "Intruder"})";
  const auto add_with = [&](const std::string& header) {
    return api.post("/api/task/add", body, {"-H", header}).status;
  };
  const std::string before = world.sql("SELECT count(*) FROM events");

  CHECK(api.curl("/api/task/add", {"-d", body}).status == 401);
  CHECK(api.curl("/api/task/add?token=" + api.token, {"-d", body, "--cookie", "token=" + api.token}).status ==
        401);
  CHECK(add_with("Authorization: Bearer " + api.token + "0") == 401);
  CHECK(add_with("Authorization: Bearer ") == 401);
  for (const char* path :
       {"/api/status", "/api/events?follow=true", "/api/openapi.json", "/metrics", "/api/nothing"})
    CHECK(api.curl(path).status == 401);
  for (const char* header : {"Host: pages.example", "Host: localhost.pages.example", "Host: 192.0.2.1",
                             "Origin: https://pages.example", "Origin: null", "Origin: http://127.0.0.1:1",
                             "Origin: http://drudge.example:20000"})
    CHECK(add_with(header) == 403);
  for (const char* header : {"Host: pages.example", "Origin: https://pages.example"}) {
    for (const char* path : {"/", "/api/status", "/api/events?follow=true"})
      CHECK(api.curl(path, {"--oauth2-bearer", api.token, "-H", header}).status == 403);
    CHECK(api.post("/api/login", "{}", {"-H", header}).status == 403);
    CHECK(api.post("/api/webhook", "{}", {"-H", header}).status == 401);
  }
  CHECK(api.get("/api/task/add?title=Intruder").status == 405);
  CHECK(api.post("/api/task/add", body, {"-X", "PUT"}).status == 405);
  for (const char* path : {"/api/init", "/api/export", "/api/work", "/api/daemon/stop", "/api/token/add"})
    CHECK(api.post(path).status == 403);
  Api reader = api;
  reader.token = world.ok({"token", "add", "monitor", "--read-only"})["token"];
  CHECK(reader.post("/api/task/add", body).status == 403);
  CHECK(reader.get("/metrics").status == 200);
  CHECK(world.sql("SELECT count(*) FROM events") == before);

  CHECK(add_with("Origin: " + api.url) == 200);
  CHECK(add_with("Origin: https://drudge.example") == 200);
  CHECK(add_with("Host: drudge.example") == 200);
  CHECK(world.ok({"task", "list"})["count"] == "3");

  // An emptied file is no token, and one that an editor saved is.
  write_file(world.home() / "token", "\n");
  CHECK(add_with("Authorization: Bearer ") == 401);
  write_file(world.home() / "token", "\xEF\xBB\xBFmy-own-token\r\n");
  CHECK(api.get("/api/status").status == 401);
  CHECK(add_with("Authorization: bearer my-own-token") == 200);

  world.ok({"daemon", "stop"});
  const Api remote{world, {"--host", "0.0.0.0", "--allow-remote"}};
  CHECK(remote.curl("/api/health", {"-H", "Host: 192.0.2.1:3737"}).status == 200);
  CHECK(remote.curl("/api/health", {"-H", "Host: pages.example"}).status == 403);
}

TEST_CASE("--open logs a browser in with a link that works once, to a page that loads only its own files") {
  World world;
  world.sh(
      R"(cd "$SCRATCH"; printf '#!/bin/sh\necho "$1" > "$SCRATCH/opened"' > xdg-open; chmod +x xdg-open)");
  world.env["PATH"] = world.scratch().string() + ":" + world.env["PATH"];
  const Api api{world, {"--open"}};
  const auto log_in = [&](const std::string& link) {
    CHECK(link.starts_with(api.url + "/#login="));
    CHECK_THAT(link, !Has(api.token));
    return api.curl("/api/login",
                    {"-d", fmt::format(R"({{"code": "{}"}})", link.substr(link.find('=') + 1))});
  };
  const std::string link = world.wait_for_file("opened");
  CHECK(log_in(link)["token"] == api.token);
  CHECK(log_in(link).status == 401);
  const std::string old = world.ok({"dashboard", "open", "--print"})["url"];
  world.sh(fmt::format("touch -d '6 minutes ago' {}/tokens/*.code", world.home().string()));
  CHECK(log_in(old).status == 401);
  CHECK(fs::status(world.home() / "token").permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  const HttpAnswer page = api.curl("/");
  CHECK_THAT(page.out, Has("<html"));
  CHECK_THAT(page.err, Has("text/html") && Has("default-src 'none'") && Has("frame-ancestors 'none'") &&
                           !Has("unsafe"));
  CHECK(api.curl("/../token", {"--path-as-is"}).status == 404);
}

TEST_CASE("bad input over HTTP is refused by name, and several projects need one to be named") {
  const World world;
  const Api api{world};
  const auto refused = [&](const HttpAnswer& answer) {
    return fmt::format("{} {}", answer.status, answer.out);
  };
  CHECK_THAT(refused(api.post("/api/task/add", "{")), Has("400") && Has("the request's body"));
  CHECK_THAT(refused(api.post("/api/task/add", "[]")), Has("400") && Has("JSON object"));
  CHECK_THAT(refused(api.post("/api/task/add", R"({"titel": "x"})")), Has("400") && Has("title"));
  CHECK_THAT(refused(api.post("/api/task/add", R"({"title": "x", "project": "other"})")),
             Has("404") && Has("other"));
  CHECK_THAT(refused(api.get("/api/task/list?limit=many")), Has("400") && Has("limit"));
  CHECK_THAT(refused(api.get("/api/task/show?id=no+such%20task")), Has("404") && Has("no such task"));
  CHECK_THAT(refused(api.get("/api/task/lsit")), Has("404") && Has("did you mean /api/task/list?"));
  CHECK_THAT(refused(api.post("/api/events", R"({"follow": true})")), Has("405") && Has("GET"));
  CHECK_THAT(refused(api.get("/api/task/runlog?follow=true&id=T-9")), Has("404") && Has("T-9"));
  CHECK_THAT(refused(api.post("/api/project/add", R"({"path": "second"})")), Has("400") && Has("path"));

  world.sh(R"(git clone -q . "$SCRATCH/second"; rm -f "$SCRATCH/second/drudge.toml")");
  CHECK(api.post("/api/project/add",
                 fmt::format(R"({{"path": "{}/second", "agent": "command", "sandbox": "host"}})",
                             world.scratch().string()))["project"] == "second");
  CHECK_THAT(refused(api.post("/api/task/add", R"({"title": "x"})")), Has("400") && Has("repo, second"));
  CHECK(api.post("/api/task/add", R"({"title": "x", "project": "second"})")["project"] == "second");
  CHECK(api.get("/api/task/list")["count"] == "1");
  CHECK(api.get("/api/task/list?project=repo")["count"] == "0");
}

TEST_CASE("the OpenAPI description has each remote command, and none of its GET routes changes anything") {
  const World world;
  world.run();
  const Api api{world};
  const json::Object paths = json::parse(api.get("/api/openapi.json").out).at("paths").as_object();
  CHECK(paths.at("/api/task/add")
            .at_pointer("/post/requestBody/content/application~1json/schema/properties/queue/type") ==
        "boolean");
  CHECK(!paths.at("/api/task/add").as_object().contains("get"));
  CHECK(!paths.contains("/api/init"));
  const std::string before = world.sql("SELECT count(*) FROM events");
  int tried = 0;
  Strings refused;
  for (const auto& path : paths) {
    const json::Value* get = path.value().as_object().if_contains("get");
    if (get == nullptr) continue;
    const bool takes_id = contains(json::write(*get), R"("name":"id")");
    const HttpAnswer answer = api.get(std::string{path.key()} + (takes_id ? "?id=T-1" : ""));
    INFO(path.key() << " " << answer.out);
    const bool lacks_something = answer.status == 400 || answer.status == 404;
    if (lacks_something) refused.push_back(answer["command"]);
    CHECK((answer.status == 200 || lacks_something));
    ++tried;
  }
  INFO(join(refused, ", "));
  CHECK(tried - std::ssize(refused) > 35);
  for (const char* command :
       {"status", "task show", "task diff", "task runlog", "tray", "doctor", "config show"})
    CHECK(!contains(refused, command));
  CHECK(world.sql("SELECT count(*) FROM events") == before);
}

TEST_CASE("a command that waits stalls nothing, outlives the daemon, and is reported if it dies") {
  const World world{notes_its_start + R"(hold "$DRUDGE_TASK_ID")"};
  const Api api{world};
  const auto run_and_wait = [&](const std::string& task) {
    return Wire{api.url, api.head("POST", "/api/task/run?wait=true&id=" + task) + "\r\n"};
  };
  Wire killed = run_and_wait(world.add("First"));
  wait_for_starts(world, 1);
  for (const pid_t pid : processes_of(world, "request")) kill(pid, SIGKILL);
  CHECK_THAT(killed.read_to_end(), Has("HTTP/1.1 502") && Has("ended before it answered"));

  Wire waiting = run_and_wait(world.add("Second"));
  wait_for_starts(world, 2);
  api.post("/api/task/add", R"({"title": "Third", "queue": true})");
  wait_for_starts(world, 3);
  world.ok({"daemon", "stop"});
  world.release("T-2");
  CHECK_THAT(waiting.read_to_end(),
             Has("HTTP/1.1 200") && Has("X-Drudge-Exit-Code: 0") && Has(R"("status":"REVIEW")"));
}

TEST_CASE("slow and oversized requests are cut off, and idle connections make room") {
  const World world;
  world.add_machine_settings("http.request_time = '1s'");
  const Api hasty{world};
  const std::string add = hasty.head("POST", "/api/task/add");
  Wire silent{hasty.url, ""};
  Wire slow_head{hasty.url, add};
  Wire slow_body{hasty.url, add + "Content-Length: 100\r\n\r\n{\"title\": \"Slow\"}"};
  CHECK(silent.read_to_end().empty());
  CHECK_THAT(slow_head.read_to_end(), Has("HTTP/1.1 408"));
  CHECK_THAT(slow_body.read_to_end(), Has("HTTP/1.1 408") && Has("longer than 1s"));

  world.ok({"daemon", "stop"});
  world.sh(fmt::format("sed -i /request_time/d {}/config.toml", world.home().string()));
  const Api api{world};
  CHECK(api.curl("/api/health", {"-H", "X-Long: " + std::string(20'000, 'x')}).status == 431);
  const std::string huge(26 * MiB, ' ');
  CHECK(api.post("/api/task/add", huge, {"-H", "Expect:"}).status == 413);
  CHECK(api.post("/api/task/add", huge, {"-H", "Transfer-Encoding: chunked"}).status == 413);
  CHECK(api.curl("/api/login", {"--data-binary", "@-"}, std::string(20'000, ' ')).status == 413);
  CHECK_THAT(api.post("/api/task/add", fmt::format(R"({{"title": "x", "description": "{}"}})",
                                                   std::string(2 * MiB, 'x')))["error"],
             Has("1 MiB"));
  CHECK(world.ok({"task", "list"})["count"] == "0");

  std::vector<Wire> large;
  while (large.size() < 3) {
    const std::size_t size = large.empty() ? 24 * MiB : 21 * MiB;
    large.emplace_back(api.url, api.head("POST", "/api/task/add") + "Content-Length: 26000000\r\n\r\n" +
                                    huge.substr(0, size));
  }
  CHECK_THAT(large.front().read_to_end(), Has("HTTP/1.1 503") && Has("Retry-After"));
  large.clear();

  Wire stream = api.follow("/api/events?follow=true");
  std::vector<Wire> idle;
  while (idle.size() < 300) idle.emplace_back(api.url, "");
  CHECK(idle.front().read_to_end().empty());
  CHECK(api.post("/api/task/add", R"({"title": "Still served"})").status == 200);
  CHECK(stream.events_until("Still served").back()["task_id"] == "T-1");
}

TEST_CASE("dashboard preview reads a window of rows from loopback, and from nowhere else") {
  const World world;
  world.sh(R"(cd "$SCRATCH"; cat > board.py <<'END'
import http.server
class Board(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        body = {"/api/tasks": b'["..."]', "/more": b'{"rows": [1, 2, 3, 4]}'}.get(self.path)
        self.send_response(200 if body and "Authorization" not in self.headers else 302)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Location", "/api/tasks")
        self.end_headers()
        self.wfile.write(body or b"")
server = http.server.HTTPServer(("127.0.0.1", 0), Board)
print(server.server_port, flush=True)
server.serve_forever()
END
python3 board.py > port 2> board.log &)");
  const std::string board = "http://127.0.0.1:" + world.wait_for_file("port");
  const Api api{world};
  const auto preview = [&](const std::string& url, Strings options = {}) {
    options.insert(options.begin(), {"dashboard", "preview", "--url", url});
    return world.drudge(options);
  };
  CHECK(
      json::parse(
          preview(board + "/api/tasks", {"--status", "planned", "--offset", "0", "--limit", "50"}).out) ==
      json::parse(R"({"command": "dashboard preview", "content_type": "application/json", "http_status": 200,
          "items": ["..."], "limit": 50, "note": "Preview reflects a local operator surface; it is not a source of truth.",
          "offset": 0, "ok": true, "returned": 1, "status_filter": "planned", "total": 1, "url": ")" +
                  board + "/api/tasks\"}"));
  const Answer window = preview(board + "/more", {"--offset", "1", "--limit", "2"});
  CHECK(window["items"] + " of " + window["total"] == "[2,3] of 4");
  CHECK(preview(board + "/more", {"--offset", "9"})["returned"] == "0");
  CHECK(preview(board + "/moved").exit_code == 3);
  world.add("Mine");
  CHECK(preview(api.url + "/api/task/list").each("items", "title") == "Mine");

  CHECK_THAT(preview(replace_all(board, "http:", "https:"))["error"], Has("http://"));
  CHECK_THAT(preview(replace_all(board, "//", "//me:secret@"))["error"], Has("password") && !Has("secret"));
  CHECK_THAT(preview(replace_all(board, "127.0.0.1", "127.0.0.2"))["error"], Has("must be on localhost"));
  CHECK(preview(board, {"--limit", "0"}).exit_code == 2);
  CHECK(preview(board, {"--offset=-1"}).exit_code == 2);
}
