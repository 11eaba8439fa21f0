#include "http/routes.hpp"

#include <algorithm>

#include "commands/command.hpp"
#include "http/webhook.hpp"
#include "ledger/events.hpp"
#include "ledger/listing.hpp"
#include "ledger/projects.hpp"
#include "util/json_codec.hpp"

namespace drudge::http {
namespace {

// It needs no token, so it names no Task and no path.
struct Health {
  bool ok = true;
  std::string status = "ok";
  std::string version;
  int pid = 0;
  double uptime_seconds = 0;
  bool paused = false;
  bool draining = false;
  std::int64_t sessions = 0;
  std::map<std::string, std::int64_t> tasks_by_status;
};
BOOST_DESCRIBE_STRUCT(Health, (),
                      (ok, status, version, pid, uptime_seconds, paused, draining, sessions, tasks_by_status))

Response as_json(unsigned status, const json::Value& value) {
  return {status, "application/json", json::write(value) + "\n"};
}

Response refuse(unsigned status, const std::exception& error) { return as_json(status, refusal(error).data); }

Health health(const Ledger& ledger, const DaemonRecord& daemon) {
  const Snapshot snapshot{ledger};
  return {.version = daemon.version,
          .pid = daemon.pid,
          .uptime_seconds = to_seconds(now() - daemon.started_at),
          .paused = is_paused(ledger),
          .draining = current_hold(ledger) == Hold::drain,
          .sessions = std::ranges::count_if(
              list_drudgers(ledger), [](const Drudger& drudger) { return drudger.session_id.has_value(); }),
          .tasks_by_status = count_tasks(ledger, {})};
}

// A web page can point a name of its own at 127.0.0.1, and would then be allowed to read the answers.
bool names_this_machine(const std::string& host) {
  return host.empty() || is_loopback(host) || is_loopback(host.substr(0, host.rfind(':')));
}

}  // namespace

Response route(Site& site, const DaemonRecord& daemon, const Request& request) try {
  const Ledger& ledger = site.ledger;
  // A tunnel brings it under a name of its own, and the signature is what counts.
  if (request.path == "/api/webhook" && request.method == "POST") {
    if (take_webhook(site, request)) return as_json(202, json::Object{{"ok", true}});
    return refuse(401, Invalid{"the signature matches no forge's secret",
                               Hint{"set webhook_secret_env under [[credentials]]"}});
  }
  if (is_loopback(daemon.host) && !names_this_machine(request.header("host"))) {
    return refuse(
        403, Invalid{"the Host header does not name this machine", Hint{"use " + daemon.url.value_or("")}});
  }
  if (request.path != "/api/health" && request.path != "/")
    return refuse(404,
                  NotFound{fmt::format("there is no {}", clip(request.path, 200)), Hint{"see /api/health"}});
  if (request.method != "GET" && request.method != "HEAD")
    return refuse(405, Invalid{request.path + " takes only GET"});
  return as_json(200, json::from(health(ledger, daemon)));
} catch (const std::exception& error) {
  return refuse(503, error);
}

}  // namespace drudge::http
