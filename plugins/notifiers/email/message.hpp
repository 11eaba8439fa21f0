// A notification as an Internet message. It is all ASCII, and no text of a Task can begin a header.
#pragma once

#include <drudge/plugin.hpp>
#include <optional>

namespace drudge::email {

struct Mailbox {
  std::string name;
  std::string address;
};

// "me@example.com" or "My Name <me@example.com>"
std::optional<Mailbox> parse_mailbox(std::string_view text);

std::string compose(const Mailbox& from, const std::vector<Mailbox>& to, sdk::View notification);

}  // namespace drudge::email
