#include "mcp/tools.hpp"

#include <algorithm>

#include "commands/parameter_schema.hpp"
#include "commands/placing.hpp"
#include "commands/rights.hpp"
#include "util/secrets.hpp"

namespace drudge::mcp {
namespace {

constexpr std::size_t longest_content = MiB;

std::string tool_name(const Spec& spec) { return replace_all(spec.name, " ", "_"); }

void mask(json::Value& value) {
  if (value.is_string()) value = mask_secrets(value.get_string());
  if (value.is_array()) std::ranges::for_each(value.get_array(), mask);
  if (!value.is_object()) return;
  for (auto& member : value.get_object()) mask(member.value());
}

// A diff says most at its start, and a log at its end.
std::string shortened(const std::string& text) {
  if (text.size() <= longest_content) return text;
  return fmt::format("{}\n[{} bytes are left out here; ask for less]\n{}",
                     text.substr(0, longest_content / 2), text.size() - longest_content,
                     text.substr(text.size() - longest_content / 2));
}

json::Object text_result(const std::string& text, bool is_error) {
  json::Object result{{"isError", is_error}};
  result["content"].emplace_array().push_back(json::Object{{"type", "text"}, {"text", text}});
  return result;
}

json::Object data_result(json::Value data) {
  mask(data);
  const std::string text = json::write(data);
  json::Object result = text_result(shortened(text), data.at("ok") == false);
  if (text.size() <= longest_content) result["structuredContent"] = std::move(data);
  return result;
}

void refuse_endless(const Spec& spec, const json::Object& arguments) {
  for (const Parameter& parameter : spec.parameters) {
    const json::Value* given = arguments.if_contains(parameter.key);
    if (parameter.endless && given != nullptr && *given != false)
      throw Invalid{fmt::format("with {} the tool would never answer", parameter.key), Hint{"leave it out"}};
  }
}

}  // namespace

json::Array Toolbox::describe() const {
  std::vector<Parameter> more;
  if (takes_project) more.push_back({"project", "The project's name, if it is not the usual one"});
  json::Array tools;
  for (Spec spec : commands) {
    std::erase_if(spec.parameters,
                  [&](const Parameter& parameter) { return !has_right(caller, parameter.needs); });
    const json::Object hints{{"readOnlyHint", spec.effects == Effects::reads},
                             {"destructiveHint", spec.destructive}};
    tools.push_back(json::Object{{"name", tool_name(spec)},
                                 {"title", "drudge " + spec.name},
                                 {"description", spec.help},
                                 {"inputSchema", parameter_schema(spec, more)},
                                 {"annotations", hints}});
  }
  return tools;
}

const Command* Toolbox::find(std::string_view tool) const {
  const auto found = std::ranges::find(commands, tool, tool_name);
  return found == commands.end() ? nullptr : &*found;
}

json::Object Toolbox::call(const Command& command, json::Object arguments,
                           const std::function<void(const std::string&)>& progress) const try {
  refuse_endless(command, arguments);
  Caller calling = caller;
  if (takes_project) place(calling, command, arguments, Ledger{caller.ledger});
  calling.progress = [&](const Row& row) {
    Page page;
    page.line(row);
    progress(mask_secrets(trim(page.text())));
  };
  Context context{std::move(calling)};
  Reply reply = command.run(context, arguments);
  if (reply.content) return text_result(shortened(mask_secrets(*reply.content)), false);
  return data_result(std::move(reply.data));
} catch (const std::exception& failure) {
  return failed_call(failure);
}

json::Object failed_call(const std::exception& failure) { return data_result(refusal(failure).data); }

}  // namespace drudge::mcp
