// topology
#include <sys/utsname.h>

#include <thread>

#include "commands/define.hpp"
#include "commands/groups.hpp"

namespace drudge {
namespace {

struct Topology {
  std::string host;
  std::string machine;
  std::string processor;
  std::string platform;
  unsigned cpus = 0;
  std::string version = DRUDGE_VERSION;
};
BOOST_DESCRIBE_STRUCT(Topology, (), (host, machine, processor, platform, cpus, version))

Topology topology(Context&, const NoParameters&) {
  utsname system{};
  if (uname(&system) != 0) throw_system_error("ask for the machine's name");
  return {system.nodename, system.machine, system.machine,
          join({system.sysname, system.release, system.machine}, "-"), std::thread::hardware_concurrency()};
}

void render_topology(Page& page, const Topology& result) {
  page.fields({{"host", result.host},
               {"platform", result.platform},
               {"processor", fmt::format("{}, {}", result.processor, count_of(result.cpus, "CPU"))},
               {"drudge", result.version}});
}

}  // namespace

void add_topology(Commands& commands) {
  commands.push_back(define(
      {.name = "topology", .help = "Describe the machine that drudge runs on", .survives_bad_settings = true},
      topology, render_topology));
}

}  // namespace drudge
