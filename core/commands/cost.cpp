// cost and cost export
#include "commands/groups.hpp"
#include "commands/reporting.hpp"
#include "ledger/projects.hpp"
#include "ledger/spending.hpp"

namespace drudge {
namespace {

constexpr int days_averaged = 7;
constexpr std::ptrdiff_t days_shown = 14;

struct Projection {
  Money daily_average_usd;
  // After today.
  int days_left = 0;
  Money month_end_usd;
  bool cost_estimated = false;
  std::int64_t unpriced_tokens = 0;
};
BOOST_DESCRIBE_STRUCT(Projection, (),
                      (daily_average_usd, days_left, month_end_usd, cost_estimated, unpriced_tokens))

struct CeilingView : CeilingUse {
  std::string setting;
  // Nothing for a ceiling over all projects.
  std::optional<std::string> project;
};
BOOST_DESCRIBE_STRUCT(CeilingView, (CeilingUse), (setting, project))

struct Costs {
  Spend today;
  Spend month;
  Spend total;
  Projection projection;
  // From --since to --until, as are the groups. Nothing without either.
  std::optional<Spend> selected;
  std::vector<SpendGroup> by_project;
  std::vector<SpendGroup> by_harness;
  std::vector<SpendGroup> by_model;
  std::vector<SpendGroup> by_day;
  std::vector<CeilingView> ceilings;
  Strings warnings;
};
BOOST_DESCRIBE_STRUCT(Costs, (),
                      (today, month, total, projection, selected, by_project, by_harness, by_model, by_day,
                       ceilings, warnings))

Projection project_month(const Spend& month, const Spend& recent, Instant time) {
  const int left = days_between(start_of(Period::day, time, 1), start_of(Period::month, time, 1));
  return {{recent.cost_usd.count / days_averaged},
          left,
          month.cost_usd + Money{recent.cost_usd.count * left / days_averaged},
          month.cost_estimated || recent.cost_estimated,
          std::max(month.unpriced_tokens, recent.unpriced_tokens)};
}

void add_ceilings(Costs& costs, Context& context, std::optional<ProjectId> only, Instant time) {
  const auto add = [&](const Settings& settings, const ProjectRecord* project) {
    std::vector<Ceiling> ceilings = settings.cost_ceilings();
    std::erase_if(ceilings, [&](const Ceiling& ceiling) {
      return (ceiling.reach == Reach::project) != (project != nullptr);
    });
    for (const CeilingUse& use :
         ceiling_uses(context.ledger(), project != nullptr ? project->id : 0, ceilings, time))
      costs.ceilings.push_back(
          {use, use.key(), project != nullptr ? std::optional{project->name} : std::nullopt});
  };
  add(context.machine_settings(), nullptr);
  for (const ProjectRecord& project : list_projects(context.ledger())) {
    if (only.value_or(project.id) != project.id) continue;
    try {
      add(load_project(context.site(), project).settings, &project);
    } catch (const Error& error) {
      costs.warnings.push_back(
          fmt::format("the ceilings of {} are not known: {}", project.name, error.what()));
    }
  }
}

Costs cost(Context& context, const ReportParameters& given) {
  const Instant time = now();
  const ReportFilter filter = report_filter(context, given, time);
  context.find_project();
  const Ledger& ledger = context.current_site().ledger;
  const Snapshot snapshot{ledger};
  const auto spent_since = [&](std::optional<Instant> from) {
    ReportFilter other = filter;
    other.from = from;
    other.to.reset();
    return spend_in(ledger, other);
  };
  Costs costs{.today = spent_since(start_of(Period::day, time)),
              .month = spent_since(start_of(Period::month, time)),
              .total = spent_since(std::nullopt),
              .by_project = spend_by(ledger, Grouping::project, filter),
              .by_harness = spend_by(ledger, Grouping::harness, filter),
              .by_model = spend_by(ledger, Grouping::model, filter),
              .by_day = spend_by(ledger, Grouping::day, filter)};
  if (filter.from || filter.to) costs.selected = spend_in(ledger, filter);
  costs.projection =
      project_month(costs.month, spent_since(start_of(Period::day, time, 1 - days_averaged)), time);
  add_ceilings(costs, context, filter.project, time);
  return costs;
}

void render_groups(Page& page, const std::string& heading, const std::vector<SpendGroup>& groups,
                   const std::string& unnamed) {
  if (groups.empty()) return;
  std::vector<Row> rows;
  rows.reserve(groups.size());
  for (const SpendGroup& group : groups)
    rows.push_back({group.name.value_or(unnamed), marked_cost(group), std::to_string(group.tokens)});
  page.line("");
  page.table({heading, "COST", "TOKENS"}, rows);
}

void render_ceilings(Page& page, const std::vector<CeilingView>& ceilings) {
  if (ceilings.empty()) return;
  std::vector<Row> rows;
  rows.reserve(ceilings.size());
  for (const CeilingView& use : ceilings) {
    rows.push_back({use.setting,
                    use.project.value_or("all projects"),
                    {fmt::format("{} of {} ({}%)", format_money(use.spent), format_money(use.amount),
                                 use.spent.count * 100 / use.amount.count),
                     use.is_reached() ? Tone::bad : Tone::plain},
                    format_money(use.reserved),
                    local_time(use.resets_at)});
  }
  page.line("");
  page.table({"CEILING", "FOR", "SPENT", "RESERVED", "RESETS"}, rows);
}

void render_costs(Page& page, const Costs& costs) {
  const Projection& ahead = costs.projection;
  page.fields({{"Today", {marked_cost(costs.today), Tone::strong}},
               {"This month", marked_cost(costs.month)},
               {"By its end", fmt::format("{}, at the {} a day of the last {} days",
                                          marked_cost({0, ahead.month_end_usd, ahead.cost_estimated,
                                                       ahead.unpriced_tokens}),
                                          format_money(ahead.daily_average_usd), days_averaged)},
               {"In all", marked_cost(costs.total)},
               {"Chosen days", costs.selected ? marked_cost(*costs.selected) : ""}});
  render_ceilings(page, costs.ceilings);
  render_groups(page, "PROJECT", costs.by_project, "(removed)");
  render_groups(page, "HARNESS", costs.by_harness, "(unknown)");
  render_groups(page, "MODEL", costs.by_model, "(not named)");
  const std::ptrdiff_t hidden =
      costs.selected ? 0 : std::max<std::ptrdiff_t>(0, std::ssize(costs.by_day) - days_shown);
  render_groups(page, "DAY", {costs.by_day.begin() + hidden, costs.by_day.end()}, "");
  if (hidden > 0)
    page.line(Cell{
        fmt::format("For {}, add --since {}", count_of(hidden, "earlier day"), *costs.by_day.front().name),
        Tone::faint});
  render_marks(page, costs.total);
  for (const std::string& warning : costs.warnings) page.line(warning_row(warning));
}

enum class ExportFormat { csv, json };
BOOST_DESCRIBE_ENUM(ExportFormat, csv, json)

struct ExportParameters : ReportParameters {
  ExportFormat format = ExportFormat::csv;
};
BOOST_DESCRIBE_STRUCT(ExportParameters, (ReportParameters), (format))

// Quotes do not keep a spreadsheet from running a formula; an apostrophe before it does.
std::string csv_text(std::string_view text) {
  const std::string_view start = trim(text).substr(0, 1);
  const bool is_formula =
      (!start.empty() && contains("=+-@", start)) || text.starts_with('\t') || text.starts_with('\r');
  return fmt::format("\"{}{}\"", is_formula ? "'" : "", replace_all(to_utf8(text), "\"", "\"\""));
}

std::string as_csv(const std::vector<SpendLine>& spent) {
  std::string csv =
      "day,project,task_id,title,session_id,harness,model,tokens,cost_usd,cost_estimated,unpriced_tokens\n";
  for (const SpendLine& line : spent) {
    csv += fmt::format("{},{},{},{},{},{},{},{},{:.6f},{},{}\n", line.day, csv_text(line.project),
                       csv_text(line.task_id.text), csv_text(line.title), csv_text(line.session_id.text),
                       csv_text(line.harness), csv_text(line.model), line.tokens, line.cost_usd.to_number(),
                       line.cost_estimated, line.unpriced_tokens);
  }
  return csv;
}

Content export_costs(Context& context, const ExportParameters& given) {
  const ReportFilter filter = report_filter(context, given, now());
  const std::vector<SpendLine> spent = spend_lines(context.current_site().ledger, filter);
  return {given.format == ExportFormat::csv ? as_csv(spent)
                                            : json::write(json::from(spent), json::Layout::indented) + "\n"};
}

}  // namespace

void add_cost(Commands& commands) {
  commands.push_back(define({"cost", "Show what agents have cost, the ceilings, and where the month will end",
                             Effects::reads, with_filters()},
                            cost, render_costs));
  commands.push_back(define({"cost export", "Print the cost of each session, model and day as CSV or JSON",
                             Effects::reads, with_filters({{"format", "csv, the default, or json"}})},
                            export_costs));
}

}  // namespace drudge
