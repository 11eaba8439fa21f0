#include "model/seal.hpp"

#include <fmt/core.h>

#include <boost/locale/encoding_utf.hpp>

#include "util/crypto.hpp"

namespace drudge {

std::string seal_of(json::Value object, std::string_view hash_key) {
  object.as_object().erase(hash_key);
  std::string text;
  bool in_string = false;
  bool escaped = false;
  for (const char16_t unit : boost::locale::conv::utf_to_utf<char16_t>(json::write(object))) {
    text += unit < 0x7F ? std::string(1, static_cast<char>(unit))
                        : fmt::format("\\u{:04x}", static_cast<int>(unit));
    if (!in_string && (unit == ',' || unit == ':')) text += ' ';
    if (!escaped && unit == '"') in_string = !in_string;
    escaped = !escaped && unit == '\\';
  }
  return sha256(text).substr(0, 16);
}

}  // namespace drudge
