// The command table over HTTP, in the process that the daemon starts for one request.
#pragma once

#include "util/files.hpp"

namespace drudge::http {

// What `drudge internal request` does.
void answer_call(const fs::path& ledger_file);

}  // namespace drudge::http
