// A page of grouped failures, for the commands that show one.
#pragma once

#include "commands/define.hpp"
#include "ledger/failures.hpp"

namespace drudge {

struct FailureGroupView : FailureGroup {
  std::string last_seen_iso;
};
BOOST_DESCRIBE_STRUCT(FailureGroupView, (FailureGroup), (last_seen_iso))

struct FailurePage : Paged {
  std::vector<FailureGroupView> failures;
};
BOOST_DESCRIBE_STRUCT(FailurePage, (Paged), (failures))

FailurePage page_of_failures(const Ledger& ledger, const Paging& paging);
void render_failures(Page& page, const FailurePage& result);

}  // namespace drudge
