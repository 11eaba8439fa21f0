// Requests and responses as values, and refusals as responses.
#pragma once

#include <map>

#include "util/error.hpp"
#include "util/files.hpp"
#include "util/json.hpp"
#include "util/text.hpp"

namespace drudge::http {

constexpr std::size_t largest_head = 16 * KiB;
constexpr std::size_t largest_body = 25 * MiB;

struct Request {
  std::string method;
  // Both are decoded.
  std::string path;
  std::map<std::string, Strings> query;
  // By their names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;

  bool only_reads() const { return method == "GET" || method == "HEAD"; }
  std::string header(const std::string& name) const;
};

struct Response {
  unsigned status = 200;
  std::string content_type;
  std::string body;
  std::map<std::string, std::string> headers;
};

// A refusal with a status of its own.
struct Denial : Invalid {
  Denial(unsigned code, const std::string& message, Hint next_step = {})
      : Invalid{message, std::move(next_step)}, status{code} {}
  unsigned status;
};

unsigned status_of(const std::exception& failure);
Response as_json(unsigned status, const json::Value& value);
Response as_text(std::string text);
Response refuse(const std::exception& failure);

// The head of a stream of server-sent events, and one such event. Either of `id` and `name` may be empty.
Response stream_head();
std::string frame(std::string_view data, std::string_view id = {}, std::string_view name = {});

}  // namespace drudge::http
