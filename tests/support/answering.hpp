// An agent for the tests of passes, which gives the answers that a test has laid out for it.
#pragma once

#include "support/scheduling.hpp"

namespace drudge::testing {

// Each run of a pass prints the next answer for its kind, and the last one ever after. Other kinds do `work`.
inline std::string answering(const std::string& work) {
  return R"sh(answers="$SCRATCH/answers-$DRUDGE_SESSION_KIND"
if [ -d "$answers" ]; then
  next=$(ls "$answers" | head -1)
  cp "$answers/$next" "$SCRATCH/answer-$DRUDGE_SESSION_ID"
  [ "$(ls "$answers" | wc -l)" = 1 ] || rm "$answers/$next"
  . "$SCRATCH/answer-$DRUDGE_SESSION_ID"
  exit
fi
)sh" + work;
}

// Each is a shell script, such as `prints` makes.
inline void lay_out(const World& world, const std::string& kind, const Strings& scripts) {
  const fs::path folder = world.scratch() / ("answers-" + kind);
  fs::remove_all(folder);
  fs::create_directories(folder);
  int number = 0;
  for (const std::string& script : scripts) write_file(folder / std::to_string(++number), script);
}

inline const std::string approval = R"({"summary": "Sound.", "recommendation": "approve", "findings": []})";
inline const std::string blocker =
    R"({"summary": "Unsafe.", "recommendation": "request_changes", "findings": [)"
    R"({"severity": "nit", "dimension": "maintainability", "title": "Long name", "body": "", "path": null},)"
    R"({"severity": "blocker", "dimension": "security", "title": "Shell injection", "body": "Ask @everyone.",)"
    R"( "path": "run.sh", "line": 3}]})";

// A judge's answer, with a status for each term.
inline std::string verdicts(const Strings& statuses) {
  Strings items;
  for (const std::string& status : statuses)
    items.push_back(
        fmt::format(R"({{"number": {}, "status": "{}", "reason": "Read."}})", items.size() + 1, status));
  return fmt::format(R"({{"summary": "Judged.", "verdicts": [{}]}})", join(items, ", "));
}

}  // namespace drudge::testing
