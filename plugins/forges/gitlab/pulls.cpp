#include "gitlab.hpp"

namespace drudge::gitlab {
namespace {

std::string plain_title(std::string_view title) {
  return without_prefixes(title, {"draft:", "[draft]", "(draft)"});
}

std::string title_for(std::string_view title, bool draft) {
  return (draft ? "Draft: " : "") + plain_title(title);
}

Object pull_item(View pull) {
  Object item = item_of(pull);
  if (pull["draft"].flag()) item["title"] = plain_title(pull["title"].text());
  return item;
}

bool is_from_fork(View pull) {
  return pull["source_project_id"].integer() != pull["target_project_id"].integer();
}

bool is_undecided(View status) {
  return is_any(
      status, {"unchecked", "checking", "preparing", "approvals_syncing", "ci_still_running", "merge_time"});
}

// GitLab shows one obstacle at a time. One that is not known here is taken to be for people.
std::string obstacle_in_words(View status) {
  if (!status || is_undecided(status) ||
      is_any(status, {"mergeable", "not_open", "conflict", "need_rebase", "ci_must_pass", "draft_status",
                      "commits_status"})) {
    return "";
  }
  static const std::map<std::string_view, std::string> known{
      {"not_approved", approvals_in_words(1)},
      {"requested_changes", "an approval by the reviewer who asked for changes"},
      {"discussions_not_resolved", "every thread resolved"},
      {"merge_request_blocked", "the merge of the requests that it depends on"},
      {"status_checks_must_pass", "the consent of the project's external services"},
      {"security_policy_violations", "an exception from a security policy"},
      {"jira_association_missing", "a Jira issue in its title or description"},
      {"locked_paths", "the release of locked paths"},
      {"locked_lfs_files", "the release of locked files"}};
  const auto found = known.find(status.text());
  return found != known.end() ? found->second : "what GitLab calls " + text_of(status);
}

// A verdict has no record of its own but the note that GitLab writes about it.
Object review_of(View user, const char* stance, std::string_view words, const Array& discussions) {
  Object review{{"id", stance + (" by " + text_of(user["username"]))}, {"author", user["username"].text()}};
  for (const View discussion : discussions) {
    for (const View note : discussion["notes"].items()) {
      if (note["system"].flag() && note["body"].text().starts_with(words) &&
          note["author"]["id"].integer() == user["id"].integer())
        review = comment_of(note);
    }
  }
  review["body"] = "";
  review["stance"] = stance;
  return review;
}

void add_conversation(Object& pull, const Array& discussions) {
  Array comments;
  Array threads;
  for (const View discussion : discussions) {
    const Array& notes = discussion["notes"].items();
    Array said;
    for (const View note : notes) {
      if (is_said_openly(note)) said.push_back(comment_of(note));
    }
    if (said.empty()) continue;
    const View opening{notes.front()};
    if (!opening["resolvable"].flag()) {
      comments.insert(comments.end(), said.begin(), said.end());
      continue;
    }
    const View place = opening["position"];
    const auto is_open = [](View note) { return note["resolvable"].flag() && !note["resolved"].flag(); };
    threads.push_back(Object{{"id", discussion["id"].text()},
                             {"resolved", std::ranges::none_of(notes, is_open)},
                             {"path", place["new_path"].text()},
                             {"line", place[place["new_line"] ? "new_line" : "old_line"].integer()},
                             {"comments", said}});
  }
  sort_oldest_first(comments);
  pull["comments"] = std::move(comments);
  pull["threads"] = std::move(threads);
}

}  // namespace

Value GitLab::open_pulls(View) {
  return each(api_.list(project_ + "/merge_requests?state=opened&sort=asc&per_page=100"), pull_item);
}

Value GitLab::find_pull(View request) {
  api_.read_afresh();
  for (const View pull : api_.list(
           project_ + "/merge_requests?state=all&order_by=created_at&sort=desc&per_page=100&source_branch=" +
           escape(request["branch"].text()) + "&target_branch=" + escape(request["base"].text()))) {
    if (!is_from_fork(pull)) return pull_item(pull);
  }
  return nullptr;
}

Value GitLab::create_pull(View request) {
  const Value made =
      api_.write("POST", project_ + "/merge_requests",
                 {{"source_branch", request["branch"].text()},
                  {"target_branch", request["base"].text()},
                  {"title", title_for(request["text"]["title"].text(), request["draft"].flag())},
                  {"description", defused(request["text"]["body"])}});
  return pull_item(made);
}

void GitLab::edit_pull(View request) {
  const Value found = api_.get(pull_path(request["number"]));
  const View pull{found};
  const View text = request["text"];
  if (request["dequeue"].flag() && is_on_train(pull))
    api_.write("POST", pull_path(request["number"]) + "/cancel_merge_when_pipeline_succeeds", {});
  Object changes;
  if (text || (request["ready"].flag() && pull["draft"].flag()))
    changes["title"] =
        title_for((text ? text : pull)["title"].text(), pull["draft"].flag() && !request["ready"].flag());
  if (text) changes["description"] = defused(text["body"]);
  if (request["close"].flag() && pull["state"].text() == "opened") changes["state_event"] = "close";
  if (!changes.empty()) api_.write("PUT", pull_path(request["number"]), changes);
}

View GitLab::settings() {
  if (settings_.is_null()) settings_ = api_.get(project_);
  return settings_;
}

bool GitLab::is_on_train(View pull) {
  if (!settings()["merge_trains_enabled"].flag()) return false;
  if (!train_) train_ = api_.list(project_ + "/merge_trains?scope=active&per_page=100");
  return std::ranges::any_of(
      *train_, [&](View car) { return car["merge_request"]["iid"].integer() == pull["iid"].integer(); });
}

// Each verdict, and each withdrawal of one, leaves a note or changes the merge request.
Value GitLab::verdicts_of(View pull, const Array& discussions) {
  const std::string fingerprint = text_of(pull["updated_at"]) + text_of(pull["sha"]) +
                                  text_of(pull["detailed_merge_status"]) +
                                  boost::json::serialize(discussions);
  return api_.remember("verdicts " + text_of(pull["id"]), fingerprint, [&]() -> Value {
    Array reviews;
    const Value approvals = api_.find(pull_path(pull["iid"]) + "/approvals");
    for (const View approval : View{approvals}["approved_by"].items())
      reviews.push_back(review_of(approval["user"], "approved", "approved this merge request", discussions));
    const Value reviewers =
        pull["reviewers"].items().empty() ? Value{} : api_.find(pull_path(pull["iid"]) + "/reviewers");
    for (const View reviewer : View{reviewers}.items()) {
      if (reviewer["state"].text() == "requested_changes")
        reviews.push_back(review_of(reviewer["user"], "changes_requested", "requested changes", discussions));
    }
    sort_oldest_first(reviews);
    return Object{{"reviews", reviews}, {"missing", View{approvals}["approvals_left"].integer()}};
  });
}

Object GitLab::whole_pull(View pull) {
  Object result = pull_item(pull);
  result["head"] = pull["sha"].text();
  result["branch"] = pull["source_branch"].text();
  result["base"] = pull["target_branch"].text();
  result["from_fork"] = is_from_fork(pull);
  result["draft"] = pull["draft"].flag();
  if (pull["state"].text() == "merged") {
    // A fast-forward makes no commit of its own.
    result["merge_commit"] = pull[pull["merge_commit_sha"]    ? "merge_commit_sha"
                                  : pull["squash_commit_sha"] ? "squash_commit_sha"
                                                              : "sha"]
                                 .text();
    result["merged_by"] = pull[pull["merge_user"] ? "merge_user" : "merged_by"]["username"].text();
  }
  const Array checks = checks_of(pull);
  result["checks"] = checks;
  const Array discussions = api_.list(pull_path(pull["iid"]) + "/discussions?per_page=100");
  add_conversation(result, discussions);
  const Value verdicts = verdicts_of(pull, discussions);
  result["reviews"] = View{verdicts}["reviews"].items();
  if (is_any(pull["state"], {"closed", "merged"})) return result;

  const View status = pull["detailed_merge_status"];
  const std::int64_t missing = View{verdicts}["missing"].integer();
  result["conflicts"] =
      status.text() == "conflict" || (pull["has_conflicts"].flag() && status.text() != "need_rebase");
  result["behind"] = status.text() == "need_rebase";
  result["needs"] = missing > 0 ? approvals_in_words(missing) : obstacle_in_words(status);
  result["has_merge_queue"] = settings()["merge_trains_enabled"].flag();
  result["in_merge_queue"] = is_on_train(pull);
  // GitLab requires a whole pipeline, and no job by name.
  if (settings()["only_allow_merge_if_pipeline_succeeds"].flag())
    result["required_checks"] = checks.empty() ? Array(1, Value("pipeline")) : names_in(checks);
  return result;
}

// One by one, since a list has no pipelines and does not bring the merge status up to date.
Value GitLab::pulls(View request) {
  if (request["fresh"].flag()) api_.read_afresh();
  Array all;
  for (const View number : request["numbers"].items()) {
    const Value pull = api_.find(pull_path(number));
    if (pull.is_object()) all.push_back(whole_pull(pull));
  }
  return all;
}

Value GitLab::merge(View request) {
  api_.read_afresh();
  const std::string path = pull_path(request["number"]);
  const Value found = api_.get(path);
  const View pull{found};
  if (pull["state"].text() == "merged") return earlier_merge(pull["sha"], request["head"]);
  if (pull["state"].text() == "closed") return merge_answer("refused", "it is closed");
  if (pull["state"].text() == "locked") return merge_answer("again", "it is being merged");
  if (pull["sha"].text() != request["head"].text()) return merge_answer("head_moved", "its head has moved");
  if (request["method"].text() == "rebase")
    return merge_answer("refused", "on GitLab, only the project's settings can choose to rebase");
  if (is_on_train(pull)) return merge_answer("queued");

  const bool has_train = settings()["merge_trains_enabled"].flag();
  const bool squashes = request["method"].text() == "squash";
  Object body{{"sha", request["head"].text()}, {"squash", squashes}};
  if (!has_train) {
    const std::string message{
        trim(text_of(request["message"]["title"]) + "\n\n" + text_of(request["message"]["body"]))};
    body["merge_commit_message"] = message;
    if (squashes) body["squash_commit_message"] = message;
  }
  Response answer;
  try {
    answer = has_train ? api_.try_write(
                             "POST", project_ + "/merge_trains/merge_requests/" + text_of(pull["iid"]), body)
                       : api_.try_write("PUT", path + "/merge", body);
  } catch (const Trouble&) {
    // The token was good for the read above, so here 401 is about the right to merge.
    if (api_.last_status() != 401) throw;
    return merge_answer("refused", "the token's owner may not merge into " + text_of(pull["target_branch"]));
  }
  if (answer.ok())
    return merge_answer(has_train ? "queued" : answer["state"].text() == "merged" ? "merged" : "again");
  if (answer.status == 409) return merge_answer("head_moved", answer.message());
  const View status = pull["detailed_merge_status"];
  return merge_answer(is_undecided(status) || status.text() == "need_rebase" ? "again" : "refused",
                      answer.message() + " (" + text_of(status) + ")");
}

void GitLab::reply(View request) {
  api_.write("POST",
             pull_path(request["number"]) + "/discussions/" + escape(request["thread"].text()) + "/notes",
             {{"body", defused(request["body"])}});
}

void GitLab::resolve(View request) {
  api_.write("PUT", pull_path(request["number"]) + "/discussions/" + escape(request["thread"].text()),
             {{"resolved", true}});
}

}  // namespace drudge::gitlab
