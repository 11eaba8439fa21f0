// The one JSON parser and the one JSON writer.
#pragma once

#include <boost/json/value.hpp>
#include <string>
#include <string_view>

namespace drudge::json {

using Array = boost::json::array;
using Object = boost::json::object;
using Value = boost::json::value;

constexpr std::size_t deepest_nesting = 128;

// Throws Invalid, naming `source`.
Value parse(std::string_view text, std::string_view source = "JSON");
// The same, but its strings may hold any bytes, which `write` mends.
Value parse_bytes(std::string_view text, std::string_view source);

enum class Layout { compact, indented };

// Keys are sorted, numbers are in their shortest decimal form, and the result is always valid UTF-8.
std::string write(const Value& value, Layout layout = Layout::compact);

}  // namespace drudge::json
