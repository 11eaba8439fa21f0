// The C++ side of plugin.h that every kind of plugin shares: JSON access, the call, and failure.
// harness.hpp and sandbox.hpp build a plugin from a class.
#pragma once

#include <drudge/plugin.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace drudge::sdk {

using Array = boost::json::array;
using Object = boost::json::object;
using Value = boost::json::value;

// A borrowed look into JSON that never throws: what is missing or of another type reads as empty.
class View {
 public:
  View() = default;
  View(const Value& value) : value_{&value} {}
  View(Value&&) = delete;

  View operator[](std::string_view key) const {
    const Value* found = is_object() ? value_->get_object().if_contains(key) : nullptr;
    return found != nullptr ? View{*found} : View{};
  }
  explicit operator bool() const { return value_ != nullptr && !value_->is_null(); }
  bool is_object() const { return value_ != nullptr && value_->is_object(); }
  bool is_text() const { return value_ != nullptr && value_->is_string(); }
  bool is_number() const { return value_ != nullptr && value_->is_number(); }

  std::string_view text() const { return is_text() ? std::string_view{value_->get_string()} : ""; }
  bool flag() const { return value_ != nullptr && value_->is_bool() && value_->get_bool(); }
  double number() const { return is_number() ? value_->to_number<double>() : 0; }
  std::int64_t integer() const {
    boost::system::error_code error;
    return is_number() ? value_->to_number<std::int64_t>(error) : 0;
  }
  const Array& items() const {
    static const Array none;
    return value_ != nullptr && value_->is_array() ? value_->get_array() : none;
  }
  const Object& members() const {
    static const Object none;
    return is_object() ? value_->get_object() : none;
  }
  std::vector<std::string> texts() const {
    std::vector<std::string> all;
    for (const View item : items()) all.emplace_back(item.text());
    return all;
  }
  Value copy() const { return value_ != nullptr ? *value_ : Value{}; }

 private:
  const Value* value_ = nullptr;
};

// Null when the text is not JSON. Its strings need not be UTF-8: drudge mends those that it is handed.
inline Value parse(std::string_view text, boost::json::storage_ptr memory = {}) {
  boost::json::parse_options options;
  options.max_depth = 128;
  options.allow_invalid_utf8 = true;
  boost::system::error_code error;
  return boost::json::parse(text, error, std::move(memory), options);
}

// Throw this to fail a call with a next step for the user. Any other exception fails it without one.
struct Failure : std::runtime_error {
  Failure(const std::string& message, std::string next_step)
      : std::runtime_error{message}, hint{std::move(next_step)} {}
  std::string hint;
};

class Call {
 public:
  explicit Call(drudge_call* call) : call_{call} {}

  std::int64_t timeout_ms() const { return call_->timeout_ms; }
  void reply(const Object& answer) { call_->reply(call_, borrow(boost::json::serialize(answer))); }
  void log(int level, std::string_view message) { call_->log(call_, level, borrow(message)); }
  Value run(const Object& program) {
    const drudge_text result = call_->run(call_, borrow(boost::json::serialize(program)));
    return parse({result.data, result.size});
  }
  void emit(const Object& event) { call_->emit(call_, borrow(boost::json::serialize(event))); }
  void send(std::string_view bytes) { call_->send(call_, borrow(bytes)); }
  void close_input() { call_->close_input(call_); }

  // Runs `body(Call&)` and turns what it throws into a failed call.
  template <class Body>
  static void guard(drudge_call* raw, Body body) noexcept {
    try {
      Call call{raw};
      body(call);
    } catch (const Failure& failure) {
      raw->fail(raw, borrow(failure.what()), borrow(failure.hint));
    } catch (const std::exception& error) {
      raw->fail(raw, borrow(error.what()), {});
    } catch (...) {
      raw->fail(raw, borrow("unknown exception"), {});
    }
  }

 private:
  static drudge_text borrow(std::string_view text) { return {text.data(), text.size()}; }

  drudge_call* call_;
};

// Makes a drudge_function of `Object function(Call&, View request)`.
template <auto Function>
void answer(drudge_call* raw, drudge_text request) {
  Call::guard(raw, [&](Call& call) {
    const Value parsed = parse({request.data, request.size});
    call.reply(Function(call, parsed));
  });
}

}  // namespace drudge::sdk
