// A deployment plugin for a platform with the REST API below. Change the paths and the keys to your own.
#include <drudge/deployment.hpp>

#include "rest.hpp"

namespace {
using namespace drudge::sdk;

class Platform {
 public:
  static constexpr const char* options = R"({
    "project": {"type": "text", "default": "main", "help": "The project's name on the platform"}
  })";
  static constexpr const char* public_url = "https://api.platform.invalid";

  static Object problems(View given) {
    Object found;
    if (given["project"].text().empty()) found["project"] = "is needed";
    return found;
  }

  Platform(Call& call, View platform, View given)
      : api_{call, platform}, project_{"/projects/" + Rest::escape(given["project"].text())} {}

  Value find(std::string_view commit) const {
    const Value list = api_.get(project_ + "/deployments?commit=" + Rest::escape(commit));
    if (View{list}.items().empty()) return nullptr;
    const View newest = list.get_array().front();
    const std::string_view status = newest["status"].text();
    const char* state = status == "ready" ? "live" : status == "error" ? "failed" : "building";
    return Object{{"id", newest["id"].text()}, {"state", state}, {"url", newest["url"].text()}};
  }

  std::string log(std::string_view id) const {
    const Value deployment = api_.get(project_ + "/deployments/" + Rest::escape(id));
    return std::string{View{deployment}["log"].text()};
  }

 private:
  Rest api_;
  std::string project_;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = deployment<Platform>("example", "0.1.0");
