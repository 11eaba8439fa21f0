// GitHub and GitHub Enterprise. Lists come by REST, which is free while they stay the same, and pull requests
// by GraphQL, which gives many at once. github.cpp has issues and comments, pulls.cpp pull requests, and
// checks.cpp their checks.
#pragma once

#include "common/forge_json.hpp"

namespace drudge::github {
using namespace common;
using namespace sdk;

// Of a REST object, and of a GraphQL node.
Object item_of(View issue);
Object node_authored(View node);
Object node_item(View node);

inline const std::string authored_fields = "author{__typename login} body createdAt";
inline const std::string item_fields =
    authored_fields + " number url title state updatedAt labels(first:100){nodes{name}}";
inline const std::string next_fields = "pageInfo{hasNextPage endCursor}";
// Of a Commit, for `checks_of`.
std::string commit_fields();

class GitHub {
 public:
  static Object describe(Call& call, View request);
  GitHub(Call& call, View address);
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
  struct Rules {
    Array checks;
    std::int64_t approvals = 0;
    bool resolved_threads = false;
  };

  std::string issue_path(View request) const { return repository_ + "/issues/" + text_of(request["number"]); }
  std::string pull_path(View request) const { return repository_ + "/pulls/" + text_of(request["number"]); }

  // The reply's `data`, in which what does not exist is null.
  Value graphql(const std::string& query, const Object& variables);
  Value ask_repository(const std::string& fields, const std::string& fragments = "");
  // `field` is "issue" or "pullRequest". Throws when there is none.
  Value ask_item(const std::string& field, View request, const std::string& fields);
  // A connection's nodes, and those of its later pages, which are the field `name` of `owner`.
  Array all_nodes(View owner, const std::string& type, const std::string& name, const std::string& fields);
  void mutate(const std::string& name, const std::string& input_type, const Object& input);

  Array summaries(const Array& numbers);
  Value conversation_of(View pull);
  const Rules& rules_of(std::string_view branch);
  Object whole_pull(View pull);
  Value enqueue(View pull, View request);

  Array checks_of(View commit);
  Value failures_of(View commit, const Array& runs);

  std::string name_;
  std::string repository_;
  std::string graphql_url_;
  ForgeApi api_;
  std::map<std::string, Rules> rules_;
};

}  // namespace drudge::github
