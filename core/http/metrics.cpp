#include "http/metrics.hpp"

#include <algorithm>

#include "ledger/events.hpp"
#include "ledger/latches.hpp"
#include "ledger/listing.hpp"
#include "ledger/projects.hpp"
#include "ledger/sessions.hpp"
#include "session/daemon_record.hpp"

namespace drudge::http {
namespace {

std::string label(std::string_view name, std::string_view value) {
  return fmt::format(
      R"({}="{}")", name,
      replace_all(replace_all(replace_all(to_utf8(value), "\\", "\\\\"), "\"", "\\\""), "\n", "\\n"));
}

class Exposition {
 public:
  // The samples that follow are this metric's.
  Exposition& metric(std::string_view name, std::string_view help) {
    name_ = fmt::format("drudge_{}", name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                         name.ends_with("_total") ? "counter" : "gauge");
    return *this;
  }
  void sample(auto value, const Strings& labels = {}) {
    text_ += fmt::format("{}{} {}\n", name_, labels.empty() ? "" : "{" + join(labels, ",") + "}", value);
  }
  const std::string& text() const { return text_; }

 private:
  std::string name_;
  std::string text_;
};

// The ledger counts what belongs to no project under the id 0.
void add_projects(Exposition& page, const Ledger& ledger) {
  std::vector<ProjectRecord> projects = list_projects(ledger);
  projects.emplace_back();
  page.metric("tasks", "Tasks by status.");
  for (const ProjectRecord& project : projects) {
    auto counts = count_tasks(ledger, project.id);
    if (project.id == 0 && counts.empty()) continue;
    for (const std::string& status : names_of<Status>())
      page.sample(counts[status], {label("project", project.name), label("status", status)});
  }
  projects.pop_back();
  page.metric("cost_usd_total", "What agents have cost, in dollars.");
  for (const ProjectRecord& project : projects)
    page.sample(usage_totals(ledger, project.id).cost_usd.to_number(), {label("project", project.name)});
  page.metric("tokens_total", "The tokens that agents have used.");
  for (const ProjectRecord& project : projects)
    page.sample(usage_totals(ledger, project.id).metered_tokens, {label("project", project.name)});
  page.metric("drudgers", "Drudgers, by whether a Session occupies them.");
  const std::vector<Drudger> drudgers = list_drudgers(ledger);
  for (const ProjectRecord& project : projects) {
    for (const bool is_busy : {true, false}) {
      const auto is_such = [&](const Drudger& drudger) {
        return drudger.project_id == project.id && drudger.session_id.has_value() == is_busy;
      };
      page.sample(std::ranges::count_if(drudgers, is_such),
                  {label("project", project.name), label("state", is_busy ? "busy" : "idle")});
    }
  }
}

void add_harnesses(Exposition& page, const Ledger& ledger, Instant time) {
  page.metric("harness_refused", "1 while a vendor refuses the harness.");
  for (const Latch& latch : list_latches(ledger))
    page.sample(latch.holds(time) ? 1 : 0,
                {label("harness", latch.harness), label("kind", name_of(latch.kind))});
  page.metric("harness_usage_ratio", "How much of a vendor's usage window is used, from 0 to 1.");
  for (const Gauge& gauge : list_gauges(ledger)) {
    if (gauge.is_current(time))
      page.sample(gauge.used, {label("harness", gauge.harness), label("window", gauge.window)});
  }
}

}  // namespace

std::string metrics(const Ledger& ledger) {
  const Snapshot snapshot{ledger};
  Exposition page;
  if (const auto daemon = find_daemon(ledger)) {
    page.metric("build_info", "The daemon's version.").sample(1, {label("version", daemon->version)});
    page.metric("start_time_seconds", "When the daemon started.")
        .sample(to_seconds(daemon->started_at.time_since_epoch()));
  }
  page.metric("paused", "1 during a pause or a drain.").sample(is_paused(ledger) ? 1 : 0);
  page.metric("draining", "1 during a drain.").sample(current_hold(ledger) == Hold::drain ? 1 : 0);
  page.metric("events_total", "Events in the ledger's log.").sample(last_event(ledger));
  add_projects(page, ledger);
  add_harnesses(page, ledger, now());
  return page.text();
}

}  // namespace drudge::http
