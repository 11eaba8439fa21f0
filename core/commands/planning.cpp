// task dag, handoff and handoffs
#include "commands/groups.hpp"
#include "commands/packets.hpp"
#include "commands/staging.hpp"
#include "config/schemas.hpp"
#include "ledger/handoffs.hpp"
#include "ledger/relations.hpp"
#include "ledger/sessions.hpp"
#include "ledger/tasks.hpp"
#include "model/manifest.hpp"
#include "pipeline/leases.hpp"
#include "session/briefing.hpp"
#include "util/crypto.hpp"

namespace drudge {
namespace {

constexpr const char* no_permission = "A handoff is prepared state, not permission to execute.";

Manifest manifest_of(const Ledger& ledger, const Task& task) {
  return make_manifest(task, unmet_dependencies(ledger, task.id));
}

struct Dag : Manifest {
  ManifestSummary summary;
};
BOOST_DESCRIBE_STRUCT(Dag, (Manifest), (summary))

Dag dag(Context& context, const OneTask& given) {
  const Ledger& ledger = context.current_site().ledger;
  const Manifest manifest = manifest_of(ledger, get_task(ledger, context.task_id(given.id)));
  return {manifest, summarise(manifest)};
}

// "n01" for a step, and "prerequisites" for "T-1:prerequisites".
std::string short_name(const std::string& id) {
  return contains(id, ":") ? id.substr(id.find(':') + 1) : id.substr(0, id.find('-'));
}

void render_dag(Page& page, const Dag& result) {
  std::map<std::string, Strings> needs;
  for (const Edge& edge : result.edges) needs[edge.to].push_back(short_name(edge.from));
  std::vector<Row> rows;
  rows.reserve(result.nodes.size());
  for (const Node& node : result.nodes) {
    rows.push_back(
        {{short_name(node.id), Tone::strong},
         node.done ? Cell{"done", Tone::good} : Cell{node.id == result.next_node ? "next" : "", Tone::active},
         join(needs[node.id], ", "),
         node.title});
  }
  page.table({"STEP", "STATE", "AFTER", "TITLE"}, rows);
  page.line("");
  page.fields({{"done", fmt::format("{} of {}", result.summary.completed, result.summary.nodes)},
               {"files", join(result.summary.files, "\n")},
               {"tests", join(result.summary.tests, "\n")},
               {"no such step", {join(result.summary.unresolved, ", "), Tone::attention}}});
}

struct Hand : Budgeted {
  std::optional<fs::path> workdir;
  bool schema = false;
};
BOOST_DESCRIBE_STRUCT(Hand, (Budgeted), (workdir, schema))

struct HandoffSchema {
  TaskId task_id;
  json::Value definition;
  SchemaName schema = SchemaName::handoff;
};
BOOST_DESCRIBE_STRUCT(HandoffSchema, (), (task_id, definition, schema))

void render_schema(Page& page, const HandoffSchema& result) { page.content(schema_text(result.schema)); }

struct Handoff {
  TaskId task_id;
  json::Value sandbox;
  Manifest manifest;
  Packet packet;
  bool authorized = false;
  std::string note = no_permission;
};
BOOST_DESCRIBE_STRUCT(Handoff, (), (task_id, sandbox, manifest, packet, authorized, note))

struct Handed {
  std::string handoff_id;
  Handoff handoff;
  std::string prompt;
  std::vector<Omission> omitted_context;
  std::string note = no_permission;
};
BOOST_DESCRIBE_STRUCT(Handed, (), (handoff_id, handoff, prompt, omitted_context, note))

void render_handed(Page& page, const Handed& result) {
  const Handoff& handoff = result.handoff;
  page.line({"Recorded a handoff of", {handoff.task_id.text, Tone::strong}});
  page.fields({{"  id", result.handoff_id},
               {"  workdir", json::to<std::string>(handoff.sandbox.at("workdir"))},
               {"  steps", std::to_string(handoff.manifest.nodes.size())},
               {"  next", handoff.manifest.next_node.value_or("")},
               {"  context", count_of(std::ssize(handoff.packet.context), "blob")},
               {"  prompt", fmt::format("{} bytes", result.prompt.size())}});
  render_omitted(page, result.omitted_context);
  page.line(
      Cell{fmt::format("{} Its content is in: drudge task handoffs {} --json", result.note, handoff.task_id),
           Tone::faint});
}

Reply hand_off(Context& context, const Hand& given) {
  expire_leases(context.ledger());
  Ledger& ledger = context.current_site().ledger;
  const Task task = get_task(ledger, context.task_id(given.id));
  if (given.schema)
    return reply_with(HandoffSchema{task.id, json::parse(schema_text(SchemaName::handoff))}, render_schema);
  const Staged staged = stage_sandbox(context, task, {given.workdir});
  Packed packed = expand(ledger, task, given.max_bytes);
  Handed result{random_hex(32),
                {task.id, staged.description, manifest_of(ledger, task), std::move(packed.packet)},
                std::move(packed.prompt),
                std::move(packed.omitted)};
  Transaction transaction{ledger};
  const Sessions sessions = sessions_of(ledger, task.id);
  record_handoff(transaction, {result.handoff_id,
                               task.id,
                               sessions.empty() ? std::nullopt : std::optional{sessions.back().id},
                               transaction.time(),
                               {json::write(result.handoff.sandbox)},
                               {json::encode(result.handoff.manifest)},
                               {json::encode(result.handoff.packet)}});
  transaction.commit();
  return reply_with(std::move(result), render_handed);
}

struct ListHandoffs : OneTask, Paging {};
BOOST_DESCRIBE_STRUCT(ListHandoffs, (OneTask, Paging), ())

struct HandoffView : HandoffRecord {
  std::string created_iso;
};
BOOST_DESCRIBE_STRUCT(HandoffView, (HandoffRecord), (created_iso))

struct Handoffs : Paged {
  TaskId task_id;
  std::vector<HandoffView> handoffs;
};
BOOST_DESCRIBE_STRUCT(Handoffs, (Paged), (task_id, handoffs))

Handoffs list_handoffs(Context& context, const ListHandoffs& given) {
  Handoffs result{{}, context.task_id(given.id)};
  for (const HandoffRecord& record :
       handoffs_of(context.ledger(), result.task_id, given.after, given.rows_wanted()))
    result.handoffs.push_back({record, iso(record.created)});
  result.cut(result.handoffs, given, [](const HandoffView& handoff) { return handoff.id; });
  return result;
}

void render_handoffs(Page& page, const Handoffs& result) {
  if (result.handoffs.empty())
    return page.line(
        fmt::format("{0} has no handoffs. Prepare one with: drudge task handoff {0}", result.task_id));
  std::vector<Row> rows;
  rows.reserve(result.handoffs.size());
  for (const HandoffView& handoff : result.handoffs) {
    rows.push_back({handoff.id, local_time(handoff.created), std::to_string(handoff.packet.text.size()),
                    handoff.session_id.value_or(SessionId{}).text});
  }
  page.table({"ID", "CREATED", "BYTES", "SESSION"}, rows);
  result.render_footer(page);
}

}  // namespace

void add_planning(Commands& commands) {
  commands.push_back(define({"task dag",
                             "Show the steps in a task's description, in the order of their dependencies",
                             Effects::reads,
                             {task_argument()}},
                            dag, render_dag));
  commands.push_back(define(
      {"task handoff",
       "Prepare and record a task's sandbox, steps and packet for an outside worker",
       Effects::writes,
       {task_argument(),
        {"max_bytes", "The greatest size of the prompt, and of the packet; 12000 by default"},
        {"workdir", "The worker's directory, as an absolute path; work/ID in drudge's home by default"},
        {"schema", "Give the schema of a handoff instead"}}},
      hand_off));
  commands.push_back(define({"task handoffs", "List a task's handoffs, oldest first", Effects::reads,
                             with_paging({task_argument()})},
                            list_handoffs, render_handoffs));
}

}  // namespace drudge
