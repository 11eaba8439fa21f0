// import
#include "commands/exporting.hpp"
#include "commands/groups.hpp"
#include "ledger/changes.hpp"
#include "ledger/events.hpp"
#include "ledger/projects.hpp"
#include "ledger/relations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "util/crypto.hpp"

namespace drudge {
namespace {

struct Arrival : TicketFile {
  fs::path path;
};

[[noreturn]] void refuse_file(const fs::path& path, const Error& error) {
  throw Error{error.kind(), fmt::format("cannot import {}: {}", path.string(), error.what()),
              Hint{error.hint()}};
}

// In the order in which the Tasks were made; those that do not say come last.
std::vector<Arrival> read_tree(const fs::path& tickets) {
  if (!fs::is_directory(tickets)) {
    throw NotFound{fmt::format("there is no directory {}", tickets.string()),
                   Hint{"give --dir the root of an export"}};
  }
  std::vector<Arrival> arrivals;
  for (const auto& entry : fs::directory_iterator{tickets}) {
    const fs::path& path = entry.path();
    if (lower(path.extension().native()) != ".md" || path.filename().native().starts_with('.')) continue;
    const std::string text = read_text_file(path, largest_ticket_file);
    try {
      arrivals.push_back({read_ticket_file(text), path});
    } catch (const Error& error) {
      refuse_file(path, error);
    }
  }
  std::ranges::sort(arrivals, {}, [](const Arrival& each) {
    return std::tuple<bool, Instant, std::int64_t, const fs::path&>{
        each.task.created_at == Instant{}, each.task.created_at, each.task.place, each.path};
  });
  return arrivals;
}

struct Imported {
  fs::path root;
  std::vector<TaskId> imported;
  // The ledger has these already. It keeps its own version of those that differ.
  std::vector<TaskId> unchanged;
  std::vector<TaskId> differing;
  // What could not be restored as it was.
  Strings notes;
};
BOOST_DESCRIBE_STRUCT(Imported, (), (root, imported, unchanged, differing, notes))

class Importer {
 public:
  Importer(Transaction& transaction, std::optional<ProjectId> here, std::vector<Arrival> arrivals)
      : transaction_{transaction},
        ledger_{transaction.ledger()},
        here_{here},
        arrivals_{std::move(arrivals)} {
    for (const ProjectRecord& project : list_projects(ledger_)) projects_[lower(project.name)] = project.id;
  }

  Imported run() {
    each_arrival(&Importer::enrol);
    each_arrival(&Importer::resolve_names);
    each_arrival(&Importer::pass_blocks_on);
    each_arrival(&Importer::add);
    each_arrival(&Importer::check_parent);
    return std::move(result_);
  }

 private:
  void each_arrival(void (Importer::*step)(Arrival&)) {
    for (Arrival& arrival : arrivals_) {
      try {
        (this->*step)(arrival);
      } catch (const Error& error) {
        refuse_file(arrival.path, error);
      }
    }
  }

  void enrol(Arrival& arrival) {
    if (const auto known = find_task(ledger_, arrival.task.id)) arrival.task.id = known->id;
    const auto [other, is_first] = by_id_.emplace(lower(arrival.task.id.text), &arrival);
    if (!is_first)
      throw Conflict{fmt::format("{} has the id {} too", other->second->path.string(), arrival.task.id)};
  }

  Arrival* arriving(const TaskId& id) const {
    const auto found = by_id_.find(lower(trim(id.text)));
    return found == by_id_.end() ? nullptr : found->second;
  }

  TaskId resolved(const TaskId& id) const {
    if (const Arrival* arrival = arriving(id)) return arrival->task.id;
    if (const auto known = find_task(ledger_, {std::string{trim(id.text)}})) return known->id;
    throw NotFound{fmt::format("it names the task {}, which is neither in the files nor in the ledger",
                               clip(id.text, 80))};
  }

  static bool add_once(std::vector<TaskId>& ids, const TaskId& id) {
    if (std::ranges::count(ids, id) > 0) return false;
    ids.push_back(id);
    return true;
  }

  void resolve_names(Arrival& arrival) {
    Task& task = arrival.task;
    for (const TaskId& id : std::exchange(task.depends_on, {})) add_once(task.depends_on, resolved(id));
    for (TaskId& id : arrival.blocks) id = resolved(id);
    if (task.parent) task.parent = resolved(*task.parent);
  }

  void pass_blocks_on(Arrival& arrival) {
    for (const TaskId& id : arrival.blocks) {
      if (Arrival* blocked = arriving(id)) add_once(blocked->task.depends_on, arrival.task.id);
    }
  }

  void check_no_cycle(const TaskId& task, const TaskId& needed) const {
    const auto chain = json::to<Strings>(json::from(dependency_chain(ledger_, needed, task)));
    if (chain.empty()) return;
    throw Conflict{fmt::format("its dependencies make the cycle {} -> {}", task, join(chain, " -> ")),
                   Hint{"remove one of them from depends_on and from blocks"}};
  }

  // Sessions and decisions are not in the files, so no imported Task may move on by itself.
  Strings fit_to_this_ledger(Arrival& arrival) const {
    Task& task = arrival.task;
    Strings notes;
    if (task.is_under_way() || task.status == Status::accepted) {
      const std::string was = task.state();
      task.move_to(task.status == Status::accepted ? Phase::awaiting_decision : Phase::stopped,
                   fmt::format("it was {} when it was exported", was));
      notes.push_back(fmt::format("{} was {}, and is now {}", task.id, was, task.state()));
    }
    if (arrival.project.empty()) return notes;
    const auto project = projects_.find(lower(arrival.project));
    task.project_id = project == projects_.end() ? here_ : project->second;
    if (project == projects_.end()) {
      notes.push_back(fmt::format("{} is in {} project, since there is none named {}", task.id,
                                  here_ ? "this" : "no", arrival.project));
    }
    return notes;
  }

  void compare(const Arrival& arrival, const Task& known) {
    const Task& task = arrival.task;
    if (task.created_at == Instant{} ? task.title != known.title : task.created_at != known.created_at) {
      throw Conflict{fmt::format("the ledger has another task with the id {}: {}", known.id, known.title),
                     Hint{"change the id in the file, or import into another ledger with --db"}};
    }
    Task same = task;
    same.created_at = known.created_at;
    same.updated_at = known.updated_at;
    if (same.place == 0) same.place = known.place;
    (json::from(same) == json::from(known) ? result_.unchanged : result_.differing).push_back(known.id);
  }

  // One Session stands for all the earlier ones, so that the Task's budgets still count them.
  void carry_spending(const Arrival& arrival) {
    Session session{arrival.spent,        {random_hex(32)}, arrival.task.id, 1,
                    SessionKind::outside, Outcome::finished};
    session.owner = "import";
    session.last_message = "What it had used before it was exported";
    session.ended_at = session.started_at = transaction_.time();
    save_session(transaction_, session);
    log_event(transaction_, "session.imported", session.task_id, {{"session", logged_fields(session)}});
  }

  void add(Arrival& arrival) {
    const Strings notes = fit_to_this_ledger(arrival);
    Task& task = arrival.task;
    if (const auto known = find_task(ledger_, task.id)) return compare(arrival, *known);
    if (const auto seeded = find_seeded_task(ledger_, task.seed_key))
      throw Conflict{fmt::format("{} has the seed key {} already", seeded->id, task.seed_key)};
    if (task.created_at == Instant{}) task.created_at = transaction_.time();
    if (task.updated_at == Instant{}) task.updated_at = task.created_at;
    for (const TaskId& needed : task.depends_on) check_no_cycle(task.id, needed);
    restore_task(transaction_, task);
    if (!arrival.changes.empty()) save_changes(transaction_, task.id, arrival.changes);
    if (arrival.spent.tokens > 0 || arrival.spent.cost_usd != Money{}) carry_spending(arrival);
    if (const auto clash = task.holds_scope ? find_scope_clash(ledger_, task.id) : std::nullopt) {
      throw Conflict{
          fmt::format("it holds a scope that {} holds too: {}", clash->holder, join(clash->keys, ", ")),
          Hint{fmt::format("finish or abort {} first", clash->holder)}};
    }
    for (const TaskId& id : arrival.blocks) {
      auto blocked = find_task(ledger_, id);
      if (!blocked || !add_once(blocked->depends_on, task.id)) continue;
      check_no_cycle(id, task.id);
      save_task(transaction_, *blocked, "task.updated");
    }
    result_.imported.push_back(task.id);
    result_.notes.insert(result_.notes.end(), notes.begin(), notes.end());
  }

  void check_parent(Arrival& arrival) {
    const auto parent = get_task(ledger_, arrival.task.id).parent;
    if (parent && get_task(ledger_, *parent).parent)
      throw Invalid{fmt::format("parents are one level deep, and its parent {} has a parent", *parent)};
  }

  Transaction& transaction_;
  const Ledger& ledger_;
  std::optional<ProjectId> here_;
  std::vector<Arrival> arrivals_;
  // By id and by name, in lower case.
  std::map<std::string, Arrival*> by_id_;
  std::map<std::string, ProjectId> projects_;
  Imported result_;
};

Imported import_tasks(Context& context, const TicketTree& given) {
  std::vector<Arrival> arrivals = read_tree(given.tickets(context));
  const auto here = context.project_id();
  Transaction transaction{context.ledger()};
  Imported result = Importer{transaction, here, std::move(arrivals)}.run();
  transaction.commit();
  result.root = given.dir;
  return result;
}

void render_imported(Page& page, const Imported& result) {
  const auto names = [](const std::vector<TaskId>& ids) {
    return list_some(json::to<Strings>(json::from(ids)));
  };
  page.line({fmt::format("Imported {} from", count_of(std::ssize(result.imported), "task")),
             {result.root.string(), Tone::strong}});
  page.fields({{"  new", names(result.imported)},
               {"  already here", names(result.unchanged)},
               {"  different here, and left so", {names(result.differing), Tone::attention}}});
  for (const std::string& note : result.notes) page.line(Cell{note + ".", Tone::attention});
}

}  // namespace

void add_importing(Commands& commands) {
  commands.push_back(define({.name = "import",
                             .help = "Add the tasks of an export that the ledger lacks: all of them, or none",
                             .effects = Effects::writes,
                             .parameters = {{"dir", "The root of the tree; drudge-export by default"}},
                             .local_only = true},
                            import_tasks, render_imported));
}

}  // namespace drudge
