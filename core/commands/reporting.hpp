// What the reports share: their filters, and how they write money.
#pragma once

#include "commands/define.hpp"
#include "ledger/reports.hpp"

namespace drudge {

struct ReportParameters {
  std::optional<std::string> since;
  std::optional<std::string> until;
  std::optional<std::string> harness;
  std::optional<std::string> model;
  std::optional<std::string> task;
};
BOOST_DESCRIBE_STRUCT(ReportParameters, (), (since, until, harness, model, task))

// The parameters, and then the filters.
std::vector<Parameter> with_filters(std::vector<Parameter> parameters = {});

// It covers every project, unless the caller named one. Throws Invalid.
ReportFilter report_filter(Context& context, const ReportParameters& given, Instant time);

// How many local days begin from `from` on and before `to`, which both start one.
int days_between(Instant from, Instant to);

// "~$1.25+": the first mark is for an estimate, and the last for tokens with no price.
std::string marked_cost(const Spend& spend);
// Explains those marks that `spend` has.
void render_marks(Page& page, const Spend& spend);

}  // namespace drudge
