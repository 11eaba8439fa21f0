#include "session/agent_run.hpp"

#include <algorithm>

#include "session/agent_files.hpp"
#include "session/excerpt.hpp"
#include "session/layout.hpp"
#include "util/linux.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_line = 32 * MiB;

// One of the agent's outputs: stored whole, and then passed on as complete lines, each ending in a line feed.
class Stream {
 public:
  Stream(const fs::path& file, Channel channel, HarnessProcess& harness, const HarnessProcess::Sink& sink,
         Journal& journal)
      : file_{open_for_appending(file)},
        channel_{channel},
        harness_{harness},
        sink_{sink},
        journal_{journal} {}

  void add(std::string_view bytes) { take(secrets_.pass(bytes)); }

  void finish() {
    take(secrets_.finish());
    if (!lines_.empty() || skipping_) end_line();
    pass_on();
  }

 private:
  void take(std::string_view bytes) {
    file_.write_all(bytes);
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, bytes.find('\n'));
      skipping_ = skipping_ || lines_.size() - complete_ + part.size() > longest_line;
      if (!skipping_) lines_ += part;
      if (part.size() == bytes.size()) break;
      end_line();
      bytes.remove_prefix(part.size() + 1);
    }
    pass_on();
    journal_.flush();
  }

  void end_line() {
    if (std::exchange(skipping_, false)) {
      lines_.resize(complete_);
      pass_on();
      harness_.catch_up(sink_);
      return journal_.notice(fmt::format("skipped a line of over {}", format_size(longest_line)));
    }
    if (lines_.ends_with('\r')) lines_.pop_back();
    lines_ += '\n';
    complete_ = lines_.size();
  }

  void pass_on() {
    if (complete_ == 0) return;
    harness_.read(channel_, std::string_view{lines_}.substr(0, complete_), sink_);
    lines_.erase(0, std::exchange(complete_, 0));
    if (lines_.capacity() <= 256 * KiB) return;
    lines_.shrink_to_fit();
    release_free_memory();
  }

  Fd file_;
  Channel channel_;
  HarnessProcess& harness_;
  const HarnessProcess::Sink& sink_;
  Journal& journal_;
  SecretFilter secrets_;
  std::string lines_;
  // Where the unfinished line begins.
  std::size_t complete_ = 0;
  bool skipping_ = false;
};

class Meter {
 public:
  Meter(const AgentPlan& plan, Journal& journal) : plan_{plan}, journal_{journal} {}

  void add(std::vector<AgentEvent> events) {
    const auto holds = [&]<class Event>(const Event&) {
      return std::ranges::any_of(
          events, [](const AgentEvent& event) { return std::holds_alternative<Event>(event); });
    };
    has_ended_ = holds(event::Result{}) || (has_ended_ && !holds(event::Usage{}));
    for (AgentEvent& event : events) {
      if (auto* usage = std::get_if<event::Usage>(&event)) *usage = with_cost(*usage, plan_.prices);
      journal_.add(std::move(event));
    }
    for (const auto& [model, share] : journal_.digest().by_model) {
      if (plan_.needs_prices && share.unpriced_tokens > 0) overrun_ = missing_price(model);
    }
    if (overrun_.empty() && !has_ended_) overrun_ = find_overrun(journal_.digest().spend);
  }

  // It has given its result and spent nothing since, so its last figures stop nothing.
  bool has_ended() const { return has_ended_; }
  // Empty while the budgets hold.
  const std::string& overrun() const { return overrun_; }

 private:
  std::string find_overrun(const Spend& spend) const {
    if (plan_.money_left && spend.cost_usd >= *plan_.money_left)
      return "the task has cost all that task_cost_usd allows";
    if (plan_.tokens_left && spend.tokens >= *plan_.tokens_left)
      return "the task has used its whole token budget";
    return {};
  }

  const AgentPlan& plan_;
  Journal& journal_;
  std::string overrun_;
  bool has_ended_ = false;
};

// A login that cannot be shared is no reason to stop the agent.
void share_logins(const SandboxSpec& spec, Journal& journal) try {
  share_logins(spec);
} catch (const std::exception& error) {
  static bool told = false;
  if (!std::exchange(told, true)) journal.notice("cannot share the agent's login: " + full_text(error));
}

std::string problem_of(const Tree::Exit& exit, const Plan& plan, const Digest& digest) {
  switch (exit.cause) {
    case Cause::stopped: return "the agent was stopped";
    case Cause::no_output:
      return fmt::format("the agent wrote nothing within {} (limits.first_output)",
                         format_duration(plan.limits.first_output));
    case Cause::out_of_time:
      return fmt::format("the agent ran out of time after {} (limits.run_time)",
                         format_duration(plan.limits.run_time));
    case Cause::ceiling:
      return "a daily or monthly ceiling left the agent nothing to spend; the work so far is kept";
    case Cause::too_much_output: return "the agent's output passed the limit of 1 GiB";
    default: break;
  }
  if (digest.claims_success(exit.code)) return {};
  const std::string said = digest.last_message.empty() ? "" : ": " + clip(digest.last_message, 500);
  if (exit.code != 0) return fmt::format("the agent exited with code {}{}", exit.code, said);
  return (digest.result ? "the agent reported a failure" : "the agent ended without a result") + said;
}

}  // namespace

AgentRequest agent_request(const Plan& plan, std::string prompt, Environment env) {
  return {.program = plan.agent->program,
          .prompt = std::move(prompt),
          .workspace = agent_directory(plan.sandbox),
          .permissions = plan.agent->permissions,
          .allowed_commands = plan.agent->allowed_commands,
          .env = std::move(env),
          .resume = plan.agent->resume,
          .isolated = plan.sandbox.traits.isolated,
          .kept = plan.sandbox.agent.kept};
}

Ending run_agent(const Plan& plan, const AgentRequest& request, Gateway& gateway,
                 const RunDirectory& directory, Journal& journal, Allowance& allowance,
                 HarnessProcess& harness) {
  supply_agent_files(plan.sandbox);
  Meter meter{*plan.agent, journal};
  const HarnessProcess::Sink add = [&](std::vector<AgentEvent> events) { meter.add(std::move(events)); };
  const Program program = harness.start(request);
  Stream out{directory.stream(), Channel::out, harness, add, journal};
  Stream err{directory.errors(), Channel::err, harness, add, journal};
  const auto caught_up = [&] {
    harness.catch_up(add);
    journal.flush();
  };
  Deadline next_poll{1s};
  const auto check = [&]() -> std::optional<Cause> {
    if (next_poll.passed()) {
      harness.poll(add);
      share_logins(plan.sandbox, journal);
      journal.flush();
      next_poll = Deadline{900ms};
    }
    // Nothing meters an agent whose harness has gone.
    if (harness.has_failed()) return Cause::error;
    if (journal.digest().refusal && journal.digest().refusal->stop) return Cause::exited;
    if (!meter.overrun().empty()) return Cause::out_of_budget;
    const Money spent = journal.digest().spend.cost_usd;
    if (meter.has_ended() || allowance.covers(spent)) return std::nullopt;
    return gateway.hold_still(plan.session, [&] { return allowance.renew(spent); })
               ? std::nullopt
               : std::optional{Cause::ceiling};
  };

  const Tree::Exit exit = gateway.run({.program = program,
                                       .out = [&](std::string_view bytes) { out.add(bytes); },
                                       .err = [&](std::string_view bytes) { err.add(bytes); },
                                       .deadline = Deadline{plan.limits.run_time},
                                       .first_output = Deadline{plan.limits.first_output},
                                       .caught_up = caught_up,
                                       .check = check,
                                       .input = &harness.input(),
                                       .input_is_complete = [&] { return harness.wants_input_closed(); }},
                                      plan.agent_passage);
  gateway.end_all();
  share_logins(plan.sandbox, journal);
  out.finish();
  err.finish();
  harness.finish(exit.code, add);
  journal.flush();
  if (exit.cause != Cause::stopped) harness.throw_if_failed();

  if (!meter.overrun().empty() && exit.cause != Cause::stopped)
    return {Stage::agent, Cause::out_of_budget, exit.code, meter.overrun()};
  Excerpt errors;
  errors.add(read_tail(directory.errors(), KiB));
  return {Stage::agent, exit.cause, exit.code, problem_of(exit, plan, journal.digest()), errors.text()};
}

}  // namespace drudge
