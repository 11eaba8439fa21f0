#include "commands/placing.hpp"

#include <algorithm>

#include "ledger/projects.hpp"
#include "util/json_codec.hpp"

namespace drudge {

void place(Caller& caller, const Spec& spec, json::Object& given, const Ledger& ledger) {
  const bool has_its_own = std::ranges::count(spec.parameters, "project", &Parameter::key) > 0;
  if (const json::Value* named = has_its_own ? nullptr : given.if_contains("project")) {
    if (!named->is_null()) json::Reader{*named, json::UnknownKeys::refuse, "project"}.read(caller.project);
    given.erase("project");
  }
  if (!caller.directory.empty()) return;
  const std::vector<ProjectRecord> projects =
      caller.project.empty() ? list_projects(ledger) : std::vector{project_named(ledger, caller.project)};
  if (projects.size() == 1 && fs::is_directory(projects.front().root))
    caller.directory = projects.front().root;
}

}  // namespace drudge
