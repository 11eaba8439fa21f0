// What an agent does while it has a prompt: its messages, its tools and their permissions, and its usage.
#pragma once

#include <map>

#include "agents/acp/policy.hpp"
#include "common/events.hpp"

namespace drudge::acp {

class Work {
 public:
  explicit Work(sdk::View request);

  // Takes the `update` of a session/update.
  void update(sdk::Call& call, sdk::View change);
  // The result for a session/request_permission.
  sdk::Object answer(sdk::Call& call, sdk::View question);
  // Takes the `usage` of a prompt's result.
  void add_tokens(sdk::Call& call, sdk::View usage);
  void set_model(std::string_view model) { usage_.model = model; }

  // Reports the message so far, up to its last whole paragraph.
  void show_paragraphs(sdk::Call& call);
  void end_message(sdk::Call& call);
  const std::string& last_message() const { return message_; }
  // What was refused since the agent last spoke, and why. It is given out once.
  std::string take_denial();

 private:
  struct Tool {
    ToolUse use;
    std::string name;
    std::string title;
    bool is_shown = false;
    bool has_asked = false;

    std::string summary() const;
  };

  void add_text(sdk::Call& call, sdk::View chunk);
  Tool& note_tool(sdk::Call& call, sdk::View change);
  void follow_tool(sdk::Call& call, sdk::View change);
  static void show(sdk::Call& call, Tool& tool);
  void add_cost(sdk::Call& call, sdk::View cost);

  Policy policy_;
  std::map<std::string, Tool> tools_;
  std::string denial_;
  std::string message_;
  std::string message_id_;
  std::size_t shown_ = 0;
  bool is_speaking_ = false;
  common::Usage usage_;
  // The agent's last figure for the whole conversation.
  double total_cost_;
};

}  // namespace drudge::acp
