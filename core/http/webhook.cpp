#include "http/webhook.hpp"

#include "config/credentials.hpp"
#include "config/load.hpp"
#include "ledger/forge_links.hpp"
#include "pipeline/forge/sync.hpp"
#include "util/crypto.hpp"
#include "util/log.hpp"

namespace drudge::http {

namespace {

// While the file is broken, the last good variables serve. What is wrong with it is not for a stranger to
// read.
void refresh_secrets(const Settings& machine) try { load_env_file(machine); } catch (const Error& error) {
  log(LogLevel::debug, error.full_text());
}

}  // namespace

bool take_webhook(Ledger& ledger, const Settings& machine, const Request& request) {
  refresh_secrets(machine);
  Strings signed_for;
  for (const Credentials& entry : machine.credentials) {
    const auto secret = variable(entry.webhook_secret_env);
    const std::string url = parse_remote(entry.url)->web_url();
    const forge::Signature signature = forge_health(ledger, url).signature;
    if (!secret || signature.header.empty()) continue;
    const std::string expected =
        signature.prefix + (signature.hmac ? hmac_sha256(*secret, request.body) : *secret);
    if (is_same_secret(request.header(lower(signature.header)), expected)) signed_for.push_back(url);
  }
  for (const std::string& url : signed_for)
    poll_soon(ledger, [&](const Poll& poll) { return contains(poll.urls, url); });
  return !signed_for.empty();
}

}  // namespace drudge::http
