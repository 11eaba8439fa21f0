#include "message.hpp"

#include <sodium.h>

#include <array>
#include <ctime>

#include "common/notification.hpp"

namespace drudge::email {
namespace {
using namespace common;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::string base64(std::string_view bytes) {
  std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
  return sodium_bin2base64(text.data(), text.size(), bytes_of(bytes), bytes.size(),
                           sodium_base64_VARIANT_ORIGINAL);
}

bool is_printable(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; });
}

// RFC 2047: each word holds whole characters, and fits a line of 76 beside the header's name.
std::string encoded_words(std::string_view text) {
  constexpr std::size_t longest = 39;
  std::string words;
  while (!text.empty()) {
    std::size_t size = std::min(longest, text.size());
    while (size > 1 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
    words.append(words.empty() ? "" : "\r\n ")
        .append("=?UTF-8?B?")
        .append(base64(text.substr(0, size)))
        .append("?=");
    text.remove_prefix(size);
  }
  return words;
}

std::string subject_of(sdk::View notification) {
  constexpr std::size_t longest_plain = 900;
  std::string subject = "[drudge] " + std::string{headline(notification)};
  std::ranges::replace_if(subject, [](unsigned char letter) { return letter < ' '; }, ' ');
  return is_printable(subject) && !contains(subject, "=?") && subject.size() <= longest_plain
             ? subject
             : encoded_words(subject);
}

std::string written(const Mailbox& mailbox) {
  if (mailbox.name.empty()) return mailbox.address;
  const bool is_plain = is_printable(mailbox.name) && !contains_any(mailbox.name, {"\"", "\\", "=?"});
  return (is_plain ? '"' + mailbox.name + '"' : encoded_words(mailbox.name)) + " <" + mailbox.address + ">";
}

// drudge sets no locale, so the names are the English ones that RFC 5322 asks for.
std::string date_of(sdk::View notification) {
  const auto seconds = static_cast<std::time_t>(notification["created"].number());
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(),
          std::strftime(text.data(), text.size(), "%a, %d %b %Y %T +0000", gmtime_r(&seconds, &parts))};
}

// The same when a notification is sent again, so that a mail program can drop the copy.
std::string id_of(sdk::View notification, const Mailbox& from) {
  const std::string source = date_of(notification).append(notification["key"].text());
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), bytes_of(source), source.size());
  std::array<char, 33> hex{};
  return std::string{"<"}
      .append(sodium_bin2hex(hex.data(), hex.size(), hash.data(), hex.size() / 2))
      .append("@")
      .append(after(from.address, "@"))
      .append(">");
}

std::string body_of(sdk::View notification) {
  constexpr std::size_t line_length = 76;
  std::string text;
  for (const char letter : text_with_link(notification) + "\n")
    text.append(letter == '\n' ? "\r" : "") += letter;
  const std::string encoded = base64(text);
  std::string body;
  for (std::size_t at = 0; at < encoded.size(); at += line_length)
    body.append(encoded, at, line_length).append("\r\n");
  return body;
}

}  // namespace

std::optional<Mailbox> parse_mailbox(std::string_view text) {
  if (contains_any(text, {"\r", "\n"})) return std::nullopt;
  std::string_view address = trim(text);
  std::string_view name;
  if (const std::size_t open = address.rfind('<'); open != std::string_view::npos && address.ends_with('>')) {
    name = trim(address.substr(0, open));
    address = address.substr(open + 1, address.size() - open - 2);
  }
  if (name.size() > 1 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
  if (!is_printable(address) || address.find_first_of(" <>(),;:\"\\") != std::string_view::npos ||
      std::ranges::count(address, '@') != 1 || address.starts_with('@') || address.ends_with('@')) {
    return std::nullopt;
  }
  return Mailbox{std::string{name}, std::string{address}};
}

std::string compose(const Mailbox& from, const std::vector<Mailbox>& to, sdk::View notification) {
  std::string recipients;
  for (const Mailbox& mailbox : to)
    recipients.append(recipients.empty() ? "" : ",\r\n ").append(written(mailbox));
  std::string message;
  const auto header = [&](std::string_view name, std::string_view value) {
    message.append(name).append(": ").append(value).append("\r\n");
  };
  header("From", written(from));
  header("To", recipients);
  header("Subject", subject_of(notification));
  header("Date", date_of(notification));
  header("Message-ID", id_of(notification, from));
  header("Auto-Submitted", "auto-generated");
  header("X-Drudge-Event", notification["event"].text());
  header("MIME-Version", "1.0");
  header("Content-Type", "text/plain; charset=utf-8");
  header("Content-Transfer-Encoding", "base64");
  return message + "\r\n" + body_of(notification);
}

}  // namespace drudge::email
