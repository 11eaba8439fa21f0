// prompt list, show, edit, history, diff and restore
#include "commands/define.hpp"
#include "commands/editor.hpp"
#include "commands/groups.hpp"
#include "commands/people_only.hpp"
#include "commands/rights.hpp"
#include "session/templates.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

// A template's edits, after a number 0 that stands for the built-in text.
using Edits = std::vector<PromptEdit>;

Edits edits_of(Context& context, const std::string& name) {
  Edits edits = prompt_edits(context.ledger(), context.project().id, built_in_prompt(name).name);
  edits.insert(edits.begin(), PromptEdit{.name = name});
  return edits;
}

// By its number, or by its version with or without the template's name.
PromptEdit find_edit(const Edits& edits, const std::string& wanted) {
  const auto found = std::find_if(edits.rbegin(), edits.rend(), [&](const PromptEdit& edit) {
    const std::string version = template_after(edit).version;
    return wanted == std::to_string(edit.number) || wanted == version || version.ends_with("@" + wanted);
  });
  if (found != edits.rend()) return *found;
  throw NotFound{fmt::format("the template {} has no version {}", edits.front().name, clip(wanted, 80)),
                 Hint{"run: drudge prompt history " + edits.front().name}};
}

struct PromptView {
  std::string name;
  std::string purpose;
  std::string version;
  int number = 0;
  TemplateSource source{};
  std::optional<fs::path> file;
  std::int64_t sessions = 0;
};
BOOST_DESCRIBE_STRUCT(PromptView, (), (name, purpose, version, number, source, file, sessions))

PromptView view_of(Context& context, const PromptTemplate& prompt, int number) {
  const Project& project = context.project();
  return {prompt.name,
          std::string{built_in_prompt(prompt.name).purpose},
          prompt.version,
          number,
          prompt.source,
          prompt.source == TemplateSource::file ? std::optional{project.settings.agent.prompt} : std::nullopt,
          sessions_with_prompt(context.ledger(), project.id, prompt.version)};
}

PromptTemplate in_force(Context& context, const std::string& name) {
  return find_template(context.ledger(), context.project(), name);
}

PromptView current_view(Context& context, const std::string& name) {
  return view_of(context, in_force(context, name), edits_of(context, name).back().number);
}

std::string origin_of(const PromptView& prompt) {
  if (prompt.file) return prompt.file->filename();
  return prompt.source == TemplateSource::edited ? fmt::format("edit {}", prompt.number) : "built in";
}

struct Prompts {
  std::vector<PromptView> prompts;
};
BOOST_DESCRIBE_STRUCT(Prompts, (), (prompts))

Prompts list(Context& context, const NoParameters&) {
  Prompts result;
  for (const BuiltInPrompt& prompt : built_in_prompts())
    result.prompts.push_back(current_view(context, std::string{prompt.name}));
  return result;
}

void render_list(Page& page, const Prompts& result) {
  std::vector<Row> rows;
  rows.reserve(result.prompts.size());
  for (const PromptView& prompt : result.prompts) {
    rows.push_back({{prompt.name, Tone::strong},
                    prompt.version,
                    origin_of(prompt),
                    std::to_string(prompt.sessions),
                    prompt.purpose});
  }
  page.table({"NAME", "VERSION", "FROM", "SESSIONS", "PURPOSE"}, rows);
}

struct OneVersion {
  std::string name;
  std::optional<std::string> version;
};
BOOST_DESCRIBE_STRUCT(OneVersion, (), (name, version))

struct Shown : PromptView {
  std::string text;
  Strings placeholders;
};
BOOST_DESCRIBE_STRUCT(Shown, (PromptView), (text, placeholders))

Shown show(Context& context, const OneVersion& given) {
  const Edits edits = edits_of(context, given.name);
  const PromptEdit edit = given.version ? find_edit(edits, *given.version) : edits.back();
  const PromptTemplate prompt = given.version ? template_after(edit) : in_force(context, given.name);
  return {view_of(context, prompt, edit.number), prompt.text, placeholders_of(given.name)};
}

void render_shown(Page& page, const Shown& prompt) { page.content(prompt.text); }

struct Saved : PromptView {
  bool changed = false;
};
BOOST_DESCRIBE_STRUCT(Saved, (PromptView), (changed))

void check_can_change(Context& context, const std::string& name) {
  refuse_agents("change a prompt template");
  if (name == name_of(SessionKind::judge) || name == name_of(SessionKind::audit))
    require_right(context.caller(), Right::accept, "change the template " + name);
  if (const auto file = current_view(context, name).file) {
    throw Conflict{
        fmt::format("cannot change the template {}: agent.prompt replaces it with {}", name, file->string()),
        Hint{"edit that file, or remove the setting"}};
  }
}

// `after` is the number of the edit that the text was made from.
Saved save(Context& context, PromptEdit edit, std::optional<int> after) {
  edit.project_id = context.project().id;
  edit.actor = context.caller().name;
  edit.note = clip(mask_known_secrets(trim(edit.note)), longest_title);
  if (trim(edit.text) == trim(built_in_prompt(edit.name).text)) edit.text.clear();
  Transaction transaction{context.ledger()};
  const PromptEdit last = edits_of(context, edit.name).back();
  if (after.value_or(last.number) != last.number) {
    throw Conflict{
        fmt::format("cannot save the template {}: it is at edit {}, not {}", edit.name, last.number, *after),
        Hint{"see what has changed with: drudge prompt diff " + edit.name}};
  }
  const bool changed = trim(last.text) != trim(edit.text);
  if (changed) add_prompt_edit(transaction, edit);
  transaction.commit();
  return {current_view(context, edit.name), changed};
}

void render_saved(Page& page, const Saved& saved) {
  page.line({{saved.name, Tone::strong},
             saved.changed
                 ? fmt::format("is now {} ({}), from the next session on.", saved.version, origin_of(saved))
                 : "is unchanged."});
}

struct Edit {
  std::string name;
  std::optional<std::string> text;
  std::string note;
  std::optional<int> after;
};
BOOST_DESCRIBE_STRUCT(Edit, (), (name, text, note, after))

Saved edit_template(Context& context, const Edit& given) {
  check_can_change(context, given.name);
  Saved saved;
  const auto save_text = [&](const std::string& text, std::optional<int> after) {
    if (text.size() > longest_description)
      throw Invalid{"a template is at most " + format_size(longest_description)};
    check_template(given.name, text, "cannot save " + given.name);
    const std::string tidy = mask_known_secrets(trim(saved_text(text, "the template"))) + "\n";
    saved = save(context, {.name = given.name, .text = tidy, .note = given.note}, after);
  };
  if (given.text) {
    save_text(*given.text, given.after);
  } else {
    const PromptEdit last = edits_of(context, given.name).back();
    edit_in_editor(
        context.caller(), given.name + ".md", template_after(last).text,
        [&](const std::string& text) { save_text(text, given.after.value_or(last.number)); },
        Hint{"give --text or --file, or set EDITOR"});
  }
  return saved;
}

Saved restore(Context& context, const OneVersion& given) {
  check_can_change(context, given.name);
  const Edits edits = edits_of(context, given.name);
  const PromptEdit old = find_edit(edits, given.version.value_or("0"));
  check_template(given.name, template_after(old).text, "cannot restore " + given.name);
  return save(context, {.name = given.name, .text = old.text, .note = fmt::format("restores {}", old.number)},
              std::nullopt);
}

struct OfTemplate : Paging {
  std::string name;
};
BOOST_DESCRIBE_STRUCT(OfTemplate, (Paging), (name))

struct VersionView : PromptView {
  std::string actor;
  std::string note;
  std::optional<Instant> created;
  bool current = false;
};
BOOST_DESCRIBE_STRUCT(VersionView, (PromptView), (actor, note, created, current))

struct History : Paged {
  std::string name;
  std::vector<VersionView> versions;
};
BOOST_DESCRIBE_STRUCT(History, (Paged), (name, versions))

History history(Context& context, const OfTemplate& given) {
  Edits edits = edits_of(context, given.name);
  const PromptView current = current_view(context, given.name);
  History result{.name = given.name};
  std::ranges::reverse(edits);
  page_in_memory(edits, given, result, [](const PromptEdit& past) { return std::to_string(past.number); });
  for (const PromptEdit& past : edits) {
    result.versions.push_back({view_of(context, template_after(past), past.number), past.actor, past.note,
                               past.number == 0 ? std::nullopt : std::optional{past.created},
                               past.number == current.number && !current.file});
  }
  return result;
}

void render_history(Page& page, const History& result) {
  std::vector<Row> rows;
  rows.reserve(result.versions.size());
  for (const VersionView& past : result.versions) {
    rows.push_back({{fmt::format("{}{}", past.number, past.current ? " *" : ""),
                     past.current ? Tone::good : Tone::plain},
                    past.version,
                    std::to_string(past.sessions),
                    past.created ? local_time(*past.created) : "",
                    past.actor,
                    past.number == 0 ? "built in" : past.note});
  }
  page.table({"#", "VERSION", "SESSIONS", "SAVED", "BY", "NOTE"}, rows);
  result.render_footer(page);
}

struct Diff {
  std::string name;
  std::optional<std::string> from;
  std::optional<std::string> to;
};
BOOST_DESCRIBE_STRUCT(Diff, (), (name, from, to))

Content diff(Context& context, const Diff& given) {
  const Edits edits = edits_of(context, given.name);
  const PromptTemplate newer =
      given.to ? template_after(find_edit(edits, *given.to)) : in_force(context, given.name);
  const int last = given.to ? find_edit(edits, *given.to).number : edits.back().number;
  const int before = newer.source == TemplateSource::file ? last : std::max(last - 1, 0);
  const PromptTemplate older = template_after(find_edit(edits, given.from.value_or(std::to_string(before))));
  const TemporaryDirectory directory{"drudge-diff"};
  write_file(directory.path() / older.version, older.text);
  write_file(directory.path() / newer.version, newer.text);
  const Git git{directory.path()};
  const Strings arguments{"diff",          "--no-index", "--no-prefix", "--no-color",
                          "--no-ext-diff", "--text",     older.version, newer.version};
  const Finished finished = git.attempt(arguments);
  if (finished.exit_code > 1) git.fail(arguments, finished);
  return {finished.out.substr(std::min(finished.out.find("--- "), finished.out.size()))};
}

}  // namespace

void add_prompts(Commands& commands) {
  const Parameter name{"name", "The template", Form::argument};
  const std::string version_help = "A number or version from its history; 0 is the built-in text";
  commands.push_back(
      define({"prompt list", "List the prompt templates, and the version of each"}, list, render_list));
  commands.push_back(define({"prompt show",
                             "Show a prompt template",
                             Effects::reads,
                             {name, {"version", version_help, Form::optional_argument}}},
                            show, render_shown));
  commands.push_back(
      needing(Right::safety, define({"prompt edit",
                                     "Save a new version of a prompt template, from your editor or from text",
                                     Effects::writes,
                                     {name,
                                      {.key = "text",
                                       .help = "The whole new template",
                                       .file_option = "--file",
                                       .file_limit = longest_description},
                                      {.key = "note", .help = "Why it is changed", .aliases = {"-m"}},
                                      {"after", "Refuse unless this is the number of its last edit"}}},
                                    edit_template, render_saved)));
  commands.push_back(define(
      {"prompt history", "List a template's versions, newest first", Effects::reads, with_paging({name})},
      history, render_history));
  commands.push_back(define({"prompt diff",
                             "Compare two versions of a template; by default, show its last change",
                             Effects::reads,
                             {name,
                              {"from", version_help, Form::optional_argument},
                              {"to", "The same; the one in force by default", Form::optional_argument}}},
                            diff));
  commands.push_back(needing(Right::safety, define({"prompt restore",
                                                    "Put an earlier version of a template in force again",
                                                    Effects::writes,
                                                    {name, {"version", version_help, Form::argument}}},
                                                   restore, render_saved)));
}

}  // namespace drudge
