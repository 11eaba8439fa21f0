#include "session/answering.hpp"

#include <algorithm>

#include "config/embedded.hpp"
#include "config/schemas.hpp"
#include "model/answers.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_answer = 256 * KiB;
constexpr int most_starts = 50;

// Null for a kind that answers in prose.
json::Value schema_of(SessionKind kind) {
  return json::parse(embedded::answer_schemas()).as_object()[name_of(kind)];
}

// Its result, or else all that it said after its last use of a tool.
std::string last_words(const RunDirectory& directory) {
  std::string words;
  directory.read_events(0, [&](const AgentEvent& event) {
    if (std::holds_alternative<event::Step>(event) || std::holds_alternative<event::Tool>(event))
      words.clear();
    if (const auto* text = std::get_if<event::Text>(&event); text != nullptr && words.size() < longest_answer)
      words += text->text + "\n";
    if (const auto* result = std::get_if<event::Result>(&event);
        result != nullptr && !trim(result->text).empty())
      words = result->text;
  });
  return std::string{trim(words)};
}

// Models put a sentence or a code fence around an object, so this takes the one that ends last.
json::Value object_in(std::string_view text) {
  text = text.substr(0, text.rfind('}') + 1);
  std::string problem = "it holds no JSON object";
  std::size_t start = text.find('{');
  for (int tries = 0; start != std::string_view::npos && tries < most_starts; ++tries) {
    try {
      return json::parse(text.substr(start), "its object");
    } catch (const Invalid& error) {
      if (tries == 0) problem = error.what();
    }
    start = text.find('{', start + 1);
  }
  throw Invalid{problem};
}

// Models write null for a key that they have nothing to put in.
void drop_nulls(json::Value& value) {
  if (value.is_array()) std::ranges::for_each(value.get_array(), drop_nulls);
  if (!value.is_object()) return;
  json::Object kept;
  for (auto& member : value.get_object()) {
    drop_nulls(member.value());
    if (!member.value().is_null()) kept[member.key()] = std::move(member.value());
  }
  value = std::move(kept);
}

Judgement checked(Judgement judgement, int terms) {
  for (int number = 1; number <= terms; ++number) {
    if (const auto count = std::ranges::count(judgement.verdicts, number, &TermVerdict::number); count != 1)
      throw Invalid{fmt::format("it has {} for term {}", count_of(count, "verdict"), number)};
  }
  if (std::ssize(judgement.verdicts) != terms)
    throw Invalid{fmt::format("it has a verdict for a term beyond the last, which is {}", terms)};
  std::ranges::sort(judgement.verdicts, {}, &TermVerdict::number);
  return judgement;
}

Audit checked(Audit audit) {
  std::vector<Finding> sorted;
  for (const std::string& severity : names_of<Severity>()) {
    std::ranges::copy_if(audit.findings, std::back_inserter(sorted),
                         [&](const Finding& finding) { return name_of(finding.severity) == severity; });
  }
  audit.findings = std::move(sorted);
  return audit;
}

Split checked(Split split) {
  int number = 0;
  for (Part& part : split.parts) {
    ++number;
    part.title = std::string{trim(replace_all(printable(part.title), "\n", " "))};
    part.description = printable(part.description);
    if (part.title.empty()) throw Invalid{fmt::format("part {} has no title", number)};
    if (!part.after.empty() && std::ranges::max(part.after) >= number)
      throw Invalid{fmt::format("part {} comes after a part that is not listed before it", number)};
  }
  if (split.parts.size() < 2) split.parts.clear();
  return split;
}

std::string answer_in(const std::string& words, const Plan& plan) {
  if (words.empty()) throw Invalid{"it is empty"};
  const json::Value schema = schema_of(plan.kind);
  if (schema.is_null()) return json::encode(Prose{words});
  json::Value value = object_in(words);
  drop_nulls(value);
  if (const Strings errors = schema_errors(schema, value); !errors.empty())
    throw Invalid{list_some(errors, 5)};
  switch (plan.kind) {
    case SessionKind::judge: return json::encode(checked(json::to<Judgement>(value), plan.agent->terms));
    case SessionKind::audit: return json::encode(checked(json::to<Audit>(value)));
    case SessionKind::split: return json::encode(checked(json::to<Split>(value)));
    default: return json::encode(json::to<Triage>(value));
  }
}

}  // namespace

std::string answer_rules(SessionKind kind) {
  const json::Value schema = schema_of(kind);
  return "## Your answer\n\nYou can read, and you cannot change anything. Nobody can answer you. " +
         (schema.is_null()
              ? "Your last message is your whole answer.\n"
              : "Your last message is one JSON object and nothing else, which fits this schema:\n\n" +
                    json::write(schema) + "\n");
}

Reading read_answer(const RunDirectory& directory, const Plan& plan) try {
  return {{answer_in(last_words(directory), plan)}};
} catch (const Invalid& error) {
  return {{}, error.what()};
}

}  // namespace drudge
