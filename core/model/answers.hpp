// What each kind of pass answers. config/schemas/answers.json says the same to the agent.
#pragma once

#include "model/pass.hpp"

namespace drudge {

// Of `plan` and `ask`.
struct Prose {
  std::string text;
};
BOOST_DESCRIBE_STRUCT(Prose, (), (text))

enum class TermStatus { met, unmet, unclear };
BOOST_DESCRIBE_ENUM(TermStatus, met, unmet, unclear)

struct TermVerdict {
  // From 1.
  int number = 0;
  std::string term;
  TermStatus status = TermStatus::unclear;
  std::string reason;
};
BOOST_DESCRIBE_STRUCT(TermVerdict, (), (number, term, status, reason))

struct Judgement {
  std::string summary;
  std::vector<TermVerdict> verdicts;
};
BOOST_DESCRIBE_STRUCT(Judgement, (), (summary, verdicts))

enum class Severity { blocker, major, minor, nit, praise };
BOOST_DESCRIBE_ENUM(Severity, blocker, major, minor, nit, praise)

struct Finding {
  Severity severity = Severity::blocker;
  std::string dimension;
  std::string title;
  std::string body;
  std::string path;
  // 0 for none.
  int line = 0;
  std::string suggestion;

  bool is_serious() const { return severity <= Severity::major; }
  // "src/parser.cpp:12"; empty when it names no file.
  std::string place() const;
};
BOOST_DESCRIBE_STRUCT(Finding, (), (severity, dimension, title, body, path, line, suggestion))

enum class Recommendation { approve, request_changes, comment };
BOOST_DESCRIBE_ENUM(Recommendation, approve, request_changes, comment)

// Its findings are in order of severity.
struct Audit {
  std::string summary;
  Recommendation recommendation = Recommendation::comment;
  std::vector<Finding> findings;
};
BOOST_DESCRIBE_STRUCT(Audit, (), (summary, recommendation, findings))

struct Part {
  // Of the Task that it became.
  TaskId id;
  std::string title;
  std::string description;
  // The parts that it waits for, counted from 1. They all come before it.
  std::vector<int> after;
};
BOOST_DESCRIBE_STRUCT(Part, (), (id, title, description, after))

// With no parts, the Task is best done whole.
struct Split {
  std::vector<Part> parts;
};
BOOST_DESCRIBE_STRUCT(Split, (), (parts))

struct Triage {
  Strings labels;
  // Why a person should read the issue before an agent gets it.
  Strings risks;
};
BOOST_DESCRIBE_STRUCT(Triage, (), (labels, risks))

struct TestSign {
  std::string path;
  // Such as "removes 2 tests".
  std::string what;
};
BOOST_DESCRIBE_STRUCT(TestSign, (), (path, what))

struct TestSigns {
  std::vector<TestSign> signs;
};
BOOST_DESCRIBE_STRUCT(TestSigns, (), (signs))

// Each of these takes a pass that is done.
Audit audit_of(const Pass& pass);
std::vector<Finding> serious_findings(const Audit& audit);
// What a judge, an audit or the look at the tests has against the work, in words; empty when nothing.
std::string objection_of(const Pass& pass);
// The answer as Markdown.
std::string answer_in_words(const Pass& pass);
std::string findings_in_words(const std::vector<Finding>& findings);

}  // namespace drudge
