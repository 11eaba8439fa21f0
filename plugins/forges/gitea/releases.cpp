#include "gitea.hpp"

namespace drudge::gitea {

Value Gitea::releases(View) {
  return each(first(api_.list(repository_ + "/releases?limit=50", {.most = 50}), 50), named_release);
}

// Gitea records a pushed tag in the background, in the table that holds its releases, and answers 500 when
// that comes between. The table takes each tag once, so another try cannot make a second release.
Value Gitea::create_release(View request) {
  const auto create = [&] {
    const Value made = api_.write("POST", repository_ + "/releases",
                                  {{"tag_name", request["tag"].text()},
                                   {"target_commitish", request["commit"].text()},
                                   {"name", request["tag"].text()},
                                   {"body", request["notes"].text()},
                                   {"prerelease", request["prerelease"].flag()}});
    return named_release(made);
  };
  try {
    return create();
  } catch (const Trouble&) {
    if (api_.last_status() != 500) throw;
    return create();
  }
}

}  // namespace drudge::gitea
