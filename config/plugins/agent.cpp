// A harness for the program `example`, which reads its prompt on stdin and prints lines of JSON like those in
// recordings/. Record your agent's own output there, and change `start` and `read` until the check passes.
#include <drudge/harness.hpp>

namespace {
using namespace drudge::sdk;

struct Harness {
  static constexpr const char* options = R"({
    "program": {"type": "text", "default": "example", "help": "The agent's name or path"},
    "model": {"type": "text", "default": "", "help": "Empty for the agent's own choice"}
  })";

  // Add `variables` for the agent's keys, and `hosts` for what it may reach from a sandbox.
  static Object describe(Call&, View request) {
    return {
        {"program", request["options"]["program"].text()}, {"resume", "anywhere"}, {"reports_cost", true}};
  }

  Object start(Call& call, View request) {
    Array argv;
    argv.emplace_back(request["program"].text());
    argv.insert(argv.end(), {"--permissions", request["permissions"].text()});
    if (const auto model = request["options"]["model"].text(); !model.empty())
      argv.insert(argv.end(), {"--model", model});
    if (request["resume"]) argv.insert(argv.end(), {"--resume", request["resume"]["id"].text()});
    call.send(request["prompt"].text());
    call.close_input();
    return {{"argv", argv}};
  }

  void read(Call& call, Channel channel, std::string_view line) {
    if (channel != Channel::out) return;
    const Value parsed = parse(line);
    const View said{parsed};
    const std::string_view event = said["event"].text();
    if (event == "started") call.emit({{"type", "session"}, {"id", said["session"].text()}});
    if (event == "message") call.emit({{"type", "text"}, {"text", said["text"].text()}});
    if (event == "tool")
      call.emit({{"type", "tool"}, {"name", said["name"].text()}, {"input", said["input"].text()}});
    if (event == "rate_limited") call.emit({{"type", "refusal"}, {"kind", "rate_limit"}});
    if (event == "done") {
      is_done = true;
      call.emit({{"type", "usage"},
                 {"input_tokens", said["input_tokens"].integer()},
                 {"output_tokens", said["output_tokens"].integer()},
                 {"cost_usd", said["cost_usd"].number()}});
    }
  }

  void finish(Call& call, int exit_code) const {
    call.emit({{"type", "result"}, {"ok", is_done && exit_code == 0}});
  }

  bool is_done = false;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = harness<Harness>("example", "0.1.0");
