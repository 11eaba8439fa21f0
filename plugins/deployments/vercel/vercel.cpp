// Reads a Vercel project's deployments through its REST API.
#include <drudge/deployment.hpp>

#include "common/platform_api.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::sdk;

const char* state_of(View deployment) {
  const View state = deployment["readyState"] ? deployment["readyState"] : deployment["state"];
  if (state.text() == "READY") return "live";
  if (state.text() == "ERROR") return "failed";
  return is_any(state, {"CANCELED", "DELETED"}) ? "skipped" : "building";
}

class Vercel {
 public:
  static constexpr const char* options = R"({
    "project": {"type": "text", "default": "", "help": "The project's name or id"},
    "team": {"type": "text", "default": "", "help": "The team's id or slug"},
    "target": {"type": "text", "default": "production", "help": "The environment; empty for any"}
  })";
  static constexpr const char* public_url = "https://api.vercel.com";

  static Object problems(View given) { return needed(given, {"project"}); }

  Vercel(const Call& call, View platform, View given)
      : api_{call, platform, {{"Authorization", "Bearer " + text_of(platform["token"])}}}, given_{given} {}

  Value find(std::string_view commit) const {
    const Value list = api_.get("/v6/deployments?limit=1&sha=" + escape(commit) +
                                parameter("projectId", "project") + parameter("target", "target") + team());
    const Array& found = View{list}["deployments"].items();
    if (found.empty()) return nullptr;
    const View newest = found.front();
    return Object{
        {"id", newest["uid"].text()}, {"state", state_of(newest)}, {"url", newest["inspectorUrl"].text()}};
  }

  // An event has its text in either of two places.
  std::string log(std::string_view id) const {
    const Value events = api_.get("/v3/deployments/" + escape(id) + "/events?limit=-1&builds=1" + team());
    std::string text;
    for (const View event : View{events}.items()) {
      const View line = event["text"] ? event["text"] : event["payload"]["text"];
      if (line) text.append(line.text()).append(line.text().ends_with('\n') ? "" : "\n");
    }
    return text;
  }

 private:
  std::string parameter(const std::string& name, std::string_view option) const {
    return given_[option].text().empty() ? "" : "&" + name + "=" + escape(given_[option].text());
  }
  std::string team() const {
    return parameter(given_["team"].text().starts_with("team_") ? "teamId" : "slug", "team");
  }

  PlatformApi api_;
  View given_;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = deployment<Vercel>("vercel", DRUDGE_VERSION);
