// Shows a notification on this machine's desktop, through libnotify's notify-send.
#include <drudge/notifier.hpp>

#include "common/notification.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::sdk;

// notify-send reads backslash escapes in the body, and the desktop reads markup there. Neither does in the
// title.
std::string body_of(View notification) {
  std::string body;
  for (const char letter : escape_markup(after(text_with_link(notification), "\n")))
    body.append(letter == '\\' ? 2 : 1, letter);
  return body;
}

struct Desktop {
  static constexpr const char* options = "{}";
  static constexpr bool for_people = true;

  static Object problems(View) { return {}; }

  static void send(Call& call, View, View notification) {
    constexpr int not_found = 127;
    // A service may have no locale, and notify-send then refuses any text that is not ASCII.
    const Array argv{"env", "LC_ALL=C.UTF-8",       "notify-send",        "--app-name=drudge",
                     "--",  headline(notification), body_of(notification)};
    const Value result = call.run({{"argv", argv}});
    const View ran{result};
    if (ran["error"]) throw Failure{std::string{ran["error"].text()}, ""};
    if (ran["exit_code"].integer() == not_found)
      throw Failure{"notify-send is not on PATH", "install it; Debian's package is libnotify-bin"};
    if (ran["exit_code"].integer() != 0) {
      throw Failure{"notify-send: " + std::string{trim(ran["stderr"].text())},
                    "start drudge in a desktop session, or set DBUS_SESSION_BUS_ADDRESS"};
    }
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = notifier<Desktop>("desktop", DRUDGE_VERSION);
