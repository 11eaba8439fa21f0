// export
#include "commands/exporting.hpp"

#include <set>

#include "commands/groups.hpp"
#include "ledger/changes.hpp"
#include "ledger/listing.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"

namespace drudge {
namespace {

struct IndexEntry {
  std::string title;
  Status status{};
  TaskKind kind{};
  std::string priority;
  std::string file;
};
BOOST_DESCRIBE_STRUCT(IndexEntry, (), (title, status, kind, priority, file))

using Index = std::map<std::string, IndexEntry>;

// Only what an earlier export wrote is ever removed, and its index says what that is.
std::set<std::string> files_written_before(const fs::path& index) {
  if (!fs::exists(index)) return {};
  std::set<std::string> files;
  try {
    for (const auto& [id, entry] :
         json::to<Index>(json::parse(read_text_file(index, SIZE_MAX), "it"), json::UnknownKeys::refuse)) {
      check_task_id({id});
      files.insert(id + ".md");
    }
  } catch (const Invalid& error) {
    throw Invalid{fmt::format("cannot replace {}, which is not the index of an export: {}", index.string(),
                              error.what()),
                  Hint{"move it away, or choose another --dir"}};
  }
  return files;
}

TicketFile ticket_file_of(const Ledger& ledger, const Task& task) {
  return {task, task.project_id ? get_project(ledger, *task.project_id).name : "",
          dependants_of(ledger, task.id), changes_of(ledger, task.id),
          total_spend(sessions_of(ledger, task.id))};
}

struct Exported {
  fs::path root;
  fs::path index;
  Strings written;
  // The files of Tasks that have gone since the last export.
  Strings removed;
};
BOOST_DESCRIBE_STRUCT(Exported, (), (root, index, written, removed))

Exported export_tasks(Context& context, const TicketTree& given) {
  const fs::path tickets = given.tickets(context);
  const fs::path index_file = given.root(context) / "index.json";
  for (const fs::path& directory : {given.root(context), tickets}) {
    if (fs::exists(directory) && !fs::is_directory(directory))
      throw Invalid{fmt::format("cannot write into {}: it is not a directory", directory.string())};
  }
  std::set<std::string> stale = files_written_before(index_file);
  const Ledger& ledger = context.current_site().ledger;
  const Snapshot snapshot{ledger};
  const std::vector<TaskLine> tasks = list_tasks(ledger, {});
  fs::create_directories(tickets);
  Exported result{given.dir, given.dir / "index.json"};
  Index index;
  for (const TaskLine& line : tasks) {
    const Task task = get_task(ledger, line.id);
    const std::string name = task.id.text + ".md";
    const std::string text = write_ticket_file(ticket_file_of(ledger, task));
    if (!fs::exists(tickets / name) || read_file(tickets / name) != text) replace_file(tickets / name, text);
    index[task.id.text] = {task.title, task.status, task.kind, std::to_string(task.priority), name};
    stale.erase(name);
    result.written.push_back(name);
  }
  for (const std::string& name : stale) {
    if (fs::remove(tickets / name)) result.removed.push_back(name);
  }
  replace_file(index_file, json::write(json::from(index), json::Layout::indented) + "\n");
  return result;
}

void render_exported(Page& page, const Exported& result) {
  page.line({fmt::format("Exported {} to", count_of(std::ssize(result.written), "task")),
             {result.root.string(), Tone::strong}});
  if (!result.removed.empty())
    page.line("Removed the files of tasks that have gone: " + list_some(result.removed));
}

}  // namespace

void add_exporting(Commands& commands) {
  commands.push_back(define({.name = "export",
                             .help = "Write every task in the ledger to a tree of Markdown files",
                             .parameters = {{"dir", "The root of the tree; drudge-export by default"}},
                             .local_only = true},
                            export_tasks, render_exported));
}

}  // namespace drudge
