#include "plugin/check/replay.hpp"

#include <set>

namespace drudge::conformance {
namespace {

constexpr std::size_t most_cuts = 16;

// What a run adds up to. NAME.expect may give any of it.
struct Summary {
  int exit_code = 0;
  std::string outcome;
  std::int64_t tokens = 0;
  Money cost_usd;
  std::string conversation;
  std::string last_message;
};
BOOST_DESCRIBE_STRUCT(Summary, (), (exit_code, outcome, tokens, cost_usd, conversation, last_message))

Summary summary_of(const Digest& digest, int exit_code) {
  const bool is_unknown = digest.result && digest.result->unknown_conversation;
  return {exit_code,
          digest.claims_success(exit_code) ? "finished"
          : digest.refusal                 ? name_of(digest.refusal->kind)
          : is_unknown                     ? "unknown_conversation"
                                           : "failed",
          digest.spend.tokens,
          digest.spend.cost_usd,
          digest.conversation,
          digest.last_message};
}

struct Line {
  Channel channel;
  std::string text;
  std::string place;
};

std::vector<Line> lines_of(const fs::path& recording) {
  std::vector<Line> all;
  for (const Channel channel : {Channel::err, Channel::out}) {
    const fs::path file =
        channel == Channel::out ? recording : fs::path{recording}.replace_extension("stderr");
    if (!fs::exists(file)) continue;
    std::string bytes = read_file(file);
    if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
    int number = 0;
    for (std::string& text : lines(bytes)) {
      if (text.ends_with('\r')) text.pop_back();
      all.push_back({channel, std::move(text), fmt::format("{}:{}", file.filename().string(), ++number)});
    }
  }
  return all;
}

Summary play(const Trial& trial, const std::vector<Line>& output, int exit_code) {
  trial.at("in start");
  Replay replay{trial};
  for (const Line& line : output) {
    trial.at(line.place);
    replay.read(line.channel, line.text);
  }
  trial.at("in finish");
  replay.finish(exit_code);
  trial.at("");
  expect(exit_code != 0 || replay.digest().result || replay.digest().refusal,
         "it gave neither a result nor a refusal, so the Session would fail");
  return summary_of(replay.digest(), exit_code);
}

// An agent may be killed in the middle of any line.
void play_cut_short(const Trial& trial, const std::vector<Line>& output) {
  for (std::size_t cut = 0; cut < output.size(); cut += 1 + (output.size() / most_cuts)) {
    trial.at("with the output cut in the middle of " + output[cut].place);
    Replay replay{trial};
    for (std::size_t i = 0; i < cut; ++i) replay.read(output[i].channel, output[i].text);
    replay.read(output[cut].channel, output[cut].text.substr(0, output[cut].text.size() / 2));
    replay.finish(137);
  }
}

std::string check_recording(const Trial& trial, const fs::path& recording) {
  const fs::path file = fs::path{recording}.replace_extension("expect");
  trial.at(file.filename().string());
  const json::Value stated = json::parse(fs::exists(file) ? read_text_file(file, MiB) : "{}", "it");
  const auto wanted = json::to<Summary>(stated, json::UnknownKeys::refuse);
  const std::vector<Line> output = lines_of(recording);

  const Summary summary = play(trial, output, wanted.exit_code);
  const json::Value found = json::from(summary);
  for (const auto& entry : stated.as_object()) {
    const std::string value = json::write(found.at(entry.key()));
    expect(value == json::write(entry.value()),
           fmt::format("{} is {}, and {} has {}", std::string_view{entry.key()}, clip(value, 200),
                       file.filename().string(), json::write(entry.value())));
  }
  Summary again = play(trial, output, wanted.exit_code);
  // A harness may make up the id.
  again.conversation = summary.conversation;
  expect(json::from(again) == found, "a second run ends otherwise, so runs share some state");
  play_cut_short(trial, output);
  return fmt::format("{}, {}, {}", summary.outcome, count_of(summary.tokens, "token"),
                     format_money(summary.cost_usd));
}

}  // namespace

Harness harness_of(const Trial& trial) {
  const PluginFile& file = trial.plugin.file();
  return Harness{{file, file.name, checked_options(trial.plugin, trial.options(), "options")}};
}

AgentRequest request_for(const Trial& trial) {
  for (const char* name : {"workspace", "scratch", "home"}) fs::create_directories(trial.folder / name);
  return {.program = trial.folder / "agent",
          .prompt = "Fix the parser",
          .workspace = trial.folder / "workspace",
          .scratch = trial.folder / "scratch",
          .env = {{"HOME", trial.folder / "home"}}};
}

void Replay::add(const Strings& texts) {
  for (const std::string& text : texts) {
    std::vector<AgentEvent> events = decode_events({text});
    expect(!events.empty(), "it gave an event of no known type: " + clip(text, 200));
    if (const auto* notice = std::get_if<event::Notice>(&events.front()))
      expect(!notice->text.starts_with("skipped the event"), "drudge " + notice->text);
    if (auto* usage = std::get_if<event::Usage>(&events.front())) *usage = with_cost(*usage, prices_);
    digest_.add(events.front());
  }
}

void Replay::finish(int exit_code) {
  if (run_.polls()) add(run_.poll());
  add(run_.finish(exit_code));
}

Suite recording_checks(const std::vector<fs::path>& paths) {
  std::set<fs::path> files;
  for (const fs::path& path : paths) {
    bool has_one = fs::is_regular_file(path);
    if (has_one) files.insert(path);
    std::error_code no_folder;
    for (const auto& entry : fs::directory_iterator{path, no_folder}) {
      if (entry.path().extension() != ".jsonl") continue;
      files.insert(entry.path());
      has_one = true;
    }
    if (!has_one) {
      throw NotFound{"there is no recording at " + path.string(),
                     Hint{"name a file of the agent's output, or a folder of NAME.jsonl files"}};
    }
  }
  Suite suite;
  for (const fs::path& file : files) {
    suite.push_back({"it reads " + file.filename().string(),
                     [file](const Trial& trial) { return check_recording(trial, file); }});
  }
  if (suite.empty())
    suite.push_back(
        {"it reads recordings", [](const Trial&) -> std::string { throw Skipped{"needs --recording"}; }});
  return suite;
}

}  // namespace drudge::conformance
