#include "fuzz/targets.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "mcp/protocol.hpp"
#include "mcp/server.hpp"
#include "model/ci.hpp"
#include "model/forge_text.hpp"
#include "model/manifest.hpp"
#include "model/ticket_file.hpp"
#include "model/todo_list.hpp"
#include "plugin/harness.hpp"
#include "session/excerpt.hpp"
#include "support/harness_run.hpp"
#include "util/linux.hpp"

namespace drudge::testing {
namespace {

void promise(bool holds, const char* words) {
  if (!holds) throw std::logic_error{fmt::format("a promise is broken: {}", words)};
}

bool is_text(const std::string& bytes) { return to_utf8(bytes) == bytes; }

// In a few pieces, whose size varies with the input.
std::vector<std::string_view> in_pieces(std::string_view bytes) {
  const std::size_t size = bytes.size() / (1 + bytes.size() % 16) + 1;
  std::vector<std::string_view> pieces;
  for (std::size_t at = 0; at < bytes.size(); at += size) pieces.push_back(bytes.substr(at, size));
  return pieces;
}

class Stream {
 public:
  Stream(fs::path plugins, std::string name) : plugins_{std::move(plugins)}, name_{std::move(name)} {}

  // A line that starts with "!" is the agent's stderr. No line may make the harness fail.
  void operator()(std::string_view bytes) {
    if (!harness_) load();
    HarnessRun run{*harness_,
                   {.program = name_, .workspace = "/nonexistent", .env = {{"HOME", "/nonexistent"}}}};
    Digest digest;
    const auto take = [&](std::vector<AgentEvent> events) {
      for (AgentEvent& event : events) {
        if (auto* usage = std::get_if<event::Usage>(&event)) *usage = with_cost(*usage, prices_);
        digest.add(event);
        const std::string stored = encode_event(event);
        const auto read_back = decode_event(stored);
        promise(!contains(stored, "\n") && read_back && read_back->index() == event.index(),
                "an event is stored as one line, which reads back");
      }
    };
    for (const std::string& line : lines(bytes))
      take(line.starts_with('!') ? run.read(Channel::err, line.substr(1)) : run.read(Channel::out, line));
    take(run.finish(static_cast<int>(bytes.size() % 2)));
    promise(digest.spend.tokens >= 0 && digest.spend.cost_usd >= Money{}, "no stream earns a refund");
  }

 private:
  void load() {
    const Plugin plugin = PluginPath{{plugins_}}.load(PluginKind::agent, name_);
    const Options given =
        name_ == "command" || name_ == "acp" ? Options{{"argv", {R"(["agent"])"}}} : Options{};
    harness_.emplace(HarnessChoice{plugin.file(), name_, checked_options(plugin, given, "agents." + name_)});
    prices_ = harness_->describe().prices;
  }

  fs::path plugins_;
  std::string name_;
  std::optional<Harness> harness_;
  Prices prices_;
};

void read_steps(const std::string& text) {
  Task task;
  task.description = text;
  try {
    const Manifest manifest = make_manifest(task, {});
    std::size_t grouped = 0;
    for (const Strings& group : summarise(manifest).parallel_groups) grouped += group.size();
    promise(grouped == manifest.nodes.size(), "each step is in one group");
  } catch (const Error&) {
    // Steps that wait for each other are refused.
    return;
  }
}

void read_ticket(const std::string& text) {
  TicketFile file;
  try {
    file = read_ticket_file(text);
  } catch (const Invalid&) {
    return;
  }
  const Task again = read_ticket_file(write_ticket_file(file)).task;
  promise(again.id == file.task.id && again.title == file.task.title &&
              again.description == file.task.description &&
              again.acceptance_criteria == file.task.acceptance_criteria,
          "a ticket that is exported reads back the same");
}

void read_description(std::string_view bytes) {
  const std::string text = to_utf8(bytes);
  read_steps(text);
  if (text.find('\0') == std::string::npos) read_ticket(saved_text(text, "a ticket"));
  for (const TodoItem& item : open_items(text))
    promise(!item.title.empty() && !contains(item.title, "\n"), "an item's title is one line");
  promise(is_text(visible_text(bytes)), "what an issue shows is UTF-8");
  promise(!marker_in(defused(text)), "no text passes for drudge's own");
  const std::string sent = marked(defused(text), "words", 200);
  promise(sent.size() <= 200 && is_text(sent) && marker_in(sent) == "words", "a marker survives the cut");
}

void read_log(std::string_view bytes) {
  Excerpt whole;
  whole.add(bytes);
  Excerpt pieced;
  for (const std::string_view piece : in_pieces(bytes)) pieced.add(piece);
  const std::string text = whole.text();
  promise(text == pieced.text(), "an excerpt does not depend on how its log arrives");
  promise(is_text(text) && !contains(text, "\x1b"), "an excerpt is plain text");
  forge::Check check;
  check.state = forge::CheckState::failed;
  check.description = first_line(text);
  find_fault(check, text);
}

// Gives one of the standard descriptors another file for a while.
class Redirection {
 public:
  Redirection(int number, const Fd& to) : number_{number}, before_{dup(number)} {
    if (before_.get() < 0) throw_system_error("keep a descriptor");
    dup2(to.get(), number);
  }
  Redirection(const Redirection&) = delete;
  Redirection& operator=(const Redirection&) = delete;
  ~Redirection() { dup2(before_.get(), number_); }

 private:
  int number_;
  Fd before_;
};

// Each read of such a socket gives one piece.
std::string served(const mcp::Toolbox& toolbox, std::string_view bytes) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) throw_system_error("make a socket");
  const Fd input{ends[0]};
  {
    const Fd client{ends[1]};
    for (const std::string_view piece : in_pieces(bytes)) client.write_all(piece);
  }
  const Fd output = memory_file("");
  {
    const Redirection in{STDIN_FILENO, input};
    const Redirection out{STDOUT_FILENO, output};
    mcp::serve(toolbox);
  }
  lseek(output.get(), 0, SEEK_SET);
  return read_all(output, "the answers", SIZE_MAX);
}

// The server has no tool, since a call would fork it.
void read_messages(std::string_view bytes) {
  bytes = bytes.substr(0, 32 * KiB);
  const mcp::Toolbox empty;
  mcp::Toolbox stocked;
  stocked.commands.emplace_back().name = "task show";
  std::string expected;
  for (const std::string& line : lines(bytes)) {
    const mcp::Step step = mcp::read_message(empty, line);
    if (const auto* answer = std::get_if<json::Object>(&step)) expected += json::write(*answer) + "\n";
    const mcp::Step with_tool = mcp::read_message(stocked, line);
    if (const auto* call = std::get_if<mcp::ToolCall>(&with_tool))
      promise(call->answer({}).at("id") == json::parse(line).at("id"), "a call's answer has its id");
  }
  const std::string answers = served(empty, bytes);
  promise(answers == expected, "each request is answered once, however it arrives");
  for (const std::string& line : lines(answers)) {
    const json::Object answer = json::parse(line).as_object();
    promise(answer.contains("id") && answer.contains("result") != answer.contains("error"),
            "an answer is JSON-RPC");
  }
}

}  // namespace

std::map<std::string, FuzzTarget> fuzz_targets(const fs::path& plugins) {
  const fs::path seeds = DRUDGE_SOURCE_DIR "/tests/fuzz/seeds";
  const fs::path recordings = DRUDGE_SOURCE_DIR "/tests/support/recordings";
  std::map<std::string, FuzzTarget> targets{{"descriptions", {read_description, seeds / "descriptions"}},
                                            {"ci-logs", {read_log, seeds / "ci-logs"}},
                                            {"mcp", {read_messages, seeds / "mcp"}}};
  for (const char* name : {"claude", "codex", "opencode"})
    targets[name] = {Stream{plugins, name}, recordings / name};
  for (const char* name : {"acp", "command"}) targets[name] = {Stream{plugins, name}, seeds / name};
  return targets;
}

}  // namespace drudge::testing
