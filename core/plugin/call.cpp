#include "plugin/call.hpp"

#include <algorithm>

#include "util/log.hpp"
#include "util/process.hpp"

namespace drudge {
namespace {

struct RunRequest {
  Strings argv;
  fs::path cwd;
  std::string input;
};
BOOST_DESCRIBE_STRUCT(RunRequest, (), (argv, cwd, input))

std::string_view view(drudge_text text) { return {text.data, text.size}; }

}  // namespace

PluginCall::PluginCall(const Plugin& plugin, Duration timeout, HarnessOutput* output)
    : drudge_call{.size = sizeof(drudge_call), .timeout_ms = timeout.count()},
      plugin_{plugin},
      deadline_{timeout},
      output_{output} {
  reply = [](drudge_call* call, drudge_text text) { of(call).reply_ = to_utf8(view(text)); };
  fail = [](drudge_call* call, drudge_text message, drudge_text hint) {
    of(call).failed_ = {to_utf8(view(message)), Hint{to_utf8(view(hint))}};
  };
  log = [](drudge_call* call, int level, drudge_text message) {
    drudge::log(static_cast<LogLevel>(std::clamp<int>(level, DRUDGE_LOG_DEBUG, DRUDGE_LOG_ERROR)),
                fmt::format("{}: {}", of(call).plugin_.file().name, view(message)));
  };
  run = [](drudge_call* call, drudge_text request) {
    return borrow(of(call).run_result_ = of(call).run_for_plugin(view(request)));
  };
  emit = [](drudge_call* call, drudge_text event) {
    if (HarnessOutput* out = of(call).output_) out->events.emplace_back(view(event));
  };
  send = [](drudge_call* call, drudge_text bytes) {
    if (HarnessOutput* out = of(call).output_) out->input += view(bytes);
  };
  close_input = [](drudge_call* call) {
    if (HarnessOutput* out = of(call).output_) out->close_input = true;
  };
}

std::string PluginCall::run_for_plugin(std::string_view request) const {
  try {
    const auto wanted = json::decode<RunRequest>(request);
    const Finished done =
        run_program({wanted.argv, wanted.cwd, current_environment()}, deadline_, wanted.input);
    return json::write(
        json::Object{{"exit_code", done.exit_code}, {"stdout", done.out}, {"stderr", done.err}});
  } catch (const std::exception& error) {
    return json::write(json::Object{{"error", error.what()}});
  }
}

void PluginCall::check() const {
  if (failed_) throw failure("failed: " + failed_->first, failed_->second);
}

OutsideFailure PluginCall::failure(std::string_view message, Hint hint) const {
  return OutsideFailure{
      fmt::format("the {} plugin {} {}", name_of(plugin_.file().kind), plugin_.file().name, message),
      std::move(hint)};
}

}  // namespace drudge
