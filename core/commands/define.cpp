#include "commands/define.hpp"

namespace drudge {

void set_parameter_type(Spec& spec, std::string_view key, ParameterType type, const Strings& choices) {
  const auto parameter = std::ranges::find(spec.parameters, key, &Parameter::key);
  if (parameter == spec.parameters.end())
    throw std::logic_error{fmt::format("{} does not declare {}", spec.name, key)};
  parameter->type = type;
  if (!choices.empty()) parameter->choices = choices;
}

int Paging::rows_wanted() const {
  if (limit < 0) throw Invalid{"--limit cannot be negative", Hint{"use 0 for all"}};
  return limit == 0 || limit == std::numeric_limits<int>::max() ? -1 : limit + 1;
}

void Paged::render_footer(Page& page) const {
  if (more)
    page.line(
        Cell{fmt::format("There are more: add --after {}, or --limit 0 for all.", *next_after), Tone::faint});
}

std::vector<Parameter> with_paging(std::vector<Parameter> parameters) {
  parameters.push_back({"limit", "The most to list; 0 for all"});
  parameters.push_back({"after", "Start after this one, the last of the page before"});
  return parameters;
}

Command despite_bad_settings(Command command) {
  command.survives_bad_settings = true;
  return command;
}

}  // namespace drudge
