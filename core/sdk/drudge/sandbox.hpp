// Makes a sandbox plugin of a class with `options` and static functions, each `Object (Call&, View request)`.
// It needs describe, create, inspect, wrap, kill and destroy, and may have probe, plan, build, admit and
// login.
//
//   const drudge_plugin drudge_plugin_entry = drudge::sdk::sandbox<Mine>("mine", "1.0.0");
#pragma once

#include <drudge/plugin.hpp>

namespace drudge::sdk {

template <auto Function>
inline constexpr drudge_sandbox_extra sandbox_extra{sizeof(drudge_sandbox_extra), answer<Function>};

template <class Sandbox>
const void* find_sandbox_table(const char* name) {
  static constexpr drudge_sandbox table{
      sizeof(drudge_sandbox), answer<Sandbox::describe>, answer<Sandbox::create>, answer<Sandbox::inspect>,
      answer<Sandbox::wrap>,  answer<Sandbox::kill>,     answer<Sandbox::destroy>};
  const std::string_view id{name};
  if constexpr (requires { &Sandbox::probe; }) {
    if (id == DRUDGE_SANDBOX_PROBE) return &sandbox_extra<Sandbox::probe>;
  }
  if constexpr (requires { &Sandbox::plan; }) {
    if (id == DRUDGE_SANDBOX_PLAN) return &sandbox_extra<Sandbox::plan>;
  }
  if constexpr (requires { &Sandbox::build; }) {
    if (id == DRUDGE_SANDBOX_BUILD) return &sandbox_extra<Sandbox::build>;
  }
  if constexpr (requires { &Sandbox::admit; }) {
    if (id == DRUDGE_SANDBOX_ADMIT) return &sandbox_extra<Sandbox::admit>;
  }
  if constexpr (requires { &Sandbox::login; }) {
    if (id == DRUDGE_SANDBOX_LOGIN) return &sandbox_extra<Sandbox::login>;
  }
  return id == DRUDGE_SANDBOX ? &table : nullptr;
}

template <class Sandbox>
constexpr drudge_plugin sandbox(const char* name, const char* version) {
  return {sizeof(drudge_plugin), DRUDGE_PLUGIN_INTERFACE,    "sandbox", name, version,
          Sandbox::options,      find_sandbox_table<Sandbox>};
}

}  // namespace drudge::sdk
