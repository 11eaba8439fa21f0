// Which text a prompt template has in a project.
#pragma once

#include "config/prompts.hpp"
#include "ledger/prompts.hpp"
#include "session/site.hpp"

namespace drudge {

// The template of writing Sessions, which `agent.prompt` can replace.
constexpr const char* writing_template = "implement";

enum class TemplateSource { built_in, edited, file };
BOOST_DESCRIBE_ENUM(TemplateSource, built_in, edited, file)

struct PromptTemplate {
  std::string name;
  std::string text;
  // Such as "implement@1f0c9a2e". It follows from the text, so one text has one version in every project.
  std::string version;
  TemplateSource source = TemplateSource::built_in;
};

// The file of `agent.prompt`, or else the project's last edit, or else the built-in text.
PromptTemplate find_template(const Ledger& ledger, const Project& project, std::string_view name);
// As that edit left it. An edit with no text gives the built-in one.
PromptTemplate template_after(const PromptEdit& edit);
// Throws NotFound, with the nearest name.
const BuiltInPrompt& built_in_prompt(std::string_view name);

// The placeholders that a template may use.
Strings placeholders_of(std::string_view name);
// Throws Invalid, led by `source`, for an unknown placeholder, or when the agent would lack something.
void check_template(std::string_view name, std::string_view text, std::string_view source);
// The checked text of `agent.prompt`; empty when that is not set.
std::string read_prompt_file(const Settings& settings);

}  // namespace drudge
