// The ledger's figures in Prometheus's text format. Their cost does not grow with the ledger.
#pragma once

#include "ledger/ledger.hpp"

namespace drudge::http {

std::string metrics(const Ledger& ledger);

}  // namespace drudge::http
