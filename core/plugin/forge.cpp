#include "plugin/forge.hpp"

#include "plugin/call.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr Duration describe_time = 10s;
constexpr Duration call_time = 1min;
// For a call that takes many requests, or a long download.
constexpr Duration long_call_time = 5min;

struct Reply {
  json::Value result;
  std::optional<forge::Rate> rate;
  std::optional<forge::Trouble> trouble;
  std::string hint;
};
BOOST_DESCRIBE_STRUCT(Reply, (), (result, rate, trouble, hint))

const drudge_forge& table_of(const Plugin& plugin) { return plugin.table<drudge_forge>(DRUDGE_FORGE); }

template <class Table>
const Table& ability(const Plugin& plugin, const char* id, std::string_view action) {
  if (const auto* table = plugin.optional_table<Table>(id)) return *table;
  throw ForgeFailure{
      {forge::TroubleKind::rejected, fmt::format("the forge {} cannot {}", plugin.file().name, action)}};
}

}  // namespace

ForgeTraits describe_forge(const Plugin& plugin) {
  auto traits = ask<ForgeTraits>(plugin, table_of(plugin).describe, RawJson{"{}"}, describe_time);
  traits.reruns = plugin.optional_table<drudge_forge_reruns>(DRUDGE_FORGE_RERUNS) != nullptr;
  traits.resolves_threads = plugin.optional_table<drudge_forge_threads>(DRUDGE_FORGE_THREADS) != nullptr;
  return traits;
}

struct Forge::Request {
  drudge_function function;
  json::Object arguments;
  Duration timeout = call_time;
};

template <class Result>
Result Forge::send(Request request) const {
  if (watch_.before) watch_.before();
  request.arguments["forge"] = json::from(address_);
  PluginCall call{plugin_, request.timeout};
  request.function(&call, borrow(json::write(request.arguments)));
  Reply reply;
  Result result{};
  try {
    reply = call.checked_reply<Reply>();
    if (!reply.trouble) result = json::to<Result>(reply.result);
  } catch (const json::BadValue& error) {
    reply.trouble = {.message = call.failure(fmt::format("gave a bad result: {}", error.what())).what()};
  } catch (const Error& error) {
    reply.trouble = {.message = error.what()};
    reply.hint = error.hint();
  }
  if (reply.trouble)
    reply.trouble->message = clip(without_secret(reply.trouble->message, address_.token), KiB);
  if (watch_.after) watch_.after(reply.rate, reply.trouble);
  if (reply.trouble) throw ForgeFailure{*reply.trouble, Hint{without_secret(reply.hint, address_.token)}};
  return result;
}

Forge::Forge(Plugin plugin, ForgeAddress address, Watch watch)
    : plugin_{std::move(plugin)}, address_{std::move(address)}, watch_{std::move(watch)} {}

std::string Forge::whoami() const { return send<std::string>({table_of(plugin_).whoami}); }

std::optional<bool> Forge::can_write(const std::string& login) const {
  return send<std::optional<bool>>({table_of(plugin_).can_write, {{"login", login}}});
}

std::vector<forge::Item> Forge::open_issues() const {
  return send<std::vector<forge::Item>>({table_of(plugin_).open_issues, {}, long_call_time});
}

std::vector<forge::Item> Forge::own_issues() const {
  return send<std::vector<forge::Item>>({table_of(plugin_).own_issues});
}

forge::IssueDetail Forge::issue(int number, const std::string& label) const {
  return send<forge::IssueDetail>({table_of(plugin_).issue, {{"number", number}, {"label", label}}});
}

forge::Item Forge::create_issue(const std::string& title, const std::string& body) const {
  return send<forge::Item>({table_of(plugin_).create_issue, {{"title", title}, {"body", body}}});
}

void Forge::close_issue(int number) const {
  send<RawJson>({table_of(plugin_).close_issue, {{"number", number}}});
}

std::vector<forge::Comment> Forge::comments(forge::On on, int number) const {
  return send<std::vector<forge::Comment>>(
      {table_of(plugin_).comments, {{"on", name_of(on)}, {"number", number}}});
}

std::string Forge::create_comment(forge::On on, int number, const std::string& body) const {
  return send<std::string>(
      {table_of(plugin_).create_comment, {{"on", name_of(on)}, {"number", number}, {"body", body}}});
}

void Forge::edit_comment(forge::On on, int number, const std::string& id, const std::string& body) const {
  send<RawJson>({table_of(plugin_).edit_comment,
                 {{"on", name_of(on)}, {"number", number}, {"id", id}, {"body", body}}});
}

void Forge::set_labels(forge::On on, int number, const Strings& add, const Strings& remove) const {
  send<RawJson>(
      {table_of(plugin_).set_labels,
       {{"on", name_of(on)}, {"number", number}, {"add", json::from(add)}, {"remove", json::from(remove)}}});
}

std::vector<forge::Item> Forge::open_pulls() const {
  return send<std::vector<forge::Item>>({table_of(plugin_).open_pulls, {}, long_call_time});
}

std::optional<forge::Item> Forge::find_pull(const std::string& branch, const std::string& base) const {
  return send<std::optional<forge::Item>>(
      {table_of(plugin_).find_pull, {{"branch", branch}, {"base", base}}});
}

forge::Item Forge::create_pull(const std::string& branch, const std::string& base, const PullText& text,
                               bool draft) const {
  return send<forge::Item>(
      {table_of(plugin_).create_pull,
       {{"branch", branch}, {"base", base}, {"text", json::from(text)}, {"draft", draft}}});
}

void Forge::edit_pull(int number, const PullEdit& edit) const {
  json::Object arguments = json::from(edit).as_object();
  arguments["number"] = number;
  send<RawJson>({table_of(plugin_).edit_pull, std::move(arguments)});
}

std::vector<forge::Pull> Forge::pulls(const std::vector<int>& numbers, bool fresh) const {
  if (numbers.empty()) return {};
  return send<std::vector<forge::Pull>>(
      {table_of(plugin_).pulls, {{"numbers", json::from(numbers)}, {"fresh", fresh}}, long_call_time});
}

MergeAnswer Forge::merge(int number, const Commit& head, MergeMethod method, const PullText& message) const {
  // Forges take an empty head for no guard at all.
  if (head.empty()) throw Invalid{fmt::format("cannot merge pull request {}: its head is not known", number)};
  auto answer = send<MergeAnswer>({table_of(plugin_).merge,
                                   {{"number", number},
                                    {"head", head.text},
                                    {"method", name_of(method)},
                                    {"message", json::from(message)}}});
  answer.message = clip(without_secret(answer.message, address_.token), KiB);
  return answer;
}

std::string Forge::check_log(const std::string& check) const {
  return without_secret(send<std::string>({table_of(plugin_).check_log, {{"check", check}}, long_call_time}),
                        address_.token);
}

void Forge::rerun(const std::string& check) const {
  const auto& table = ability<drudge_forge_reruns>(plugin_, DRUDGE_FORGE_RERUNS, "run a check again");
  send<RawJson>({table.rerun, {{"check", check}}});
}

void Forge::reply(int number, const std::string& thread, const std::string& body) const {
  const auto& table = ability<drudge_forge_threads>(plugin_, DRUDGE_FORGE_THREADS, "reply in a thread");
  send<RawJson>({table.reply, {{"number", number}, {"thread", thread}, {"body", body}}});
}

void Forge::resolve(int number, const std::string& thread) const {
  const auto& table = ability<drudge_forge_threads>(plugin_, DRUDGE_FORGE_THREADS, "resolve a thread");
  send<RawJson>({table.resolve, {{"number", number}, {"thread", thread}}});
}

std::vector<forge::Release> Forge::releases() const {
  return send<std::vector<forge::Release>>({table_of(plugin_).releases});
}

bool Forge::can_release() const {
  return plugin_.optional_table<drudge_forge_releasing>(DRUDGE_FORGE_RELEASING) != nullptr;
}

forge::Release Forge::create_release(const std::string& tag, const Commit& commit, const std::string& notes,
                                     bool prerelease) const {
  const auto& table = ability<drudge_forge_releasing>(plugin_, DRUDGE_FORGE_RELEASING, "make a release");
  return send<forge::Release>(
      {table.create_release,
       {{"tag", tag}, {"commit", commit.text}, {"notes", notes}, {"prerelease", prerelease}}});
}

}  // namespace drudge
