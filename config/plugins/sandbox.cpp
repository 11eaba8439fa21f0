// A sandbox that runs each command on the host, behind a prefix such as `nice`. For one that isolates, say so
// in `describe`, make it from the request's `mounts` in `create`, and enter it in `wrap`.
#include <drudge/sandbox.hpp>
#include <filesystem>

namespace {
using namespace drudge::sdk;

struct Sandbox {
  static constexpr const char* options = R"({
    "prefix": {"type": "list", "default": ["nice"], "help": "The words before each command"}
  })";

  static Object describe(Call&, View) { return {{"isolated", false}, {"networks", Array(1, "open")}}; }

  static Object inspect(Call&, View request) {
    return {{"health", std::filesystem::is_directory(request["workspace"].text()) ? "usable" : "gone"}};
  }

  static Object wrap(Call&, View request) {
    Object command = request["command"].members();
    Array argv = request["options"]["prefix"].items();
    for (const Value& word : request["command"]["argv"].items()) argv.push_back(word);
    command["argv"] = argv;
    return command;
  }

  // On the host there is nothing to make, and drudge itself ends the processes. Each must be safe to repeat.
  static Object create(Call&, View) { return {}; }
  static Object kill(Call&, View) { return {}; }
  static Object destroy(Call&, View) { return {}; }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = sandbox<Sandbox>("example", "0.1.0");
