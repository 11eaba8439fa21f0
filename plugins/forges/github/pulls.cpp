#include "github.hpp"

namespace drudge::github {
namespace {

// GitHub gives a query ten seconds. One that takes longer is asked again for half as many.
constexpr std::size_t largest_batch = 34;
constexpr std::size_t smallest_batch = 8;

// All but the words of its conversation, which would cost a hundred times the points. Of that it has enough
// to show any change.
std::string summary_fragment() {
  return "fragment Summary on PullRequest{id " + item_fields +
         " headRefOid headRefName baseRefName isCrossRepository isDraft mergeCommit{oid} mergedBy{login}"
         " mergeable mergeStateStatus reviewDecision isMergeQueueEnabled isInMergeQueue totalCommentsCount"
         " baseRef{refUpdateRule{requiresConversationResolution}}"
         " comments(last:100){totalCount nodes{updatedAt}} reviews(last:100){totalCount nodes{state "
         "updatedAt}}"
         " reviewThreads(last:100){totalCount nodes{isResolved}}"
         " commits(last:1){nodes{commit{" +
         commit_fields() + "}}}}";
}

Object comment_of(View node) {
  Object comment = node_authored(node);
  comment["id"] = text_of(node[node["databaseId"] ? "databaseId" : "id"]);
  return comment;
}

std::string connection(const std::string& name, const std::string& fields) {
  return " " + name + "(first:100){" + next_fields + " nodes{" + fields + "}}";
}

std::int64_t approvals_in(const Array& reviews) {
  std::map<std::string_view, bool> approves;
  for (const View review : reviews) {
    if (review["stance"].text() != "commented")
      approves[review["author"].text()] = review["stance"].text() == "approved";
  }
  return std::ranges::count_if(approves, [](const auto& entry) { return entry.second; });
}

}  // namespace

Value GitHub::open_pulls(View) {
  return each(api_.list(repository_ + "/pulls?state=open&direction=asc&per_page=100"), item_of);
}

// The filter names only the head's owner, who may also have a fork.
Value GitHub::find_pull(View request) {
  api_.read_afresh();
  const std::string head = name_.substr(0, name_.find('/')) + ":" + text_of(request["branch"]);
  for (const View pull : api_.list(
           repository_ + "/pulls?state=all&sort=created&direction=desc&per_page=100&head=" + escape(head) +
           "&base=" + escape(request["base"].text()))) {
    if (pull["head"]["ref"].text() == request["branch"].text() &&
        pull["head"]["repo"]["id"].integer() == pull["base"]["repo"]["id"].integer()) {
      return item_of(pull);
    }
  }
  return nullptr;
}

Value GitHub::create_pull(View request) {
  const Value made = api_.write("POST", repository_ + "/pulls",
                                {{"head", request["branch"].text()},
                                 {"base", request["base"].text()},
                                 {"title", request["text"]["title"].text()},
                                 {"body", request["text"]["body"].text()},
                                 {"draft", request["draft"].flag()}});
  return item_of(made);
}

void GitHub::edit_pull(View request) {
  const Value found = ask_item("pullRequest", request, "id isDraft state isInMergeQueue");
  const View pull{found};
  if (request["dequeue"].flag() && pull["isInMergeQueue"].flag())
    mutate("dequeuePullRequest", "DequeuePullRequestInput", {{"id", pull["id"].text()}});
  if (request["ready"].flag() && pull["isDraft"].flag())
    mutate("markPullRequestReadyForReview", "MarkPullRequestReadyForReviewInput",
           {{"pullRequestId", pull["id"].text()}});
  Object changes;
  if (const View text = request["text"])
    changes = {{"title", text["title"].text()}, {"body", text["body"].text()}};
  if (request["close"].flag() && pull["state"].text() == "OPEN") changes["state"] = "closed";
  if (!changes.empty()) api_.write("PATCH", pull_path(request), changes);
}

Array GitHub::summaries(const Array& numbers) {
  Array all;
  std::size_t batch = largest_batch;
  for (std::size_t start = 0; start < numbers.size();) {
    const std::size_t end = std::min(numbers.size(), start + batch);
    std::string fields;
    for (std::size_t index = start; index < end; ++index) {
      fields += "p" + std::to_string(index) +
                ":pullRequest(number:" + std::to_string(View{numbers[index]}.integer()) + "){...Summary}";
    }
    try {
      const Value found = ask_repository(fields, summary_fragment());
      for (; start < end; ++start) {
        if (const View pull = View{found}["p" + std::to_string(start)]) all.push_back(pull.copy());
      }
    } catch (const Trouble& trouble) {
      const int status = api_.last_status();
      const bool timed_out =
          trouble.kind == Trouble::unavailable && (status == 200 || status == 502 || status == 504);
      if (!timed_out || end - start <= smallest_batch) throw;
      batch = (end - start) / 2;
    }
  }
  return all;
}

Value GitHub::conversation_of(View pull) {
  std::string fingerprint =
      text_of(pull["id"]) + text_of(pull["headRefOid"]) + " " + text_of(pull["totalCommentsCount"]);
  std::int64_t count = 0;
  for (const char* part : {"comments", "reviews", "reviewThreads"}) {
    fingerprint += boost::json::serialize(pull[part].members());
    count += pull[part]["totalCount"].integer();
  }
  if (count == 0) return Object{};
  // The summary does not show whether an older thread has been resolved.
  if (pull["reviewThreads"]["totalCount"].integer() > 100) fingerprint.clear();

  return api_.remember(conversation_key(pull), fingerprint, [&]() -> Value {
    const std::string comment = "databaseId " + authored_fields;
    const std::string review = "id state submittedAt " + authored_fields;
    const std::string remark = "id state " + authored_fields;
    const std::string thread = "id isResolved path line originalLine" + connection("comments", remark);
    const Value found = ask_item("pullRequest", pull,
                                 "id" + connection("comments", comment) + connection("reviews", review) +
                                     connection("reviewThreads", thread));
    Array reviews;
    for (const View node : all_nodes(found, "PullRequest", "reviews", review)) {
      if (is_any(node["state"], {"PENDING", "DISMISSED"})) continue;
      Object result = comment_of(node);
      result["created_at"] = time_of(node["submittedAt"]);
      result["stance"] = lower(node["state"].text());
      reviews.push_back(std::move(result));
    }
    sort_oldest_first(reviews);
    Array threads;
    for (const View node : all_nodes(found, "PullRequest", "reviewThreads", thread)) {
      Array remarks;
      for (const View said : all_nodes(node, "PullRequestReviewThread", "comments", remark)) {
        if (said["state"].text() != "PENDING") remarks.push_back(comment_of(said));
      }
      if (remarks.empty()) continue;
      threads.push_back(Object{{"id", node["id"].text()},
                               {"resolved", node["isResolved"].flag()},
                               {"path", node["path"].text()},
                               {"line", node[node["line"] ? "line" : "originalLine"].integer()},
                               {"comments", remarks}});
    }
    return Object{{"comments", each(all_nodes(found, "PullRequest", "comments", comment), comment_of)},
                  {"reviews", reviews},
                  {"threads", threads}};
  });
}

// Classic protection and rulesets both apply. A plan or a server without rulesets refuses to list them.
const GitHub::Rules& GitHub::rules_of(std::string_view branch) {
  const auto [entry, is_new] = rules_.try_emplace(std::string{branch});
  Rules& rules = entry->second;
  if (!is_new) return rules;
  const Value classic = api_.find(repository_ + "/branches/" + escape(branch));
  const View required = View{classic}["protection"]["required_status_checks"];
  if (required["enforcement_level"].text() != "off") {
    for (const View name : required["contexts"].items()) add_once(rules.checks, name.text());
    for (const View check : required["checks"].items()) add_once(rules.checks, check["context"].text());
  }
  const std::string path = repository_ + "/rules/branches/" + escape(branch) + "?per_page=100";
  const Response page = api_.try_get(path);
  if (page.status == 403 || page.status == 404) return rules;
  for (const View rule : api_.list(page, path)) {
    const View parameters = rule["parameters"];
    for (const View check : parameters["required_status_checks"].items())
      add_once(rules.checks, check["context"].text());
    rules.approvals = std::max(rules.approvals, parameters["required_approving_review_count"].integer());
    rules.resolved_threads = rules.resolved_threads || parameters["required_review_thread_resolution"].flag();
  }
  return rules;
}

Object GitHub::whole_pull(View pull) {
  Object result = node_item(pull);
  const bool is_open = pull["state"].text() == "OPEN";
  result["head"] = pull["headRefOid"].text();
  result["branch"] = pull["headRefName"].text();
  result["base"] = pull["baseRefName"].text();
  result["from_fork"] = pull["isCrossRepository"].flag();
  result["draft"] = pull["isDraft"].flag();
  result["merge_commit"] = pull["mergeCommit"]["oid"].text();
  result["merged_by"] = pull["mergedBy"]["login"].text();
  result["has_merge_queue"] = pull["isMergeQueueEnabled"].flag();
  result["in_merge_queue"] = pull["isInMergeQueue"].flag();
  for (const View last : pull["commits"]["nodes"].items()) {
    if (last["commit"]["oid"].text() == pull["headRefOid"].text())
      result["checks"] = checks_of(last["commit"]);
  }
  const Value read = conversation_of(pull);
  const View conversation{read};
  add_all(result, conversation);
  if (!is_open) return result;

  const Rules& rules = rules_of(pull["baseRefName"].text());
  result["required_checks"] = rules.checks;
  result["conflicts"] = pull["mergeable"].text() == "CONFLICTING";
  result["behind"] = pull["mergeStateStatus"].text() == "BEHIND";
  // BLOCKED alone may be for a check, so it is only taken to confirm a rule about people.
  Array needs;
  if (!is_any(pull["mergeStateStatus"], {"CLEAN", "UNSTABLE", "HAS_HOOKS"})) {
    const std::int64_t missing = rules.approvals - approvals_in(conversation["reviews"].items());
    if (pull["reviewDecision"].text() == "CHANGES_REQUESTED") {
      needs.emplace_back("an approval by the reviewer who asked for changes");
    } else if (pull["reviewDecision"].text() == "REVIEW_REQUIRED" ||
               (!pull["reviewDecision"] && missing > 0)) {
      needs.emplace_back(approvals_in_words(std::max<std::int64_t>(missing, 1)));
    }
    if ((rules.resolved_threads ||
         pull["baseRef"]["refUpdateRule"]["requiresConversationResolution"].flag()) &&
        std::ranges::any_of(conversation["threads"].items(),
                            [](View thread) { return !thread["resolved"].flag(); })) {
      needs.emplace_back("every thread resolved");
    }
  }
  result["needs"] = joined(needs, ", ");
  return result;
}

Value GitHub::pulls(View request) {
  if (request["fresh"].flag()) api_.read_afresh();
  return each(summaries(request["numbers"].items()), [&](View pull) { return whole_pull(pull); });
}

Value GitHub::enqueue(View pull, View request) {
  try {
    mutate("enqueuePullRequest", "EnqueuePullRequestInput",
           {{"pullRequestId", pull["id"].text()}, {"expectedHeadOid", request["head"].text()}});
    return merge_answer("queued");
  } catch (const Trouble& trouble) {
    if (trouble.kind != Trouble::rejected) throw;
    const Value now = ask_item("pullRequest", request, "headRefOid isInMergeQueue mergeable");
    if (View{now}["headRefOid"].text() != request["head"].text())
      return merge_answer("head_moved", trouble.what());
    if (View{now}["isInMergeQueue"].flag()) return merge_answer("queued");
    return merge_answer(View{now}["mergeable"].text() == "UNKNOWN" ? "again" : "refused", trouble.what());
  }
}

Value GitHub::merge(View request) {
  const Value found =
      ask_item("pullRequest", request,
               "id state headRefOid mergeable mergeStateStatus isMergeQueueEnabled isInMergeQueue");
  const View pull{found};
  if (pull["state"].text() == "MERGED") return earlier_merge(pull["headRefOid"], request["head"]);
  if (pull["state"].text() != "OPEN") return merge_answer("refused", "it is closed");
  if (pull["headRefOid"].text() != request["head"].text())
    return merge_answer("head_moved", "its head has moved");
  if (pull["isInMergeQueue"].flag()) return merge_answer("queued");
  if (pull["isMergeQueueEnabled"].flag()) return enqueue(pull, request);

  const Response answer = api_.try_write("PUT", pull_path(request) + "/merge",
                                         {{"sha", request["head"].text()},
                                          {"merge_method", request["method"].text()},
                                          {"commit_title", request["message"]["title"].text()},
                                          {"commit_message", request["message"]["body"].text()}});
  const std::string said = answer.message();
  if (answer.ok()) return merge_answer(answer["merged"].flag() ? "merged" : "again");
  if (answer.status == 409) return merge_answer("head_moved", said);
  if (answer.status == 404) return merge_answer("refused", "the token may not merge it");
  const bool passes = contains_any(said, {"Base branch was modified", "already in progress"}) ||
                      (answer.status == 405 && (pull["mergeable"].text() == "UNKNOWN" ||
                                                pull["mergeStateStatus"].text() == "BEHIND"));
  return merge_answer(passes ? "again" : "refused", said);
}

void GitHub::reply(View request) {
  mutate("addPullRequestReviewThreadReply", "AddPullRequestReviewThreadReplyInput",
         {{"pullRequestReviewThreadId", request["thread"].text()}, {"body", request["body"].text()}});
}

void GitHub::resolve(View request) {
  mutate("resolveReviewThread", "ResolveReviewThreadInput", {{"threadId", request["thread"].text()}});
}

}  // namespace drudge::github
