// analytics
#include "commands/groups.hpp"
#include "commands/reporting.hpp"

namespace drudge {
namespace {

using Histories = std::vector<TaskHistory>;

// A ratio is null while there is nothing to divide by.
struct Figures {
  int tasks = 0;
  int merged = 0;
  // Done, with nothing to merge.
  int accepted = 0;
  int blocked = 0;
  int cancelled = 0;
  // Not decided yet, and so no part of the merge rate.
  int open = 0;
  std::optional<double> merge_rate;
  double merges_per_day = 0;
  std::optional<double> p50_seconds_to_merge;
  std::optional<double> p90_seconds_to_merge;
  int retries = 0;
  std::optional<double> retries_per_task;
  Money cost_usd;
  bool cost_estimated = false;
  std::int64_t unpriced_tokens = 0;
  // What did not merge is paid for too.
  std::optional<Money> cost_per_merge_usd;

  std::string marked(Money amount) const { return marked_cost({0, amount, cost_estimated, unpriced_tokens}); }
};
BOOST_DESCRIBE_STRUCT(Figures, (),
                      (tasks, merged, accepted, blocked, cancelled, open, merge_rate, merges_per_day,
                       p50_seconds_to_merge, p90_seconds_to_merge, retries, retries_per_task, cost_usd,
                       cost_estimated, unpriced_tokens, cost_per_merge_usd))

struct Group : Figures {
  std::optional<std::string> name;
};
BOOST_DESCRIBE_STRUCT(Group, (Figures), (name))

struct Analytics : Figures {
  int days = 0;
  std::map<std::string, int> merges_by_day;
  std::vector<Group> by_harness;
  std::vector<Group> by_model;
  std::vector<Group> by_prompt;
};
BOOST_DESCRIBE_STRUCT(Analytics, (Figures), (days, merges_by_day, by_harness, by_model, by_prompt))

// By nearest rank, so it is always a time that some Task took.
double percentile(const std::vector<Duration>& sorted, std::size_t percent) {
  return to_seconds(sorted.at((sorted.size() * percent + 99) / 100 - 1));
}

int& count_for(Figures& figures, const TaskHistory& task) {
  switch (task.status) {
    case Status::done: return task.merged ? figures.merged : figures.accepted;
    case Status::blocked: return figures.blocked;
    case Status::cancelled: return figures.cancelled;
    default: return figures.open;
  }
}

Figures figures_of(const Histories& tasks, int days) {
  Figures figures;
  std::vector<Duration> times;
  for (const TaskHistory& task : tasks) {
    ++figures.tasks;
    ++count_for(figures, task);
    figures.retries += task.retries;
    figures.cost_usd = figures.cost_usd + task.cost_usd;
    figures.cost_estimated = figures.cost_estimated || task.cost_estimated;
    figures.unpriced_tokens += task.unpriced_tokens;
    if (task.merged) times.push_back(task.ended_at - task.started_at);
  }
  if (figures.tasks > 0) figures.retries_per_task = static_cast<double>(figures.retries) / figures.tasks;
  if (figures.tasks > figures.open)
    figures.merge_rate = static_cast<double>(figures.merged) / (figures.tasks - figures.open);
  if (figures.merged == 0) return figures;
  std::ranges::sort(times);
  figures.merges_per_day = static_cast<double>(figures.merged) / days;
  figures.p50_seconds_to_merge = percentile(times, 50);
  figures.p90_seconds_to_merge = percentile(times, 90);
  figures.cost_per_merge_usd = Money{figures.cost_usd.count / figures.merged};
  return figures;
}

std::vector<Group> groups_of(const Histories& tasks, std::string TaskHistory::* key, int days) {
  std::map<std::string, Histories> members;
  for (const TaskHistory& task : tasks) members[task.*key].push_back(task);
  std::vector<Group> groups;
  groups.reserve(members.size());
  for (const auto& [name, some] : members)
    groups.push_back({figures_of(some, days), name.empty() ? std::nullopt : std::optional{name}});
  return groups;
}

std::map<std::string, int> merges_by_day(const Histories& tasks) {
  std::map<std::string, int> counts;
  for (const TaskHistory& task : tasks) {
    if (task.merged) ++counts[split(local_time(task.ended_at), ' ').front()];
  }
  return counts;
}

Analytics analytics(Context& context, const ReportParameters& given) {
  const Instant time = now();
  const ReportFilter filter = report_filter(context, given, time);
  const Histories tasks = task_histories(context.current_site().ledger, filter);
  Instant first_start = time;
  for (const TaskHistory& task : tasks) first_start = std::min(first_start, task.started_at);
  const Instant tomorrow = start_of(Period::day, time, 1);
  const int days = std::max(1, days_between(filter.from.value_or(start_of(Period::day, first_start)),
                                            std::min(filter.to.value_or(tomorrow), tomorrow)));
  return {figures_of(tasks, days),
          days,
          merges_by_day(tasks),
          groups_of(tasks, &TaskHistory::harness, days),
          groups_of(tasks, &TaskHistory::model, days),
          groups_of(tasks, &TaskHistory::prompt, days)};
}

std::string rate_in_words(std::optional<double> rate) {
  return rate ? fmt::format("{:.0f}%", *rate * 100) : "-";
}

std::string time_in_words(std::optional<double> seconds) {
  if (!seconds) return "-";
  const Duration time = from_seconds(*seconds);
  return format_duration(time >= 1h ? Duration{std::chrono::round<std::chrono::minutes>(time)}
                                    : Duration{std::chrono::ceil<std::chrono::seconds>(time)});
}

std::string cost_per_merge(const Figures& figures) {
  return figures.cost_per_merge_usd ? figures.marked(*figures.cost_per_merge_usd) : "-";
}

void render_groups(Page& page, const std::string& heading, const std::vector<Group>& groups) {
  std::vector<Row> rows;
  rows.reserve(groups.size());
  for (const Group& group : groups) {
    rows.push_back({group.name.value_or("(not named)"), std::to_string(group.tasks),
                    std::to_string(group.merged), rate_in_words(group.merge_rate),
                    fmt::format("{:.2f}", group.merges_per_day), time_in_words(group.p50_seconds_to_merge),
                    time_in_words(group.p90_seconds_to_merge), std::to_string(group.retries),
                    cost_per_merge(group)});
  }
  page.line("");
  page.table({heading, "TASKS", "MERGED", "RATE", "A DAY", "P50", "P90", "RETRIES", "COST/MERGE"}, rows);
}

void render_analytics(Page& page, const Analytics& all) {
  if (all.tasks == 0) return page.line("There is no task that an agent has worked on.");
  Strings counts;
  for (const auto& [count, words] : {std::pair{all.merged, "merged"},
                                     {all.accepted, "with nothing to merge"},
                                     {all.blocked, "blocked"},
                                     {all.cancelled, "cancelled"},
                                     {all.open, "open"}}) {
    if (count > 0) counts.push_back(fmt::format("{} {}", count, words));
  }
  page.fields({{"Tasks", fmt::format("{}: {}", all.tasks, join(counts, ", "))},
               {"Merge rate", {rate_in_words(all.merge_rate), Tone::strong}},
               {"Throughput",
                fmt::format("{:.2f} merges a day, over {}", all.merges_per_day, count_of(all.days, "day"))},
               {"Time to merge", all.merged == 0
                                     ? ""
                                     : fmt::format("p50 {}, p90 {}", time_in_words(all.p50_seconds_to_merge),
                                                   time_in_words(all.p90_seconds_to_merge))},
               {"Retries", fmt::format("{}, or {:.2f} a task", all.retries, *all.retries_per_task)},
               {"Cost", all.marked(all.cost_usd) +
                            (all.merged == 0 ? "" : fmt::format(", or {} a merge", cost_per_merge(all)))}});
  render_groups(page, "HARNESS", all.by_harness);
  render_groups(page, "MODEL", all.by_model);
  render_groups(page, "PROMPT", all.by_prompt);
  render_marks(page, {0, all.cost_usd, all.cost_estimated, all.unpriced_tokens});
}

}  // namespace

void add_analytics(Commands& commands) {
  commands.push_back(
      define({"analytics", "Show the merge rate, throughput, time to merge, retries and cost of a merge",
              Effects::reads, with_filters()},
             analytics, render_analytics));
}

}  // namespace drudge
