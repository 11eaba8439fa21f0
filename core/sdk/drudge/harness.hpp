// Makes a harness plugin of a class. One object of the class lives for one run of the agent.
//
//   struct Mine {
//     static constexpr const char* options = R"({"program": {"type": "text", "default": "mine"}})";
//     static Object describe(Call&, View request);
//     Object start(Call&, View request);
//     void read(Call&, Channel, std::string_view line);
//     void finish(Call&, int exit_code);
//     void poll(Call&);                             // optional
//     static Object attach(Call&, View request);    // optional
//   };
//   const drudge_plugin drudge_plugin_entry = drudge::sdk::harness<Mine>("mine", "1.0.0");
#pragma once

#include <drudge/plugin.hpp>
#include <memory>

namespace drudge::sdk {

enum class Channel { out = DRUDGE_STDOUT, err = DRUDGE_STDERR };

template <class Harness>
struct HarnessTables {
  static void* start(drudge_call* raw, drudge_text request) {
    void* started = nullptr;
    Call::guard(raw, [&](Call& call) {
      auto run = std::make_unique<Harness>();
      const Value parsed = parse({request.data, request.size});
      call.reply(run->start(call, parsed));
      started = run.release();
    });
    return started;
  }
  static void read(drudge_call* raw, void* run, int channel, drudge_text line) {
    Call::guard(raw, [&](Call& call) {
      static_cast<Harness*>(run)->read(call, static_cast<Channel>(channel), {line.data, line.size});
    });
  }
  static void finish(drudge_call* raw, void* run, int exit_code) {
    Call::guard(raw, [&](Call& call) { static_cast<Harness*>(run)->finish(call, exit_code); });
  }
  static void poll(drudge_call* raw, void* run) {
    Call::guard(raw, [&](Call& call) { static_cast<Harness*>(run)->poll(call); });
  }
  static void destroy(void* run) { delete static_cast<Harness*>(run); }

  static const void* find(const char* name) {
    const std::string_view id{name};
    static constexpr drudge_harness required{
        sizeof(drudge_harness), answer<Harness::describe>, start, read, finish, destroy};
    if (id == DRUDGE_HARNESS) return &required;
    if constexpr (requires { &Harness::poll; }) {
      static constexpr drudge_harness_poll table{sizeof(drudge_harness_poll), poll};
      if (id == DRUDGE_HARNESS_POLL) return &table;
    }
    if constexpr (requires { &Harness::attach; }) {
      static constexpr drudge_harness_attach table{sizeof(drudge_harness_attach), answer<Harness::attach>};
      if (id == DRUDGE_HARNESS_ATTACH) return &table;
    }
    return nullptr;
  }
};

template <class Harness>
constexpr drudge_plugin harness(const char* name, const char* version) {
  return {sizeof(drudge_plugin), DRUDGE_PLUGIN_INTERFACE,     "agent", name, version,
          Harness::options,      HarnessTables<Harness>::find};
}

}  // namespace drudge::sdk
