// What holds for every harness. No agent is started.
#include <algorithm>

#include "plugin/check/replay.hpp"
#include "util/endpoint.hpp"
#include "util/patterns.hpp"

namespace drudge::conformance {
namespace {

constexpr std::string_view conversation = "0b5f3a52-7c1e-4d0a-9a3b-5e8f6c2d1a47";
// Linux refuses a longer argument or variable.
constexpr std::size_t longest_argument = 128 * KiB;

// The files below a folder, as one text.
std::string files_in(const fs::path& folder) {
  std::string all;
  for (const auto& entry : fs::recursive_directory_iterator{folder}) {
    if (entry.is_regular_file()) all += read_file(entry.path());
  }
  return all;
}

// A harness that has spoken first, and keeps stdin open, may say the rest once the agent has answered.
bool reaches_agent(std::string_view text, const HarnessCalls& run, const Trial& trial) {
  const bool converses = !run.output.input.empty() && !run.output.close_input;
  return converses || contains(run.output.input + json::encode(run.program()) + files_in(trial.folder), text);
}

std::string describes_itself(const Trial& trial) {
  const Harness harness = harness_of(trial);
  const AgentRequest request = request_for(trial);
  for (const Surroundings& around : {Surroundings{}, Surroundings{request.workspace, request.env}}) {
    const HarnessTraits traits = harness.describe(around);
    expect(!traits.program.empty(), "it names no program");
    for (const std::string& host : traits.hosts)
      expect(parse_endpoint(host).has_value(), fmt::format("{} among its hosts is no host", host));
    for (const AgentFile& file : traits.files) {
      expect(file.role == FileRole::shown || (!file.inside.empty() && stays_inside(file.inside)),
             fmt::format("\"{}\" among its files is not a path in the home", file.inside.string()));
    }
    for (const std::string& line : traits.attribution)
      expect(!Pattern{line}.found_in("Fix the parser"), fmt::format("its attribution {} is too wide", line));
  }
  return {};
}

std::string passes_the_prompt(const Trial& trial) {
  const Harness harness = harness_of(trial);
  for (const Access access : values_of<Access>()) {
    if (access == Access::read_only && !harness.describe().read_only) continue;
    trial.at("with the permissions " + name_of(access));
    AgentRequest request = request_for(trial);
    request.permissions = access;
    request.prompt =
        fmt::format("mark-{} {}{}", name_of(access), awkward_text, std::string(2 * longest_argument, '.'));
    const HarnessCalls run{harness, request};
    expect(reaches_agent("mark-" + name_of(access), run, trial), "the prompt does not reach the agent");
    Strings words = run.program().argv;
    for (const auto& entry : run.program().env) words.push_back(entry.second);
    expect(std::ranges::max(words, {}, &std::string::size).size() < longest_argument,
           "a long prompt does not fit in an argument or a variable; send it, or write it in scratch");
  }
  return {};
}

std::string dry_run_writes_nothing(const Trial& trial) {
  AgentRequest request = request_for(trial);
  request.scratch.clear();
  fs::current_path(request.workspace);
  const HarnessCalls run{harness_of(trial), request};
  for (const auto& entry : fs::recursive_directory_iterator{trial.folder}) {
    expect(entry.path().parent_path() == trial.folder,
           "with no scratch, it made " + entry.path().lexically_relative(trial.folder).string());
  }
  return {};
}

std::string resumes(const Trial& trial) {
  const Harness harness = harness_of(trial);
  if (harness.describe().resume == ResumeAbility::none) throw Skipped{"it does not say that it resumes"};
  AgentRequest request = request_for(trial);
  request.resume = Resume{std::string{conversation}};
  const HarnessCalls run{harness, request};
  expect(reaches_agent(conversation, run, trial), "the conversation's id does not reach the agent");
  trial.at("in attach");
  const Strings argv = harness.attach(request);
  expect(argv.empty() || contains(join(argv, " "), conversation), "its command lacks the conversation's id");
  return {};
}

std::string survives_odd_output(const Trial& trial) {
  Replay replay{trial};
  for (const std::string& line :
       Strings{"", " ", "null", "0", "[]", "{}", "\"text\"", "{\"type\":", R"({"type": 7})",
               R"({"type": "unheard of"})",
               R"({"id": [], "type": null, "message": 3, "result": "", "error": []})", "\x1b[31mred\x1b[0m",
               "\xff\xfe", std::string{"a\0b", 3}, "%s%n", std::string(5000, '['), std::string(MiB, 'x')}) {
    trial.at("at the line " + json::encode(clip(to_utf8(line), 80)));
    replay.read(Channel::out, line);
    replay.read(Channel::err, line);
  }
  trial.at("in finish");
  replay.finish(1);
  return {};
}

std::string silence_is_no_success(const Trial& trial) {
  for (const int exit_code : {1, 137}) {
    trial.at(fmt::format("after no output and the exit code {}", exit_code));
    Replay replay{trial};
    replay.finish(exit_code);
    expect(!replay.digest().result || !replay.digest().result->ok, "its result is ok");
  }
  return {};
}

}  // namespace

Suite harness_suite(const Given& given) {
  Suite suite{{"it describes itself", describes_itself},
              {"a prompt of any length reaches the agent", passes_the_prompt},
              {"a dry run writes nothing", dry_run_writes_nothing},
              {"it resumes a conversation", resumes},
              {"it survives output that it does not know", survives_odd_output},
              {"a failed agent is no success", silence_is_no_success}};
  std::ranges::move(recording_checks(given.recordings), std::back_inserter(suite));
  return suite;
}

}  // namespace drudge::conformance
