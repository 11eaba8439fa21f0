// Building blocks for plain structs that the JSON and SQL codecs understand.
#pragma once

#include <fmt/core.h>

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <boost/describe/enumerators.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

namespace drudge {

// A string that does not mix with strings of another meaning.
template <class Tag>
struct Name {
  std::string text;

  bool empty() const { return text.empty(); }
  auto operator<=>(const Name&) const = default;
};

// JSON that is carried without being looked into. Empty text stands for null.
struct RawJson {
  std::string text;
  bool operator==(const RawJson&) const = default;
};

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

// A number with a unit, such as money: stored as its integer `count`, and written in JSON as `to_number()`.
template <class T>
concept Quantity = requires(T value) {
  T::from_number(value.to_number());
  value.count;
};

// A trailing underscore, which avoids a keyword, is not part of a member's or an enumerator's written name.
constexpr std::string_view written_name(std::string_view identifier) {
  return identifier.substr(0, identifier.size() - (identifier.ends_with('_') ? 1 : 0));
}

// Calls `visit(name, pointer to member)` for each member of a described struct, its bases' members first.
template <class T, class Visit>
void for_each_member(Visit visit) {
  using namespace boost::describe;
  boost::mp11::mp_for_each<describe_members<T, mod_public | mod_inherited>>(
      [&](auto member) { visit(written_name(member.name), member.pointer); });
}

// Set this for an enum whose names are written in capitals.
template <class Enum>
inline constexpr bool written_in_capitals = false;

template <class Enum>
std::string name_of(Enum value) {
  std::string_view name;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>([&](auto entry) {
    if (entry.value == value) name = written_name(entry.name);
  });
  return written_in_capitals<Enum> ? upper(name) : std::string{name};
}

template <class Enum>
std::vector<Enum> values_of() {
  std::vector<Enum> values;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto entry) { values.push_back(entry.value); });
  return values;
}

template <class Enum>
Strings names_of() {
  Strings names;
  for (const Enum value : values_of<Enum>()) names.push_back(name_of(value));
  return names;
}

// Accepts any letter case.
template <class Enum>
std::optional<Enum> parse_enum(std::string_view text) {
  const std::string wanted = written_in_capitals<Enum> ? upper(trim(text)) : lower(trim(text));
  for (const Enum value : values_of<Enum>()) {
    if (name_of(value) == wanted) return value;
  }
  return std::nullopt;
}

}  // namespace drudge

template <class Tag>
struct fmt::formatter<drudge::Name<Tag>> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const drudge::Name<Tag>& name, format_context& context) const {
    auto out = context.out();
    for (const char character : name.text) *out++ = character;
    return out;
  }
};
