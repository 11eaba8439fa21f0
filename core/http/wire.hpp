// HTTP/1.1 and URLs as bytes. Beast and Boost.URL stay in this file's implementation.
#pragma once

#include <memory>

#include "http/message.hpp"
#include "util/time.hpp"

namespace drudge::http {

// Puts one request together from the pieces in which it arrives. What is not HTTP throws Denial.
class RequestReader {
 public:
  RequestReader();
  ~RequestReader();

  // Each removes what it uses from `bytes`, and says whether its part is complete.
  bool read_head(std::string& bytes);
  bool read_body(std::string& bytes);

  Request& request();
  bool is_started() const;
  bool is_done() const;
  bool keeps_alive() const;
  // As it is declared, or else as much as has come.
  std::uint64_t body_size() const;
  // Of a body that is not complete yet.
  std::size_t buffered() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// What follows a head: a body and perhaps further requests, a last body, or bytes until the connection ends.
enum class Sequel { keep_alive, close, stream };

// With the headers that every response has.
std::string head_of(const Response& response, Sequel sequel);

// Throws OutsideFailure.
Response read_response(const Fd& socket, Deadline deadline);

struct Url {
  std::string scheme;
  bool has_credentials = false;
  // As a Host header has it.
  std::string authority;
  // The path and the query, still encoded.
  std::string target;
};

std::optional<Url> parse_url(const std::string& text);

}  // namespace drudge::http
