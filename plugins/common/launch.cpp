#include "common/launch.hpp"

#include <algorithm>

namespace drudge::common {
using namespace sdk;

Access access_of(View request) {
  const std::string_view name = request["permissions"].text();
  if (name == "full") return Access::full;
  return name == "edit" ? Access::edit : Access::read_only;
}

CommandLine::CommandLine(View request) : request_{request} { add({request["program"].text()}); }

void CommandLine::add(std::initializer_list<std::string_view> words) {
  for (const std::string_view word : words) argv_.emplace_back(word);
}

void CommandLine::add_options(std::initializer_list<std::string_view> reserved) {
  if (const auto model = request_["options"]["model"].text(); !model.empty()) add({"--model", model});
  for (const std::string& word : request_["options"]["args"].texts()) {
    const std::string flag = word.substr(0, word.find('='));
    if (std::ranges::find(reserved, flag) != reserved.end()) {
      throw Failure{"cannot pass " + flag + " to the agent: drudge decides that itself",
                    "remove it from args under [agents." + std::string{request_["name"].text()} + "]"};
    }
    add({word});
  }
}

Object CommandLine::reply_after(const std::string& script, std::string_view value) const {
  Array argv = list({"sh", "-c", script + R"( && exec "$@")", value});
  argv.insert(argv.end(), argv_.begin(), argv_.end());
  return {{"argv", argv}};
}

void send_prompt(Call& call, View request) {
  call.send(request["prompt"].text());
  call.close_input();
}

Array list(std::initializer_list<std::string_view> texts) { return Array(texts.begin(), texts.end()); }

}  // namespace drudge::common
