// Makes a notifier plugin of a class with `options`, `for_people` and two static functions:
//
//   Object problems(View options);  // for each option that is wrong, what follows its name in the error
//   void send(Call&, View options, View notification);
//
//   const drudge_plugin drudge_plugin_entry = drudge::sdk::notifier<Mine>("mine", "1.0.0");
#pragma once

#include <drudge/plugin.hpp>

namespace drudge::sdk {

template <class Notifier>
struct NotifierCalls {
  static Object describe(Call&, View request) {
    return {{"for_people", Notifier::for_people}, {"problems", Notifier::problems(request["options"])}};
  }

  static Object send(Call& call, View request) {
    Notifier::send(call, request["options"], request["notification"]);
    return {};
  }

  static const void* find_table(const char* id) {
    static constexpr drudge_notifier table{sizeof(drudge_notifier), answer<describe>, answer<send>};
    return std::string_view{id} == DRUDGE_NOTIFIER ? &table : nullptr;
  }
};

template <class Notifier>
constexpr drudge_plugin notifier(const char* name, const char* version) {
  return {sizeof(drudge_plugin),
          DRUDGE_PLUGIN_INTERFACE,
          "notifier",
          name,
          version,
          Notifier::options,
          NotifierCalls<Notifier>::find_table};
}

}  // namespace drudge::sdk
