// The protocol does not say how an agent starts or what it needs, so the user's options do.
#pragma once

#include <drudge/plugin.hpp>

namespace drudge::acp {

inline constexpr const char* declared_options = R"({
  "argv": {"type": "list", "default": [], "help": "The program, and the arguments with which it speaks ACP"},
  "env": {"type": "list", "default": [], "help": "Variables to set for it, each as NAME=VALUE"},
  "model": {"type": "text", "default": "", "help": "One of the models that it offers"},
  "mode": {"type": "text", "default": "", "help": "One of the modes that it offers"},
  "auth_method": {"type": "text", "default": "", "help": "The way of logging in to ask it for, if it needs one"},
  "read_only": {"type": "flag", "default": false,
    "help": "It asks before each edit and command, so it can take Sessions that only read"},
  "reports_cost": {"type": "flag", "default": false, "help": "It reports its cost, so limits need no prices"},
  "variables": {"type": "list", "default": [], "help": "Your variables that it gets; a trailing * is any ending"},
  "hosts": {"type": "list", "default": [], "help": "The hosts that a sandbox lets it reach"},
  "state": {"type": "list", "default": [], "help": "Folders in the home that a project's sandboxes keep for it"},
  "settings": {"type": "list", "default": [], "help": "Files and folders in your home that it reads in a sandbox"},
  "logins": {"type": "list", "default": [], "help": "JSON files in your home that it shares from a sandbox"}
})";

// "under [agents.NAME]"
std::string under_table(sdk::View request);
// The replies to `describe` and to `start`.
sdk::Object traits(sdk::View request);
sdk::Object command(sdk::View request);

}  // namespace drudge::acp
