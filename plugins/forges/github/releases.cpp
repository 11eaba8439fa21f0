#include "github.hpp"

namespace drudge::github {

Value GitHub::releases(View) {
  return each(api_.list(repository_ + "/releases?per_page=50", {.most = 50}), named_release);
}

Value GitHub::create_release(View request) {
  const Value made = api_.write("POST", repository_ + "/releases",
                                {{"tag_name", request["tag"].text()},
                                 {"target_commitish", request["commit"].text()},
                                 {"name", request["tag"].text()},
                                 {"body", request["notes"].text()},
                                 {"prerelease", request["prerelease"].flag()}});
  return named_release(made);
}

}  // namespace drudge::github
