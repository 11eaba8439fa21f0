// Writes to a chat as a Telegram bot.
#include <drudge/notifier.hpp>

#include "common/notification.hpp"
#include "common/post.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::sdk;

struct Telegram {
  static constexpr const char* options = R"({
    "token": {"type": "text", "default": "", "secret": true, "help": "The bot's token"},
    "chat_id": {"type": "text", "default": "", "help": "The chat's number, or a channel's @name"},
    "url": {"type": "text", "default": "https://api.telegram.org", "help": "The Bot API server"},
    "ca_file": {"type": "text", "default": "", "path": true, "help": "A private certificate authority"}
  })";
  static constexpr bool for_people = true;

  static Object problems(View given) {
    Object found = url_problems(given);
    for (const char* name : {"token", "chat_id"}) {
      if (given[name].text().empty()) found[name] = "is needed";
    }
    if (contains_any(given["token"].text(), {"/", "?", "#", " ", "\n"}))
      found["token"] = "must be the token alone, such as 123456:ABC";
    return found;
  }

  // With no `parse_mode`, the text is shown as it is.
  static void send(Call& call, View given, View notification) {
    const HttpResponse response = post_json(call, given,
                                            {{"chat_id", given["chat_id"].text()},
                                             {"text", text_with_link(notification)},
                                             {"link_preview_options", Object{{"is_disabled", true}}}},
                                            {}, "/bot" + std::string{given["token"].text()} + "/sendMessage");
    const Value answer = parse(response.body);
    if (!View{answer}["ok"].flag()) throw Failure{"the message was not taken: " + response.body, ""};
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = notifier<Telegram>("telegram", DRUDGE_VERSION);
