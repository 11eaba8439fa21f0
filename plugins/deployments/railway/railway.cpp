// Reads a Railway service's deployments through its GraphQL API.
#include <drudge/deployment.hpp>

#include "common/platform_api.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::sdk;

// The API cannot be asked for one commit's.
constexpr int most_deployments = 50;
constexpr int most_lines = 1000;

const char* state_of(View status) {
  if (is_any(status, {"SUCCESS", "SLEEPING"})) return "live";
  if (is_any(status, {"FAILED", "CRASHED"})) return "failed";
  return is_any(status, {"REMOVED", "REMOVING", "SKIPPED"}) ? "skipped" : "building";
}

Headers headers_for(View platform, View given) {
  const std::string token = text_of(platform["token"]);
  if (given["project_token"].flag()) return {{"Project-Access-Token", token}};
  return {{"Authorization", "Bearer " + token}};
}

class Railway {
 public:
  static constexpr const char* options = R"({
    "project": {"type": "text", "default": "", "help": "The project's id"},
    "service": {"type": "text", "default": "", "help": "The service's id"},
    "environment": {"type": "text", "default": "", "help": "The environment's id"},
    "project_token": {"type": "flag", "default": false, "help": "The token is a project's, not an account's"}
  })";
  static constexpr const char* public_url = "https://backboard.railway.com";

  static Object problems(View given) { return needed(given, {"project", "service", "environment"}); }

  Railway(const Call& call, View platform, View given)
      : api_{call, platform, headers_for(platform, given)}, given_{given} {}

  Value find(std::string_view commit) const {
    const Object input{{"projectId", given_["project"].text()},
                       {"serviceId", given_["service"].text()},
                       {"environmentId", given_["environment"].text()}};
    const Value data = query(
        "query ($input: DeploymentListInput!, $first: Int) { deployments(input: $input, first: $first) "
        "{ edges { node { id status createdAt meta } } } }",
        {{"input", input}, {"first", most_deployments}});
    View newest;
    for (const View edge : View{data}["deployments"]["edges"].items()) {
      const View node = edge["node"];
      if (node["meta"]["commitHash"].text() == commit &&
          time_of(node["createdAt"]) > time_of(newest["createdAt"]))
        newest = node;
    }
    if (!newest) return nullptr;
    return Object{
        {"id", newest["id"].text()}, {"state", state_of(newest["status"])}, {"url", page_of(newest)}};
  }

  // A deployment may fail while it is built, or once it runs. The API refuses a log that was never begun.
  std::string log(std::string_view id) const {
    std::string text;
    std::exception_ptr refusal;
    for (const std::string field : {"buildLogs", "deploymentLogs"}) {
      try {
        const Value data = query("query ($id: String!, $limit: Int) { " + field +
                                     "(deploymentId: $id, limit: $limit) { message } }",
                                 {{"id", id}, {"limit", most_lines}});
        for (const View line : View{data}[field].items()) text.append(line["message"].text()).append("\n");
      } catch (const Trouble& trouble) {
        if (trouble.kind != Trouble::rejected) throw;
        refusal = std::current_exception();
      }
    }
    if (text.empty() && refusal) std::rethrow_exception(refusal);
    return text;
  }

 private:
  Value query(const std::string& text, const Object& variables) const {
    const Value answer = api_.post("/graphql/v2", {{"query", text}, {"variables", variables}});
    const Array& errors = View{answer}["errors"].items();
    if (errors.empty()) return View{answer}["data"].copy();
    const std::string message = text_of(View{errors.front()}["message"]);
    throw Trouble{lower(message) == "not authorized" ? Trouble::auth : Trouble::rejected,
                  "Railway answered: " + message};
  }

  std::string page_of(View deployment) const {
    return "https://railway.com/project/" + escape(given_["project"].text()) + "/service/" +
           escape(given_["service"].text()) + "?environmentId=" + escape(given_["environment"].text()) +
           "&id=" + escape(deployment["id"].text());
  }

  PlatformApi api_;
  View given_;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = deployment<Railway>("railway", DRUDGE_VERSION);
