// Hashes and random identifiers, in lower-case hexadecimal.
#pragma once

#include <string>
#include <string_view>

namespace drudge {

std::string sha256(std::string_view bytes);
std::string random_hex(std::size_t digits);

}  // namespace drudge
