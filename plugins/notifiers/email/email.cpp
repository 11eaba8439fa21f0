// Sends mail through an SMTP server.
#include <drudge/notifier.hpp>

#include "common/text.hpp"
#include "common/transfer.hpp"
#include "message.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::email;
using namespace drudge::sdk;

constexpr std::int64_t implicit_tls_port = 465;

std::string_view tls_of(View given) {
  if (given["tls"].text() != "auto") return given["tls"].text();
  return given["port"].integer() == implicit_tls_port ? "implicit" : "starttls";
}

std::string url_of(View given) {
  const std::string_view tls = tls_of(given);
  const std::int64_t usual_port = tls == "implicit" ? implicit_tls_port : tls == "none" ? 25 : 587;
  const std::int64_t port = given["port"].integer();
  return std::string{tls == "implicit" ? "smtps://" : "smtp://"}
      .append(given["host"].text())
      .append(":")
      .append(std::to_string(port != 0 ? port : usual_port));
}

std::size_t give(char* buffer, std::size_t size, std::size_t count, void* unsent) {
  auto& rest = *static_cast<std::string_view*>(unsent);
  const std::size_t given = rest.copy(buffer, size * count);
  rest.remove_prefix(given);
  return given;
}

struct Email {
  static constexpr const char* options = R"({
    "host": {"type": "text", "default": "", "help": "The SMTP server"},
    "port": {"type": "integer", "default": 0, "help": "0 for the usual one: 587, 465 with implicit TLS, 25 with none"},
    "tls": {"type": "text", "default": "auto", "help": "starttls, implicit or none; auto is implicit on port 465"},
    "username": {"type": "text", "default": "", "help": "Empty for a server that needs no login"},
    "password": {"type": "text", "default": "", "secret": true, "help": "Sent only over TLS"},
    "from": {"type": "text", "default": "", "help": "The sender"},
    "to": {"type": "list", "default": [], "help": "The recipients"},
    "ca_file": {"type": "text", "default": "", "path": true, "help": "A private certificate authority"}
  })";
  static constexpr bool for_people = true;

  static Object problems(View given) {
    Object found;
    const auto require = [&](bool holds, std::string_view option, std::string_view problem) {
      if (!holds) found.emplace(option, problem);
    };
    const std::string host{given["host"].text()};
    const std::string_view tls = tls_of(given);
    const bool has_user = !given["username"].text().empty();
    const bool has_password = !given["password"].text().empty();
    for (const char* name : {"host", "from"}) require(!given[name].text().empty(), name, "is needed");
    require(host_of("smtp://" + host) == host, "host", "must be a host's name alone, with no scheme or port");
    require(given["port"].integer() >= 0 && given["port"].integer() <= 65535, "port",
            "must be between 1 and 65535");
    require(tls == "starttls" || tls == "implicit" || tls == "none", "tls",
            "must be auto, starttls, implicit or none");
    require(tls != "none" || !has_user, "tls",
            "cannot be none with a login, since anyone could read the password");
    require(has_user || !has_password, "username", "is needed with a password");
    require(has_password || !has_user, "password", "is needed with a username");
    require(parse_mailbox(given["from"].text()).has_value(), "from",
            "must be one address, such as me@example.com");
    require(!given["to"].items().empty(), "to", "is needed");
    for (const View recipient : given["to"].items())
      require(parse_mailbox(recipient.text()).has_value(), "to",
              R"(must be a list of addresses, such as ["me@example.com"])");
    return found;
  }

  static void send(Call& call, View given, View notification) {
    const Mailbox from = parse_mailbox(given["from"].text()).value();
    std::vector<Mailbox> to;
    std::vector<std::string> addresses;
    for (const View recipient : given["to"].items())
      addresses.push_back(to.emplace_back(parse_mailbox(recipient.text()).value()).address);
    const std::string message = compose(from, to, notification);
    std::string_view unsent = message;

    Transfer transfer{
        {url_of(given), std::chrono::milliseconds{call.timeout_ms()}, std::string{given["ca_file"].text()}}};
    if (tls_of(given) != "none") transfer.set(CURLOPT_USE_SSL, static_cast<long>(CURLUSESSL_ALL));
    if (!given["username"].text().empty()) {
      transfer.set(CURLOPT_USERNAME, std::string{given["username"].text()}.c_str());
      transfer.set(CURLOPT_PASSWORD, std::string{given["password"].text()}.c_str());
    }
    transfer.set(CURLOPT_MAIL_FROM, from.address.c_str());
    transfer.set_list(CURLOPT_MAIL_RCPT, addresses);
    transfer.set(CURLOPT_UPLOAD, 1L);
    transfer.set(CURLOPT_READFUNCTION, &give);
    transfer.set(CURLOPT_READDATA, &unsent);
    transfer.perform();
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = notifier<Email>("email", DRUDGE_VERSION);
