#include "http/tokens.hpp"

#include <fcntl.h>

#include <algorithm>

#include "util/crypto.hpp"
#include "util/environment.hpp"
#include "util/json_codec.hpp"
#include "util/linux.hpp"
#include "util/patterns.hpp"

namespace drudge::http {
namespace {

constexpr std::size_t secret_digits = 48;
constexpr std::size_t largest_file = 4 * KiB;
constexpr Duration life_of_a_code = 5min;

// By its prefix, a token that an agent prints is masked.
std::string new_token() { return "drudge_" + random_hex(secret_digits); }

FileLock take_turn(const fs::path& folder) {
  make_private_directory(folder.parent_path());
  make_private_directory(folder);
  return FileLock::acquire(folder / "lock");
}

NamedToken read_named(const fs::path& file) {
  return json::decode<NamedToken>(read_file(file, largest_file), file.native());
}

bool is_fresh(const fs::path& code) {
  std::error_code missing;
  const auto made = fs::last_write_time(code, missing);
  return !missing && fs::file_time_type::clock::now() - made < life_of_a_code;
}

}  // namespace

std::string Tokens::read_own() const {
  return fs::exists(own_file()) ? std::string{trim(read_text_file(own_file(), largest_file))} : "";
}

std::string Tokens::own() const {
  if (std::string token = read_own(); !token.empty()) return token;
  const FileLock turn = take_turn(folder());
  if (read_own().empty()) {
    const fs::path draft = folder() / "draft";
    open_file(draft, O_WRONLY | O_CREAT | O_TRUNC).write_all(new_token() + "\n");
    fs::rename(draft, own_file());
  }
  return read_own();
}

std::optional<Holder> Tokens::holder_of(const std::string& token) const {
  if (token.empty()) return std::nullopt;
  if (is_same_secret(token, read_own())) return Holder{user_name()};
  const fs::path file = folder() / (sha256(token) + ".json");
  return fs::exists(file) ? std::optional<Holder>{read_named(file)} : std::nullopt;
}

std::string Tokens::add(const Holder& holder) const {
  if (!Pattern{R"(^[\pL\pN][\pL\pM\pN ._@-]{0,63}$)"}.found_in(holder.name)) {
    throw Invalid{fmt::format("\"{}\" cannot be a token's name", clip(holder.name, 80)),
                  Hint{"use up to 64 letters, digits, spaces and . _ @ -, and start with a letter or digit"}};
  }
  const FileLock turn = take_turn(folder());
  for (const NamedToken& other : list()) {
    if (lower(other.name) == lower(holder.name)) {
      throw Conflict{
          fmt::format("there is a token named {} already", other.name),
          Hint{"to replace it, first run: " + shell_words({"drudge", "token", "revoke", other.name})}};
    }
  }
  std::string token = new_token();
  replace_file(folder() / (sha256(token) + ".json"), json::encode(NamedToken{holder, now()}) + "\n");
  return token;
}

std::vector<fs::path> Tokens::files(std::string_view extension) const {
  std::vector<fs::path> found;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator{folder(), missing}) {
    if (file.extension() == extension) found.push_back(file);
  }
  return found;
}

std::vector<NamedToken> Tokens::list() const {
  std::vector<NamedToken> all;
  std::ranges::transform(files(".json"), std::back_inserter(all), read_named);
  std::ranges::sort(all, {}, &NamedToken::name);
  return all;
}

NamedToken Tokens::revoke(const std::string& name) const {
  const FileLock turn = take_turn(folder());
  for (const fs::path& file : files(".json")) {
    NamedToken token = read_named(file);
    if (lower(token.name) != lower(name)) continue;
    fs::remove(file);
    return token;
  }
  throw NotFound{fmt::format("there is no token named {}", clip(name, 80)), Hint{"run: drudge token list"}};
}

std::string Tokens::new_login_code() const {
  own();
  const FileLock turn = take_turn(folder());
  for (const fs::path& file : files(".code")) {
    if (!is_fresh(file)) fs::remove(file);
  }
  std::string code = random_hex(secret_digits);
  write_file(folder() / (sha256(code) + ".code"), "");
  return code;
}

std::optional<std::string> Tokens::redeem(const std::string& code) const {
  const fs::path file = folder() / (sha256(code) + ".code");
  std::string token = read_own();
  if (token.empty() || !is_fresh(file) || !fs::remove(file)) return std::nullopt;
  return token;
}

}  // namespace drudge::http
