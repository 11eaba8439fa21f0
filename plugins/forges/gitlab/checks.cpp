#include <set>

#include "gitlab.hpp"

namespace drudge::gitlab {
namespace {

constexpr std::string_view job_prefix = "job:";
// GitLab nests child pipelines no deeper.
constexpr int deepest_child = 2;

bool has_ended(View pipeline) {
  return is_any(pipeline["status"], {"success", "failed", "canceled", "skipped"});
}

// Of a job, an outside status or a pipeline.
std::string_view state_of(View job) {
  const View status = job["status"];
  if (status.text() == "success") return "passed";
  if (status.text() == "skipped") return "skipped";
  if (!is_any(status, {"failed", "canceled", "manual"})) return "pending";
  if (job["allow_failure"].flag()) return "skipped";
  return status.text() == "failed" ? "failed" : "stopped";
}

std::string reason_of(View job) {
  if (job["status"].text() == "manual") return "waiting for a person to start it";
  if (job["status"].text() == "canceled") return "cancelled";
  std::string reason = is_any(job["failure_reason"], {"script_failure", "unknown_failure"})
                           ? ""
                           : text_of(job["failure_reason"]);
  std::ranges::replace(reason, '_', ' ');
  return reason;
}

Object plain_check(View job, View pipeline, const std::string& prefix) {
  // What comes after a job that waits for a person is not going to start by itself.
  const bool is_held =
      job["status"].text() == "created" && (has_ended(pipeline) || pipeline["status"].text() == "manual");
  return {{"id", "status:" + text_of(job["id"])},
          {"name", prefix + text_of(job["name"])},
          {"state", is_held ? "skipped" : state_of(job)},
          {"description", job["description"].text().empty() ? reason_of(job) : text_of(job["description"])},
          {"url", job[job["web_url"] ? "web_url" : "target_url"].text()}};
}

// A job fails without starting when there is no runner for it, or no quota left.
Object job_check(View job, View pipeline, const std::string& prefix) {
  Object check = plain_check(job, pipeline, prefix);
  check["id"] = std::string{job_prefix} + text_of(pipeline["project_id"]) + ":" + text_of(job["id"]);
  if (state_of(job) == "failed" && !job["started_at"]) check["state"] = "stopped";
  check["has_log"] = job["started_at"] && has_ended(job);
  check["can_rerun"] = is_any(job["status"], {"failed", "canceled"});
  return check;
}

// The pipeline of a fork's merge request is in the fork, so a job's id holds its project.
std::string project_path(View request) {
  const std::string_view check = request["check"].text();
  if (!check.starts_with(job_prefix))
    throw Trouble{Trouble::not_found, "the check " + std::string{check} + " is not a job of GitLab CI"};
  const std::string_view ids = check.substr(job_prefix.size());
  return "/projects/" + escape(ids.substr(0, ids.find(':')));
}

std::string job_path(View request) {
  const std::string_view check = request["check"].text();
  return project_path(request) + "/jobs/" + escape(check.substr(check.rfind(':') + 1));
}

}  // namespace

// After a push, `head_pipeline` is the old head's until there is a new one. A pipeline for merged results
// runs on a merge of the head.
bool GitLab::belongs_to_head(View pipeline, View pull) {
  const std::string commit = text_of(pipeline["sha"]);
  if (commit.empty()) return false;
  if (commit == pull["sha"].text()) return true;
  const std::string_view ref = pipeline["ref"].text();
  if (!ref.starts_with("refs/merge-requests/") || ref.ends_with("/head")) return false;
  const Value found = api_.remember("commit " + commit, commit, [&] {
    return api_.find("/projects/" + text_of(pipeline["project_id"]) + "/repository/commits/" +
                     escape(commit));
  });
  return holds(View{found}["parent_ids"].items(), pull["sha"].text());
}

// Jobs, triggers of other pipelines and outside services' statuses are three lists, each without earlier
// tries.
Array GitLab::jobs_of(View pipeline, const std::string& prefix, int depth) {
  const std::string project = "/projects/" + text_of(pipeline["project_id"]);
  const std::string path = project + "/pipelines/" + text_of(pipeline["id"]);
  Array checks;
  std::set<std::string> names;
  for (const View job : api_.list(path + "/jobs?per_page=100")) {
    names.emplace(job["name"].text());
    checks.push_back(job_check(job, pipeline, prefix));
  }
  for (const View bridge : api_.list(path + "/bridges?per_page=100")) {
    names.emplace(bridge["name"].text());
    const View child = bridge["downstream_pipeline"];
    Array inner;
    if (state_of(bridge) == "failed" && depth < deepest_child &&
        child["project_id"].integer() == pipeline["project_id"].integer())
      inner = jobs_of(child, prefix + text_of(bridge["name"]) + " / ", depth + 1);
    if (std::ranges::none_of(
            inner, [](View check) { return is_any(check["state"], {"failed", "stopped", "pending"}); }))
      checks.push_back(plain_check(bridge, pipeline, prefix));
    checks.insert(checks.end(), inner.begin(), inner.end());
  }
  if (depth > 0) return checks;
  for (const View status : api_.list(project + "/repository/commits/" + escape(pipeline["sha"].text()) +
                                     "/statuses?per_page=100&pipeline_id=" + text_of(pipeline["id"]))) {
    if (names.emplace(status["name"].text()).second) checks.push_back(plain_check(status, pipeline, prefix));
  }
  return checks;
}

Array GitLab::checks_of(View pull) {
  const View pipeline = pull["head_pipeline"];
  if (!belongs_to_head(pipeline, pull)) return {};
  const std::string fingerprint = has_ended(pipeline) ? boost::json::serialize(pipeline.members()) : "";
  Array checks = api_.remember("jobs " + text_of(pipeline["id"]), fingerprint,
                               [&] { return Value(jobs_of(pipeline, "", 0)); })
                     .as_array();

  // The pipeline speaks for itself when its jobs do not show why it has not passed, as when its file is
  // wrong.
  const std::string_view state = state_of(pipeline);
  const bool is_explained =
      std::ranges::any_of(checks, [](View check) { return !is_any(check["state"], {"passed", "skipped"}); });
  if (!is_explained && state != "passed" && (state != "skipped" || checks.empty())) {
    checks.push_back(Object{
        {"id", "pipeline:" + text_of(pipeline["id"]) + ":" + text_of(pipeline["finished_at"])},
        {"name", "pipeline"},
        {"state", state},
        {"description", pipeline["yaml_errors"] ? text_of(pipeline["yaml_errors"]) : reason_of(pipeline)},
        {"url", pipeline["web_url"].text()}});
  }
  return checks;
}

Value GitLab::check_log(View request) { return Value(api_.download(job_path(request) + "/trace")); }

// A job that has been retried is gone from its pipeline's list, and GitLab refuses to retry it again.
void GitLab::rerun(View request) {
  api_.read_afresh();
  const Value found = api_.get(job_path(request));
  const std::string pipeline = text_of(View{found}["pipeline"]["id"]);
  // The pipeline's own status follows a moment later.
  api_.cache().put("jobs " + pipeline, nullptr);
  const Array jobs = api_.list(project_path(request) + "/pipelines/" + pipeline + "/jobs?per_page=100");
  if (std::ranges::any_of(jobs, [&](View job) { return job["id"].integer() == View{found}["id"].integer(); }))
    api_.write("POST", job_path(request) + "/retry");
}

}  // namespace drudge::gitlab
