// Any program as an agent: the prompt on stdin; plain lines are text, and JSON lines are drudge's own events.
#include <algorithm>
#include <array>
#include <drudge/harness.hpp>
#include <filesystem>

namespace {
using namespace drudge::sdk;

constexpr std::array<std::string_view, 7> event_types{"session", "text",    "tool",  "usage",
                                                      "gauge",   "refusal", "result"};

const Array& configured_argv(View request) {
  const Array& argv = request["options"]["argv"].items();
  if (argv.empty()) {
    throw Failure{"no program is set", "set argv = [\"/path/to/agent\"] under [agents." +
                                           std::string{request["name"].text()} + "]"};
  }
  return argv;
}

class Command {
 public:
  static constexpr const char* options = R"({
    "argv": {"type": "list", "default": [], "help": "The program and its arguments"},
    "model": {"type": "text", "default": "", "help": "Passed to the program as DRUDGE_MODEL"},
    "hosts": {"type": "list", "default": [], "help": "The hosts of its model, which a sandbox lets it reach"}
  })";

  static Object describe(Call&, View request) {
    // An interpreter needs its script in a sandbox too.
    Array files;
    const Array& argv = configured_argv(request);
    std::for_each(argv.begin() + 1, argv.end(), [&](View word) {
      std::error_code no_path;
      if (word.text().starts_with('/') && std::filesystem::is_regular_file(word.text(), no_path))
        files.push_back(Object{{"role", "shown"}, {"path", word.text()}});
    });
    return {{"program", argv.front()}, {"hosts", request["options"]["hosts"].items()},
            {"files", files},          {"resume", "anywhere"},
            {"read_only", true},       {"reports_cost", true}};
  }

  Object start(Call& call, View request) {
    Object env;
    if (request["resume"]) env["DRUDGE_RESUME"] = request["resume"]["id"].text();
    if (const auto model = request["options"]["model"].text(); !model.empty()) env["DRUDGE_MODEL"] = model;
    Array argv = configured_argv(request);
    argv.front() = request["program"].text();
    call.send(request["prompt"].text());
    call.close_input();
    return {{"argv", argv}, {"env", env}};
  }

  void read(Call& call, Channel channel, std::string_view line) {
    if (channel != Channel::out || line.empty()) return;
    const Value parsed = parse(line);
    const std::string_view type = View{parsed}["type"].text();
    if (std::ranges::find(event_types, type) == event_types.end()) {
      call.emit({{"type", "text"}, {"text", line}});
      return;
    }
    gave_verdict_ = gave_verdict_ || type == "result" || type == "refusal";
    call.emit(parsed.get_object());
  }

  void finish(Call& call, int exit_code) const {
    if (!gave_verdict_) call.emit({{"type", "result"}, {"ok", exit_code == 0}});
  }

 private:
  bool gave_verdict_ = false;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = harness<Command>("command", DRUDGE_VERSION);
