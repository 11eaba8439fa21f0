// Keeps secrets out of text that is stored or shown. A known secret is the value of an environment variable
// whose name says that it is one, as the environment stands at first use.
#pragma once

#include <string>
#include <string_view>

namespace drudge {

// What stands in a secret's place.
constexpr const char* secret_mask = "[secret]";

std::string without_secret(std::string_view text, std::string_view secret);

// For one that came from elsewhere.
void add_known_secret(const std::string& secret);
std::string mask_known_secrets(std::string_view text);
// Also masks what only looks like a secret: tokens with well-known prefixes, and credentials in headers and
// URLs.
std::string mask_secrets(std::string_view text);

// Masks known secrets in a stream, also where one straddles two pieces.
class SecretFilter {
 public:
  std::string pass(std::string_view piece);
  // What was held back because it might have begun a secret.
  std::string finish();

 private:
  std::string held_;
};

}  // namespace drudge
