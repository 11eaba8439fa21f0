// A folder through which a test and the mortal build of drudge speak. The test leaves a blow there, and each
// process notes what kind it is and which points it passes.
#pragma once

#include <sys/types.h>

#include "util/files.hpp"
#include "util/text.hpp"

namespace drudge::testing {

// Names the folder.
constexpr const char* trap_variable = "DRUDGE_TEST_TRAP";

// What a blow may do, beside killing the processes of one kind.
namespace harm {
// Kills every process of drudge at once, and none of those that they have started.
constexpr std::string_view all = "all";
// Kills the caller of a program, which runs to its end a moment later.
constexpr std::string_view orphan = "orphan";
// The program is not run, and seems to fail.
constexpr std::string_view failure = "failure";
}  // namespace harm

struct Blow {
  std::string point;
  std::string harm;
};

struct Passed {
  // What happened, and from the second time on its number: "ran git switch #2".
  std::string point;
  // The kinds of process that lived then.
  Strings living;
};

// A point's name without its number.
std::string action_of(const std::string& point);

class Trap {
 public:
  // `program` is the mortal build.
  Trap(fs::path folder, fs::path program) : folder_{std::move(folder)}, program_{std::move(program)} {}

  void set(const Blow& blow) const;
  fs::path trace_file() const { return folder_ / "trace"; }
  std::vector<Passed> trace() const;
  // Whether the blow has fallen, and found something to harm.
  bool has_struck() const { return fs::exists(folder_ / "struck"); }

  void enrol(pid_t pid, const std::string& kind) const;
  // Empty for a process that is not enrolled.
  std::string kind_of(pid_t pid) const;
  // Each with its kind.
  std::map<pid_t, std::string> living() const;

  // Notes the point, and kills whom its blow names. Returns a harm that is the caller's to do, or nothing.
  std::string pass(const std::string& action) const;

 private:
  void kill_some(std::string_view kind) const;

  fs::path folder_;
  fs::path program_;
};

}  // namespace drudge::testing
