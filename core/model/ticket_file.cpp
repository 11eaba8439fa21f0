#include "model/ticket_file.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "util/json_codec.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

// The keys of the front matter, in their order. The body holds the description and the criteria.
const Strings ticket_keys{"id",           "title",      "status",     "priority",   "kind",  "scope",
                          "token_budget", "tags",       "depends_on", "blocks",     "owner", "seed_key",
                          "created_at",   "updated_at", "objective",  "acceptance", "phase", "reason",
                          "project",      "parent",     "ticket",     "repos",      "base",  "agent",
                          "model",        "place",      "work"};
const Strings list_keys{"scope", "tags", "depends_on", "blocks", "repos"};
const Strings number_keys{"priority", "token_budget", "place"};

// How far the work has come. No person writes it, so it is one line of JSON.
struct Work {
  int attempts = 0;
  int stagnant = 0;
  bool holds_scope = false;
  std::string summary;
  std::optional<Order> order;
  std::optional<Conversation> conversation;
  Changes changes;
  Spend spent;
};
BOOST_DESCRIBE_STRUCT(Work, (),
                      (attempts, stagnant, holds_scope, summary, order, conversation, changes, spent))

bool is_heading(std::string_view line, std::string_view name) {
  return line.starts_with("## ") && lower(trim(line.substr(3))) == name;
}

bool is_criteria_heading(const std::string& line) { return is_heading(line, "acceptance criteria"); }

std::string yaml_text(const json::Value& value) {
  static const Pattern plain{R"(^\pL(?:[\pL\pN_ ./-]*[\pL\pN_./-])?$)"};
  static const Pattern keyword{"(?i)^(?:null|true|false|yes|no|on|off|y|n)$"};
  if (value.is_array()) {
    Strings items;
    std::ranges::transform(value.get_array(), std::back_inserter(items), yaml_text);
    return fmt::format("[{}]", join(items, ", "));
  }
  const bool is_plain =
      value.is_string() && plain.found_in(value.get_string()) && !keyword.found_in(value.get_string());
  return is_plain ? std::string{value.get_string()} : json::write(value);
}

Instant read_time(std::string_view key, const json::Value& value) {
  using namespace std::chrono;
  static const Pattern shape{
      R"((?i)^(\d{4})-(\d\d)-(\d\d)[T ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:\.(\d+))?)"
      R"( ?(?:Z|([+-])(\d\d):?(\d\d))$)"};
  const auto parts = shape.search(trim(value.get_string()));
  const auto number = [&](std::size_t group) { return std::stoi("0" + (*parts)[group]); };
  const auto date = parts ? year{number(1)} / number(2) / number(3) : year{0} / 0 / 0;
  if (!date.ok()) {
    throw Invalid{fmt::format("{} is not a time with a zone: {}", key, clip(value.get_string(), 80)),
                  Hint{"write it like 2026-10-22T08:03:21Z"}};
  }
  const minutes zone = (hours{number(9)} + minutes{number(10)}) * ((*parts)[8] == "-" ? -1 : 1);
  return sys_days{date} + hours{number(4)} + minutes{number(5)} + seconds{number(6)} +
         Duration{std::stoi(((*parts)[7] + "000").substr(0, 3))} - zone;
}

json::Value read_value(const std::string& key, const YAML::Node& node) {
  const auto text_of = [&](const YAML::Node& item) {
    if (!item.IsScalar())
      throw Invalid{
          fmt::format("{} must be {}", key, contains(list_keys, key) ? "a list of texts" : "one value"),
          Hint{"put text with special characters in double quotes"}};
    return item.Scalar();
  };
  if (contains(list_keys, key)) {
    if (!node.IsSequence()) return json::from(split(text_of(node), ','));
    json::Array items;
    for (const YAML::Node& item : node) items.emplace_back(text_of(item));
    return items;
  }
  const std::string text = text_of(node);
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool is_number =
      contains(number_keys, key) && error == std::errc{} && end == text.data() + text.size();
  return is_number ? json::Value(number) : json::Value(text);
}

// Keys with no value are left out.
json::Object read_front_matter(const std::string& text) try {
  const YAML::Node map = YAML::Load(text);
  if (!map.IsMap()) throw Invalid{"its front matter is not lines of KEY: VALUE"};
  json::Object fields;
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const std::string key = lower(entry.first.Scalar());
    if (!contains(ticket_keys, key)) {
      const auto close = nearest(key, ticket_keys);
      throw Invalid{
          fmt::format("line {}: a ticket has no key {}", entry.first.Mark().line + 1, clip(key, 80)),
          Hint{close ? fmt::format("did you mean {}?", *close) : "choose among: " + join(ticket_keys, ", ")}};
    }
    if (!seen.insert(key).second)
      throw Invalid{fmt::format("line {}: {} is given twice", entry.first.Mark().line + 1, key)};
    if (entry.second.IsNull() || (entry.second.IsScalar() && entry.second.Scalar().empty())) continue;
    fields[key] = read_value(key, entry.second);
  }
  return fields;
} catch (const YAML::Exception& error) {
  throw Invalid{fmt::format("line {}: this is not valid YAML: {}", error.mark.line + 1, error.msg),
                Hint{"put text with special characters in double quotes"}};
}

// The criteria are the last section, if that holds nothing but a list. All else is the description, to the
// byte.
void read_body(Strings body, Task& task) {
  static const Pattern item{R"(^\s*[-*+]\s+(?:\[[ xX]\]\s+)?(.*)$)"};
  const auto is_blank = [](const std::string& line) { return trim(line).empty(); };
  const auto criteria = std::find_if(body.rbegin(), body.rend(), is_criteria_heading).base();
  if (criteria != body.begin() && std::all_of(criteria, body.end(), [&](const std::string& line) {
        return is_blank(line) || item.found_in(line);
      })) {
    for (auto line = criteria; line != body.end(); ++line) {
      if (const auto match = item.search(*line)) task.acceptance_criteria.push_back((*match)[1]);
    }
    body.erase(criteria - 1, body.end());
    if (!body.empty() && is_blank(body.back())) body.pop_back();
  }
  auto first = std::ranges::find_if_not(body, is_blank);
  if (first != body.end() && is_heading(*first, "description")) {
    ++first;
    if (first != body.end() && is_blank(*first)) ++first;
  }
  task.description = join({first, body.end()}, "\n");
}

// A file that gives only one of the status and the phase gets the other.
void settle_phase(Task& task, bool has_status) {
  if (!has_status) task.status = status_of(task.phase);
  if (task.phase && status_of(task.phase) != task.status) {
    throw Invalid{fmt::format("the phase {} does not belong to the status {}", name_of(*task.phase),
                              name_of(task.status)),
                  Hint{"remove the line with the phase"}};
  }
  for (const Phase usual : {Phase::queued, Phase::working, Phase::awaiting_decision, Phase::merging,
                            Phase::accepted, Phase::stopped, Phase::aborted}) {
    if (!task.phase && status_of(usual) == task.status) task.phase = usual;
  }
  // Why a Task waits is computed, never stored.
  if (task.status == Status::ready) task.phase = Phase::queued;
}

// These values become arguments of git.
void check_change(const Change& change) {
  static const Pattern commit{"^(?:[0-9a-f]{40}|[0-9a-f]{64})?$"};
  static const Pattern branch{R"(^[^\s:~^-][^\s:~^]*$)"};
  const bool has_commits =
      std::ranges::all_of(std::array{change.base, change.head, change.parked, change.verified, change.onto,
                                     change.candidate, change.merged, change.stacked_on, change.pushed},
                          [](const Commit& id) { return commit.found_in(id.text); });
  if (!has_commits || !branch.found_in(change.branch) || !branch.found_in(change.base_branch) ||
      !stays_inside(change.repository) || (!change.remote.empty() && !branch.found_in(change.remote)))
    throw Invalid{"work.changes names a commit, a branch or a repository wrongly",
                  Hint{"export the task again"}};
}

void read_work(std::string_view text, TicketFile& file) {
  Work work = json::to<Work>(json::parse(text, "the value of work"), json::UnknownKeys::refuse);
  Task& task = file.task;
  task.attempts = work.attempts;
  task.stagnant = work.stagnant;
  task.holds_scope = work.holds_scope && task.is_open() && task.status != Status::inbox;
  task.summary = std::move(work.summary);
  task.order = std::move(work.order);
  task.conversation = std::move(work.conversation);
  if (work.spent.tokens < 0 || work.spent.cost_usd < Money{}) throw Invalid{"work.spent cannot be negative"};
  file.spent = work.spent;
  file.changes = std::move(work.changes);
  for (Change& change : file.changes) {
    check_change(change);
    change.task_id = task.id;
  }
}

}  // namespace

std::string write_ticket_file(const TicketFile& file) {
  const Task& task = file.task;
  json::Object fields = json::from(task).get_object();
  fields["blocks"] = json::from(file.blocks);
  fields["project"] = file.project;
  fields["created_at"] = iso(task.created_at);
  fields["updated_at"] = iso(task.updated_at);
  std::string text = "---\n";
  for (const std::string& key : ticket_keys) {
    if (const json::Value* value = fields.if_contains(key))
      text += fmt::format("{}: {}\n", key, yaml_text(*value));
  }
  const std::string work = json::encode(Work{task.attempts, task.stagnant, task.holds_scope, task.summary,
                                             task.order, task.conversation, file.changes, file.spent});
  if (work != json::encode(Work{})) text += fmt::format("work: '{}'\n", replace_all(work, "'", "''"));
  text += "---\n";
  if (!task.description.empty()) text += fmt::format("\n## Description\n\n{}\n", task.description);
  // An empty section keeps one in the description from being read as the Task's criteria.
  if (!task.acceptance_criteria.empty() || std::ranges::any_of(lines(task.description), is_criteria_heading))
    text += "\n## Acceptance Criteria\n\n";
  for (const std::string& criterion : task.acceptance_criteria) text += fmt::format("- [ ] {}\n", criterion);
  return text;
}

TicketFile read_ticket_file(std::string_view text) {
  constexpr std::int64_t farthest_place = std::int64_t{1} << 53;
  constexpr std::size_t title_from_objective = 120;
  const Strings all = lines(text);
  const auto is_rule = [](const std::string& line) { return line.starts_with("---") && trim(line) == "---"; };
  const auto opening = std::ranges::find_if(all, [](const std::string& line) { return !trim(line).empty(); });
  const auto closing =
      opening == all.end() || !is_rule(*opening) ? all.end() : std::find_if(opening + 1, all.end(), is_rule);
  if (closing == all.end())
    throw Invalid{"it does not begin with front matter between two lines of ---",
                  Hint{"move a file that is no ticket elsewhere"}};

  json::Object fields = read_front_matter(join({all.begin(), closing}, "\n") + "\n");
  TicketFile file;
  Task& task = file.task;
  for (const char* key : {"created_at", "updated_at"}) {
    if (json::Value* time = fields.if_contains(key)) *time = json::from(read_time(key, *time));
  }
  task = json::to<Task>(fields);
  if (task.id.empty()) throw Invalid{"it has no id"};
  check_task_id(task.id);
  if (task.place < -farthest_place || task.place > farthest_place) throw Invalid{"place is out of range"};
  read_body({closing + 1, all.end()}, task);
  if (task.title.empty()) task.title = clip(first_line(trim(task.objective)), title_from_objective);
  tidy_ticket(task);
  if (task.scope.empty()) task.scope = {task.id.text};
  settle_phase(task, fields.contains("status"));
  if (const json::Value* project = fields.if_contains("project")) file.project = project->get_string();
  if (const json::Value* blocks = fields.if_contains("blocks"))
    file.blocks = json::to<std::vector<TaskId>>(*blocks);
  if (const json::Value* work = fields.if_contains("work")) read_work(work->get_string(), file);
  return file;
}

}  // namespace drudge
