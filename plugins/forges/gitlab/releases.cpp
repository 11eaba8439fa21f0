#include "gitlab.hpp"

namespace drudge::gitlab {
namespace {

Object release_of(View release) {
  return {{"tag", release["tag_name"].text()},
          {"name", release["name"].text()},
          {"url", release["_links"]["self"].text()},
          {"draft", release["upcoming_release"].flag()},
          {"published_at", time_of(release["released_at"])}};
}

}  // namespace

Value GitLab::releases(View) {
  return each(api_.list(project_ + "/releases?per_page=50", {.most = 50}), release_of);
}

Value GitLab::create_release(View request) {
  const Value made = api_.write("POST", project_ + "/releases",
                                {{"tag_name", request["tag"].text()},
                                 {"name", request["tag"].text()},
                                 {"description", request["notes"].text()}});
  return release_of(made);
}

}  // namespace drudge::gitlab
