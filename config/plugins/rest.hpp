// A REST API that speaks JSON, through the program curl.
#pragma once

#include <cctype>
#include <drudge/forge.hpp>

class Rest {
 public:
  using Trouble = drudge::sdk::Trouble;
  using Value = drudge::sdk::Value;
  using View = drudge::sdk::View;

  // `address` has the url, the token and the ca_file.
  Rest(drudge::sdk::Call& call, View address) : call_{call}, address_{address} {}

  // Throws Trouble unless the status is one of success.
  Value send(std::string_view method, const std::string& path, const Value& body = {}) const {
    // On stdin, since every user of the machine can read a program's arguments.
    std::string settings =
        setting("url", std::string{address_["url"].text()} + path) + setting("request", method) +
        setting("header", "Content-Type: application/json") +
        setting("header", "Authorization: Bearer " + std::string{address_["token"].text()});
    if (!address_["ca_file"].text().empty()) settings += setting("cacert", address_["ca_file"].text());
    if (!body.is_null()) settings += setting("data-raw", boost::json::serialize(body));
    const drudge::sdk::Array argv{"curl", "-qsSg", "--write-out", "%{http_code}", "--config", "-"};
    const Value result = call_.run({{"argv", argv}, {"input", settings}});
    const View ran{result};
    if (ran["error"] || ran["exit_code"].integer() != 0)
      throw Trouble{Trouble::unavailable, std::string{ran[ran["error"] ? "error" : "stderr"].text()}};

    const std::string_view out = ran["stdout"].text();
    const std::string status{out.substr(out.size() - 3)};
    if (status[0] == '2') return drudge::sdk::parse(out.substr(0, out.size() - 3));
    throw Trouble{status == "401"    ? Trouble::auth
                  : status == "404"  ? Trouble::not_found
                  : status == "429"  ? Trouble::rate_limited
                  : status[0] == '4' ? Trouble::rejected
                                     : Trouble::unavailable,
                  std::string{method} + " " + path + " was answered with " + status};
  }
  Value get(const std::string& path) const { return send("GET", path); }

  // Text as one part of a path or a query.
  static std::string escape(std::string_view text) {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::string escaped;
    for (const char letter : text) {
      const auto byte = static_cast<unsigned char>(letter);
      escaped += std::isalnum(byte) != 0 ? std::string(1, letter)
                                         : std::string{'%', digits[byte / 16], digits[byte % 16]};
    }
    return escaped;
  }

 private:
  // curl reads quoted text as JSON writes it.
  static std::string setting(const std::string& name, std::string_view value) {
    return name + " = " + boost::json::serialize(Value(value)) + "\n";
  }

  drudge::sdk::Call& call_;
  View address_;
};
