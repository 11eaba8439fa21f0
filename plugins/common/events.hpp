// The events of docs/plugins.md, as the harnesses of agent CLIs report them.
#pragma once

#include <drudge/harness.hpp>
#include <optional>

namespace drudge::common {

// `input` leaves out the cached tokens.
struct Tokens {
  std::int64_t input = 0;
  std::int64_t output = 0;
  std::int64_t cache_read = 0;
  std::int64_t cache_write = 0;

  // How far each count has grown since `earlier`.
  Tokens since(const Tokens& earlier) const;
  Tokens& operator+=(const Tokens& more);
  bool operator==(const Tokens&) const = default;
};

struct Usage {
  Tokens tokens;
  std::string model;
  std::optional<double> cost_usd;
};

struct Refusal {
  std::string kind;
  std::string message;
  // Seconds since 1970, or 0 when the vendor does not say.
  std::int64_t reset_at = 0;
  bool stop = false;
};

// The refusal kind that an HTTP status stands for; empty when it is the request's own fault.
std::string_view kind_of_status(std::int64_t status);

struct Result {
  bool ok = false;
  std::string text;
  std::int64_t turns = 0;
  bool unknown_conversation = false;
};

void emit_session(sdk::Call& call, std::string_view id);
void emit_text(sdk::Call& call, std::string_view text);
// Shows a tool's input by its command or its file, where it has one.
void emit_tool(sdk::Call& call, std::string_view name, sdk::View input);
// Keeps only the start of a long text, which may be a tool's whole output.
void emit_notice(sdk::Call& call, std::string_view text);
void emit_gauge(sdk::Call& call, std::string_view window, double used, std::int64_t reset_at);
void emit(sdk::Call& call, const Usage& usage);
// Puts these in the place of all usage so far.
void emit_final(sdk::Call& call, const std::vector<Usage>& usages);
void emit(sdk::Call& call, const Refusal& refusal);
void emit(sdk::Call& call, const Result& result);

// The end of what a CLI writes to stderr, which is all that it says when it cannot start.
class Complaints {
 public:
  void add(std::string_view line);
  std::string_view text() const;

 private:
  std::string text_;
};

}  // namespace drudge::common
