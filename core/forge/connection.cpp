#include "forge/connection.hpp"

#include <algorithm>

#include "config/credentials.hpp"
#include "ledger/forge_links.hpp"
#include "model/forge_text.hpp"
#include "session/choices.hpp"
#include "util/crypto.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr Duration time_for_a_token = 30s;
constexpr Duration time_for_git = 5min;
constexpr Duration usual_rest = 60s;
constexpr Duration longest_rest = 2h;

std::string plain_name(std::string_view name) {
  name = trim(name);
  if (name.starts_with('@')) name.remove_prefix(1);
  if (name.ends_with("[bot]")) name.remove_suffix(5);
  return lower(name);
}

std::string public_token(const ForgeTraits& traits) {
  for (const std::string& name : traits.token_variables) {
    if (auto token = variable(name)) return std::string{trim(*token)};
  }
  if (!traits.token_command.empty() && find_program(traits.token_command.front(), current_environment())) {
    const Finished finished =
        run_program({traits.token_command, "/", current_environment()}, Deadline{time_for_a_token});
    if (finished.ok() && !trim(finished.out).empty()) return first_line(trim(finished.out));
  }
  const std::string command = traits.token_command.empty() ? ""
                                                           : fmt::format(", or log in so that `{}` gives one",
                                                                         shell_words(traits.token_command));
  throw Invalid{
      "there is no token for " + traits.public_url,
      Hint{fmt::format("set {}{}",
                       traits.token_variables.empty() ? "[[credentials]]" : traits.token_variables.front(),
                       command)}};
}

// The header is in git's environment, and so in no argument list. A redirect would carry it elsewhere.
Git with_token(const Git& git, const ForgeAddress& address, const std::string& user) {
  const std::string scope = fmt::format("http.{}/.", address.url);
  const std::string basic = base64(fmt::format("{}:{}", user, address.token));
  add_known_secret(basic);
  const Git ready = git.within(time_for_git)
                        .with_setting(scope + "extraHeader", "Authorization: Basic " + basic)
                        .with_setting(scope + "followRedirects", "false");
  return address.ca_file.empty() ? ready : ready.with_setting(scope + "sslCAInfo", address.ca_file);
}

}  // namespace

std::string token_from(const Credentials& entry) {
  if (!entry.token_env.empty()) {
    if (auto token = variable(entry.token_env)) return std::string{trim(*token)};
    throw Invalid{fmt::format("there is no token for {}: {} is not set", entry.url, entry.token_env),
                  Hint{"export it, or put it in env_file"}};
  }
  const Finished finished =
      run_program({token_command_of(entry), "/", current_environment()}, Deadline{time_for_a_token});
  if (std::string token{trim(first_line(trim(finished.out)))}; finished.ok() && !token.empty()) return token;
  throw Invalid{fmt::format("there is no token for {}: its token_command gave none, and exited with {}{}{}",
                            entry.url, finished.exit_code, finished.err.empty() ? "" : ": ",
                            clip(mask_secrets(first_line(finished.err)), 300)),
                Hint{"run that command by hand"}};
}

bool is_listed(const Strings& list, std::string_view name) {
  return std::ranges::any_of(list,
                             [&](const std::string& item) { return plain_name(item) == plain_name(name); });
}

ForgePlace locate(const Settings& settings, const ForgeTraits& traits, const Git& git,
                  const std::string& remote) {
  // The address as it is written comes first, since insteadOf may lead to a mirror; but it may also be a mere
  // alias.
  std::vector<RemoteUrl> addresses;
  for (const Strings& query : {Strings{"config", "--get", fmt::format("remote.{}.url", remote)},
                               Strings{"remote", "get-url", "--", remote}}) {
    if (const auto address = parse_remote(git.attempt(query).out)) addresses.push_back(*address);
  }
  if (addresses.empty()) {
    throw Invalid{fmt::format("{} has no remote {} on a forge", git.directory().string(), remote),
                  Hint{R"(add one with git remote add, or set forge.kind to "local")"}};
  }
  for (const RemoteUrl& address : addresses) {
    std::optional<ForgePlace> place;
    for (const Credentials& entry : settings.credentials) {
      const auto repository = repository_on(entry.url, address);
      if (repository && (!place || repository->size() < place->repository.size()))
        place = {parse_remote(entry.url)->web_url(), *repository, entry};
    }
    if (const auto repository = repository_on(traits.public_url, address); repository && !place)
      place = {traits.public_url, *repository};
    if (place && contains(place->repository, "/")) return std::move(*place);
    if (place)
      throw Invalid{fmt::format("the remote {} names no repository on {}", remote, place->url),
                    Hint{"its path should be OWNER/NAME"}};
  }
  const std::string url = addresses.back().origin();
  throw Invalid{fmt::format("drudge does not contact {} until config.toml names it", url),
                Hint{fmt::format("add this to config.toml in drudge's home, and set that "
                                 "variable:\n[[credentials]]\nurl = \"{}\"\ntoken_env = \"{}_TOKEN\"",
                                 url, upper(settings.forge.kind))}};
}

Connection::Connection(Site& site, const Project& project, const RepositorySettings& repository,
                       const std::string& name)
    : ledger_{site.ledger},
      settings_{project.settings.forge},
      repository_{repository},
      git_{project.git(repository.path)} {
  Plugin plugin = choose_forge(site.plugins, project.settings);
  traits_ = describe_forge(plugin);
  const ForgePlace place = locate(project.settings, traits_, git_, repository.remote);
  ForgeAddress address{place.url, name.empty() ? place.repository : name,
                       place.credentials ? token_from(*place.credentials) : public_token(traits_),
                       place.credentials.value_or(Credentials{}).ca_file};
  if (printable(address.token) != address.token ||
      address.token.find_first_of(" \t\n") != std::string::npos) {
    throw Invalid{fmt::format("the token for {} holds a space or a control character", place.url),
                  Hint{"give the token alone"}};
  }
  add_known_secret(address.token);
  address.cache = site.home / "cache" / "forges" / sha256(address.url + " " + address.token).substr(0, 16);
  make_private_directory(address.cache.parent_path());
  make_private_directory(address.cache);
  git_ = with_token(git_, address, traits_.git_user);
  api_.emplace(std::move(plugin), std::move(address),
               Forge::Watch{[this] { check_quota(); },
                            [this](const auto& rate, const auto& trouble) { note(rate, trouble); }});
}

void Connection::check_quota() const {
  const Instant until = forge_health(ledger_, url()).blocked_until;
  if (now() < until)
    throw ForgeFailure{{forge::TroubleKind::rate_limited,
                        fmt::format("{} is rate limited until {}", url(), local_time(until)), until}};
}

void Connection::note(const std::optional<forge::Rate>& rate, const std::optional<forge::Trouble>& trouble) {
  if (rate) rate_ = rate;
  const bool is_refused = trouble && trouble->kind == forge::TroubleKind::rate_limited;
  if (!is_refused && (!rate || rate->limit == 0 || rate->remaining > 0)) return;
  Transaction transaction{ledger_};
  ForgeHealth health = forge_health(ledger_, url());
  const Instant until = is_refused ? trouble->retry_at.value_or(now() + usual_rest) : rate->reset_at;
  health.blocked_until = std::clamp(until, now(), now() + longest_rest);
  save_forge_health(transaction, health);
  transaction.commit();
}

const std::string& Connection::login() {
  if (login_.empty()) login_ = api().whoami();
  return login_;
}

std::optional<bool> Connection::trusts_person(const std::string& login) {
  if (login.empty()) return false;
  if (is_listed(settings_.trusted, login) || is_listed({this->login()}, login)) return true;
  if (!writers_.contains(login)) writers_[login] = api().can_write(login);
  return writers_[login];
}

bool Connection::trusts(const forge::Authored& text) {
  if (is_listed(settings_.bots, text.author)) return true;
  return !text.is_bot && trusts_person(text.author).value_or(false);
}

std::optional<std::string> Connection::own_marker(const forge::Authored& text) {
  auto words = marker_in(text.body);
  return words && is_listed({login()}, text.author) ? words : std::nullopt;
}

Connection& Connections::to(const std::string& repository) {
  const RepositorySettings* settings = project_.settings.repository(repository);
  if (settings == nullptr)
    throw Invalid{fmt::format("{} is no longer a repository of the project {}", repository, project_.name),
                  Hint{"list it under [[repositories]] again"}};
  return made_.try_emplace(repository, site_, project_, *settings).first->second;
}

}  // namespace drudge
