#include "http/webhook.hpp"

#include "config/credentials.hpp"
#include "config/load.hpp"
#include "ledger/forge_links.hpp"
#include "pipeline/forge/sync.hpp"
#include "util/crypto.hpp"

namespace drudge::http {

bool take_webhook(Site& site, const Request& request) {
  const Settings machine = load_machine_settings(site.home);
  load_env_file(machine);
  Strings signed_for;
  for (const Credentials& entry : machine.credentials) {
    const auto secret = variable(entry.webhook_secret_env);
    const std::string url = parse_remote(entry.url)->web_url();
    const forge::Signature signature = forge_health(site.ledger, url).signature;
    if (!secret || signature.header.empty()) continue;
    const std::string expected =
        signature.prefix + (signature.hmac ? hmac_sha256(*secret, request.body) : *secret);
    if (is_same_secret(request.header(lower(signature.header)), expected)) signed_for.push_back(url);
  }
  for (const std::string& url : signed_for)
    poll_soon(site.ledger, [&](const Poll& poll) { return contains(poll.urls, url); });
  return !signed_for.empty();
}

}  // namespace drudge::http
