// Gitea, through its API version 1. gitea.cpp has issues and comments, and pulls.cpp pull requests and
// checks.
#pragma once

#include "common/forge_json.hpp"

namespace drudge::gitea {
using namespace common;
using namespace sdk;

Object authored(View thing);
Object comment_of(View comment);
Object item_of(View issue);

class Gitea {
 public:
  static Object describe(Call& call, View request);
  Gitea(Call& call, View address);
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
  Value check_log(View request);

 private:
  std::string issue_path(View thing) const { return repository_ + "/issues/" + text_of(thing["number"]); }
  std::string pull_path(View thing) const { return repository_ + "/pulls/" + text_of(thing["number"]); }

  Value note_texts(const Array& issues);
  Array timeline(View issue);
  std::optional<double> last_edit_on_record(View issue);
  double last_edit(View issue, const Array& events);

  Array list_pulls(const std::string& query, const Paging& paging = {});
  View rules_of(std::string_view branch);
  Array checks_of(View pull);
  Value submitted_reviews(View pull);
  Array threads_of(View pull, View reviews);
  Object whole_pull(View pull);
  // Its id; empty when there is none.
  std::string job_at(const std::string& link, std::string_view commit);

  std::string site_;
  std::string name_;
  std::string repository_;
  ForgeApi api_;
  std::map<std::string, Value> rules_;
};

}  // namespace drudge::gitea
