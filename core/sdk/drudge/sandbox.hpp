// Makes a sandbox plugin of a class with `options` and six static functions, each `Object (Call&, View
// request)`: describe, create, inspect, wrap, kill and destroy.
//
//   const drudge_plugin drudge_plugin_entry = drudge::sdk::sandbox<Mine>("mine", "1.0.0");
#pragma once

#include <drudge/plugin.hpp>

namespace drudge::sdk {

template <class Sandbox>
const void* find_sandbox_table(const char* id) {
  static constexpr drudge_sandbox table{
      sizeof(drudge_sandbox), answer<Sandbox::describe>, answer<Sandbox::create>, answer<Sandbox::inspect>,
      answer<Sandbox::wrap>,  answer<Sandbox::kill>,     answer<Sandbox::destroy>};
  return std::string_view{id} == DRUDGE_SANDBOX ? &table : nullptr;
}

template <class Sandbox>
constexpr drudge_plugin sandbox(const char* name, const char* version) {
  return {sizeof(drudge_plugin), DRUDGE_PLUGIN_INTERFACE,    "sandbox", name, version,
          Sandbox::options,      find_sandbox_table<Sandbox>};
}

}  // namespace drudge::sdk
