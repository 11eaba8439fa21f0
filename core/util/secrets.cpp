#include "util/secrets.hpp"

#include <algorithm>
#include <utility>

#include "util/environment.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

constexpr std::size_t shortest_secret = 8;

bool is_secret(const std::string& name, const std::string& value) {
  // Short values, numbers and paths turn up in ordinary text, which masking them would damage.
  if (value.size() < shortest_secret || value.front() == '/' ||
      value.find_first_not_of("0123456789") == std::string::npos) {
    return false;
  }
  static const Strings telling{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "KEY", "APIKEY", "PAT"};
  const Strings words = split(upper(name), '_');
  return !name.starts_with("GIT_CONFIG_") &&
         std::ranges::any_of(words, [](const std::string& word) { return contains(telling, word); });
}

// Longest first, so that a secret which contains another is masked whole.
Strings& known_secrets() {
  static Strings secrets = [] {
    Strings found;
    for (const auto& [name, value] : current_environment()) {
      if (is_secret(name, value)) found.push_back(value);
    }
    std::ranges::sort(found, std::greater{}, &std::string::size);
    return found;
  }();
  return secrets;
}

std::string masked(std::string text) {
  for (const std::string& secret : known_secrets()) {
    if (contains(text, secret)) text = without_secret(text, secret);
  }
  return text;
}

}  // namespace

std::string without_secret(std::string_view text, std::string_view secret) {
  return secret.empty() ? std::string{text} : replace_all(text, secret, secret_mask);
}

void add_known_secret(const std::string& secret) {
  if (secret.size() < shortest_secret || contains(known_secrets(), secret)) return;
  known_secrets().push_back(secret);
  std::ranges::sort(known_secrets(), std::greater{}, &std::string::size);
}

std::string mask_known_secrets(std::string_view text) { return masked(std::string{text}); }

std::string mask_secrets(std::string_view text) {
  if (text.size() < shortest_secret) return std::string{text};
  static const Pattern token{
      R"(\b(?:gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|sk-[\w-]{20,}|xox[abprs]-[\w-]{10,})"
      R"(|AKIA[0-9A-Z]{16}|npm_\w{36}|drudge_[0-9a-f]{48})|(\bBearer |Authorization: Basic )[\w.~+/=-]{16,})"
      R"(|(://[^\s/:@"]+:)[^\s/@"]+(@))"};
  static const std::string replacement = fmt::format(R"(\1\2{}\3)", secret_mask);
  return token.replace(mask_known_secrets(text), replacement);
}

std::string SecretFilter::pass(std::string_view piece) {
  std::string text = masked(std::move(held_.append(piece)));
  std::size_t held = 0;
  for (const std::string_view secret : known_secrets()) {
    for (std::size_t size = std::min(secret.size() - 1, text.size()); size > held; --size) {
      if (text.ends_with(secret.substr(0, size))) held = size;
    }
  }
  held_ = text.substr(text.size() - held);
  text.resize(text.size() - held);
  return text;
}

std::string SecretFilter::finish() { return std::exchange(held_, {}); }

}  // namespace drudge
