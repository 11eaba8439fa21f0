// The errors that reach a user. Each names the action, the object and the cause; its hint is the next step.
#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace drudge {

enum class ErrorKind { invalid, not_found, conflict, budget_exceeded, lease_expired, outside };

struct Hint {
  std::string text;
};

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message, Hint hint = {})
      : std::runtime_error{message}, kind_{kind}, hint_{std::move(hint.text)} {}

  ErrorKind kind() const { return kind_; }
  const std::string& hint() const { return hint_; }
  // The message and the hint as one text, for places that store only one.
  std::string full_text() const { return hint_.empty() ? what() : what() + ("; " + hint_); }

 private:
  ErrorKind kind_;
  std::string hint_;
};

template <ErrorKind Kind>
struct ErrorOf : Error {
  explicit ErrorOf(const std::string& message, Hint hint = {}) : Error{Kind, message, std::move(hint)} {}
};

using Invalid = ErrorOf<ErrorKind::invalid>;
using NotFound = ErrorOf<ErrorKind::not_found>;
using Conflict = ErrorOf<ErrorKind::conflict>;
using BudgetExceeded = ErrorOf<ErrorKind::budget_exceeded>;
using LeaseExpired = ErrorOf<ErrorKind::lease_expired>;
// Another program, or the system, failed or is not there.
using OutsideFailure = ErrorOf<ErrorKind::outside>;

inline std::string full_text(const std::exception& exception) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  return error != nullptr ? error->full_text() : exception.what();
}

}  // namespace drudge
