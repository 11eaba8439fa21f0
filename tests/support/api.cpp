#include "support/api.hpp"

#include "util/sockets.hpp"

namespace drudge::testing {

Wire::Wire(const std::string& url, std::string_view first_bytes)
    : socket_{connect_to(*parse_endpoint(url), Addresses::any, 30s)} {
  socket_.write_all(first_bytes);
}

bool Wire::read_more() {
  const auto piece = socket_.read_some();
  if (!piece) FAIL("the daemon has gone silent after: " << clip(bytes_, 2000));
  bytes_.erase(0, std::exchange(parsed_, 0));
  bytes_ += *piece;
  return !piece->empty();
}

std::string Wire::read_to_end() {
  while (read_more()) {
  }
  return std::exchange(bytes_, {});
}

std::optional<StreamEvent> Wire::parse_event() {
  const std::size_t end = bytes_.find("\n\n", parsed_);
  if (end == std::string::npos) return std::nullopt;
  StreamEvent event;
  for (const std::string& line : lines(std::string_view{bytes_}.substr(parsed_, end - parsed_))) {
    if (line.starts_with("id: ")) event.id = line.substr(4);
    if (line.starts_with("event: ")) event.name = line.substr(7);
    if (line.starts_with("data: ")) event.out = line.substr(6);
  }
  parsed_ = end + 2;
  return event;
}

std::optional<StreamEvent> Wire::next_event() {
  for (;;) {
    if (auto event = parse_event()) return event;
    if (!read_more()) return std::nullopt;
  }
}

std::vector<StreamEvent> Wire::events_until(const std::string& text) {
  std::vector<StreamEvent> events;
  while (events.empty() || !contains(events.back().out, text)) {
    auto event = next_event();
    if (!event) FAIL("the stream ended before " << text);
    events.push_back(std::move(*event));
  }
  return events;
}

std::vector<StreamEvent> Wire::take_events() {
  if (!read_more()) FAIL("the stream has ended");
  std::vector<StreamEvent> events;
  while (auto event = parse_event()) events.push_back(std::move(*event));
  return events;
}

Api::Api(const World& world, const Strings& options) : world_{world} {
  Strings arguments{"daemon", "start", "--port", "0"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Answer daemon = world.ok(arguments);
  url = daemon["url"];
  pid = static_cast<pid_t>(daemon.number("pid"));
  token = trim(read_file(world.home() / "token"));
}

HttpAnswer Api::curl(const std::string& target, const Strings& arguments, std::string_view input) const {
  const fs::path head_file = world_.scratch() / "response-head";
  Strings argv{"curl",          "-sS",     "--noproxy",   "*",
               "--dump-header", head_file, "--write-out", "%{stderr}%{http_code}",
               url + target};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  HttpAnswer answer{{run_program({argv, world_.cwd, world_.env}, Deadline{1min}, input)}};
  if (!answer.ok()) FAIL(answer.err);
  answer.status = std::stoi(answer.err);
  answer.err = read_file(head_file);
  return answer;
}

HttpAnswer Api::get(const std::string& target) const { return curl(target, {"--oauth2-bearer", token}); }

HttpAnswer Api::post(const std::string& target, const std::string& body, Strings arguments) const {
  arguments.insert(arguments.begin(), {"--oauth2-bearer", token, "--data-binary", "@-"});
  return curl(target, arguments, body);
}

std::string Api::head(const std::string& method, const std::string& target) const {
  return fmt::format("{} {} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n", method, target,
                     token);
}

Wire Api::follow(const std::string& target, const std::string& last_id) const {
  Wire wire{url,
            head("GET", target) + (last_id.empty() ? "" : "Last-Event-ID: " + last_id + "\r\n") + "\r\n"};
  const auto first = wire.next_event();
  if (!first || first->name != "ready") FAIL("no stream at " << target << ": " << wire.read_to_end());
  return wire;
}

}  // namespace drudge::testing
