#include "scheduler/log_file.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

#include "util/crypto.hpp"
#include "util/json_codec.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::size_t largest_file = 5 * MiB;
constexpr std::size_t older_files = 3;

using Sink = spdlog::sinks::rotating_file_sink_st;

}  // namespace

std::vector<fs::path> log_files(const Site& site) {
  const bool is_the_homes = site.ledger.file() == fs::weakly_canonical(site.home / "ledger.sqlite");
  const fs::path newest =
      site.home / "logs" /
      fmt::format("drudge{}.log", is_the_homes ? "" : "-" + sha256(site.ledger.file().native()).substr(0, 8));
  std::vector<fs::path> files;
  for (std::size_t age = 0; age <= older_files; ++age) files.emplace_back(Sink::calc_filename(newest, age));
  return files;
}

LogFile::LogFile(const Site& site) {
  const fs::path file = log_files(site).front();
  make_private_directory(file.parent_path());
  logger_ =
      std::make_shared<spdlog::logger>("drudge", std::make_shared<Sink>(file, largest_file, older_files));
  logger_->set_pattern("%v");
  logger_->flush_on(spdlog::level::info);
}

void LogFile::write(LogLine& line) const {
  line.time = iso(now());
  line.message = clip(mask_secrets(line.message), 2 * KiB);
  const bool is_wanted = variable("DRUDGE_LOG_LEVEL") ? is_logged(line.level) : line.level >= LogLevel::info;
  if (is_wanted) logger_->log(spdlog::level::info, spdlog::string_view_t{json::encode(line)});
}

}  // namespace drudge
