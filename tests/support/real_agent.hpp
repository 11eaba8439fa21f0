// A real agent CLI, set up to talk to scripted_model.py and to nothing else.
//
//   const RealAgent agent{"codex", {{runs("make fix && git commit -am Fix"), says("Done.")},
//                                   {runs("git revert --no-edit HEAD"), says("Reverted.")}}};
//
// The CLIs come from the folder in DRUDGE_TEST_AGENTS: the node_modules/.bin that npm makes from
// agents/package.json. They call home, so this refuses to start where there is any network but loopback.
#pragma once

#include "model/usage.hpp"
#include "util/process.hpp"

namespace drudge::testing {

// One answer of the model. With a tool call in it, the CLI comes back for the next.
struct Reply {
  std::string say;
  // A command for the CLI's shell tool.
  std::string run;
  // Any other tool, by the CLI's own name for it.
  std::string tool;
  RawJson input;
  // Another status sends `body` as an error. At the end of the script, it answers every retry too.
  int status = 200;
  RawJson body;
  std::map<std::string, std::string> headers;
  Tokens tokens{.input_tokens = 1000, .output_tokens = 50, .cache_read_tokens = 200};
};
BOOST_DESCRIBE_STRUCT(Reply, (), (say, run, tool, input, status, body, headers, tokens))

inline Reply says(std::string text) { return {.say = std::move(text)}; }
inline Reply runs(std::string command) { return {.run = std::move(command)}; }
// A call of the CLI's own tool for writing a file.
Reply writes(const std::string& cli, const std::string& path);

// The replies to one prompt. They are given out in order, to a resumed conversation or a fresh one alike.
using Turn = std::vector<Reply>;

class RealAgent {
 public:
  // `name` is claude, codex or opencode.
  RealAgent(const std::string& name, const std::vector<Turn>& script);
  RealAgent(const RealAgent&) = delete;
  RealAgent& operator=(const RealAgent&) = delete;
  ~RealAgent();

  const fs::path& program() const { return program_; }
  // A scratch HOME, with the CLI's settings and a git identity.
  fs::path home() const { return directory_.path() / "home"; }
  // All that the CLI needs: HOME, TMPDIR, PATH, SHELL, LANG, and variables that its harness declares.
  const Environment& environment() const { return environment_; }
  // The JSON body of each request that the script has answered, oldest first.
  Strings requests() const;

 private:
  std::string start_model(const std::vector<Turn>& script);
  void configure(const std::string& name, const std::string& url);

  fs::path program_;
  TemporaryDirectory directory_{"drudge-agent"};
  Environment environment_;
  // The model ends when this closes, so it cannot outlive a test that crashes.
  Pipe lifeline_;
  pid_t model_ = 0;
};

}  // namespace drudge::testing
