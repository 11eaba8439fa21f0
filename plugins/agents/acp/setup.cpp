#include "agents/acp/setup.hpp"

#include <algorithm>

#include "common/needs.hpp"

namespace drudge::acp {
using namespace common;
using namespace sdk;
namespace {

Strings argv_of(View request) {
  Strings argv = request["options"]["argv"].texts();
  if (argv.empty())
    throw Failure{"no program is set", R"(set argv = ["PROGRAM", "acp"] )" + under_table(request)};
  return argv;
}

Object variables_of(View request) {
  Object env;
  for (const std::string& entry : request["options"]["env"].texts()) {
    const std::size_t sign = entry.find('=');
    if (sign == 0 || sign == std::string::npos) {
      throw Failure{"an entry of env is not NAME=VALUE",
                    "to pass on a variable of yours, name it in variables " + under_table(request)};
    }
    env[entry.substr(0, sign)] = entry.substr(sign + 1);
  }
  return env;
}

// The option's paths, relative to the home.
Strings in_home(View request, const std::string& option) {
  Strings paths;
  for (const std::string& given : request["options"][option].texts()) {
    fs::path inside = fs::path{given.starts_with("~/") ? given.substr(2) : given}.lexically_normal();
    if (!inside.has_filename()) inside = inside.parent_path();
    if (inside.empty() || inside.is_absolute() || inside == "." || inside == "~" || *inside.begin() == "..") {
      throw Failure{std::string{option}.append(" has \"" + given + "\", which is not a path below the home"),
                    "write it as ~/PATH " + under_table(request)};
    }
    paths.push_back(inside);
  }
  return paths;
}

}  // namespace

std::string under_table(View request) { return "under [agents." + std::string{request["name"].text()} + "]"; }

Object traits(View request) {
  const View options = request["options"];
  const Strings argv = argv_of(request);
  Needs needs;
  needs.variables = options["variables"].texts();
  needs.hosts = options["hosts"].texts();
  const Folder users_home{request["env"], "HOME", ""};
  for (const std::string& path : in_home(request, "state")) needs.keep({request["env"], "", path}, ".");
  needs.settings(users_home, in_home(request, "settings"));
  for (const std::string& path : in_home(request, "logins")) needs.login(users_home, path);
  // An interpreter needs its script in a sandbox too.
  std::for_each(argv.begin() + 1, argv.end(), [&](const std::string& word) {
    if (std::error_code no_path; fs::is_regular_file(word, no_path)) needs.show(word);
  });
  // Only an agent that can load a conversation has its id reported, so `resume` holds for all.
  return needs.added_to({{"program", argv.front()},
                         {"resume", "same_directory"},
                         {"read_only", options["read_only"].flag()},
                         {"reports_cost", options["reports_cost"].flag()}});
}

Object command(View request) {
  Strings argv = argv_of(request);
  argv.front() = request["program"].text();
  return {{"argv", to_array(argv)}, {"env", variables_of(request)}};
}

}  // namespace drudge::acp
