#include "http/message.hpp"

#include "commands/command.hpp"

namespace drudge::http {

std::string Request::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

unsigned status_of(const std::exception& failure) {
  if (const auto* denial = dynamic_cast<const Denial*>(&failure)) return denial->status;
  const auto* error = dynamic_cast<const Error*>(&failure);
  if (error == nullptr) return 500;
  switch (error->kind()) {
    case ErrorKind::invalid: return 400;
    case ErrorKind::not_found: return 404;
    case ErrorKind::outside: return 502;
    default: return 409;
  }
}

Response as_json(unsigned status, const json::Value& value) {
  Response response{status, "application/json", json::write(value) + "\n"};
  if (status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  if (status == 503) response.headers["Retry-After"] = "1";
  return response;
}

Response as_text(std::string text) { return {200, "text/plain; charset=utf-8", std::move(text)}; }

Response refuse(const std::exception& failure) { return as_json(status_of(failure), refusal(failure).data); }

// Without that header, nginx holds events back until it has a bufferful.
Response stream_head() { return {200, "text/event-stream", "", {{"X-Accel-Buffering", "no"}}}; }

std::string frame(std::string_view data, std::string_view id, std::string_view name) {
  std::string text;
  if (!name.empty()) text.append("event: ").append(name).append("\n");
  if (!id.empty()) text.append("id: ").append(id).append("\n");
  return text.append("data: ").append(data).append("\n\n");
}

}  // namespace drudge::http
