// Registered projects and their Drudgers.
#pragma once

#include "ledger/ledger.hpp"
#include "model/drudger.hpp"

namespace drudge {

std::vector<ProjectRecord> list_projects(const Ledger& ledger);
// Both throw NotFound.
ProjectRecord get_project(const Ledger& ledger, ProjectId id);
ProjectRecord project_named(const Ledger& ledger, std::string_view name);
std::optional<ProjectRecord> project_at(const Ledger& ledger, const fs::path& root);
// Gives the record an id if it has none.
void save_project(Transaction& transaction, ProjectRecord& project);
// Its Tasks and Drudgers must have been removed.
void remove_project(Transaction& transaction, const ProjectRecord& project);

// Of all projects, by project and slot.
std::vector<Drudger> list_drudgers(const Ledger& ledger);
std::optional<Drudger> find_drudger(const Ledger& ledger, ProjectId project, int slot);
std::optional<Drudger> drudger_occupied_by(const Ledger& ledger, const TaskId& task);
void save_drudger(Transaction& transaction, const Drudger& drudger);
void remove_drudger(Transaction& transaction, const Drudger& drudger);

}  // namespace drudge
