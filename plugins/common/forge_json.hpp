// Small steps from a forge's JSON to drudge's, which all forge plugins take.
#pragma once

#include "forge_api.hpp"
#include "text.hpp"

namespace drudge::common {

// Text as it is, and a number in decimal.
inline std::string text_of(sdk::View value) {
  return value.is_number() ? std::to_string(value.integer()) : std::string{value.text()};
}

inline double time_of(sdk::View value) { return seconds_of(value.text()); }

inline bool is_any(sdk::View value, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, value.text()) != texts.end();
}

inline bool holds(const sdk::Array& texts, std::string_view text) {
  return std::ranges::any_of(texts, [&](sdk::View item) { return item.text() == text; });
}

inline void add_once(sdk::Array& texts, std::string_view text) {
  if (!holds(texts, text)) texts.emplace_back(text);
}

template <class Convert>
sdk::Array each(const sdk::Array& items, Convert convert) {
  sdk::Array all;
  for (const sdk::View item : items) all.emplace_back(convert(item));
  return all;
}

inline sdk::Array names_in(const sdk::Array& items) {
  return each(items, [](sdk::View item) { return item["name"].text(); });
}

inline sdk::Array first(sdk::Array items, std::size_t count) {
  items.resize(std::min(items.size(), count));
  return items;
}

inline void sort_oldest_first(sdk::Array& items) {
  std::multimap<double, sdk::Value> by_age;
  for (const sdk::Value& item : items) by_age.emplace(sdk::View{item}["created_at"].number(), item);
  items.clear();
  for (auto& entry : by_age) items.push_back(std::move(entry.second));
}

inline void add_all(sdk::Object& to, sdk::View members) {
  for (const auto& member : members.members()) to[member.key()] = member.value();
}

inline std::string joined(const sdk::Array& texts, std::string_view separator) {
  std::string all;
  for (const sdk::View text : texts) all.append(all.empty() ? "" : separator).append(text.text());
  return all;
}

// Under which the cache has what was said on a pull request.
inline std::string conversation_key(sdk::View pull) { return "conversation " + text_of(pull["number"]); }

inline std::string approvals_in_words(std::int64_t count) {
  return count == 1 ? "an approval" : std::to_string(count) + " approvals";
}

// Some forges make a draft of a pull request whose title starts with one of these, given in lower case.
inline std::string without_prefixes(std::string_view title,
                                    std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (lower(trim(title)).starts_with(prefix))
      return without_prefixes(trim(trim(title).substr(prefix.size())), prefixes);
  }
  return std::string{title};
}

inline sdk::Object merge_answer(const char* result, const std::string& message = "") {
  return {{"result", result}, {"message", message}};
}

// For a pull request that has merged already, perhaps by a request whose reply was lost.
inline sdk::Object earlier_merge(sdk::View merged_head, sdk::View wanted_head) {
  return merged_head.text() == wanted_head.text()
             ? merge_answer("merged")
             : merge_answer("head_moved", "it was merged with another head");
}

inline sdk::Object named_release(sdk::View release) {
  return {{"tag", release["tag_name"].text()},
          {"name", release["name"].text()},
          {"url", release["html_url"].text()},
          {"draft", release["draft"].flag()},
          {"published_at", time_of(release["published_at"])}};
}

}  // namespace drudge::common
