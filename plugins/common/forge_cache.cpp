#include "forge_cache.hpp"

#include <fcntl.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <drudge/forge.hpp>
#include <fstream>
#include <sstream>
#include <thread>

namespace drudge::common {
namespace {
namespace fs = std::filesystem;

constexpr std::size_t most_entries = 4000;
constexpr std::uintmax_t most_bytes = std::uintmax_t{64} << 20U;
constexpr std::string_view entry_prefix = "entry-";

void prune(const fs::path& directory) {
  std::error_code gone;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (fs::directory_iterator entry{directory, gone}, end; entry != end; entry.increment(gone)) {
    if (entry->path().filename().native().starts_with(entry_prefix))
      entries.emplace_back(entry->last_write_time(gone), entry->path());
  }
  std::ranges::sort(entries, std::greater{});
  std::size_t count = 0;
  std::uintmax_t bytes = 0;
  for (const auto& [used, path] : entries) {
    const std::uintmax_t size = fs::file_size(path, gone);
    if (gone) continue;
    bytes += size;
    if (++count > most_entries || bytes > most_bytes) fs::remove(path, gone);
  }
}

}  // namespace

std::string digest(std::string_view text) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(text.data()), text.size());
  std::array<char, 2 * crypto_hash_sha256_BYTES + 1> hex{};
  return sodium_bin2hex(hex.data(), hex.size(), hash.data(), hash.size());
}

ForgeCache::ForgeCache(fs::path directory, std::string scope)
    : directory_{std::move(directory)}, scope_{std::move(scope)} {
  if (!directory_.empty() && fs::create_directories(directory_))
    fs::permissions(directory_, fs::perms::owner_all);
}

ForgeCache::~ForgeCache() {
  if (written_) prune(directory_);
}

fs::path ForgeCache::file_of(const std::string& key) const {
  return directory_ / (std::string{entry_prefix} + digest(scope_ + "\n" + key));
}

sdk::Value ForgeCache::get(const std::string& key) const {
  if (directory_.empty()) return {};
  const fs::path file = file_of(key);
  std::error_code missing;
  fs::last_write_time(file, fs::file_time_type::clock::now(), missing);
  std::ostringstream text;
  text << std::ifstream{file}.rdbuf();
  return sdk::parse(text.str());
}

// A file that is half written is not JSON, and so reads as none.
void ForgeCache::put(const std::string& key, const sdk::Value& value) {
  if (directory_.empty()) return;
  const fs::path file = file_of(key);
  const fs::path draft = file.native() + "." + std::to_string(gettid());
  std::ofstream{draft} << boost::json::serialize(value);
  std::error_code lost;
  fs::rename(draft, file, lost);
  written_ = true;
}

ForgeCache::Turn::Turn(const ForgeCache& cache, Moment deadline) {
  if (cache.directory_.empty()) return;
  const fs::path file = cache.directory_ / "turn";
  descriptor_ = open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor_ < 0)
    throw std::system_error{errno, std::generic_category(), "cannot open " + file.native()};
  while (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (std::chrono::steady_clock::now() >= deadline) {
      close(descriptor_);
      throw sdk::Trouble{sdk::Trouble::unavailable, "the forge has still not answered an earlier request"};
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{3});
  }
}

ForgeCache::Turn::~Turn() {
  if (descriptor_ >= 0) close(descriptor_);
}

}  // namespace drudge::common
