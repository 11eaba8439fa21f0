#include "model/ticket.hpp"

#include <algorithm>
#include <set>

#include "util/error.hpp"
#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_slug = 40;

void tidy_text(std::string& text, std::string_view name, std::size_t limit) {
  if (text.size() > limit) {
    throw Invalid{fmt::format("the {} is over the limit of {}", name, format_size(limit)),
                  Hint{"shorten it"}};
  }
  text = mask_known_secrets(saved_text(text, fmt::format("the {}", name)));
}

void tidy_line(std::string& text, std::string_view name) {
  tidy_text(text, name, longest_title);
  text = std::string{trim(text)};
  if (contains(text, "\n")) {
    throw Invalid{fmt::format("the {} must be one line", name), Hint{"put longer text in --description"}};
  }
}

void tidy_list(Strings& items, std::string_view name) {
  for (std::string& item : items) tidy_line(item, name);
  std::set<std::string> seen{""};
  std::erase_if(items, [&](const std::string& item) { return !seen.insert(item).second; });
}

std::string_view without_edges(std::string_view text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

// "./api//v2/" is "api/v2".
std::string normal_scope_key(std::string_view key) {
  Strings parts = split(trim(key), '/');
  std::erase_if(parts, [](const std::string& part) { return part.empty() || part == "."; });
  return parts.empty() ? std::string{trim(key)} : join(parts, "/");
}

}  // namespace

void check_task_id(const TaskId& id) {
  static const Pattern shape{R"(^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$)"};
  static const Pattern refused_by_git{R"(\.\.|\.$|\.lock$)"};
  if (!shape.found_in(id.text) || refused_by_git.found_in(id.text)) {
    throw Invalid{
        fmt::format("{} cannot be a task's id", clip(id.text, 80)),
        Hint{"use a letter or digit, then up to 63 letters, digits, dashes, underscores or inner dots"}};
  }
}

void tidy_ticket(Ticket& ticket) {
  tidy_line(ticket.title, "title");
  if (ticket.title.empty()) throw Invalid{"a task needs a title", Hint{"say in one line what is to be done"}};
  tidy_text(ticket.description, "description", longest_description);
  tidy_text(ticket.objective, "objective", longest_description);
  tidy_text(ticket.acceptance, "acceptance", longest_description);
  if (trim(ticket.objective).empty()) ticket.objective = ticket.title;
  if (trim(ticket.acceptance).empty()) ticket.acceptance = ticket.title;
  tidy_line(ticket.owner, "owner");
  tidy_line(ticket.seed_key, "seed key");
  tidy_line(ticket.ticket, "ticket");
  tidy_line(ticket.base, "base");
  tidy_line(ticket.agent, "agent");
  tidy_line(ticket.model, "model");
  tidy_list(ticket.acceptance_criteria, "acceptance criterion");
  for (std::string& key : ticket.scope) key = normal_scope_key(key);
  tidy_list(ticket.scope, "scope key");
  tidy_list(ticket.tags, "tag");
  tidy_list(ticket.repos, "repository");
  if (ticket.priority < 1 || ticket.priority > 3) {
    throw Invalid{fmt::format("the priority must be 1, 2 or 3, not {}", ticket.priority),
                  Hint{"1 is the highest"}};
  }
  if (ticket.token_budget.value_or(1) < 1) {
    throw Invalid{fmt::format("the token budget must be positive, not {}", *ticket.token_budget)};
  }
}

std::string branch_name(std::string_view format, const Ticket& ticket) {
  const bool has_ticket = !ticket.ticket.empty();
  const std::string reference =
      has_ticket ? Pattern{R"([^\w-]+)"}.replace(ticket.ticket, "-").substr(0, 60) : "";
  const std::string filled = fill_template(
      format, {{"id", ticket.id.text}, {"slug", slug(ticket.title, longest_slug)}, {"ticket", reference}});
  Strings parts;
  for (const std::string& part : split(filled, '/')) {
    if (const auto kept = without_edges(part, "-_."); !kept.empty()) parts.emplace_back(kept);
  }
  return parts.empty() ? ticket.id.text : join(parts, "/");
}

}  // namespace drudge
