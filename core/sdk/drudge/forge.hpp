// Makes a forge plugin of a class. One object of the class lives for one call.
//
//   struct Mine {
//     static Object describe(Call&, View request);
//     Mine(Call&, View address);
//     Value rate() const;          // asked last, also after trouble
//     Value whoami(View request);  // and each function of drudge_forge; void without a result
//     void rerun(View request);    // optional, as is create_release
//     void reply(View request);    // optional, together with resolve
//   };
//   const drudge_plugin drudge_plugin_entry = drudge::sdk::forge<Mine>("mine", "1.0.0");
#pragma once

#include <drudge/plugin.hpp>
#include <optional>
#include <type_traits>

namespace drudge::sdk {

// Throw this when the forge does not do as asked.
struct Trouble : Failure {
  // Only after `unavailable` may a write have happened. The first three hold for every request.
  enum Kind { unavailable, rate_limited, auth, not_found, rejected };

  Trouble(Kind its_kind, const std::string& message, std::string next_step = {})
      : Failure{message, std::move(next_step)}, kind{its_kind} {}

  Object to_json() const {
    static constexpr const char* names[]{"unavailable", "rate_limited", "auth", "not_found", "rejected"};
    Object object{{"kind", names[kind]}, {"message", what()}};
    if (retry_at) object["retry_at"] = *retry_at;
    return object;
  }

  Kind kind;
  // In seconds since 1970.
  std::optional<double> retry_at;
};

template <class Forge>
struct ForgeTables {
  template <auto Method>
  static Object perform(Call& call, View request) {
    Forge forge{call, request["forge"]};
    Object reply;
    try {
      if constexpr (std::is_void_v<decltype((forge.*Method)(request))>) {
        (forge.*Method)(request);
      } else {
        Value result = (forge.*Method)(request);
        reply["result"] = std::move(result);
      }
    } catch (const Trouble& trouble) {
      reply["trouble"] = trouble.to_json();
      reply["hint"] = trouble.hint;
    }
    reply["rate"] = forge.rate();
    return reply;
  }

  template <auto Method>
  static constexpr drudge_function of = answer<perform<Method>>;

  static const void* find(const char* name) {
    const std::string_view id{name};
    static constexpr drudge_forge required{
        sizeof(drudge_forge),    answer<Forge::describe>,    of<&Forge::whoami>,
        of<&Forge::can_write>,   of<&Forge::open_issues>,    of<&Forge::own_issues>,
        of<&Forge::issue>,       of<&Forge::create_issue>,   of<&Forge::close_issue>,
        of<&Forge::comments>,    of<&Forge::create_comment>, of<&Forge::edit_comment>,
        of<&Forge::set_labels>,  of<&Forge::open_pulls>,     of<&Forge::find_pull>,
        of<&Forge::create_pull>, of<&Forge::edit_pull>,      of<&Forge::pulls>,
        of<&Forge::merge>,       of<&Forge::check_log>,      of<&Forge::releases>};
    if (id == DRUDGE_FORGE) return &required;
    if constexpr (requires { &Forge::rerun; }) {
      static constexpr drudge_forge_reruns table{sizeof(drudge_forge_reruns), of<&Forge::rerun>};
      if (id == DRUDGE_FORGE_RERUNS) return &table;
    }
    if constexpr (requires { &Forge::resolve; }) {
      static constexpr drudge_forge_threads table{sizeof(drudge_forge_threads), of<&Forge::reply>,
                                                  of<&Forge::resolve>};
      if (id == DRUDGE_FORGE_THREADS) return &table;
    }
    if constexpr (requires { &Forge::create_release; }) {
      static constexpr drudge_forge_releasing table{sizeof(drudge_forge_releasing),
                                                    of<&Forge::create_release>};
      if (id == DRUDGE_FORGE_RELEASING) return &table;
    }
    return nullptr;
  }
};

template <class Forge>
constexpr drudge_plugin forge(const char* name, const char* version) {
  return {sizeof(drudge_plugin),   DRUDGE_PLUGIN_INTERFACE, "forge", name, version, "{}",
          ForgeTables<Forge>::find};
}

}  // namespace drudge::sdk
