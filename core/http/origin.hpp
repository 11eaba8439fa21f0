// Keeps other sites' pages from calling the API through a person's browser.
#pragma once

#include "http/message.hpp"

namespace drudge::http {

// `bound` is the address that the daemon listens on, and `hosts` the setting. Throws Denial.
void check_host_and_origin(const Request& request, const std::string& bound, const Strings& hosts);

}  // namespace drudge::http
