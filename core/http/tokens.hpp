// Who may call the API. The owner's token is a file in the home. Of named tokens, and of the codes that log a
// browser in, only hashes are kept.
#pragma once

#include "util/files.hpp"
#include "util/time.hpp"
#include "util/types.hpp"

namespace drudge::http {

struct Holder {
  std::string name;
  bool read_only = false;
};
BOOST_DESCRIBE_STRUCT(Holder, (), (name, read_only))

struct NamedToken : Holder {
  Instant created;
};
BOOST_DESCRIBE_STRUCT(NamedToken, (Holder), (created))

class Tokens {
 public:
  explicit Tokens(fs::path home) : home_{std::move(home)} {}

  // Makes it if there is none.
  std::string own() const;
  // It reads the files each time, so that a token which is gone stops working at once.
  std::optional<Holder> holder_of(const std::string& token) const;

  // Returns the token. Throws Invalid for a bad name, and Conflict for one that is taken.
  std::string add(const Holder& holder) const;
  // By name.
  std::vector<NamedToken> list() const;
  // Throws NotFound.
  NamedToken revoke(const std::string& name) const;

  std::string new_login_code() const;
  // The owner's token, once, for a code that is still fresh.
  std::optional<std::string> redeem(const std::string& code) const;

 private:
  fs::path own_file() const { return home_ / "token"; }
  fs::path folder() const { return home_ / "tokens"; }
  std::string read_own() const;
  std::vector<fs::path> files(std::string_view extension) const;

  fs::path home_;
};

}  // namespace drudge::http
