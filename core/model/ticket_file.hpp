// A Task as a Markdown file with YAML front matter, which `export` writes and `import` reads.
#pragma once

#include "model/change.hpp"
#include "model/task.hpp"
#include "model/usage.hpp"

namespace drudge {

constexpr std::size_t largest_ticket_file = 32 * MiB;

struct TicketFile {
  // Its project is named by `project`, not by its `project_id`.
  Task task;
  std::string project;
  std::vector<TaskId> blocks;
  Changes changes;
  Spend spent;
};

std::string write_ticket_file(const TicketFile& file);
// A file needs an id, and a title or an objective; times that it leaves out are zero. Throws Invalid.
TicketFile read_ticket_file(std::string_view text);

}  // namespace drudge
