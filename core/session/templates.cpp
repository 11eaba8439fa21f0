#include "session/templates.hpp"

#include <algorithm>

#include "util/crypto.hpp"

namespace drudge {
namespace {

PromptTemplate versioned(std::string_view name, std::string_view text, TemplateSource source) {
  return {std::string{name}, std::string{text}, fmt::format("{}@{}", name, sha256(trim(text)).substr(0, 8)),
          source};
}

std::string braced(std::string_view placeholder) { return fmt::format("{{{{{}}}}}", placeholder); }

}  // namespace

PromptTemplate find_template(const Ledger& ledger, const Project& project, std::string_view name) {
  if (name == writing_template && !project.settings.agent.prompt.empty())
    return versioned(name, read_prompt_file(project.settings), TemplateSource::file);
  return template_after(
      last_prompt_edit(ledger, project.id, name).value_or(PromptEdit{.name = std::string{name}}));
}

PromptTemplate template_after(const PromptEdit& edit) {
  return edit.text.empty() ? versioned(edit.name, built_in_prompt(edit.name).text, TemplateSource::built_in)
                           : versioned(edit.name, edit.text, TemplateSource::edited);
}

const BuiltInPrompt& built_in_prompt(std::string_view name) {
  Strings names;
  for (const BuiltInPrompt& prompt : built_in_prompts()) {
    if (prompt.name == name) return prompt;
    names.emplace_back(prompt.name);
  }
  const auto meant = nearest(name, names);
  throw NotFound{fmt::format("there is no prompt template {}", clip(name, 80)),
                 Hint{meant ? fmt::format("did you mean {}?", *meant) : "there are: " + join(names, ", ")}};
}

Strings placeholders_of(std::string_view name) {
  if (name == writing_template)
    return {"task", "workspace", "verify", "id", "title", "description", "ticket", "branch", "base"};
  Strings names;
  for (const std::string& used : placeholders(built_in_prompt(name).text)) {
    if (!contains(names, used)) names.push_back(used);
  }
  return names;
}

void check_template(std::string_view name, std::string_view text, std::string_view source) {
  if (trim(text).empty()) throw Invalid{fmt::format("{}: the template is empty", source)};
  const Strings known = placeholders_of(name);
  const Strings used = placeholders(text);
  for (const std::string& placeholder : used) {
    if (contains(known, placeholder)) continue;
    const auto meant = nearest(placeholder, known);
    throw Invalid{
        fmt::format("{}: {} is not a placeholder", source, braced(placeholder)),
        Hint{meant ? fmt::format("did you mean {}?", braced(*meant)) : "there are: " + join(known, ", ")}};
  }
  if (name == writing_template) {
    if (contains(used, "task") || (contains(used, "title") && contains(used, "description"))) return;
    throw Invalid{fmt::format("{}: with this template the agent would not get its task", source),
                  Hint{"add {{task}}, or both {{title}} and {{description}}"}};
  }
  for (const std::string& placeholder : known) {
    if (contains(used, placeholder)) continue;
    throw Invalid{
        fmt::format("{}: the template leaves out {}, which the agent needs", source, braced(placeholder)),
        Hint{"put it back"}};
  }
}

std::string read_prompt_file(const Settings& settings) {
  const fs::path& file = settings.agent.prompt;
  if (file.empty()) return {};
  if (!fs::is_regular_file(file))
    settings.refuse("agent.prompt", fmt::format("there is no prompt template {}", file.string()));
  std::string text = read_text_file(file, longest_description);
  check_template(writing_template, text, file.native());
  return text;
}

}  // namespace drudge
