// Where work can be sent: the targets in the settings, and the profiles that an operator declares.
#pragma once

#include "model/ticket.hpp"
#include "util/time.hpp"

namespace drudge {

enum class Cost { zero_incremental, paid, unknown };
BOOST_DESCRIBE_ENUM(Cost, zero_incremental, paid, unknown)

enum class TargetClass { edge, light, heavy };
BOOST_DESCRIBE_ENUM(TargetClass, edge, light, heavy)

struct Capability {
  std::string id;
  std::vector<TaskKind> kinds;
  // In bytes.
  std::int64_t context_limit = 0;
  Cost cost = Cost::zero_incremental;
  // Where these are empty, the project's settings decide.
  std::string harness;
  std::string model;
};
BOOST_DESCRIBE_STRUCT(Capability, (), (id, kinds, context_limit, cost, harness, model))

struct Target : Capability {
  TargetClass class_ = TargetClass::light;
};
BOOST_DESCRIBE_STRUCT(Target, (Capability), (class_))

struct Profile : Capability {
  Instant verified_until;
};
BOOST_DESCRIBE_STRUCT(Profile, (Capability), (verified_until))

}  // namespace drudge
