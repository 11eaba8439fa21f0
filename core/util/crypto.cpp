#include "util/crypto.hpp"

#include <sodium.h>

#include <vector>

namespace drudge {
namespace {

std::string hex(const std::vector<unsigned char>& bytes) {
  std::string text(bytes.size() * 2 + 1, '\0');
  sodium_bin2hex(text.data(), text.size(), bytes.data(), bytes.size());
  text.pop_back();
  return text;
}

const unsigned char* raw(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

}  // namespace

std::string sha256(std::string_view bytes) {
  std::vector<unsigned char> digest(crypto_hash_sha256_BYTES);
  crypto_hash_sha256(digest.data(), raw(bytes), bytes.size());
  return hex(digest);
}

std::string random_hex(std::size_t digits) {
  [[maybe_unused]] static const int initialised = sodium_init();
  std::vector<unsigned char> bytes((digits + 1) / 2);
  randombytes_buf(bytes.data(), bytes.size());
  return hex(bytes).substr(0, digits);
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  std::vector<unsigned char> digest(crypto_auth_hmacsha256_BYTES);
  crypto_auth_hmacsha256_state state;
  crypto_auth_hmacsha256_init(&state, raw(key), key.size());
  crypto_auth_hmacsha256_update(&state, raw(bytes), bytes.size());
  crypto_auth_hmacsha256_final(&state, digest.data());
  return hex(digest);
}

bool is_same_secret(std::string_view a, std::string_view b) {
  return a.size() == b.size() && sodium_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string base64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  sodium_bin2base64(text.data(), text.size(), raw(bytes), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  text.pop_back();
  return text;
}

}  // namespace drudge
