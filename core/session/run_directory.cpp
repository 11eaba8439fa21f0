#include "session/run_directory.hpp"

#include "util/json_codec.hpp"

namespace drudge {
namespace {

std::uintmax_t size_of(const fs::path& file) { return fs::exists(file) ? fs::file_size(file) : 0; }

Instant written_at(const fs::path& file) {
  return std::chrono::floor<Duration>(std::chrono::file_clock::to_sys(fs::last_write_time(file)));
}

}  // namespace

void RunDirectory::create(const Plan& plan, std::string_view prompt_text) const {
  make_private_directory(path_);
  write_file(path_ / "plan.json", json::write(json::from(plan), json::Layout::indented) + "\n");
  write_file(path_ / "run-id", plan.session.text + "\n");
  if (!plan.agent) return;
  write_file(path_ / "harness", plan.agent->harness.name + "\n");
  write_file(prompt(), prompt_text);
  fs::create_directory(pull_requests());
}

Plan RunDirectory::read_plan() const {
  return json::decode<Plan>(read_file(path_ / "plan.json"), "a session's plan");
}

void RunDirectory::write_ending(const Ending& ending) const {
  replace_file(path_ / "ending.json", json::encode(ending) + "\n");
  replace_file(path_ / "exit", fmt::format("{}\n", ending.exit_code));
}

std::optional<Ending> RunDirectory::read_ending() const {
  if (!fs::exists(path_ / "exit") || !fs::exists(path_ / "ending.json")) return std::nullopt;
  return json::decode<Ending>(read_file(path_ / "ending.json"), "a session's ending");
}

void RunDirectory::add_kept(const std::vector<Kept>& kept) const {
  for (const Kept& entry : kept)
    open_for_appending(path_ / "kept.jsonl").write_all(json::encode(entry) + "\n");
}

std::vector<Kept> RunDirectory::read_kept() const {
  std::vector<Kept> kept;
  read_lines(path_ / "kept.jsonl", 0,
             [&](std::string_view line) { kept.push_back(json::decode<Kept>(line)); });
  return kept;
}

void RunDirectory::add_refused_host(const std::string& host) const {
  if (!contains(refused_hosts(), host)) open_for_appending(path_ / "refused-hosts").write_all(host + "\n");
}

Strings RunDirectory::refused_hosts() const { return lines(read_tail(path_ / "refused-hosts", MiB)); }

std::int64_t RunDirectory::read_events(std::int64_t offset,
                                       const std::function<void(const AgentEvent&)>& visit) const {
  return read_lines(events(), offset, [&](std::string_view line) {
    if (const auto event = decode_event(line)) visit(*event);
  });
}

bool RunDirectory::has_agent_output() const { return size_of(stream()) + size_of(errors()) > 0; }

std::optional<Instant> RunDirectory::last_activity() const {
  std::optional<Instant> last;
  for (const fs::path& file : {stream(), errors(), events()}) {
    if (fs::exists(file)) last = std::max(last, std::optional{written_at(file)});
  }
  return last;
}

void RunDirectory::mark_quiet() const { write_file(path_ / "quiet", ""); }

bool RunDirectory::is_quiet(Instant time) const {
  if (!fs::exists(path_ / "quiet")) return false;
  const Duration limit = read_plan().limits.quiet;
  return limit != 0s && time - last_activity().value_or(time) > limit;
}

void RunDirectory::write_provided(const std::map<std::string, Provided>& provided) const {
  if (!provided.empty()) replace_file(path_ / "provided.json", json::encode(provided) + "\n");
}

std::map<std::string, Provided> RunDirectory::read_provided() const {
  const fs::path file = path_ / "provided.json";
  return json::decode<std::map<std::string, Provided>>(fs::exists(file) ? read_file(file) : "{}");
}

}  // namespace drudge
