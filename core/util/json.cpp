#include "util/json.hpp"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <cmath>
#include <vector>

#include "util/error.hpp"
#include "util/text.hpp"

namespace drudge::json {
namespace {

class Writer {
 public:
  explicit Writer(Layout layout) : indented_{layout == Layout::indented} {}

  void value(const Value& item) {
    switch (item.kind()) {
      case boost::json::kind::null: text += "null"; break;
      case boost::json::kind::bool_: text += item.get_bool() ? "true" : "false"; break;
      case boost::json::kind::int64: text += std::to_string(item.get_int64()); break;
      case boost::json::kind::uint64: text += std::to_string(item.get_uint64()); break;
      case boost::json::kind::double_: number(item.get_double()); break;
      case boost::json::kind::string: string(item.get_string()); break;
      case boost::json::kind::array: array(item.get_array()); break;
      case boost::json::kind::object: object(item.get_object()); break;
    }
  }

  std::string text;

 private:
  void number(double real) { text += std::isfinite(real) ? fmt::format("{}", real) : "null"; }

  void string(std::string_view bytes) {
    text += '"';
    for (const char c : to_utf8(bytes)) {
      switch (c) {
        case '"': text += "\\\""; break;
        case '\\': text += "\\\\"; break;
        case '\b': text += "\\b"; break;
        case '\f': text += "\\f"; break;
        case '\n': text += "\\n"; break;
        case '\r': text += "\\r"; break;
        case '\t': text += "\\t"; break;
        default:
          if (static_cast<unsigned char>(c) < 0x20) {
            text += fmt::format("\\u{:04x}", static_cast<int>(c));
          } else {
            text += c;
          }
      }
    }
    text += '"';
  }

  void array(const Array& items) {
    enclose('[', items, ']', [&](const Value& item) { value(item); });
  }

  void object(const Object& members) {
    std::vector<const Object::value_type*> sorted;
    for (const auto& member : members) sorted.push_back(&member);
    std::ranges::sort(sorted, {}, [](const auto* member) { return std::string_view{member->key()}; });
    enclose('{', sorted, '}', [&](const auto* member) {
      string(member->key());
      text += indented_ ? ": " : ":";
      value(member->value());
    });
  }

  template <class Items, class Write>
  void enclose(char open, const Items& items, char close, Write write_item) {
    text += open;
    ++depth_;
    bool first = true;
    for (const auto& item : items) {
      if (!std::exchange(first, false)) text += ',';
      new_line();
      write_item(item);
    }
    --depth_;
    if (!first) new_line();
    text += close;
  }

  void new_line() {
    if (indented_) text.append("\n").append(depth_ * 2, ' ');
  }

  bool indented_;
  std::size_t depth_ = 0;
};

Value parse_with(boost::json::parse_options options, std::string_view text, std::string_view source) {
  options.max_depth = deepest_nesting;
  boost::system::error_code error;
  Value value = boost::json::parse(text, error, {}, options);
  if (error == boost::json::error::too_deep) {
    throw Invalid{
        fmt::format("cannot read {}: it nests deeper than the limit of {}", source, deepest_nesting)};
  }
  if (error) throw Invalid{fmt::format("cannot read {}: it is not JSON ({})", source, error.message())};
  return value;
}

}  // namespace

Value parse(std::string_view text, std::string_view source) { return parse_with({}, text, source); }

Value parse_bytes(std::string_view text, std::string_view source) {
  boost::json::parse_options options;
  options.allow_invalid_utf8 = true;
  return parse_with(options, text, source);
}

std::string write(const Value& value, Layout layout) {
  Writer writer{layout};
  writer.value(value);
  return std::move(writer.text);
}

}  // namespace drudge::json
