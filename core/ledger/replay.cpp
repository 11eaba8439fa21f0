#include "ledger/replay.hpp"

#include "ledger/changes.hpp"
#include "ledger/events.hpp"
#include "ledger/rows.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"

namespace drudge {
namespace {

// The rows as the log has them.
struct Rebuilt {
  std::optional<json::Object> task;
  json::Object sessions;
  json::Value work = json::Array{};

  void apply(const std::string& type, const json::Object& data) {
    if (type == "task.removed") *this = {};
    if (const json::Value* changes = data.if_contains("changes")) {
      // A field that a later version added has its default until an event sets it.
      if (!task) task = json::from(Task{}).get_object();
      for (const auto& field : changes->as_object()) (*task)[field.key()] = field.value();
    }
    if (const json::Value* session = data.if_contains("session"))
      sessions[session->at("id").as_string()] = *session;
    if (const json::Value* changes = data.if_contains("work")) work = *changes;
  }

  std::optional<std::string> status() const {
    return task ? std::optional{json::to<std::string>(task->at("status"))} : std::nullopt;
  }
};

void compare(const std::string& name, const json::Value& row, const json::Value& logged,
             Strings& divergences) {
  if (row.is_object() && logged.is_object()) {
    for (const auto& field : logged.get_object()) {
      const json::Value* value = row.get_object().if_contains(field.key());
      compare(fmt::format("{}{}{}", name, name.empty() ? "" : ".", std::string_view{field.key()}),
              value != nullptr ? *value : json::Value{}, field.value(), divergences);
    }
  } else if (json::write(row) != json::write(logged)) {
    divergences.push_back(fmt::format("{} is {}, but the log gives {}", name, clip(json::write(row), 200),
                                      clip(json::write(logged), 200)));
  }
}

void compare_rows(const Ledger& ledger, const Rebuilt& rebuilt, Replay& result) try {
  const auto task = find_task(ledger, result.task_id);
  if (!task || !rebuilt.task) {
    if (task) result.divergences.emplace_back("the task has a row, but the log does not have it");
    if (rebuilt.task) result.divergences.emplace_back("the log has the task, but its row is gone");
    return;
  }
  compare("", json::from(*task), *rebuilt.task, result.divergences);
  compare("work", json::from(changes_of(ledger, task->id)), json::from(json::to<Changes>(rebuilt.work)),
          result.divergences);
  json::Object sessions;
  for (const Session& session : sessions_of(ledger, task->id)) {
    sessions[session.id.text] = logged_fields(session);
    if (!rebuilt.sessions.contains(session.id.text))
      result.divergences.push_back(fmt::format("the session {} is not in the log", session.id));
  }
  compare("sessions", sessions, rebuilt.sessions, result.divergences);
} catch (const Invalid& error) {
  result.divergences.emplace_back(error.what());
}

std::string detail_of(const std::string& type, const json::Object& data) {
  if (type == "task.created") return "scope=" + join(json::to<Strings>(data.at("changes").at("scope")), ",");
  Strings parts;
  for (const char* key : {"kind", "outcome", "owner", "actor", "category"}) {
    const json::Value* value = data.if_contains(key);
    if (value != nullptr && value->is_string())
      parts.push_back(fmt::format("{}={}", key, std::string_view{value->get_string()}));
  }
  return join(parts, " ");
}

}  // namespace

Replay replay(const Ledger& ledger, const TaskId& task) {
  const Snapshot snapshot{ledger};
  Replay result{task};
  Rebuilt rebuilt;
  for (const Event& event : events_after(ledger, 0, -1, task)) {
    const json::Object data = json::parse(event.data.text, "an event").as_object();
    const auto before = rebuilt.status();
    rebuilt.apply(event.type, data);
    result.task_id = *event.task_id;
    result.steps.push_back({event.seq, event.type, rebuilt.status().value_or(""), rebuilt.status() != before,
                            detail_of(event.type, data)});
  }
  for (const std::string& status :
       rows::column<std::string>(ledger, "SELECT status FROM tasks WHERE id = ?", task))
    result.current_station = status;
  if (result.steps.empty() && !result.current_station) get_task(ledger, task);
  result.event_count = std::ssize(result.steps);
  result.reconstructed_station = rebuilt.status();
  compare_rows(ledger, rebuilt, result);
  result.consistent = result.divergences.empty();
  return result;
}

std::vector<TaskId> tasks_to_replay(const Ledger& ledger) {
  return rows::column<TaskId>(
      ledger, "SELECT id FROM tasks UNION SELECT DISTINCT task_id FROM events WHERE task_id IS NOT NULL");
}

}  // namespace drudge
