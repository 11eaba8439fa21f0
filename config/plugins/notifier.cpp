// A notifier that adds each notification to a file. Change `send` to reach your own receiver.
#include <drudge/notifier.hpp>
#include <fstream>

namespace {
using namespace drudge::sdk;

struct Notifier {
  // Mark a token with "secret": true, and drudge masks it and takes it from a variable.
  static constexpr const char* options = R"({
    "file": {"type": "text", "default": "", "path": true, "help": "Where the notifications go"}
  })";
  static constexpr bool for_people = true;

  static Object problems(View given) {
    Object found;
    if (given["file"].text().empty()) found["file"] = "is needed";
    return found;
  }

  // After a failure, drudge sends the same notification again.
  static void send(Call&, View given, View notification) {
    const std::string path{given["file"].text()};
    std::ofstream file{path, std::ios::app};
    file << notification["event"].text() << ": " << notification["text"].text() << '\n';
    if (!file.flush()) throw Failure{"cannot write " + path, "set file to a path in a folder that exists"};
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = notifier<Notifier>("example", "0.1.0");
