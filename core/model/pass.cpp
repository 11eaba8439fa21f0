#include "model/pass.hpp"

#include <algorithm>

#include "model/todo_list.hpp"
#include "util/crypto.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

constexpr std::size_t most_terms = 50;
constexpr int deepest_list = 6;

std::string basis_of(const Ticket& ticket) {
  return sha256(json::encode(Strings{ticket.title, ticket.objective, ticket.description, ticket.acceptance,
                                     join(ticket.acceptance_criteria, "\n")}));
}

// A checkbox is a term with all that stands below it. A plain item may hold checkboxes.
void add_checkboxes(Strings& terms, std::string_view markdown, int depth) {
  for (const TodoItem& item : open_items(markdown)) {
    if (item.has_box) terms.push_back(clip(trim(item.title + "\n" + item.details), 4 * KiB));
    if (!item.has_box && depth > 1) add_checkboxes(terms, item.details, depth - 1);
  }
}

template <class Holds>
const Pass* last_where(const Passes& passes, Holds holds) {
  const auto found = std::find_if(passes.rbegin(), passes.rend(), holds);
  return found == passes.rend() ? nullptr : &*found;
}

}  // namespace

bool Pass::is_current(const Ticket& ticket, const Changes& changes) const {
  const bool is_about_work = kind == SessionKind::judge || kind == SessionKind::audit ||
                             kind == SessionKind::ask || kind == SessionKind::check;
  return basis == basis_of(ticket) && (!is_about_work || heads == heads_of(changes));
}

Pass new_pass(PassRequest request, const Ticket& ticket, const Changes& changes) {
  Pass pass{std::move(request), random_hex(16), ticket.id};
  pass.basis = basis_of(ticket);
  pass.heads = heads_of(changes);
  pass.created = now();
  if (pass.kind == SessionKind::judge) pass.terms = acceptance_terms(ticket);
  return pass;
}

Commits heads_of(const Changes& changes) {
  Commits heads;
  for (const Change& change : changes) heads[change.repository] = change.head;
  return heads;
}

const Pass* latest(const Passes& passes, SessionKind kind) {
  return last_where(passes, [&](const Pass& pass) { return pass.kind == kind; });
}

const Pass* latest_done(const Passes& passes, SessionKind kind) {
  return last_where(passes,
                    [&](const Pass& pass) { return pass.kind == kind && pass.state == PassState::done; });
}

Strings acceptance_terms(const Ticket& ticket) {
  Strings terms{ticket.acceptance};
  const auto add = [&](const std::string& term) {
    if (!contains(terms, term)) terms.push_back(term);
  };
  std::ranges::for_each(ticket.acceptance_criteria, add);
  Strings boxes;
  add_checkboxes(boxes, ticket.description, deepest_list);
  std::ranges::for_each(boxes, add);
  // A longer list is judged all the same, with its tail as one term.
  if (terms.size() > most_terms) {
    terms[most_terms - 1] = join({terms.begin() + most_terms - 1, terms.end()}, "; ");
    terms.resize(most_terms);
  }
  return terms;
}

}  // namespace drudge
