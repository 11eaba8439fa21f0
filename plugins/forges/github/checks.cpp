#include <set>

#include "github.hpp"

namespace drudge::github {
namespace {

// For so many seconds after a rerun, the failure that it replaces is not believed.
constexpr double rerun_patience = 300;
constexpr std::string_view job_prefix = "job:";

const std::string suite_fields =
    "databaseId status conclusion app{slug} workflowRun{event url workflow{id name}}";
const std::string context_fields =
    "... on StatusContext{id context state description targetUrl createdAt}"
    " ... on CheckRun{id databaseId name status conclusion title detailsUrl checkSuite{" +
    suite_fields + "}}";

bool is_job(View run) { return static_cast<bool>(run["checkSuite"]["workflowRun"]); }

bool is_busy(View suite) {
  return is_any(suite["status"], {"QUEUED", "IN_PROGRESS", "PENDING", "REQUESTED"});
}

// Suites with the same source are runs of one thing, of which the latest counts.
std::string source_of(View suite) {
  const View run = suite["workflowRun"];
  return text_of(suite["app"]["slug"]) + " " + text_of(run["workflow"]["id"]) + " " + text_of(run["event"]);
}

// Of a check run or a suite.
std::string_view state_of(View run) {
  if (run["status"].text() == "WAITING") return "stopped";
  if (run["status"].text() != "COMPLETED") return "pending";
  if (is_any(run["conclusion"], {"SUCCESS", "NEUTRAL"})) return "passed";
  if (run["conclusion"].text() == "SKIPPED") return "skipped";
  return is_any(run["conclusion"], {"FAILURE", "TIMED_OUT"}) ? "failed" : "stopped";
}

bool went_wrong(View run) {
  return run["status"].text() == "COMPLETED" && (state_of(run) == "failed" || state_of(run) == "stopped");
}

std::string reason_of(View run) {
  if (run["status"].text() == "WAITING" || run["conclusion"].text() == "ACTION_REQUIRED")
    return "waiting for approval by a person";
  if (run["conclusion"].text() == "STARTUP_FAILURE") return "the workflow could not start";
  if (run["conclusion"].text() == "TIMED_OUT") return "timed out";
  return state_of(run) == "stopped" ? lower(run["conclusion"].text()) : "";
}

// Many services say `error` for a build that broke, so that is a failure too.
Object status_check(View status) {
  const std::string_view state = status["state"].text();
  return {{"id", "status:" + text_of(status["id"]) + ":" + text_of(status["createdAt"])},
          {"name", status["context"].text()},
          {"state", state == "SUCCESS"                       ? "passed"
                    : state == "FAILURE" || state == "ERROR" ? "failed"
                                                             : "pending"},
          {"description", status["description"].text()},
          {"url", status["targetUrl"].text()}};
}

// A job that never started, as for an unpaid bill, is a failure with no steps. Its reason is in an
// annotation.
Object run_check(View run, View failure) {
  const bool never_started = failure && failure["steps"].integer() == 0;
  std::string description = text_of(failure["said"]);
  if (description.empty()) description = text_of(run["title"]);
  if (description.empty()) description = reason_of(run);
  const bool has_ended = run["status"].text() == "COMPLETED";
  return {{"id", std::string{is_job(run) ? job_prefix : "run:"} + text_of(run["databaseId"])},
          {"name", run["name"].text()},
          {"state", never_started ? "stopped" : state_of(run)},
          {"description", description},
          {"url", run["detailsUrl"].text()},
          {"has_log", is_job(run) && has_ended && !never_started && state_of(run) != "skipped"},
          {"can_rerun", is_job(run) && went_wrong(run)}};
}

Object suite_check(View suite) {
  return {{"id", "suite:" + text_of(suite["databaseId"])},
          {"name", suite["workflowRun"]["workflow"]["name"].text()},
          {"state", state_of(suite)},
          {"description", reason_of(suite)},
          {"url", suite["workflowRun"]["url"].text()}};
}

std::string job_path(View request) {
  const std::string_view check = request["check"].text();
  if (check.starts_with(job_prefix)) return "/actions/jobs/" + escape(check.substr(job_prefix.size()));
  throw Trouble{Trouble::not_found, "the check " + std::string{check} + " is not a job of GitHub Actions"};
}

}  // namespace

// The rollup holds both check runs and statuses.
std::string commit_fields() {
  return "id oid statusCheckRollup{id contexts(first:100){" + next_fields + " nodes{" + context_fields +
         "}}} checkSuites(first:100){" + next_fields + " nodes{" + suite_fields + "}}";
}

// By the id of each job that went wrong: how many steps it has, and what its annotations say.
Value GitHub::failures_of(View commit, const Array& runs) {
  Array ids;
  for (const View run : runs) {
    if (is_job(run) && went_wrong(run)) ids.emplace_back(run["id"].text());
  }
  if (ids.empty()) return nullptr;
  return api_.remember("failures " + text_of(commit["oid"]), joined(ids, " "), [&]() -> Value {
    Object failures;
    for (; !ids.empty(); ids.erase(ids.begin(), ids.begin() + std::min<std::size_t>(ids.size(), 100))) {
      const Value data = graphql(
          "query($ids:[ID!]!){nodes(ids:$ids){... on CheckRun{id steps(first:1){totalCount}"
          " annotations(first:10){nodes{annotationLevel message}}}}}",
          {{"ids", first(ids, 100)}});
      for (const View job : View{data}["nodes"].items()) {
        Array said;
        for (const View note : job["annotations"]["nodes"].items()) {
          if (note["annotationLevel"].text() == "FAILURE") add_once(said, note["message"].text());
        }
        failures[job["id"].text()] =
            Object{{"steps", job["steps"]["totalCount"].integer()}, {"said", joined(said, "\n")}};
      }
    }
    return failures;
  });
}

Array GitHub::checks_of(View commit) {
  const Array suites = all_nodes(commit, "Commit", "checkSuites", suite_fields);
  const Array contexts =
      all_nodes(commit["statusCheckRollup"], "StatusCheckRollup", "contexts", context_fields);
  // Every app gets a suite that may stay queued for ever, so only those of workflows mean anything. One in
  // which everything was skipped does not undo an earlier one.
  std::map<std::string, View> workflows;
  for (const View suite : suites) {
    if (!suite["workflowRun"] || state_of(suite) == "skipped") continue;
    View& known = workflows[source_of(suite)];
    if (suite["databaseId"].integer() >= known["databaseId"].integer()) known = suite;
  }

  Array checks;
  std::map<std::string, View> latest;
  for (const View context : contexts) {
    if (context["context"]) {
      checks.push_back(status_check(context));
      continue;
    }
    const std::string source = source_of(context["checkSuite"]);
    const auto workflow = workflows.find(source);
    if (workflow != workflows.end() &&
        workflow->second["databaseId"].integer() != context["checkSuite"]["databaseId"].integer())
      continue;
    View& known = latest[text_of(context["name"]) + "\n" + source];
    if (context["databaseId"].integer() >= known["databaseId"].integer()) known = context;
  }
  Array runs;
  for (const auto& [key, run] : latest) runs.push_back(run.copy());

  const Value failures = failures_of(commit, runs);
  std::set<std::string> accounted_for;
  for (const View run : runs) {
    Object check = run_check(run, View{failures}[run["id"].text()]);
    // While its workflow runs, a failure cannot be rerun, and may be one that a rerun has not yet replaced.
    if (is_job(run) && went_wrong(run)) {
      const Value rerun = api_.cache().get("rerun " + text_of(run["databaseId"]));
      if (is_busy(run["checkSuite"]) || seconds_now() < View{rerun}["at"].number() + rerun_patience) {
        check["state"] = "pending";
        check["can_rerun"] = false;
      }
    }
    if (!is_any(check["state"], {"passed", "skipped"})) accounted_for.insert(source_of(run["checkSuite"]));
    checks.push_back(std::move(check));
  }
  // A job shows only once those that it needs have ended, and a workflow that cannot start has none.
  for (const auto& [source, suite] : workflows) {
    if (state_of(suite) != "passed" && !accounted_for.contains(source)) checks.push_back(suite_check(suite));
  }
  return checks;
}

Value GitHub::check_log(View request) {
  return Value(api_.download(repository_ + job_path(request) + "/logs"));
}

// This reruns every job of the run that went wrong, so the call for a second one finds it done.
void GitHub::rerun(View request) {
  api_.read_afresh();
  const Value found = api_.get(repository_ + job_path(request));
  const View job{found};
  const std::string path = repository_ + "/actions/runs/" + text_of(job["run_id"]);
  const Value run = api_.get(path);
  if (View{run}["status"].text() == "completed" &&
      View{run}["run_attempt"].integer() <= job["run_attempt"].integer())
    api_.write("POST", path + "/rerun-failed-jobs");
  api_.cache().put("rerun " + text_of(job["id"]), Object{{"at", seconds_now()}});
}

}  // namespace drudge::github
