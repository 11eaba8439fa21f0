// context add and list; task pack and expand
#include "commands/packets.hpp"

#include "commands/groups.hpp"
#include "ledger/contexts.hpp"
#include "ledger/tasks.hpp"
#include "pipeline/leases.hpp"
#include "session/briefing.hpp"
#include "util/crypto.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::size_t bytes_per_token = 4;

std::string short_hash(const std::string& hash) { return hash.substr(0, 12); }

struct Attach : OneTask {
  std::optional<std::string> text;
  std::string source_label = "cli";
  int priority = 0;
  std::optional<std::int64_t> ttl;
};
BOOST_DESCRIBE_STRUCT(Attach, (OneTask), (text, source_label, priority, ttl))

struct Attached : ContextEntry {
  TaskId task_id;
};
BOOST_DESCRIBE_STRUCT(Attached, (ContextEntry), (task_id))

Attached attach(Context& context, const Attach& given) {
  if (!given.text)
    throw Invalid{"context add needs --file or --text", Hint{"run: drudge context add --help"}};
  if (given.text->size() > largest_context)
    throw Invalid{fmt::format("the context is over the limit of {}", format_size(largest_context))};
  const std::string body = mask_known_secrets(saved_text(*given.text, "the context"));
  if (trim(body).empty()) throw Invalid{"the context is empty"};
  const std::string source = mask_known_secrets(trim(given.source_label));
  if (source.empty() || source.size() > longest_title || contains(source, "\n"))
    throw Invalid{fmt::format("the source label must be one line of at most {}", format_size(longest_title))};
  Attached result{{sha256(body), source, given.priority, body.size()}};
  Transaction transaction{context.ledger()};
  result.task_id = context.task_id(given.id);
  if (given.ttl) result.expires = expiry_after(transaction.time(), *given.ttl);
  attach_context(transaction, result.task_id, result, body);
  transaction.commit();
  return result;
}

void render_attached(Page& page, const Attached& result) {
  page.line({"Attached",
             {result.source, Tone::strong},
             fmt::format("to {}: {} bytes, {}{}.", result.task_id, result.bytes, short_hash(result.hash),
                         result.expires ? ", until " + local_time(*result.expires) : "")});
}

struct ListEntries : OneTask, Paging {};
BOOST_DESCRIBE_STRUCT(ListEntries, (OneTask, Paging), ())

struct EntryView : ContextEntry {
  bool expired = false;
};
BOOST_DESCRIBE_STRUCT(EntryView, (ContextEntry), (expired))

struct Entries : Paged {
  TaskId task_id;
  std::vector<EntryView> entries;
};
BOOST_DESCRIBE_STRUCT(Entries, (Paged), (task_id, entries))

Entries list_entries(Context& context, const ListEntries& given) {
  Entries result{{}, context.task_id(given.id)};
  for (const ContextEntry& entry : context_of(context.ledger(), result.task_id))
    result.entries.push_back({entry, entry.has_expired(now())});
  page_in_memory(result.entries, given, result, [](const EntryView& entry) { return entry.hash; });
  return result;
}

void render_entries(Page& page, const Entries& result) {
  if (result.entries.empty()) {
    return page.line(fmt::format("{0} has no context. Attach some with: drudge context add {0} --file PATH",
                                 result.task_id));
  }
  std::vector<Row> rows;
  rows.reserve(result.entries.size());
  for (const EntryView& entry : result.entries) {
    rows.push_back({short_hash(entry.hash), std::to_string(entry.priority), std::to_string(entry.bytes),
                    entry.expired ? Cell{"expired", Tone::attention}
                                  : Cell{entry.expires ? local_time(*entry.expires) : "never"},
                    entry.source});
  }
  page.table({"HASH", "PRI", "BYTES", "EXPIRES", "SOURCE"}, rows);
  result.render_footer(page);
}

struct Pack : Budgeted {
  bool packet_only = false;
};
BOOST_DESCRIBE_STRUCT(Pack, (Budgeted), (packet_only))

struct BarePacket {
  Packet packet;
  std::size_t packet_bytes = 0;
};
BOOST_DESCRIBE_STRUCT(BarePacket, (), (packet, packet_bytes))

struct PacketReport : BarePacket {
  std::vector<Omission> omitted;
  std::size_t token_estimate = 0;
  // Only a model's own tokenizer could give it.
  std::optional<int> token_count;
  std::string note = "Byte budget is exact; model tokenizer usage is unknown.";
};
BOOST_DESCRIBE_STRUCT(PacketReport, (BarePacket), (omitted, token_estimate, token_count, note))

void render_bare_packet(Page& page, const BarePacket& result) { page.content(json::encode(result.packet)); }

void render_packet(Page& page, const PacketReport& result) {
  const Packet& packet = result.packet;
  Strings blobs;
  for (const Blob& blob : packet.context)
    blobs.push_back(fmt::format("{} ({} bytes)", blob.source, blob.body.size()));
  page.line({{packet.task_id.text, Tone::strong}, packet.title});
  page.fields(
      {{"  size", fmt::format("{} bytes, about {} tokens", result.packet_bytes, result.token_estimate)},
       {"  scope", join(packet.scope, ", ")},
       {"  checkpoint", packet.checkpoint ? first_line(packet.checkpoint->summary) : ""},
       {"  context", join(blobs, "\n")}});
  render_omitted(page, result.omitted);
  page.line(Cell{"Print the packet itself with --packet-only or --json.", Tone::faint});
}

Reply pack_task(Context& context, const Pack& given) {
  expire_leases(context.ledger());
  const Ledger& ledger = context.current_site().ledger;
  Packed packed = pack(ledger, get_task(ledger, context.task_id(given.id)), given.max_bytes);
  const std::size_t bytes = packet_bytes(packed.packet);
  BarePacket bare{std::move(packed.packet), bytes};
  if (given.packet_only) return reply_with(std::move(bare), render_bare_packet);
  return reply_with(PacketReport{std::move(bare), std::move(packed.omitted), bytes / bytes_per_token},
                    render_packet);
}

struct Expand : Budgeted {
  bool prompt = false;
};
BOOST_DESCRIBE_STRUCT(Expand, (Budgeted), (prompt))

struct BarePrompt {
  std::string prompt;
};
BOOST_DESCRIBE_STRUCT(BarePrompt, (), (prompt))

struct Expansion : BarePrompt {
  TaskId task_id;
  std::size_t prompt_bytes = 0;
  std::size_t packet_bytes = 0;
  std::size_t token_estimate = 0;
  std::vector<Omission> omitted;
  std::string note = "Token counts are character-based estimates, not provider metering.";
};
BOOST_DESCRIBE_STRUCT(Expansion, (BarePrompt),
                      (task_id, prompt_bytes, packet_bytes, token_estimate, omitted, note))

void render_prompt(Page& page, const BarePrompt& result) { page.content(result.prompt); }

void render_expansion(Page& page, const Expansion& result) {
  page.content(result.prompt + "\n");
  page.line(Cell{fmt::format("{} bytes, about {} tokens.", result.prompt_bytes, result.token_estimate),
                 Tone::faint});
  render_omitted(page, result.omitted);
}

Reply expand_task(Context& context, const Expand& given) {
  expire_leases(context.ledger());
  const Ledger& ledger = context.current_site().ledger;
  const Packed packed = expand(ledger, get_task(ledger, context.task_id(given.id)), given.max_bytes);
  if (given.prompt) return reply_with(BarePrompt{packed.prompt}, render_prompt);
  const auto characters = static_cast<std::size_t>(
      std::ranges::count_if(packed.prompt, [](char byte) { return (byte & 0xC0) != 0x80; }));
  return reply_with(Expansion{{packed.prompt},
                              packed.packet.task_id,
                              packed.prompt.size(),
                              packet_bytes(packed.packet),
                              (characters + bytes_per_token - 1) / bytes_per_token,
                              packed.omitted},
                    render_expansion);
}

}  // namespace

Instant expiry_after(Instant time, std::int64_t ttl) {
  constexpr std::chrono::seconds longest = std::chrono::years{100};
  if (ttl < 1 || ttl > longest.count())
    throw Invalid{fmt::format("--ttl must be positive and at most 100 years, not {} seconds", ttl)};
  return time + std::chrono::seconds{ttl};
}

void render_omitted(Page& page, const std::vector<Omission>& omitted) {
  for (const Omission& omission : omitted) {
    page.line(
        {{"Omitted:", Tone::attention},
         omission.source,
         {omission.reason == OmissionReason::expired ? "(expired)" : "(over --max-bytes)", Tone::faint}});
  }
}

void add_packets(Commands& commands) {
  commands.push_back(define({"context add",
                             "Attach reference text to a task, for its packets and prompts",
                             Effects::writes,
                             {task_argument(),
                              {.key = "text",
                               .help = "The text",
                               .file_option = "--file",
                               .file_limit = largest_context,
                               .file_name_key = "source_label"},
                              {"source_label", "Where it comes from; the file's path, or else cli"},
                              {"priority", "The highest is packed first; 0 by default"},
                              {"ttl", "Seconds until it expires; never by default"}}},
                            attach, render_attached));
  commands.push_back(define({"context list", "List a task's context in the order of packing", Effects::reads,
                             with_paging({task_argument()})},
                            list_entries, render_entries));
  commands.push_back(define({"task pack",
                             "Put a task and its context in a JSON packet of bounded size",
                             Effects::reads,
                             {task_argument(),
                              {"max_bytes", "The packet's greatest size as compact JSON; 12000 by default"},
                              {"packet_only", "Give only the packet and its size"}}},
                            pack_task));
  commands.push_back(
      define({"task expand",
              "Write a task and its context as a prompt for an outside worker",
              Effects::reads,
              {task_argument(),
               {"max_bytes", "The greatest size of the prompt, and of its packet; 12000 by default"},
               {"prompt", "Give only the prompt"}}},
             expand_task));
}

}  // namespace drudge
