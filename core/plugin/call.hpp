// The host's side of one call into a plugin.
#pragma once

#include <drudge/plugin.h>

#include <exception>

#include "plugin/loader.hpp"
#include "util/json_codec.hpp"

namespace drudge {

// What a harness gave out during calls.
struct HarnessOutput {
  Strings events;
  std::string input;
  bool close_input = false;
};

inline drudge_text borrow(std::string_view text) { return {text.data(), text.size()}; }

class PluginCall : public drudge_call {
 public:
  PluginCall(const Plugin& plugin, Duration timeout, HarnessOutput* output = nullptr);

  // Throws OutsideFailure, naming the plugin, if the call failed.
  void check() const;

  template <class Reply>
  Reply checked_reply() const {
    check();
    try {
      return json::decode<Reply>(reply_, "it");
    } catch (const Invalid& error) {
      throw failure(fmt::format("gave a bad reply: {}", error.what()));
    }
  }

  OutsideFailure failure(std::string_view message, Hint hint = {}) const;

 private:
  static PluginCall& of(drudge_call* call) { return *static_cast<PluginCall*>(call); }
  std::string run_for_plugin(std::string_view request) const;

  const Plugin& plugin_;
  Deadline deadline_;
  HarnessOutput* output_;
  std::string reply_ = "{}";
  std::string run_result_;
  std::optional<std::pair<std::string, Hint>> failed_;
};

template <class Reply, class Request>
Reply ask(const Plugin& plugin, drudge_function function, const Request& request, Duration timeout) {
  PluginCall call{plugin, timeout};
  function(&call, borrow(json::encode(request)));
  return call.checked_reply<Reply>();
}

}  // namespace drudge
