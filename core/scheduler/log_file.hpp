// The scheduler's log: one JSON object a line, in files that rotate.
#pragma once

#include <memory>

#include "session/site.hpp"
#include "util/log.hpp"

namespace spdlog {
class logger;
}

namespace drudge {

struct LogLine {
  LogLevel level = LogLevel::info;
  // A type of the ledger's events, or `scheduler`.
  std::string event;
  std::string message;
  std::optional<TaskId> task_id;
  std::string time;
};
BOOST_DESCRIBE_STRUCT(LogLine, (), (level, event, message, task_id, time))

// The newest first. A ledger outside the home has files of its own.
std::vector<fs::path> log_files(const Site& site);

class LogFile {
 public:
  explicit LogFile(const Site& site);

  // Adds the time, and masks secrets. It leaves out what is below DRUDGE_LOG_LEVEL, or below `info` if that
  // is not set.
  void write(LogLine& line) const;

 private:
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace drudge
