#include "commands/plugin_authoring.hpp"

#include "commands/define.hpp"
#include "commands/scaffold.hpp"
#include "plugin/check/check.hpp"
#include "plugin/file_name.hpp"
#include "relay/protocol.hpp"
#include "util/endpoint.hpp"
#include "util/linux.hpp"
#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {
using conformance::Checked;
using conformance::Verdict;

struct NewPlugin {
  PluginKind kind = PluginKind::agent;
  std::string name;
  std::optional<fs::path> dir;
};
BOOST_DESCRIBE_STRUCT(NewPlugin, (), (kind, name, dir))

struct Scaffolded : PluginFile {
  Strings files;
  Strings next;
};
BOOST_DESCRIBE_STRUCT(Scaffolded, (PluginFile), (files, next))

Scaffolded write_scaffold(Context& context, const NewPlugin& given) {
  if (!Pattern{"^[a-z][a-z0-9_-]{0,39}$"}.found_in(given.name)) {
    throw Invalid{fmt::format("a plugin cannot be named \"{}\"", clip(given.name, 80)),
                  Hint{"use up to 40 small letters, digits, dashes and underscores, with a letter first"}};
  }
  const std::string file = plugin_file_name(given.kind, given.name);
  const fs::path named = given.dir.value_or(fs::path{file}.stem());
  const fs::path folder = below(context.caller().directory, named);
  if (fs::exists(folder) && !(fs::is_directory(folder) && fs::is_empty(folder))) {
    throw Conflict{fmt::format("cannot write the plugin in {}: it is not an empty folder", folder.string()),
                   Hint{"name another with --dir"}};
  }
  Scaffolded result{{given.kind, given.name, folder},
                    {},
                    {shell_words({"cd", named}), "meson setup build && meson compile -C build",
                     check_command(given.kind, given.name), "drudge plugin install build/" + file}};
  for (const auto& [name, text] : scaffold(given.kind, given.name)) {
    fs::create_directories((folder / name).parent_path());
    write_file(folder / name, text);
    fs::permissions(folder / name, fs::perms::group_read | fs::perms::others_read, fs::perm_options::add);
    result.files.push_back(name);
  }
  return result;
}

void render_scaffolded(Page& page, const Scaffolded& result) {
  page.line({{"Wrote", Tone::good}, result.path.string() + ":", join(result.files, ", ")});
  page.section("Next", join(result.next, "\n"));
}

struct CheckPlugin {
  fs::path file;
  Strings option;
  std::vector<fs::path> recording;
  std::string url;
  std::string token_env;
  std::string repository;
  std::string commit;
  std::string image;
  bool live = false;
  Duration timeout = conformance::Given{}.timeout;
};
BOOST_DESCRIBE_STRUCT(CheckPlugin, (),
                      (file, option, recording, url, token_env, repository, commit, image, live, timeout))

struct Conformance : PluginFile {
  std::vector<Checked> checks;
  bool conforms = false;

  std::int64_t count(Verdict verdict) const { return std::ranges::count(checks, verdict, &Checked::result); }
  int exit_code() const { return conforms ? 0 : 1; }
};
BOOST_DESCRIBE_STRUCT(Conformance, (PluginFile), (checks, conforms))

void refuse_unfitting_flags(const CheckPlugin& given, PluginKind kind) {
  using enum PluginKind;
  const auto only_for = [&](const char* flag, bool is_given, std::initializer_list<PluginKind> kinds) {
    if (is_given && std::ranges::count(kinds, kind) == 0)
      throw Invalid{fmt::format("{} is of no use to the check of this {} plugin", flag, name_of(kind)),
                    Hint{"leave it out"}};
  };
  only_for("--option", !given.option.empty(), {agent, notifier, sandbox, deployment});
  only_for("--recording", !given.recording.empty(), {agent});
  only_for("--url", !given.url.empty(), {forge, deployment});
  only_for("--token-env", !given.token_env.empty(), {forge, deployment});
  only_for("--repository", !given.repository.empty(), {forge});
  only_for("--commit", !given.commit.empty(), {deployment});
  only_for("--image", !given.image.empty(), {sandbox});
  only_for("--live", given.live, {forge, notifier, sandbox});
  const Strings address{given.url, given.token_env, given.repository + given.commit};
  if (const auto missing = std::ranges::count(address, "");
      missing > 0 && (missing < 3 || (given.live && kind == forge))) {
    throw Invalid{fmt::format("--url, --token-env and {} are needed together",
                              kind == forge ? "--repository" : "--commit"),
                  Hint{"run: drudge plugin check --help"}};
  }
}

conformance::Given what_is_given(const Context& context, const CheckPlugin& given, const PluginFile& file) {
  refuse_unfitting_flags(given, file.kind);
  for (const std::string& option : given.option) {
    if (!contains(option, "="))
      throw Invalid{"--option takes NAME=VALUE", Hint{"repeat it for each item of a list"}};
  }
  if (!given.url.empty() &&
      !(given.url.starts_with("http") && contains(given.url, "://") && parse_endpoint(given.url)))
    throw Invalid{"--url must start with https:// or http://"};
  conformance::Given named{.file = file.path,
                           .options = given.option,
                           .url = given.url.substr(0, given.url.find_last_not_of('/') + 1),
                           .token = variable(given.token_env).value_or(""),
                           .repository = given.repository,
                           .commit = given.commit,
                           .image = given.image,
                           .live = given.live,
                           .relay = own_program().parent_path() / relay::program_name,
                           .timeout = given.timeout};
  if (!given.token_env.empty() && named.token.empty())
    throw Invalid{"the variable that --token-env names is not set", Hint{"export the token in it"}};
  if (!named.token.empty()) add_known_secret(named.token);
  for (const fs::path& path : given.recording)
    named.recordings.push_back(below(context.caller().directory, path));
  return named;
}

Conformance check(Context& context, const CheckPlugin& given) {
  Conformance result{plugin_file_at(below(context.caller().directory, given.file))};
  result.checks =
      conformance::check_plugin(what_is_given(context, given, result), [&](const Checked& checked) {
        const Cell verdict = checked.result == Verdict::passed   ? Cell{"ok  ", Tone::good}
                             : checked.result == Verdict::failed ? Cell{"FAIL", Tone::bad}
                                                                 : Cell{"skip", Tone::faint};
        if (checked.detail.empty()) return context.caller().progress({verdict, checked.name});
        context.caller().progress(
            {verdict,
             checked.name + ":",
             {checked.detail, checked.result == Verdict::failed ? Tone::plain : Tone::faint}});
      });
  result.conforms = result.count(Verdict::failed) == 0;
  return result;
}

void render_conformance(Page& page, const Conformance& result) {
  page.line({fmt::format("{} passed, {} failed, {} skipped", result.count(Verdict::passed),
                         result.count(Verdict::failed), result.count(Verdict::skipped)),
             result.conforms ? Tone::good : Tone::bad});
}

}  // namespace

void add_plugin_authoring(Commands& commands) {
  commands.push_back(define(
      {.name = "plugin new",
       .help = "Write a small Meson project for a plugin of your own",
       .parameters = {{"kind", "agent (a harness), forge, notifier, sandbox or deployment", Form::argument},
                      {"name", "Its name in the settings", Form::argument},
                      {"dir", "Where to write it; drudge-KIND-NAME by default"}},
       .local_only = true,
       .survives_bad_settings = true},
      write_scaffold, render_scaffolded));
  commands.push_back(define(
      {.name = "plugin check",
       .help = "Run the conformance suite of a plugin's kind; exit 1 if it fails",
       .parameters = {{"file", "The plugin, drudge-KIND-NAME.so", Form::argument},
                      {"option", "NAME=VALUE, one of the plugin's options; repeat it for a list"},
                      {"recording", "For a harness: a file of the agent's output, or a folder of them"},
                      {"url", "For a forge or a deployment plugin: a service to read from"},
                      {"token_env", "The variable that holds the token for it"},
                      {"repository", "For a forge: OWNER/NAME"},
                      {"commit", "For a deployment plugin: a commit that has been deployed"},
                      {"image", "For a sandbox that needs one: an image with sh and git"},
                      {"live", "Also send notifications, make a sandbox, or open an issue"},
                      {"timeout", "For each check; 1m by default"}},
       .local_only = true,
       .survives_bad_settings = true,
       .narrates = true},
      check, render_conformance));
}

}  // namespace drudge
