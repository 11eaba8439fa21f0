// Hashes and random identifiers, in lower-case hexadecimal, and Base64.
#pragma once

#include <string>
#include <string_view>

namespace drudge {

std::string sha256(std::string_view bytes);
std::string hmac_sha256(std::string_view key, std::string_view bytes);
// Takes the same time wherever they differ.
bool is_same_secret(std::string_view a, std::string_view b);
std::string random_hex(std::size_t digits);
// As HTTP writes bytes.
std::string base64(std::string_view bytes);

}  // namespace drudge
