#include "scheduler/narration.hpp"

#include "model/latch.hpp"
#include "util/json_codec.hpp"

namespace drudge {

LogLine narrate(const Event& event) {
  const json::Value data = json::from(event.data);
  const auto field = [&](const char* path) {
    boost::system::error_code absent;
    const json::Value* value = data.find_pointer(path, absent);
    return value == nullptr || value->is_null() ? ""
           : value->is_string()                 ? first_line(value->get_string())
                                                : json::write(*value);
  };
  const auto line = [&](LogLevel level, std::string message) {
    return LogLine{level, event.type, std::move(message), event.task_id};
  };
  if (event.type == "harness.latched") return line(LogLevel::warn, json::to<Latch>(data).in_words());
  if (event.type == "harness.unlatched")
    return line(LogLevel::info, field("/harness") + " is no longer refused");
  if (event.type == "automation.paused")
    return line(LogLevel::info,
                (field("/draining") == "true" ? "set to drain by " : "paused by ") + field("/actor"));
  if (event.type == "automation.unpaused") return line(LogLevel::info, "unpaused by " + field("/actor"));
  if (event.type == "pull.opened" || event.type == "issue.opened")
    return line(LogLevel::info, "opened " + field("/url"));
  if (event.type == "deployment.ended" || event.type == "release.published") {
    const bool is_bad = field("/state") == "failed" || field("/state") == "unknown";
    return line(is_bad ? LogLevel::warn : LogLevel::info, field("/text"));
  }
  if (event.type == "pull.rerun")
    return line(LogLevel::info, "running a flaky check again: " + field("/check"));
  if (event.type == "hook.ended" && field("/state") != "passed") {
    return line(LogLevel::warn, fmt::format("the hook {} did not pass ({}); see: drudge hook show {}",
                                            field("/hook"), field("/state"), field("/id")));
  }
  if (event.type == "adr.found")
    return line(LogLevel::info,
                fmt::format("ADR {} waits for review: {}", field("/adr/id"), field("/adr/title")));
  if (event.type == "session.started" && !field("/slot").empty()) {
    const std::string harness = field("/harness");
    return line(LogLevel::info, fmt::format("{}{} on Drudger {}", field("/kind"),
                                            harness.empty() ? "" : " with " + harness, field("/slot")));
  }
  const auto phase = parse_enum<Phase>(field("/changes/phase"));
  if (!phase) return line(LogLevel::debug, event.type);
  const Status status = status_of(phase);
  const std::string reason = field("/changes/reason");
  const LogLevel level = status == Status::blocked   ? LogLevel::warn
                         : phase == Phase::verifying ? LogLevel::debug
                                                     : LogLevel::info;
  return line(level,
              fmt::format("{}/{}{}", name_of(status), name_of(*phase), reason.empty() ? "" : ": " + reason));
}

}  // namespace drudge
