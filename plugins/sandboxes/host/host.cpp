// The sandbox that is none: commands run on the host, as the user.
#include <drudge/sandbox.hpp>
#include <filesystem>

namespace {
using namespace drudge::sdk;

struct Host {
  static constexpr const char* options = "{}";

  static Object describe(Call&, View) { return {{"isolated", false}, {"networks", Array{Value("open")}}}; }

  static Object inspect(Call&, View request) {
    return {{"health", std::filesystem::is_directory(request["workspace"].text()) ? "usable" : "gone"}};
  }

  static Object wrap(Call&, View request) { return request["command"].members(); }

  // Nothing is made, and every process is a descendant of the supervisor, which ends them.
  static Object create(Call&, View) { return {}; }
  static Object kill(Call&, View) { return {}; }
  static Object destroy(Call&, View) { return {}; }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = sandbox<Host>("host", DRUDGE_VERSION);
