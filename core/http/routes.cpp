#include "http/routes.hpp"

#include <algorithm>

#include "dashboard/assets.hpp"
#include "http/call.hpp"
#include "http/origin.hpp"
#include "http/parameters.hpp"
#include "http/webhook.hpp"
#include "ledger/events.hpp"
#include "ledger/listing.hpp"
#include "ledger/projects.hpp"
#include "util/json_codec.hpp"

namespace drudge::http {
namespace {

// For a request that changes nothing, or that the daemon reads itself.
constexpr std::size_t small_body = 16 * KiB;
constexpr long most_workers = 128;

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

Response health(const Ledger& ledger, const DaemonRecord& daemon) try {
  const Snapshot snapshot{ledger};
  const auto is_busy = [](const Drudger& drudger) { return drudger.session_id.has_value(); };
  return as_json(200, json::from(Health{.version = daemon.version,
                                        .pid = daemon.pid,
                                        .uptime_seconds = to_seconds(now() - daemon.started_at),
                                        .paused = is_paused(ledger),
                                        .draining = current_hold(ledger) == Hold::drain,
                                        .sessions = std::ranges::count_if(list_drudgers(ledger), is_busy),
                                        .tasks_by_status = count_tasks(ledger, {})}));
} catch (const std::exception& error) {
  return as_json(503, refusal(error).data);
}

bool is_page(const std::string& path) { return path != "/metrics" && !(path + "/").starts_with("/api/"); }

Response page_at(const std::string& path) {
  const auto assets = dashboard::assets();
  if (assets.empty())
    throw NotFound{"this drudge was built without its dashboard", Hint{"see /api/openapi.json"}};
  const auto asset = std::ranges::find(assets, path, &dashboard::Asset::path);
  if (asset == assets.end()) throw NotFound{fmt::format("there is no {}", clip(path, 200))};
  return {200, std::string{asset->content_type}, std::string{asset->bytes}};
}

void check_method(const Request& request) {
  const std::string& path = request.path;
  const bool takes_only_post = path == "/api/webhook" || path == "/api/login";
  const bool takes_only_get =
      is_page(path) || contains({"/api/health", "/api/whoami", "/api/openapi.json", "/metrics"}, path);
  if (request.method == "POST" ? !takes_only_get : request.only_reads() && !takes_only_post) return;
  throw Denial{405, fmt::format("{} takes only {}", clip(path, 200),
                                takes_only_post  ? "POST"
                                : takes_only_get ? "GET"
                                                 : "GET and POST")};
}

std::string token_of(const Request& request) {
  const std::string value = request.header("authorization");
  const std::string_view scheme = "bearer ";
  return lower(value).starts_with(scheme) ? std::string{trim(value.substr(scheme.size()))} : "";
}

[[noreturn]] void refuse_webhook() {
  throw Denial{401, "the signature matches no forge's secret",
               Hint{"set webhook_secret_env under [[credentials]]"}};
}

struct Login {
  std::string code;
};
BOOST_DESCRIBE_STRUCT(Login, (), (code))

}  // namespace

Routes::Routes(Loop& loop, Site& site, const DaemonRecord& daemon, const Settings& machine)
    : site_{site}, daemon_{daemon}, machine_{machine}, tokens_{site.home}, streams_{loop, site.ledger} {
  tokens_.own();
}

std::size_t Routes::admit(const Request& head) {
  // A tunnel brings it under a name of its own, and the signature is what counts.
  if (head.path == "/api/webhook" && head.method == "POST") {
    const auto lacks_secret = [](const Credentials& entry) { return entry.webhook_secret_env.empty(); };
    if (head.headers.contains("origin") || std::ranges::all_of(machine_.credentials, lacks_secret))
      refuse_webhook();
    return largest_body;
  }
  check_host_and_origin(head, daemon_.host, machine_.http.hosts);
  check_method(head);
  if (is_page(head.path) || head.path == "/api/health" || head.path == "/api/login") return small_body;
  return holder_of(head).read_only || head.only_reads() ? small_body : largest_body;
}

Answer Routes::answer(const Request& request) {
  if (is_page(request.path)) return page_at(request.path);
  if (request.path == "/api/health") return health(site_.ledger, daemon_);
  if (request.path == "/api/login") return log_in(request);
  if (request.path != "/api/webhook") return answer_holder(request);
  if (!take_webhook(site_.ledger, machine_, request)) refuse_webhook();
  return as_json(202, json::Object{{"ok", true}});
}

Holder Routes::holder_of(const Request& request) const {
  const std::string token = token_of(request);
  if (auto holder = tokens_.holder_of(token)) return std::move(*holder);
  throw Denial{401, token.empty() ? "the request has no token" : "the token is wrong, or has been revoked",
               Hint{"send Authorization: Bearer, and the content of the file `token` in drudge's home"}};
}

Response Routes::log_in(const Request& request) const {
  const auto token = tokens_.redeem(json::to<Login>(parameters_of(request, {})).code);
  if (!token) throw Denial{401, "this link has been used, or is too old", Hint{"run: drudge dashboard open"}};
  return as_json(200, json::Object{{"ok", true}, {"token", *token}, {"name", user_name()}});
}

Answer Routes::answer_holder(const Request& request) {
  const Holder holder = holder_of(request);
  if (request.path == "/api/whoami")
    return as_json(200, json::Object{{"ok", true}, {"name", holder.name}, {"read_only", holder.read_only}});
  const std::string token = token_of(request);
  if (auto cursor = cursor_for(site_.ledger, request))
    return streams_.open(std::move(cursor), [this, token] { return tokens_.holder_of(token).has_value(); });
  // The brakes work however busy it is.
  if (seats_.use_count() > most_workers && !contains({"/api/stop", "/api/pause", "/api/drain"}, request.path))
    throw Denial{503, fmt::format("{} commands are running already", most_workers), Hint{"send it again"}};
  return Handover{[this, &request, holder, token](const Fd& socket) {
    const Call call{request.method, request.path, request.query, token, holder, patience()};
    return Worker{start_call(site_, call, request.body, socket), seats_};
  }};
}

}  // namespace drudge::http
