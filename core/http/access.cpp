// token add, list and revoke; dashboard open

#include "commands/define.hpp"
#include "commands/people_only.hpp"
#include "http/commands.hpp"
#include "http/tokens.hpp"
#include "pipeline/review.hpp"
#include "session/daemon_record.hpp"
#include "session/liveness.hpp"

namespace drudge::http {
namespace {

struct AddedToken : Holder {
  std::string token;
};
BOOST_DESCRIBE_STRUCT(AddedToken, (Holder), (token))

AddedToken add(Context& context, const Holder& given) {
  refuse_agents("be given a token");
  const Holder holder{std::string{trim(given.name)}, given.read_only};
  if (contains({lower(user_name()), "drudge", standing_decision, "release.auto"}, lower(holder.name)))
    throw Conflict{fmt::format("the log already has another meaning for {}", holder.name),
                   Hint{"choose another name"}};
  return {holder, Tokens{context.home()}.add(holder)};
}

void render_added(Page& page, const AddedToken& added) {
  page.line({added.read_only ? "The read-only token of" : "The token of",
             {added.name, Tone::strong},
             "is shown only now:"});
  page.line(added.token);
}

struct TokenList : Paged {
  std::vector<NamedToken> tokens;
};
BOOST_DESCRIBE_STRUCT(TokenList, (Paged), (tokens))

TokenList list(Context& context, const Paging& given) {
  TokenList result{.tokens = Tokens{context.home()}.list()};
  page_in_memory(result.tokens, given, result, [](const NamedToken& token) { return token.name; });
  return result;
}

void render_list(Page& page, const TokenList& result) {
  if (result.tokens.empty())
    return page.line("There is no token but your own. Add one with: drudge token add NAME");
  std::vector<Row> rows;
  rows.reserve(result.tokens.size());
  for (const NamedToken& token : result.tokens)
    rows.push_back(
        {{token.name, Tone::strong}, token.read_only ? "read" : "read, write", local_time(token.created)});
  page.table({"NAME", "MAY", "SINCE"}, rows);
  result.render_footer(page);
}

struct Revoke {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(Revoke, (), (name))

NamedToken revoke(Context& context, const Revoke& given) { return Tokens{context.home()}.revoke(given.name); }

void render_revoked(Page& page, const NamedToken& token) {
  page.line({"Revoked the token of", {token.name, Tone::strong}});
}

std::string login_link(const Context& context, const std::string& url) {
  refuse_agents("be given a token");
  return fmt::format("{}/#login={}", url, Tokens{context.home()}.new_login_code());
}

bool show_in_browser(const std::string& link) {
  const Environment env = current_environment();
  if (!find_program("xdg-open", env)) return false;
  spawn({{"xdg-open", link}, "/", env}, {nowhere, nowhere, nowhere});
  return true;
}

struct Open {
  bool print = false;
};
BOOST_DESCRIBE_STRUCT(Open, (), (print))

struct Opened {
  std::string url;
  bool opened = false;
};
BOOST_DESCRIBE_STRUCT(Opened, (), (url, opened))

Opened open_page(Context& context, const Open& given) {
  const auto daemon = find_daemon(context.ledger());
  if (!daemon || !daemon->url)
    throw OutsideFailure{"the daemon is not running", Hint{"run: drudge daemon start --open"}};
  const std::string link = login_link(context, *daemon->url);
  return {link, !given.print && show_in_browser(link)};
}

void render_opened(Page& page, const Opened& result) {
  page.line(result.opened ? "If no browser opens, use this link. It works once, within five minutes:"
                          : "This link logs a browser in. It works once, within five minutes:");
  page.line(Cell{result.url, Tone::active});
}

// None of these needs the settings, and none may be used to get a token with another.
Spec local(Spec spec) {
  spec.local_only = spec.survives_bad_settings = true;
  return spec;
}

}  // namespace

void open_dashboard(Context& context, const std::string& url) {
  if (const std::string link = login_link(context, url); !show_in_browser(link))
    context.caller().progress(warning_row("xdg-open is not installed; open " + link));
}

void add_access(Commands& commands) {
  commands.push_back(define(local({"token add",
                                   "Make a token for the HTTP API; what it does is logged under its name",
                                   Effects::writes,
                                   {{"name", "Whose it is", Form::argument},
                                    {"read_only", "Refuse it the commands that change something"}}}),
                            add, render_added));
  commands.push_back(define(local({"token list", "List the named tokens", Effects::reads, with_paging({})}),
                            list, render_list));
  commands.push_back(define(local({"token revoke",
                                   "Make a named token useless",
                                   Effects::writes,
                                   {{"name", "Whose it is", Form::argument}}}),
                            revoke, render_revoked));
  commands.push_back(define(local({"dashboard open",
                                   "Open the dashboard in a browser, logged in",
                                   Effects::reads,
                                   {{"print", "Only print the link"}}}),
                            open_page, render_opened));
}

}  // namespace drudge::http
