#include "pipeline/adrs.hpp"

#include <algorithm>

#include "ledger/changes.hpp"
#include "ledger/forge_links.hpp"
#include "ledger/passes.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/advance.hpp"
#include "pipeline/review.hpp"
#include "session/owed_pass.hpp"
#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_adr_title = 200;

std::vector<Adr> added_adrs(const Project& project, const Changes& changes) {
  static const Pattern added_file{R"(^:\d+ 100\d+ \w+ (\w+) )"};
  std::vector<Adr> found;
  for (const Change& change : changes) {
    if (!change.has_work() || project.settings.adr.paths.empty()) continue;
    Strings arguments{"diff-tree",      "-r", "-z", "--no-renames", "--diff-filter=A", change.base.text,
                      change.head.text, "--"};
    for (const std::string& pattern : project.settings.adr.paths) arguments.push_back(":(glob)" + pattern);
    const Strings fields = project.git(change.repository).fields(arguments);
    for (std::size_t i = 0; i + 1 < fields.size(); i += 2) {
      if (const auto parts = added_file.search(fields[i]))
        found.push_back({0, change.task_id, change.repository, to_utf8(fields[i + 1]), (*parts)[1]});
    }
  }
  return found;
}

std::string title_of(const Adr& adr, const std::string& text) {
  static const Pattern heading{
      R"((?m)^\x{FEFF}?#[ \t]+(\S.*?)[ \t#\r]*$|^\x{FEFF}?(\S.*?)[ \t\r]*\n=+[ \t\r]*$)"};
  static const Pattern front_matter{R"((?s)^\x{FEFF}?---\r?\n.*?\n---\r?\n)"};
  const auto parts = heading.search(front_matter.replace(text, ""));
  return clip(printable(parts ? (*parts)[1] + (*parts)[2] : fs::path{adr.path}.stem().string()),
              longest_adr_title);
}

std::vector<Adr> missing_from(std::vector<Adr> adrs, const std::vector<Adr>& others) {
  std::erase_if(adrs, [&](const Adr& adr) {
    return std::ranges::any_of(others, [&](const Adr& other) {
      return other.repository == adr.repository && other.path == adr.path && other.blob == adr.blob;
    });
  });
  return adrs;
}

std::string gate_objection(const Ledger& ledger, const Settings& settings, const TaskId& task) {
  for (const Adr& adr : settings.adr.gate ? list_adrs(ledger, {.task = task}) : std::vector<Adr>{}) {
    if (adr.state == AdrState::approved) continue;
    return fmt::format(
        "its ADR {0}, {1}, {2}; read it with drudge adr show {0}, then run: drudge adr approve {0}", adr.id,
        clip(first_line(adr.path), longest_adr_title),
        adr.state == AdrState::rejected ? "was rejected" : "waits for review");
  }
  return {};
}

// Under the gate, the rejections that its agent has yet to hear of. No agent works in a fork.
std::vector<Adr> owed_rejections(const Ledger& ledger, const Settings& settings, const TaskId& task) {
  if (!settings.adr.gate || std::ranges::any_of(pulls_of(ledger, task), &PullLink::from_fork)) return {};
  std::vector<Adr> rejected = list_adrs(ledger, {.task = task, .state = AdrState::rejected});
  std::erase_if(rejected, [](const Adr& adr) { return adr.sent_back; });
  return rejected;
}

void send_back_for(Transaction& transaction, Task& task, Adr adr) {
  Order& order = task.order ? *task.order : task.order.emplace(Order{SessionKind::feedback});
  // The agent chose the name, so it is quoted and cut.
  const std::string name =
      json::write(json::Value(clip(below(adr.repository, adr.path).native(), longest_adr_title)));
  order.problem +=
      fmt::format("{}the decision in {} is rejected, and must change or go, with the work that rests on it",
                  order.problem.empty() ? "" : "; and ", name);
  if (!adr.reason.empty()) order.message += (order.message.empty() ? "" : "\n\n") + adr.reason;
  task.attempts = task.stagnant = 0;
  task.move_to(Phase::queued, fmt::format("its ADR {} was rejected", adr.id));
  record_decision(transaction, task, changes_of(transaction.ledger(), task.id),
                  {.decision = Verdict::retry, .actor = adr.actor, .reason = adr.reason});
  adr.sent_back = true;
  save_adr(transaction, adr);
}

// Where a standing decision may apply, the Task goes back to the step that offers it.
void go_on(Transaction& transaction, Task& task, const Settings& settings) {
  if (std::string objection = gate_objection(transaction.ledger(), settings, task.id); !objection.empty()) {
    task.reason = std::move(objection);
  } else if (!settings.forge.is_local()) {
    task.move_to(Phase::ci_running, "its ADRs are approved");
  } else {
    task.move_to(settings.merge.policy == MergePolicy::auto_ ? Phase::verifying : Phase::awaiting_decision,
                 "its ADRs are approved");
  }
  if (task.phase == Phase::awaiting_decision)
    tell_objections(passes_of(transaction.ledger(), task.id), task,
                    changes_of(transaction.ledger(), task.id));
  save_task(transaction, task, "task.review");
}

}  // namespace

std::string review_adrs(Site& site, const Project& project, const Task& task, const Changes& changes) {
  const std::vector<Adr> known = list_adrs(site.ledger, {.task = task.id});
  const std::vector<Adr> present = added_adrs(project, changes);
  const std::vector<Adr> gone = missing_from(known, present);
  std::vector<std::pair<Adr, std::string>> fresh;
  for (Adr& adr : missing_from(present, known)) {
    std::string text = mask_secrets(
        clip(to_utf8(project.git(adr.repository).run({"cat-file", "blob", adr.blob})), longest_description));
    adr.title = title_of(adr, text);
    fresh.emplace_back(std::move(adr), std::move(text));
  }
  if (!gone.empty() || !fresh.empty()) {
    Transaction transaction{site.ledger};
    for (const Adr& adr : gone) withdraw_adr(transaction, adr);
    for (const auto& [adr, text] : fresh) add_adr(transaction, adr, text);
    transaction.commit();
  }
  return gate_objection(site.ledger, project.settings, task.id);
}

bool send_back_for_adrs(Ledger& ledger, const Settings& settings, Task& task) {
  const std::vector<Adr> rejected = owed_rejections(ledger, settings, task.id);
  if (rejected.empty()) return false;
  Transaction transaction{ledger};
  for (const Adr& adr : rejected) send_back_for(transaction, task, adr);
  transaction.commit();
  return true;
}

void check_adr_gate(Site& site, const Task& task, const Changes& changes) {
  if (changes.empty()) return;
  const std::string objection = review_adrs(site, project_of(site, task), task, changes);
  if (!objection.empty()) throw Conflict{fmt::format("cannot accept {}: {}", task.id, objection)};
}

void decide_adr(Site& site, std::int64_t id, AdrState verdict, const std::string& actor,
                const std::string& reason) {
  const TaskId task_id = get_adr(site.ledger, id).task_id;
  const TaskLock lock{site.ledger, task_id};
  Task task = settle(site, lock, task_id);
  const Settings settings = project_of(site, task).settings;
  Adr adr = get_adr(site.ledger, id);
  if (adr.state == verdict && verdict == AdrState::approved) return;
  if (settings.adr.gate && verdict == AdrState::rejected && task.status == Status::accepted) {
    throw Conflict{fmt::format("cannot reject ADR {}: {} is accepted already", id, task.id),
                   Hint{fmt::format("to keep it from merging, run: drudge task take {}", task.id)}};
  }
  Transaction transaction{site.ledger};
  adr.state = verdict;
  adr.actor = actor;
  adr.reason = reason;
  adr.decided = transaction.time();
  adr.sent_back = false;
  save_adr(transaction, adr);
  if (task.status == Status::review || (task.status == Status::ready && task.order)) {
    for (Adr& rejected : owed_rejections(site.ledger, settings, task.id))
      send_back_for(transaction, task, std::move(rejected));
  }
  if (settings.adr.gate && task.phase == Phase::awaiting_decision) {
    go_on(transaction, task, settings);
  }
  transaction.commit();
}

}  // namespace drudge
