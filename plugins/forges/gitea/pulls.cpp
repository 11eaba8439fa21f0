#include <fnmatch.h>

#include "gitea.hpp"

namespace drudge::gitea {
namespace {

// With more than this many, the list of open ones is the cheaper way to read them.
constexpr std::size_t few_pulls = 4;

std::string plain_title(std::string_view title) { return without_prefixes(title, {"wip:", "[wip]"}); }

std::string title_for(std::string_view title, bool draft) {
  return (draft ? "WIP: " : "") + plain_title(title);
}

Object pull_item(View pull) {
  Object item = item_of(pull);
  if (pull["draft"].flag()) item["title"] = plain_title(pull["title"].text());
  return item;
}

bool is_from_fork(View pull) {
  return pull["head"]["repo_id"].integer() != pull["base"]["repo_id"].integer();
}

// Once the branch is deleted, its name is left only in `label`.
std::string_view branch_of(View pull) { return pull["head"]["label"].text(); }

std::string outdated_key(View pull) { return "refuses outdated " + text_of(pull["base"]["ref"]); }

// Any word is taken as a status. Gitea's own CI has none for a job that is cancelled.
const char* state_of(View status) {
  if (is_any(status["status"], {"success", "warning"}))
    return status["description"].text() == "Has been skipped" ? "skipped" : "passed";
  if (status["status"].text() == "skipped") return "skipped";
  if (status["status"].text() == "pending") return "pending";
  return status["status"].text() == "failure" && status["description"].text() != "Has been cancelled"
             ? "failed"
             : "stopped";
}

// A rule holds patterns. One that matches nothing yet stands for the check that is still to come.
Array required_checks(View rules, const Array& checks) {
  Array names;
  if (!rules["enable_status_check"].flag()) return names;
  std::vector<std::string> patterns = rules["status_check_contexts"].texts();
  if (patterns.empty()) patterns.emplace_back("*");
  for (const std::string& pattern : patterns) {
    bool matched = false;
    for (const View check : checks) {
      const std::string name = text_of(check["name"]);
      if (name != pattern && fnmatch(pattern.c_str(), name.c_str(), 0) != 0) continue;
      matched = true;
      add_once(names, name);
    }
    if (!matched) add_once(names, pattern);
  }
  return names;
}

std::string needs_of(View rules, View reviews) {
  std::map<std::string_view, View> stances;
  for (const View review : reviews.items()) {
    if (review["official"].flag() && !review["dismissed"].flag() &&
        is_any(review["state"], {"APPROVED", "REQUEST_CHANGES"}))
      stances[review["user"]["login"].text()] = review;
  }
  std::int64_t missing = rules["required_approvals"].integer();
  Array needs;
  for (const auto& [login, review] : stances) {
    if (review["state"].text() == "APPROVED") {
      missing -= review["stale"].flag() && rules["ignore_stale_approvals"].flag() ? 0 : 1;
    } else if (rules["block_on_rejected_reviews"].flag()) {
      needs.emplace_back("a new review by " + std::string{login});
    }
  }
  if (missing > 0) needs.emplace_back(approvals_in_words(missing));
  return joined(needs, ", ");
}

Array reviews_of(View reviews) {
  Array all;
  for (const View review : reviews.items()) {
    if (review["dismissed"].flag()) continue;
    Object result = comment_of(review);
    result["created_at"] = time_of(review["submitted_at"]);
    const std::string_view state = review["state"].text();
    result["stance"] = state == "APPROVED"          ? "approved"
                       : state == "REQUEST_CHANGES" ? "changes_requested"
                                                    : "commented";
    all.push_back(std::move(result));
  }
  sort_oldest_first(all);
  return all;
}

}  // namespace

// A repository with no commits answers 404.
Array Gitea::list_pulls(const std::string& query, const Paging& paging) {
  const std::string path = repository_ + "/pulls?limit=50&" + query;
  const Response page = api_.try_get(path);
  if (page.status != 404) return api_.list(page, path, paging);
  api_.require_repository();
  return {};
}

Value Gitea::open_pulls(View) { return each(list_pulls("state=open"), pull_item); }

Value Gitea::find_pull(View request) {
  const std::string_view branch = request["branch"].text();
  const std::string_view base = request["base"].text();
  // This gives any one of them, and the list cannot be filtered by head. With some names it is another route.
  const bool has_shortcut = !holds({"commits", "files", "merge", "requested_reviewers", "reviews", "update"},
                                   branch.substr(0, branch.find('/')));
  const Value any =
      has_shortcut ? api_.find(repository_ + "/pulls/" + escape(base) + "/" + escape_path(branch)) : Value{};
  if (has_shortcut && any.is_null()) return nullptr;
  if (View{any}["state"].text() == "open" && !is_from_fork(any)) return pull_item(any);
  const auto is_older = [&](View pull) { return pull["number"].integer() < View{any}["number"].integer(); };
  for (const View pull : list_pulls("state=all&base_branch=" + escape(base), {.past = is_older})) {
    if (branch_of(pull) == branch && pull["base"]["ref"].text() == base && !is_from_fork(pull))
      return pull_item(pull);
  }
  return nullptr;
}

Value Gitea::create_pull(View request) {
  const Response made =
      api_.try_write("POST", repository_ + "/pulls",
                     {{"head", request["branch"].text()},
                      {"base", request["base"].text()},
                      {"title", title_for(request["text"]["title"].text(), request["draft"].flag())},
                      {"body", request["text"]["body"].text()}});
  const Response answer = api_.checked(made);
  return pull_item(answer.json);
}

void Gitea::edit_pull(View request) {
  const Value found = api_.get(pull_path(request));
  const View pull{found};
  const View text = request["text"];
  Object changes;
  if (text || (request["ready"].flag() && pull["draft"].flag()))
    changes["title"] =
        title_for((text ? text : pull)["title"].text(), pull["draft"].flag() && !request["ready"].flag());
  if (text) changes["body"] = text["body"].text();
  if (request["close"].flag() && pull["state"].text() == "open") changes["state"] = "closed";
  if (!changes.empty()) api_.write("PATCH", pull_path(request), changes);
}

// Only an administrator is told the rule's name, and may read all of it.
View Gitea::rules_of(std::string_view branch) {
  const auto [entry, is_new] = rules_.try_emplace(std::string{branch});
  Value& rules = entry->second;
  if (!is_new) return rules;
  rules = api_.find(repository_ + "/branches/" + escape_path(branch));
  const std::string name = escape(View{rules}["effective_branch_protection_name"].text());
  if (!name.empty()) {
    const Response whole = api_.try_get(repository_ + "/branch_protections/" + name);
    if (whole.ok()) add_all(rules.as_object(), whole.json);
  }
  return rules;
}

Array Gitea::checks_of(View pull) {
  const std::string head = text_of(pull["head"]["sha"]);
  const Array statuses = api_.list(repository_ + "/statuses/" + escape(head) + "?limit=50&sort=highestindex");
  std::map<std::string_view, View> latest;
  for (const View status : statuses) {
    View& known = latest[status["context"].text()];
    if (!known || status["id"].integer() > known["id"].integer()) known = status;
  }
  Array checks;
  for (const auto& [name, status] : latest) {
    std::string url = text_of(status["target_url"]);
    const std::string job{after(lower(url), lower("/" + name_ + "/actions/runs/"))};
    // The links of Gitea's own CI start at its host.
    if (url.starts_with('/')) url.insert(0, site_.substr(0, site_.find('/', site_.find("//") + 2)));
    const std::string_view state = state_of(status);
    // A status's id counts within its commit.
    std::string id = head;
    id.append(":").append(text_of(status["id"])).append(job.empty() ? "" : "@").append(job);
    checks.push_back(Object{{"id", id},
                            {"name", name},
                            {"state", state},
                            {"description", status["description"].text()},
                            {"url", url},
                            {"has_log", !job.empty() && (state == "failed" || state == "passed")}});
  }
  return checks;
}

// Each review moves `updated_at`, which counts whole seconds and so is trusted only once it is past.
Value Gitea::submitted_reviews(View pull) {
  const bool is_past = time_of(pull["updated_at"]) + 2 <= pull["read_at"].number();
  const std::string fingerprint = text_of(pull["id"]) + " " + text_of(pull["updated_at"]) + " " +
                                  text_of(pull["comments"]) + " " + text_of(pull["head"]["sha"]);
  return api_.remember("reviews " + text_of(pull["number"]), is_past ? fingerprint : "", [&]() -> Value {
    Array reviews;
    for (const Value& review : api_.list(pull_path(pull) + "/reviews?limit=50")) {
      if (is_any(View{review}["state"], {"APPROVED", "REQUEST_CHANGES", "COMMENT"}))
        reviews.push_back(review);
    }
    return reviews;
  });
}

// The comments at one place are a thread, which is resolved on its first. That leaves no other trace, so
// these are always read.
Array Gitea::threads_of(View pull, View reviews) {
  std::map<std::int64_t, Value> by_age;
  for (const View review : reviews.items()) {
    if (review["comments_count"].integer() == 0) continue;
    const Value found = api_.find(pull_path(pull) + "/reviews/" + text_of(review["id"]) + "/comments");
    for (const View comment : View{found}.items()) by_age[comment["id"].integer()] = comment.copy();
  }
  Array threads;
  std::map<std::string, std::size_t> places;
  for (const auto& [id, value] : by_age) {
    const View comment{value};
    const std::string place = text_of(comment["position"]) + " " + text_of(comment["original_position"]) +
                              " " + text_of(comment["path"]);
    const auto known = places.find(place);
    // A reply has the commit of the line that it is about, and a new remark on a line that has changed has
    // another.
    if (known == places.end() ||
        (View{threads[known->second]}["resolved"].flag() &&
         View{threads[known->second]}["commit"].text() != comment["commit_id"].text())) {
      places[place] = threads.size();
      threads.push_back(
          Object{{"id", std::to_string(id)},
                 {"resolved", static_cast<bool>(comment["resolver"])},
                 {"path", comment["path"].text()},
                 {"line", std::max(comment["position"].integer(), comment["original_position"].integer())},
                 {"commit", comment["commit_id"].text()},
                 {"comments", Array{}}});
    }
    threads[places[place]].at("comments").as_array().push_back(comment_of(comment));
  }
  return threads;
}

Object Gitea::whole_pull(View pull) {
  Object result = pull_item(pull);
  result["head"] = pull["head"]["sha"].text();
  result["branch"] = branch_of(pull);
  result["base"] = pull["base"]["ref"].text();
  result["from_fork"] = is_from_fork(pull);
  result["draft"] = pull["draft"].flag();
  result["merge_commit"] = pull["merge_commit_sha"].text();
  result["merged_by"] = pull["merged_by"]["login"].text();
  const Array checks = checks_of(pull);
  result["checks"] = checks;
  // An edit to a comment leaves no trace on the pull request.
  if (pull["comments"].integer() > 0) result["comments"] = comments(pull);
  const Value reviews = submitted_reviews(pull);
  result["reviews"] = reviews_of(reviews);
  result["threads"] = threads_of(pull, reviews);
  if (pull["state"].text() != "open") return result;

  const View rules = rules_of(pull["base"]["ref"].text());
  const Value learnt = api_.cache().get(outdated_key(pull));
  const View strict =
      rules["block_on_outdated_branch"] ? rules["block_on_outdated_branch"] : View{learnt}["refuses"];
  result["conflicts"] = !pull["mergeable"].flag() && !pull["draft"].flag();
  result["behind"] = strict.flag() && pull["merge_base"].text() != rules["commit"]["id"].text();
  result["needs"] = needs_of(rules, reviews);
  result["required_checks"] = required_checks(rules, checks);
  return result;
}

Value Gitea::pulls(View request) {
  Array open;
  if (request["fresh"].flag()) {
    api_.read_afresh();
  } else if (request["numbers"].items().size() > few_pulls) {
    open = list_pulls("state=open");
  }
  Array all;
  for (const View number : request["numbers"].items()) {
    const auto* listed =
        std::ranges::find(open, number.integer(), [](View pull) { return pull["number"].integer(); });
    Value pull = listed != open.end() ? *listed : api_.find(repository_ + "/pulls/" + text_of(number));
    if (!pull.is_object()) continue;
    pull.as_object()["read_at"] = api_.server_time();
    all.push_back(whole_pull(pull));
  }
  return all;
}

// Nearly every refusal is a 405, told apart only by its words.
Value Gitea::merge(View request) {
  const Response answer = api_.try_write("POST", pull_path(request) + "/merge",
                                         {{"Do", request["method"].text()},
                                          {"head_commit_id", request["head"].text()},
                                          {"MergeTitleField", request["message"]["title"].text()},
                                          {"MergeMessageField", request["message"]["body"].text()}});
  if (answer.ok()) return merge_answer("merged");
  const Value found = api_.get(pull_path(request));
  const View pull{found};
  const std::string said = answer.message();
  if (pull["merged"].flag()) return earlier_merge(pull["head"]["sha"], request["head"]);
  if (pull["state"].text() != "open") return merge_answer("refused", "it is closed");
  if (pull["head"]["sha"].text() != request["head"].text() || contains(said, "head out of date"))
    return merge_answer("head_moved", said);
  if (contains(said, "behind the base")) {
    api_.cache().put(outdated_key(pull), Object{{"refuses", true}});
    return merge_answer("again", said);
  }
  return merge_answer(contains_any(said, {"try again later", "push out of date"}) ? "again" : "refused",
                      said);
}

// A status names its job only by a link, whose numbers are ids in some versions and places in lists in
// others.
std::string Gitea::job_at(const std::string& link, std::string_view commit) {
  const Response guess = api_.try_get(repository_ + "/actions/jobs/" + escape(after(link, "/jobs/")));
  if (guess.ok() && guess["html_url"].text().ends_with(link)) return text_of(guess["id"]);

  const std::string runs = repository_ + "/actions/runs";
  const std::string path = runs + "?limit=50&head_sha=" + escape(commit);
  const Response page = api_.try_get(path);
  if (page.status == 403)
    throw api_.trouble(Trouble::rejected, page,
                       "this Gitea lets only the repository's owners find a job's log");
  for (const View run : api_.list(page, path, {"workflow_runs"})) {
    if (!run["html_url"].text().ends_with(link.substr(0, link.find("/jobs/")))) continue;
    for (const View job : api_.list(runs + "/" + text_of(run["id"]) + "/jobs?limit=50", {"jobs"})) {
      if (job["html_url"].text().ends_with(link)) return text_of(job["id"]);
    }
  }
  return "";
}

Value Gitea::check_log(View request) {
  const std::string check = text_of(request["check"]);
  const std::string link = "/actions/runs/" + std::string{after(check, "@")};
  const std::string job = contains(link, "/jobs/") ? job_at(link, check.substr(0, check.find(':'))) : "";
  if (job.empty()) throw Trouble{Trouble::not_found, "the check " + check + " has no log"};
  return Value(api_.download(repository_ + "/actions/jobs/" + job + "/logs"));
}

}  // namespace drudge::gitea
