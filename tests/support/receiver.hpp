// One of the servers in receivers.py. It ends with its World.
#pragma once

#include "support/world.hpp"

namespace drudge::testing {

class Receiver {
 public:
  // `kind` is "http", "smtp" or "desktop". With an option, its certificate is the scratch file cert.pem.
  Receiver(const World& world, const std::string& kind, std::string name, const std::string& option = "");

  const std::string& address() const { return address_; }
  // What it has received so far, and the same once there are at least so many.
  std::vector<Answer> received() const;
  std::vector<Answer> wait_for(std::size_t count) const;
  // The value at a path in each of those, joined by spaces.
  std::string each(const std::string& path, std::size_t count) const;

  // For "http".
  void answer_with(int status) const;
  void hang() const;
  void go_on() const;

 private:
  fs::path file(const std::string& extension) const { return world_.scratch() / (name_ + extension); }

  const World& world_;
  std::string name_;
  std::string address_;
};

// Adds a [[notify]] table to config.toml.
void add_notifier(const World& world, const std::string& plugin, const std::string& options = "");
// Waits until no notification waits for any notifier.
void wait_until_sent(const World& world);

}  // namespace drudge::testing
