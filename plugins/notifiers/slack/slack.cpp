// Posts to a channel through one of Slack's incoming webhooks.
#include <drudge/notifier.hpp>

#include "common/notification.hpp"
#include "common/post.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::sdk;

struct Slack {
  static constexpr const char* options = R"({
    "url": {"type": "text", "default": "", "secret": true, "help": "The incoming webhook's URL"},
    "ca_file": {"type": "text", "default": "", "path": true, "help": "A private certificate authority"}
  })";
  static constexpr bool for_people = true;

  static Object problems(View given) { return url_problems(given); }

  // A mention is either in angle brackets, or a bare @name that `link_names` turns into one.
  static void send(Call& call, View given, View notification) {
    post_json(call, given,
              {{"text", escape_markup(text_with_link(notification))},
               {"mrkdwn", false},
               {"link_names", false},
               {"unfurl_links", false},
               {"unfurl_media", false}});
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = notifier<Slack>("slack", DRUDGE_VERSION);
