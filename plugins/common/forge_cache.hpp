// The private directory that a forge plugin keeps from call to call. Anything in it may be lost at any time.
#pragma once

#include <chrono>
#include <drudge/plugin.hpp>
#include <filesystem>

namespace drudge::common {

using Moment = std::chrono::steady_clock::time_point;

// Tells texts apart, also ones that were made to collide.
std::string digest(std::string_view text);

class ForgeCache {
 public:
  // With an empty path it keeps nothing. Keys of different scopes never meet.
  ForgeCache(std::filesystem::path directory, std::string scope);
  ForgeCache(const ForgeCache&) = delete;
  ForgeCache& operator=(const ForgeCache&) = delete;
  // Removes what was used longest ago, if there is too much.
  ~ForgeCache();

  // Null when there is none.
  sdk::Value get(const std::string& key) const;
  void put(const std::string& key, const sdk::Value& value);

  // While it lives, no other call that has this directory sends a request.
  class Turn {
   public:
    // Throws sdk::Trouble at the deadline.
    Turn(const ForgeCache& cache, Moment deadline);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    int descriptor_ = -1;
  };

 private:
  std::filesystem::path file_of(const std::string& key) const;

  std::filesystem::path directory_;
  std::string scope_;
  bool written_ = false;
};

}  // namespace drudge::common
