#include "gitea.hpp"

namespace drudge::gitea {

Value Gitea::releases(View) {
  return each(first(api_.list(repository_ + "/releases?limit=50", {.most = 50}), 50), named_release);
}

Value Gitea::create_release(View request) {
  const Value made = api_.write("POST", repository_ + "/releases",
                                {{"tag_name", request["tag"].text()},
                                 {"target_commitish", request["commit"].text()},
                                 {"name", request["tag"].text()},
                                 {"body", request["notes"].text()},
                                 {"prerelease", request["prerelease"].flag()}});
  return named_release(made);
}

}  // namespace drudge::gitea
