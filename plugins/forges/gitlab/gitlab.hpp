// GitLab, through its API version 4. gitlab.cpp has issues and comments, pulls.cpp merge requests, and
// checks.cpp their pipelines.
#pragma once

#include "common/forge_json.hpp"

namespace drudge::gitlab {
using namespace common;
using namespace sdk;

Object comment_of(View note);
Object item_of(View issue);
// Whether a person wrote the note, for everyone who can see the issue.
bool is_said_openly(View note);
// Text in which no line is a quick action, which GitLab would run with the token's rights.
std::string defused(View text);

class GitLab {
 public:
  static Object describe(Call& call, View request);
  GitLab(Call& call, View address);
  Value rate() const { return api_.rate(); }

  Value whoami(View request);
  Value can_write(View request);
  Value open_issues(View request);
  Value own_issues(View request);
  Value issue(View request);
  Value create_issue(View request);
  void close_issue(View request);
  Value comments(View request);
  Value create_comment(View request);
  void edit_comment(View request);
  void set_labels(View request);
  Value releases(View request);
  Value create_release(View request);

  Value open_pulls(View request);
  Value find_pull(View request);
  Value create_pull(View request);
  void edit_pull(View request);
  Value pulls(View request);
  Value merge(View request);
  void reply(View request);
  void resolve(View request);

  Value check_log(View request);
  void rerun(View request);

 private:
  std::string pull_path(View number) const { return project_ + "/merge_requests/" + text_of(number); }
  // An issue's, unless the request is `on` a pull request.
  std::string path_of(View request) const {
    return request["on"].text() == "pull" ? pull_path(request["number"])
                                          : project_ + "/issues/" + text_of(request["number"]);
  }

  View settings();
  bool is_on_train(View pull);
  Value verdicts_of(View pull, const Array& discussions);
  Object whole_pull(View pull);

  bool belongs_to_head(View pipeline, View pull);
  Array jobs_of(View pipeline, const std::string& prefix, int depth);
  Array checks_of(View pull);

  std::string project_;
  ForgeApi api_;
  Value settings_;
  std::optional<Array> train_;
};

}  // namespace drudge::gitlab
