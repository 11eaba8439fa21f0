// Posts each notification as JSON, for a program to read.
#include <drudge/notifier.hpp>

#include "common/post.hpp"
#include "common/text.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::sdk;

struct Webhook {
  static constexpr const char* options = R"({
    "url": {"type": "text", "default": "", "secret": true, "help": "Where to post"},
    "secret": {"type": "text", "default": "", "secret": true, "help": "Sent as X-Drudge-Secret"},
    "ca_file": {"type": "text", "default": "", "path": true, "help": "A private certificate authority"}
  })";
  static constexpr bool for_people = false;

  static Object problems(View given) {
    Object found = url_problems(given);
    if (contains_any(given["secret"].text(), {"\r", "\n"})) found["secret"] = "must be one line";
    return found;
  }

  static void send(Call& call, View given, View notification) {
    Headers headers;
    if (!given["secret"].text().empty()) headers["X-Drudge-Secret"] = given["secret"].text();
    // A fraction would be written with an exponent, which not every receiver reads.
    Object body = notification.members();
    body["created"] = static_cast<std::int64_t>(notification["created"].number());
    post_json(call, given, body, headers);
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = notifier<Webhook>("webhook", DRUDGE_VERSION);
