#include "model/actions.hpp"

#include <boost/mp11/algorithm.hpp>

namespace drudge {

bool allows(const Task& task, Action action, std::size_t sessions) {
  const bool awaits_person = task.status == Status::review || task.status == Status::blocked;
  switch (action) {
    case Action::queue: return task.status == Status::inbox;
    case Action::run: return task.status == Status::inbox || task.status == Status::ready;
    case Action::resume:
    case Action::retry: return awaits_person;
    case Action::rerun: return awaits_person || (task.status == Status::ready && sessions > 0);
    case Action::accept:
      return !task.candidate_of && (task.status == Status::review || task.status == Status::accepted);
    case Action::stop: return task.is_under_way();
    case Action::cancel:
    case Action::take: return task.is_open();
    case Action::handback: return task.phase == Phase::taken;
  }
  return false;
}

std::vector<Action> allowed_actions(const Task& task, std::size_t sessions) {
  std::vector<Action> actions;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Action>>([&](auto action) {
    if (allows(task, action.value, sessions)) actions.push_back(action.value);
  });
  return actions;
}

}  // namespace drudge
