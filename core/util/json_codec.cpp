#include "util/json_codec.hpp"

#include <cmath>

namespace drudge::json {

bool Reader::flag() const {
  if (!value_.is_bool()) refuse("true or false");
  return value_.get_bool();
}

std::int64_t Reader::integer(std::int64_t least, std::int64_t most) const {
  boost::system::error_code error;
  const auto whole = value_.to_number<std::int64_t>(error);
  if (error) refuse("a whole number");
  if (whole < least || whole > most) refuse(fmt::format("between {} and {}", least, most));
  return whole;
}

double Reader::number() const {
  if (!value_.is_number() || !std::isfinite(value_.to_number<double>())) refuse("a number");
  return value_.to_number<double>();
}

std::string Reader::text() const {
  if (!value_.is_string()) refuse("text");
  return std::string{value_.get_string()};
}

Duration Reader::duration() const {
  if (value_.is_number() && number() == 0) return 0s;
  const auto parsed = value_.is_string() ? parse_duration(value_.get_string()) : std::nullopt;
  if (!parsed) refuse(R"(a duration such as "90s", "5m" or "2h")");
  return *parsed;
}

const Array& Reader::items() const {
  if (!value_.is_array()) refuse("a list");
  return value_.get_array();
}

const Object& Reader::members() const {
  if (!value_.is_object()) refuse("a table");
  return value_.get_object();
}

Reader Reader::item(const Value& value, std::size_t index) const {
  return {value, unknown_, fmt::format("{}[{}]", path_, index)};
}

Reader Reader::member(const Value& value, std::string_view key) const {
  return {value, unknown_, path_.empty() ? std::string{key} : fmt::format("{}.{}", path_, key)};
}

void Reader::refuse(std::string_view expected) const {
  throw BadValue{path_, fmt::format("must be {}, not {}", expected, clip(write(value_), 60))};
}

void Reader::refuse_choice(const Strings& choices) const {
  throw BadValue{path_,
                 fmt::format("must be one of {}, not {}", join(choices, ", "), clip(write(value_), 60)),
                 Hint{fmt::format("did you mean {}?", nearest(text(), choices).value_or(""))}};
}

void Reader::refuse_unknown_key(const Strings& known) const {
  for (const auto& entry : members()) {
    if (contains(known, entry.key())) continue;
    const auto close = nearest(entry.key(), known);
    throw BadValue{member(entry.value(), entry.key()).path_, "is not a known key",
                   Hint{close ? fmt::format("did you mean {}?", member(value_, *close).path_) : "remove it"}};
  }
  refuse("a table of known keys");
}

}  // namespace drudge::json
