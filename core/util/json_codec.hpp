// Described structs to and from JSON. Reading keeps the target's values for keys that are absent, and names
// the key that is wrong. An Instant is seconds since 1970, and a Duration is text such as "90s".
#pragma once

#include <filesystem>
#include <limits>
#include <map>

#include "util/error.hpp"
#include "util/json.hpp"
#include "util/time.hpp"
#include "util/types.hpp"

namespace drudge::json {

template <class T>
Value from(const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Value>) {
    return Value(value);
  } else if constexpr (std::is_enum_v<T>) {
    return Value(name_of(value));
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    return Value(value.native());
  } else if constexpr (std::is_same_v<T, Duration>) {
    return Value(format_duration(value));
  } else if constexpr (std::is_same_v<T, Instant>) {
    return Value(to_seconds(value.time_since_epoch()));
  } else if constexpr (std::is_same_v<T, RawJson>) {
    return value.text.empty() ? Value{} : parse(value.text);
  } else if constexpr (is_a<T, Name>) {
    return Value(value.text);
  } else if constexpr (Quantity<T>) {
    return Value(value.to_number());
  } else if constexpr (is_a<T, std::optional>) {
    return value ? from(*value) : Value{};
  } else if constexpr (is_a<T, std::vector>) {
    Array items;
    for (const auto& item : value) items.push_back(from(item));
    return items;
  } else if constexpr (is_a<T, std::map>) {
    Object members;
    for (const auto& [key, item] : value) members[key] = from(item);
    return members;
  } else {
    Object members;
    for_each_member<T>([&](std::string_view key, auto member) { members[key] = from(value.*member); });
    return members;
  }
}

// A value that does not fit its place. `key` is a path such as "limits.quiet" or "repositories[0].base".
struct BadValue : Invalid {
  BadValue(std::string path, const std::string& problem, Hint next_step = {})
      : Invalid{path.empty() ? problem : path + " " + problem, std::move(next_step)}, key{std::move(path)} {}
  std::string key;
};

enum class UnknownKeys { refuse, ignore };

// One value, and where it stands in its document. The accessors throw BadValue.
class Reader {
 public:
  Reader(const Value& value, UnknownKeys unknown, std::string path = {})
      : value_{value}, unknown_{unknown}, path_{std::move(path)} {}

  template <class T>
  void read(T& target) const {
    if constexpr (std::is_same_v<T, bool>) {
      target = flag();
    } else if constexpr (std::is_integral_v<T>) {
      target = static_cast<T>(integer(std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
    } else if constexpr (std::is_floating_point_v<T>) {
      target = number();
    } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>) {
      target = text();
    } else if constexpr (std::is_enum_v<T>) {
      const auto parsed = parse_enum<T>(text());
      if (!parsed) refuse_choice(names_of<T>());
      target = *parsed;
    } else if constexpr (std::is_same_v<T, Duration>) {
      target = duration();
    } else if constexpr (std::is_same_v<T, Instant>) {
      target = Instant{from_seconds(number())};
    } else if constexpr (std::is_same_v<T, RawJson>) {
      target.text = value_.is_null() ? "" : write(value_);
    } else if constexpr (std::is_same_v<T, Value>) {
      target = value_;
    } else if constexpr (is_a<T, Name>) {
      target.text = text();
    } else if constexpr (Quantity<T>) {
      target = T::from_number(number());
    } else if constexpr (is_a<T, std::optional>) {
      target.reset();
      if (!value_.is_null()) read(target.emplace());
    } else if constexpr (is_a<T, std::vector>) {
      target.clear();
      for (const Value& value : items()) item(value, target.size()).read(target.emplace_back());
    } else if constexpr (is_a<T, std::map>) {
      for (const auto& entry : members()) member(entry.value(), entry.key()).read(target[entry.key()]);
    } else {
      read_struct(target);
    }
  }

 private:
  template <class T>
  void read_struct(T& target) const {
    const Object& given = members();
    std::size_t found = 0;
    for_each_member<T>([&](std::string_view key, auto pointer) {
      if (const Value* value = given.if_contains(key)) {
        member(*value, key).read(target.*pointer);
        ++found;
      }
    });
    if (found == given.size() || unknown_ == UnknownKeys::ignore) return;
    Strings known;
    for_each_member<T>([&](std::string_view key, auto) { known.emplace_back(key); });
    refuse_unknown_key(known);
  }

  bool flag() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  double number() const;
  std::string text() const;
  Duration duration() const;
  const Array& items() const;
  const Object& members() const;
  Reader item(const Value& value, std::size_t index) const;
  Reader member(const Value& value, std::string_view key) const;
  [[noreturn]] void refuse(std::string_view expected) const;
  [[noreturn]] void refuse_choice(const Strings& choices) const;
  [[noreturn]] void refuse_unknown_key(const Strings& known) const;

  const Value& value_;
  UnknownKeys unknown_;
  std::string path_;
};

template <class T>
T to(const Value& value, UnknownKeys unknown = UnknownKeys::ignore) {
  T target{};
  Reader{value, unknown}.read(target);
  return target;
}

template <class T>
std::string encode(const T& value) {
  return write(from(value));
}

template <class T>
T decode(std::string_view text, std::string_view source = "JSON") {
  return to<T>(parse(text, source));
}

}  // namespace drudge::json
