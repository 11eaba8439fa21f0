#include "agents/codex/meter.hpp"

#include <fstream>

#include "common/machine.hpp"
#include "common/text.hpp"

namespace drudge::codex {
using namespace common;
using namespace sdk;
namespace fs = std::filesystem;
namespace {

// codex counts the cached tokens as input too, and reasoning as output.
Tokens tokens_of(View usage) {
  const std::int64_t read = usage["cached_input_tokens"].integer();
  const std::int64_t written = usage["cache_write_input_tokens"].integer();
  return {usage["input_tokens"].integer() - read - written, usage["output_tokens"].integer(), read, written};
}

// The two usual windows have the names that claude gives them.
std::string window_name(std::string_view rank, std::int64_t minutes) {
  constexpr std::int64_t hour = 60;
  if (minutes == 5 * hour) return "five_hour";
  if (minutes == hour * 24 * 7) return "seven_day";
  return std::string{rank};
}

void remember(Call& call, View total) { call.emit({{"type", "state"}, {"value", total.copy()}}); }

}  // namespace

void Meter::start(Call& call, View request) {
  const View env = request["env"];
  const fs::path home = env["CODEX_HOME"].text().empty() ? fs::path{env["HOME"].text()} / ".codex"
                                                         : fs::path{env["CODEX_HOME"].text()};
  const fs::path kept = request["kept"][".codex"].text();
  sessions_ = (kept.empty() ? request["workspace"].text() / home : kept) / "sessions";
  model_ = request["options"]["model"].text();
  if (!request["resume"]) return;
  is_resumed_ = true;
  thread_ = request["resume"]["id"].text();
  earlier_ = tokens_of(request["resume"]["state"]);
  // A run that is refused at once hands on the total that it was given.
  remember(call, request["resume"]["state"]);
  // What the file holds already belongs to earlier runs, or to a person who opened the conversation.
  find_file();
  if (!file_.empty()) offset_ = static_cast<std::streamoff>(fs::file_size(file_));
}

void Meter::set_thread(std::string_view id) {
  if (id == thread_) return;
  thread_ = id;
  is_resumed_ = false;
  earlier_ = {};
  file_.clear();
  offset_ = 0;
}

void Meter::find_file() { file_ = find_ending(sessions_, "-" + thread_ + ".jsonl"); }

void Meter::poll(Call& call) {
  if (file_.empty() && !thread_.empty() && !is_resumed_) find_file();
  if (file_.empty()) return;
  std::ifstream file{file_};
  file.seekg(offset_);
  // A line that reaches the end of the file is still being written.
  for (std::string line; std::getline(file, line) && !file.eof();) {
    offset_ += std::ssize(line) + 1;
    if (!contains_any(line, {R"("token_usage_record")", R"("token_count")"})) continue;
    const Value record = parse(line);
    read_record(call, record);
  }
}

void Meter::read_record(Call& call, View record) {
  const View payload = record["payload"];
  if (record["type"].text() == "token_usage_record") {
    ++replies_;
    emit(call, Usage{tokens_of(payload["usage"]), std::string{payload["model"].text()}});
    remember(call, payload["thread_token_usage"]);
  }
  for (const std::string_view rank : {"primary", "secondary"}) {
    if (const View window = payload["rate_limits"][rank]) {
      emit_gauge(call, window_name(rank, window["window_minutes"].integer()),
                 window["used_percent"].number() / 100, window["resets_at"].integer());
    }
  }
}

void Meter::finish(Call& call, View total) {
  poll(call);
  if (replies_ > 0 || !total) return;
  emit(call, Usage{tokens_of(total).since(earlier_), model_});
  remember(call, total);
}

}  // namespace drudge::codex
