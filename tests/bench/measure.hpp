// Compares two things in one run, by turns, so that both meet the same machine.
#pragma once

#include "support/world.hpp"

namespace drudge::testing {

// Does the thing once, and returns the milliseconds that count.
using Trial = std::function<double()>;

double median(std::vector<double> values);

// The wall time of a program that must succeed.
double milliseconds(const World& world, const Strings& argv);

// A variable that scripts/bench sets.
std::string required(const std::string& name);

// Prints both figures, and checks their ratio.
void report(const std::string& name, double measured, const std::string& baseline_name, double baseline,
            const std::string& unit, double most);
// The same for two medians.
void compare(const std::string& name, const Trial& measured, const std::string& baseline_name,
             const Trial& baseline, double most, int rounds = 41);

// A field of the process's smaps_rollup, such as "Rss".
std::int64_t kib_of(const World& world, pid_t pid, const std::string& name);
std::int64_t peak_kib_of(const World& world, pid_t pid);
std::int64_t switches_of(const World& world, pid_t pid);
// Returns when a figure has stayed the same for two seconds.
std::int64_t settled(const std::function<std::int64_t()>& figure);

}  // namespace drudge::testing
