// A notifier plugin with its options, typed. docs/plugins.md describes the fields.
#pragma once

#include "model/notification.hpp"
#include "plugin/options.hpp"
#include "util/time.hpp"

namespace drudge {

struct Message : Notification {
  Instant created;
  std::optional<std::string> link;
};
BOOST_DESCRIBE_STRUCT(Message, (Notification), (created, link))

// No error that it throws holds one of its secrets.
class Notifier {
 public:
  // Reads each secret that is given as NAME_env, and takes a relative path from `base`.
  // Throws json::BadValue, whose key starts with `table`, for an option that is wrong.
  Notifier(Plugin plugin, Options given, const std::string& table, const fs::path& base);

  // A person reads what it sends, and not a program.
  bool is_for_people() const { return for_people_; }
  // Variables that should hold a secret and are not set. While there is one, `send` fails.
  const Strings& unset_variables() const { return unset_variables_; }
  // Throws OutsideFailure.
  void send(const Message& message, Duration timeout) const;

 private:
  Plugin plugin_;
  Options options_;
  Strings secrets_;
  Strings unset_variables_;
  bool for_people_ = false;
};

// The table with the values of its secret options hidden.
Options with_secrets_masked(const Plugin& plugin, Options table);

}  // namespace drudge
