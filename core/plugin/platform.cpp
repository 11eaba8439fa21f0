#include "plugin/platform.hpp"

#include "plugin/call.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr Duration describe_time = 10s;
constexpr Duration call_time = 1min;

struct PlatformDescription {
  std::string public_url;
  std::map<std::string, std::string> problems;
};
BOOST_DESCRIBE_STRUCT(PlatformDescription, (), (public_url, problems))

struct PlatformReply {
  json::Value result;
  std::optional<forge::Trouble> trouble;
  std::string hint;
};
BOOST_DESCRIBE_STRUCT(PlatformReply, (), (result, trouble, hint))

const drudge_deployment& table_of(const Plugin& plugin) {
  return plugin.table<drudge_deployment>(DRUDGE_DEPLOYMENT);
}

template <class Result>
Result send(const Plugin& plugin, drudge_function function, const PlatformAddress& address,
            json::Object request) {
  request["platform"] = json::from(address);
  PlatformReply reply;
  try {
    reply = ask<PlatformReply>(plugin, function, json::Value(std::move(request)), call_time);
    if (!reply.trouble) return json::to<Result>(reply.result);
  } catch (const Error& error) {
    reply.trouble = {.message = error.what()};
    reply.hint = error.hint();
  }
  reply.trouble->message = clip(printable(without_secret(reply.trouble->message, address.token)), 500);
  throw ForgeFailure{*reply.trouble, Hint{without_secret(reply.hint, address.token)}};
}

}  // namespace

Platform::Platform(Plugin plugin, const Options& given, const std::string& table)
    : plugin_{std::move(plugin)}, options_{checked_options(plugin_, given, table)} {
  const auto description =
      ask<PlatformDescription>(plugin_, table_of(plugin_).describe,
                               json::Value(json::Object{{"options", json::from(options_)}}), describe_time);
  if (const auto first = description.problems.begin(); first != description.problems.end())
    throw json::BadValue{fmt::format("{}.{}", table, first->first), first->second};
  public_url_ = description.public_url;
}

std::optional<FoundDeployment> Platform::find(const PlatformAddress& address, const Commit& commit) const {
  auto found = send<std::optional<FoundDeployment>>(
      plugin_, table_of(plugin_).find, address, {{"options", json::from(options_)}, {"commit", commit.text}});
  if (found) found->url = clip(first_line(printable(without_secret(found->url, address.token))), 500);
  return found;
}

std::string Platform::log(const PlatformAddress& address, const std::string& id) const {
  return without_secret(send<std::string>(plugin_, table_of(plugin_).log, address,
                                          {{"options", json::from(options_)}, {"id", id}}),
                        address.token);
}

}  // namespace drudge
