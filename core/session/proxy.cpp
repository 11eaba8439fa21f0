#include "session/proxy.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <mutex>
#include <set>

#include "util/crypto.hpp"
#include "util/error.hpp"
#include "util/sockets.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_head = 64 * KiB;
// Further ones wait for their turn.
constexpr std::size_t most_connections = 128;
constexpr std::size_t most_refusals = 50;
constexpr Duration patience = 30s;

struct Request {
  std::string method;
  std::string target;
  std::string version;
  Strings headers;
  // What came after the headers.
  std::string rest;

  bool is_tunnel() const { return method == "CONNECT"; }
};

Request read_request(const Fd& client) {
  std::string bytes;
  std::array<char, 2 * KiB> piece{};
  while (!contains(bytes, "\r\n\r\n")) {
    const ssize_t size = read(client.get(), piece.data(), piece.size());
    if (size <= 0 || bytes.size() > longest_head) throw Invalid{"this is no HTTP request"};
    bytes.append(piece.data(), static_cast<std::size_t>(size));
  }
  const std::size_t end = bytes.find("\r\n\r\n");
  const Strings head = lines(replace_all(bytes.substr(0, end), "\r", ""));
  const Strings words = head.empty() ? Strings{} : split(head.front(), ' ');
  if (words.size() != 3) throw Invalid{"this is no HTTP request"};
  return {words[0], words[1], words[2], {head.begin() + 1, head.end()}, bytes.substr(end + 4)};
}

std::string decode_percents(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool is_escape = text[i] == '%' && i + 2 < text.size();
    plain += is_escape
                 ? static_cast<char>(std::strtol(std::string{text.substr(i + 1, 2)}.c_str(), nullptr, 16))
                 : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

// The URL of the user's own proxy for this request; empty when it goes direct.
std::string onward_proxy(const Environment& env, const Request& request, const Endpoint& wanted) {
  const auto setting = [&](const std::string& name) {
    const auto found = env.contains(name) ? env.find(name) : env.find(upper(name));
    return found == env.end() ? "" : found->second;
  };
  if (wanted.is_own_machine()) return {};
  for (const std::string& entry : split(setting("no_proxy"), ',')) {
    const std::string_view name = trim(entry);
    const auto exempt = parse_endpoint(name.substr(name.starts_with('.') ? 1 : 0));
    if (name == "*" ||
        (exempt && (exempt->covers(wanted) || Endpoint{"*." + exempt->host, exempt->port}.covers(wanted))))
      return {};
  }
  const std::string url = setting(request.is_tunnel() && wanted.port != 80 ? "https_proxy" : "http_proxy");
  return url.empty() || contains(url, "://") ? url : "http://" + url;
}

// One request for each connection, so that each is judged. The host that was judged is the one that is named.
std::string head_for(const Request& request, const Endpoint& wanted, const std::string& onward) {
  std::string target = wanted.text();
  const std::string host = !request.is_tunnel() && wanted.port == 80 ? Endpoint{wanted.host}.text() : target;
  if (!request.is_tunnel()) {
    const auto path = request.target.find_first_of("/?#", request.target.find("://") + 3);
    const std::string rest = request.target.substr(std::min(path, request.target.size()));
    target = (onward.empty() ? "" : "http://" + host) + (rest.starts_with('/') ? "" : "/") + rest;
  }
  std::string head = fmt::format("{} {} {}\r\nHost: {}\r\n", request.method, target, request.version, host);
  for (const std::string& header : request.headers) {
    const std::string name = lower(trim(header.substr(0, header.find(':'))));
    if (name != "host" && name != "connection" && !name.starts_with("proxy-")) head += header + "\r\n";
  }
  if (const auto at = onward.rfind('@'); at != std::string::npos) {
    const std::size_t start = onward.find("://") + 3;
    head += fmt::format("Proxy-Authorization: Basic {}\r\n",
                        base64(decode_percents(onward.substr(start, at - start))));
  }
  return head + (request.is_tunnel() ? "\r\n" : "Connection: close\r\n\r\n");
}

void turn_away(const Fd& client, std::string_view status, std::string_view why) {
  client.write_some(fmt::format(
      "HTTP/1.1 {}\r\nContent-Type: text/plain\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}\n",
      status, why.size() + 1, why));
}

}  // namespace

class Proxy::Server {
 public:
  Server(Environment env, Refusals refused) : env_{std::move(env)}, refused_{std::move(refused)} {}

  void allow(std::vector<Endpoint> hosts) {
    const std::lock_guard lock{mutex_};
    hosts_ = std::move(hosts);
  }

  void enter(const Fd& client) {
    std::unique_lock lock{mutex_};
    has_room_.wait(lock, [&] { return is_closed_ || clients_.size() < most_connections; });
    clients_.insert(client.get());
  }

  void serve(const Fd& client) {
    try {
      carry(client);
    } catch (const Invalid& error) {
      turn_away(client, "400 Bad Request", error.what());
    } catch (const std::exception& error) {
      turn_away(client, "502 Bad Gateway", error.what());
    }
    leave(client);
  }

  void leave(const Fd& client) {
    const std::lock_guard lock{mutex_};
    clients_.erase(client.get());
    has_room_.notify_one();
  }

  void close() {
    const std::lock_guard lock{mutex_};
    is_closed_ = true;
    hosts_.clear();
    for (const int client : clients_) shutdown(client, SHUT_RDWR);
    has_room_.notify_one();
  }

 private:
  // Anyone may point a name below a listed domain at this machine, so such a name reaches only other
  // machines.
  std::optional<Addresses> judge(const Endpoint& wanted) {
    const std::lock_guard lock{mutex_};
    std::optional<Addresses> allowed;
    for (const Endpoint& host : hosts_) {
      if (host.covers(wanted) && allowed != Addresses::any)
        allowed = host.is_wildcard() ? Addresses::remote : Addresses::any;
    }
    if (!allowed && !is_closed_ && told_.size() < most_refusals && told_.insert(wanted.text()).second)
      refused_(wanted);
    return allowed;
  }

  void carry(const Fd& client) {
    set_patience(client, patience);
    const Request request = read_request(client);
    const auto wanted = parse_endpoint(request.target);
    if (!wanted || wanted->port == 0 || wanted->is_wildcard() ||
        (!request.is_tunnel() && !lower(request.target).starts_with("http://"))) {
      throw Invalid{"this proxy takes CONNECT HOST:PORT, and requests for http:// URLs"};
    }
    const auto addresses = judge(*wanted);
    if (!addresses)
      return turn_away(
          client, "403 Forbidden",
          fmt::format("drudge's sandbox does not allow {}: it is not in sandbox.allow_hosts", wanted->host));

    const std::string onward = onward_proxy(env_, request, *wanted);
    const auto hop = onward.empty() ? wanted : parse_endpoint(onward);
    if (!hop || (!onward.empty() && !onward.starts_with("http://")))
      throw OutsideFailure{
          "drudge can go through the machine's own proxy only if that has an http:// address"};
    const Fd server = connect_to(*hop, onward.empty() ? *addresses : Addresses::any, patience);
    if (request.is_tunnel() && onward.empty()) {
      client.write_all("HTTP/1.1 200 Connection established\r\n\r\n");
    } else {
      server.write_all(head_for(request, *wanted, onward));
    }
    server.write_all(request.rest);
    // A model may think in silence for many minutes.
    for (const Fd* side : {&client, &server}) set_patience(*side, {});
    const std::jthread outward{[&] { pour(client, server); }};
    pour(server, client);
  }

  const Environment env_;
  const Refusals refused_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::vector<Endpoint> hosts_;
  std::set<int> clients_;
  std::set<std::string> told_;
  bool is_closed_ = false;
};

Proxy::Proxy(const fs::path& socket, const Environment& env, Refusals refused)
    : server_{std::make_shared<Server>(select(env, proxy_variables), std::move(refused))},
      listener_{listen_at(socket)},
      acceptor_{[this] { accept_all(); }} {}

void Proxy::accept_all() const {
  while (Fd accepted = accept_from(listener_)) {
    const auto client = std::make_shared<const Fd>(std::move(accepted));
    server_->enter(*client);
    try {
      // A look-up cannot be interrupted, so nothing waits for these.
      std::thread{[server = server_, client] { server->serve(*client); }}.detach();
    } catch (const std::system_error& error) {
      turn_away(*client, "503 Service Unavailable", error.what());
      server_->leave(*client);
    }
  }
}

Proxy::~Proxy() {
  server_->close();
  shutdown(listener_.get(), SHUT_RDWR);
  acceptor_.join();
}

void Proxy::allow(std::vector<Endpoint> hosts) { server_->allow(std::move(hosts)); }

}  // namespace drudge
