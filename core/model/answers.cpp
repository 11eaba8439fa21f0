#include "model/answers.hpp"

#include <algorithm>

#include "util/json_codec.hpp"

namespace drudge {
namespace {

constexpr std::size_t most_named = 3;

std::string briefly(std::string_view text) { return clip(first_line(trim(text)), 120); }

std::string list_item(const std::string& heading, std::string_view details) {
  return fmt::format("- {}{}{}", replace_all(heading, "\n", " "), trim(details).empty() ? "" : "\n  ",
                     replace_all(trim(details), "\n", "\n  "));
}

std::string paragraphs(const std::string& first, const std::string& second) {
  return std::string{trim(first + "\n\n" + second)};
}

std::string objection_to(const Judgement& judgement) {
  Strings terms;
  for (const TermVerdict& verdict : judgement.verdicts) {
    if (verdict.status != TermStatus::met)
      terms.push_back(fmt::format("\"{}\" {}", briefly(verdict.term), name_of(verdict.status)));
  }
  return terms.empty() ? "" : "the judge finds " + list_some(terms, most_named);
}

std::string objection_to(const Audit& audit) {
  Strings titles;
  for (const Finding& finding : serious_findings(audit)) titles.push_back(briefly(finding.title));
  if (!titles.empty()) {
    return fmt::format("the audit has {}: {}", count_of(std::ssize(titles), "blocking finding"),
                       list_some(titles, most_named));
  }
  return audit.recommendation == Recommendation::request_changes ? "the audit asks for changes" : "";
}

Strings in_words(const TestSigns& found) {
  Strings signs;
  signs.reserve(found.signs.size());
  for (const TestSign& sign : found.signs) signs.push_back(fmt::format("{} {}", sign.path, sign.what));
  return signs;
}

}  // namespace

std::string Finding::place() const {
  return path.empty() || line == 0 ? path : fmt::format("{}:{}", path, line);
}

Audit audit_of(const Pass& pass) { return json::decode<Audit>(pass.answer.text); }

std::vector<Finding> serious_findings(const Audit& audit) {
  std::vector<Finding> serious;
  std::ranges::copy_if(audit.findings, std::back_inserter(serious), &Finding::is_serious);
  return serious;
}

std::string objection_of(const Pass& pass) {
  if (pass.kind == SessionKind::judge) return objection_to(json::decode<Judgement>(pass.answer.text));
  if (pass.kind == SessionKind::audit) return objection_to(audit_of(pass));
  const Strings signs =
      pass.kind == SessionKind::check ? in_words(json::decode<TestSigns>(pass.answer.text)) : Strings{};
  return signs.empty() ? "" : "it weakens tests: " + list_some(signs, most_named);
}

std::string findings_in_words(const std::vector<Finding>& findings) {
  Strings items;
  for (const Finding& finding : findings) {
    const std::string place = finding.place();
    items.push_back(
        list_item(fmt::format("{} ({}): {}{}", name_of(finding.severity), finding.dimension, finding.title,
                              place.empty() ? "" : ", at " + place),
                  finding.body + (finding.suggestion.empty() ? "" : "\nSuggestion: " + finding.suggestion)));
  }
  return join(items, "\n");
}

std::string answer_in_words(const Pass& pass) {
  const json::Value answer = json::from(pass.answer);
  Strings items;
  switch (pass.kind) {
    case SessionKind::judge: {
      const auto judgement = json::to<Judgement>(answer);
      for (const TermVerdict& verdict : judgement.verdicts)
        items.push_back(list_item(name_of(verdict.status) + ": " + briefly(verdict.term), verdict.reason));
      return paragraphs(judgement.summary, join(items, "\n"));
    }
    case SessionKind::audit: {
      const Audit audit = audit_of(pass);
      return paragraphs(audit.summary, findings_in_words(audit.findings));
    }
    case SessionKind::split: {
      const auto parts = json::to<Split>(answer).parts;
      for (const Part& part : parts) {
        Strings ids;
        for (const int number : part.after) ids.push_back(parts.at(number - 1).id.text);
        items.push_back(fmt::format("- {} {}{}", part.id, part.title,
                                    ids.empty() ? "" : " (after " + join(ids, ", ") + ")"));
      }
      return items.empty() ? "It is best done whole." : join(items, "\n");
    }
    case SessionKind::triage: {
      const auto triage = json::to<Triage>(answer);
      items.push_back("- labels: " + (triage.labels.empty() ? "none" : join(triage.labels, ", ")));
      for (const std::string& risk : triage.risks) items.push_back(list_item("risk: " + risk, ""));
      return join(items, "\n");
    }
    case SessionKind::check:
      for (const std::string& sign : in_words(json::to<TestSigns>(answer)))
        items.push_back(list_item(sign, ""));
      return join(items, "\n");
    default: return json::to<Prose>(answer).text;
  }
}

}  // namespace drudge
