// A plugin's own settings, checked against what it declares.
#pragma once

#include <map>

#include "plugin/loader.hpp"

namespace drudge {

using Options = std::map<std::string, RawJson>;

enum class OptionType { text, list, integer, number, flag };
BOOST_DESCRIBE_ENUM(OptionType, text, list, integer, number, flag)

struct Declaration {
  std::string type;
  RawJson default_;
  std::string help;
  bool secret = false;
  bool path = false;
};
BOOST_DESCRIBE_STRUCT(Declaration, (), (type, default_, help, secret, path))

std::map<std::string, Declaration> declarations_of(const Plugin& plugin);

// The given options with the plugin's defaults filled in.
// Throws json::BadValue, whose key starts with `table`, for an unknown option or a wrong type.
Options checked_options(const Plugin& plugin, const Options& given, const std::string& table);

}  // namespace drudge
