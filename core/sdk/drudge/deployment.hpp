// Makes a deployment plugin of a class. One object of the class lives for one call, and throws Trouble when
// the platform does not answer as asked.
//
//   struct Mine {
//     static constexpr const char* options = "{}";
//     static constexpr const char* public_url = "https://api.example.com";
//     static Object problems(View options);  // for each option that is wrong, what follows its name
//     Mine(Call&, View platform, View options);
//     Value find(std::string_view commit);   // {id, state, url}, or null
//     std::string log(std::string_view id);
//   };
//   const drudge_plugin drudge_plugin_entry = drudge::sdk::deployment<Mine>("mine", "1.0.0");
#pragma once

#include <drudge/forge.hpp>

namespace drudge::sdk {

template <class Platform>
struct DeploymentCalls {
  static Object describe(Call&, View request) {
    return {{"public_url", Platform::public_url}, {"problems", Platform::problems(request["options"])}};
  }

  template <class Ask>
  static Object perform(Call& call, View request, Ask ask) try {
    Platform platform{call, request["platform"], request["options"]};
    Object reply;
    reply["result"] = ask(platform);
    return reply;
  } catch (const Trouble& trouble) {
    return {{"trouble", trouble.to_json()}, {"hint", trouble.hint}};
  }

  static Object find(Call& call, View request) {
    return perform(call, request,
                   [&](Platform& platform) { return platform.find(request["commit"].text()); });
  }

  static Object log(Call& call, View request) {
    return perform(call, request, [&](Platform& platform) { return platform.log(request["id"].text()); });
  }

  static const void* find_table(const char* id) {
    static constexpr drudge_deployment table{sizeof(drudge_deployment), answer<describe>, answer<find>,
                                             answer<log>};
    return std::string_view{id} == DRUDGE_DEPLOYMENT ? &table : nullptr;
  }
};

template <class Platform>
constexpr drudge_plugin deployment(const char* name, const char* version) {
  return {sizeof(drudge_plugin),
          DRUDGE_PLUGIN_INTERFACE,
          "deployment",
          name,
          version,
          Platform::options,
          DeploymentCalls<Platform>::find_table};
}

}  // namespace drudge::sdk
