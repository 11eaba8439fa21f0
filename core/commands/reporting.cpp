#include "commands/reporting.hpp"

#include "ledger/projects.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

struct Span {
  Instant from;
  Instant to;
};

Span day_at(Instant time, int later = 0) {
  return {start_of(Period::day, time, later), start_of(Period::day, time, later + 1)};
}

Span parse_span(std::string_view option, const std::string& given, Instant time) {
  static const Pattern last_days{R"(^([1-9]\d{0,3})d$)"};
  const std::string text = lower(trim(given));
  if (text == "today") return day_at(time);
  if (text == "yesterday") return day_at(time, -1);
  if (const auto count = last_days.search(text)) return day_at(time, 1 - std::stoi(count->at(1)));
  // A day that does not exist is read as one of the next month, and so is not written the same.
  if (const auto noon = parse_moment(text + " 12:00", time); noon && local_time(*noon) == text + " 12:00")
    return day_at(*noon);
  if (const auto noon = parse_moment(text + "-01 12:00", time);
      noon && local_time(*noon) == text + "-01 12:00")
    return {start_of(Period::month, *noon), start_of(Period::month, *noon, 1)};
  throw Invalid{
      fmt::format("{} is \"{}\", which is not a day", option, clip(given, 80)),
      Hint{"write a day (2026-10-22), a month (2026-10), a number of days (7d), today or yesterday"}};
}

}  // namespace

std::vector<Parameter> with_filters(std::vector<Parameter> parameters) {
  parameters.insert(
      parameters.end(),
      {{"since", "The first day: 2026-10-22, 2026-10, today, yesterday, or 7d for the last seven"},
       {"until", "The last day, written in the same way"},
       {"harness", "Only this harness", Form::option, {"--agent"}},
       {"model", "Only this model"},
       {"task", "Only this task"}});
  return parameters;
}

ReportFilter report_filter(Context& context, const ReportParameters& given, Instant time) {
  ReportFilter filter{.harness = given.harness, .model = given.model};
  if (!context.caller().project.empty())
    filter.project = project_named(context.ledger(), context.caller().project).id;
  if (given.since) filter.from = parse_span("--since", *given.since, time).from;
  if (given.until) filter.to = parse_span("--until", *given.until, time).to;
  if (filter.from && filter.to && *filter.from >= *filter.to)
    throw Invalid{"--since is after --until", Hint{"exchange them"}};
  if (given.task) filter.task = context.task_id(*given.task);
  return filter;
}

int days_between(Instant from, Instant to) {
  return static_cast<int>(std::chrono::round<std::chrono::days>(to - from).count());
}

std::string marked_cost(const Spend& spend) {
  return fmt::format("{}{}{}", spend.cost_estimated ? "~" : "", format_money(spend.cost_usd),
                     spend.unpriced_tokens != 0 ? "+" : "");
}

void render_marks(Page& page, const Spend& spend) {
  if (spend.cost_estimated || spend.unpriced_tokens != 0) page.line("");
  if (spend.cost_estimated) page.line(Cell{"~ includes estimates from the price table", Tone::faint});
  if (spend.unpriced_tokens != 0) {
    page.line(Cell{fmt::format("+ leaves out {} of models with no price; set one under [prices]",
                               count_of(spend.unpriced_tokens, "token")),
                   Tone::faint});
  }
}

}  // namespace drudge
