// A forge plugin for a REST API that answers in drudge's own shapes, and in one page. Change each path to
// your forge's, and turn its answer into the shape that drudge's manual gives under "Plugins".
#include <drudge/forge.hpp>

#include "rest.hpp"

namespace {
using namespace drudge::sdk;

std::string part(View text) { return Rest::escape(text.text()); }

// The request without `forge`, which holds the token.
Value fields(View request) {
  Object body = request.members();
  body.erase("forge");
  return body;
}

class Forge {
 public:
  static Object describe(Call&, View) {
    return {{"git_user", "token"},
            {"pull_ref", "refs/pull/{{number}}/head"},
            {"methods", Array{"squash", "merge", "rebase"}}};
  }

  Forge(Call& call, View address) : api_{call, address}, root_{"/api/repos/" + part(address["repository"])} {}

  // {remaining, limit, reset_at}, if the forge has a quota.
  Value rate() const { return nullptr; }

  Value whoami(View) { return api_.get("/api/user").at("login"); }
  Value can_write(View request) {
    return api_.get(root_ + "/members/" + part(request["login"])).at("writes");
  }

  Value open_issues(View) { return api_.get(root_ + "/issues?state=open"); }
  Value own_issues(View) { return api_.get(root_ + "/issues?author=me"); }
  Value issue(View request) { return api_.get(item(request, "issue") + "?label=" + part(request["label"])); }
  Value create_issue(View request) { return api_.send("POST", root_ + "/issues", fields(request)); }
  void close_issue(View request) { api_.send("POST", item(request, "issue") + "/close"); }

  Value comments(View request) { return api_.get(item(request) + "/comments"); }
  Value create_comment(View request) {
    return api_.send("POST", item(request) + "/comments", fields(request)).at("id");
  }
  void edit_comment(View request) {
    api_.send("PATCH", item(request) + "/comments/" + part(request["id"]), fields(request));
  }
  void set_labels(View request) { api_.send("PATCH", item(request) + "/labels", fields(request)); }

  Value open_pulls(View) { return api_.get(root_ + "/pulls?state=open"); }
  Value find_pull(View request) {
    const Value found =
        api_.get(root_ + "/pulls?branch=" + part(request["branch"]) + "&base=" + part(request["base"]));
    return found.as_array().empty() ? Value{} : found.at(0);
  }
  Value create_pull(View request) { return api_.send("POST", root_ + "/pulls", fields(request)); }
  void edit_pull(View request) { api_.send("PATCH", item(request, "pull"), fields(request)); }
  Value pulls(View request) { return api_.send("POST", root_ + "/pulls/read", fields(request)); }
  // The forge must refuse unless the pull request's head is still `head`.
  Value merge(View request) { return api_.send("POST", item(request, "pull") + "/merge", fields(request)); }

  Value check_log(View request) { return api_.get(root_ + "/checks/" + part(request["check"])).at("log"); }
  Value releases(View) { return api_.get(root_ + "/releases"); }

 private:
  // `on` is "issue" or "pull", where the request does not say.
  std::string item(View request, std::string_view on = {}) const {
    return root_ + "/" + std::string{on.empty() ? request["on"].text() : on} + "s/" +
           std::to_string(request["number"].integer());
  }

  Rest api_;
  std::string root_;
};

}  // namespace

const drudge_plugin drudge_plugin_entry = forge<Forge>("example", "0.1.0");
