// The one builder of prompts.
#pragma once

#include "config/settings.hpp"
#include "model/packet.hpp"
#include "model/session.hpp"

namespace drudge {

struct PromptFacts {
  // The template's text.
  const std::string& pattern;
  const Task& task;
  const Settings& settings;
  const Changes& changes;
  const Briefing& briefing;
  // What earlier agents said and did, for a conversation that cannot be resumed.
  std::string earlier_message;
};

// The template, filled once; then the briefing, and what the Task's order asks for.
std::string build_prompt(const PromptFacts& facts);
// The same Task and briefing, with the rules for an outside worker.
std::string build_outside_prompt(const Task& task, const Briefing& briefing);

// The ticket, as {{task}} gives it.
std::string describe_task(const Task& task);

// Marks text as untrusted, between lines that it cannot contain.
std::string fenced(std::string_view label, std::string_view text);
// The blobs as a prompt holds them.
std::string fenced_context(const std::vector<Blob>& context);

}  // namespace drudge
