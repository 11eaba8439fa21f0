// Makes a Command from its Spec, a handler over described structs, and the text rendering of its result.
// A result that has `exit_code()` sets the exit code. A handler with results of several shapes returns
// `reply_with` each.
#pragma once

#include <algorithm>

#include "commands/command.hpp"
#include "util/json_codec.hpp"

namespace drudge {

struct NoParameters {};
BOOST_DESCRIBE_STRUCT(NoParameters, (), ())

struct OneTask {
  std::string id;
};
BOOST_DESCRIBE_STRUCT(OneTask, (), (id))

inline Parameter task_argument() { return {"id", "The task", Form::argument}; }

template <class T>
constexpr ParameterType parameter_type() {
  if constexpr (is_a<T, std::optional>) return parameter_type<typename T::value_type>();
  if (std::is_same_v<T, bool>) return ParameterType::flag;
  if (std::is_integral_v<T>) return ParameterType::integer;
  if (std::is_floating_point_v<T>) return ParameterType::number;
  return is_a<T, std::vector> ? ParameterType::list : ParameterType::text;
}

template <class T>
Strings parameter_choices() {
  if constexpr (is_a<T, std::optional> || is_a<T, std::vector>) {
    return parameter_choices<typename T::value_type>();
  } else if constexpr (std::is_enum_v<T>) {
    return names_of<T>();
  } else {
    return {};
  }
}

template <class Result>
Reply reply_with(Result result, std::type_identity_t<void (*)(Page&, const Result&)> render) {
  Reply reply{json::from(result).as_object()};
  if constexpr (requires { result.exit_code(); }) reply.exit_code = result.exit_code();
  if constexpr (std::is_same_v<Result, Content>) reply.content = result.content;
  reply.render = [render, kept = std::make_shared<const Result>(std::move(result))](Page& page) {
    render(page, *kept);
  };
  return reply;
}

// Throws std::logic_error when the Spec has no such parameter.
void set_parameter_type(Spec& spec, std::string_view key, ParameterType type, const Strings& choices);

template <class Parameters, class Result>
Command define(Spec spec, Result (*handler)(Context&, const Parameters&),
               std::type_identity_t<void (*)(Page&, const Result&)> render = nullptr) {
  for_each_member<Parameters>([&](std::string_view key, auto member) {
    using Member = std::remove_cvref_t<decltype(std::declval<Parameters>().*member)>;
    set_parameter_type(spec, key, parameter_type<Member>(), parameter_choices<Member>());
  });
  return {std::move(spec), [=](Context& context, const json::Object& given) -> Reply {
            Result result = handler(context, json::to<Parameters>(given, json::UnknownKeys::refuse));
            if constexpr (std::is_same_v<Result, Reply>) {
              return result;
            } else {
              return reply_with(std::move(result), render);
            }
          }};
}

// For a command that needs only the ledger.
Command despite_bad_settings(Command command);

// Lists come in pages.
struct Paging {
  int limit = 50;
  std::optional<std::string> after;

  // How many rows to ask for, to learn whether there are more. Throws Invalid for a negative limit.
  int rows_wanted() const;
};
BOOST_DESCRIBE_STRUCT(Paging, (), (limit, after))

struct Paged {
  std::int64_t count = 0;
  bool more = false;
  // What to pass as `after` for the next page.
  std::optional<std::string> next_after;

  template <class Item, class KeyOf>
  void cut(std::vector<Item>& items, const Paging& paging, KeyOf key_of) {
    more = paging.limit > 0 && std::ssize(items) > paging.limit;
    if (more) items.erase(items.begin() + paging.limit, items.end());
    if (more) next_after = key_of(items.back());
    count = std::ssize(items);
  }
  void render_footer(Page& page) const;
};
BOOST_DESCRIBE_STRUCT(Paged, (), (count, more, next_after))

// The parameters, and then `limit` and `after`.
std::vector<Parameter> with_paging(std::vector<Parameter> parameters);

// For lists that are short enough to read whole.
template <class Item, class KeyOf>
void page_in_memory(std::vector<Item>& items, const Paging& paging, Paged& paged, KeyOf key_of) {
  paging.rows_wanted();
  if (paging.after) {
    const auto last = std::ranges::find(items, *paging.after, key_of);
    if (last == items.end()) throw NotFound{fmt::format("--after {} is not in this list", *paging.after)};
    items.erase(items.begin(), last + 1);
  }
  paged.cut(items, paging, key_of);
}

}  // namespace drudge
