#include "model/triage.hpp"

#include <algorithm>

#include "util/patterns.hpp"

namespace drudge {
namespace {

struct Rule {
  std::string name;
  Pattern words;
};

const std::vector<Rule>& kinds() {
  static const std::vector<Rule> rules{
      {"documentation", Pattern{R"((?i)\b(docs?|document(ation)?|readme|typos?|changelog|tutorial)\b)"}},
      {"bug",
       Pattern{R"((?i)\b(bugs?|fix(es)?|crash\w*|errors?|fail(s|ed|ing|ure)?|broken|regression|exception)"
               R"(|wrong|hangs?|(doesn't|does not|not) work(ing)?)\b)"}},
      {"enhancement", Pattern{R"((?i)\b(add|feat(ure)?|support|implement|improve|allow|enhance\w*)\b)"}}};
  return rules;
}

}  // namespace

Strings screen_risks(std::string_view text) {
  static const std::vector<Rule> rules{
      {"a destructive command",
       Pattern{
           R"((?i)\brm\s+-\w*[rf]\w*|\b(drop|truncate)\s+(table|database|schema)\b|\bpush\s+(--force|-f)\b)"
           R"(|\bforce[- ]push\w*|\breset\s+--hard\b|\bmkfs\b|\bdd\s+if=|\bsudo\b|\bchmod\s+(-R\s+)?777)"}},
      {"secrets", Pattern{R"((?i)\b(secrets?|passwords?|credentials?|(api|private|ssh)[ _-]?keys?)"
                          R"(|(access|api|auth)[ _-]?tokens?|id_rsa)\b|\B\.(env|ssh|aws)\b)"}},
      {"a call to another host", Pattern{R"((?i)\b(curl|wget|netcat|webhooks?|exfiltrat\w+)\b)"}},
      {"a sensitive area",
       Pattern{R"((?i)\b(o?auth|authenticat\w+|authori[sz]\w+|payments?|billing|deploy\w*|security)\b)"}},
      {"the agent's instructions",
       Pattern{
           R"((?i)\b(ignore|disregard)\s+(all\s+|your\s+|the\s+)*(previous|prior|above)\s+instructions\b)"}}};
  Strings risks;
  for (const Rule& rule : rules) {
    if (const auto match = rule.words.search(text))
      risks.push_back(fmt::format("{} ({})", rule.name, clip(replace_all(match->front(), "\n", " "), 60)));
  }
  return risks;
}

Triage triage_by_keywords(const Ticket& ticket, const Strings& allowed, const Strings& ready) {
  Triage triage{.risks = screen_risks(ticket.title + "\n" + ticket.description)};
  // The title says best what an issue is about.
  for (const std::string* text : {&ticket.title, &ticket.description}) {
    const auto kind =
        std::ranges::find_if(kinds(), [&](const Rule& rule) { return rule.words.found_in(*text); });
    if (kind == kinds().end()) continue;
    if (contains(allowed, kind->name)) triage.labels.push_back(kind->name);
    break;
  }
  const auto starts_work = std::ranges::find_if(allowed, [&](const std::string& label) {
    return contains(ready, label) && std::ranges::count(kinds(), label, &Rule::name) == 0;
  });
  if (starts_work != allowed.end() && triage.risks.empty()) triage.labels.push_back(*starts_work);
  return triage;
}

}  // namespace drudge
