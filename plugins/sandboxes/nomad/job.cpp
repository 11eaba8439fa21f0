#include "sandboxes/nomad/job.hpp"

#include <sys/utsname.h>

#include <sstream>

namespace drudge::nomad {
using namespace common;
using namespace sdk;
namespace {

constexpr int megahertz_per_cpu = 1000;

utsname this_machine() {
  utsname machine{};
  uname(&machine);
  return machine;
}

Object constraint(const std::string& attribute, const std::string& operand, const std::string& value) {
  return {{"LTarget", attribute}, {"Operand", operand}, {"RTarget", value}};
}

Array constraints_of(View request) {
  // The node runs a copy of this machine's relay.
  const std::string machine = this_machine().machine;
  const std::string processor = machine == "x86_64" ? "amd64" : machine == "aarch64" ? "arm64" : machine;
  Array all{constraint("${attr.kernel.name}", "=", "linux"), constraint("${attr.cpu.arch}", "=", processor)};
  for (const std::string& given : request["options"]["constraints"].texts()) {
    std::istringstream words{given};
    std::string attribute;
    std::string operand;
    std::string value;
    std::getline(words >> attribute >> operand >> std::ws, value);
    if (operand.empty()) {
      throw Failure{"the constraint \"" + given + "\" has no operator",
                    "write it as ATTRIBUTE OPERATOR VALUE, such as \"${node.class} = agents\""};
    }
    all.push_back(constraint(attribute, operand, value));
  }
  return all;
}

Object resources_of(View given) {
  Object resources;
  if (const std::string memory{given["memory"].text()}; !memory.empty())
    resources["MemoryMB"] = std::stoll(memory) * (memory.ends_with('g') || memory.ends_with('G') ? 1024 : 1);
  if (const double cpus = given["cpus"].number(); cpus > 0)
    resources["CPU"] = static_cast<std::int64_t>(cpus * megahertz_per_cpu);
  return resources;
}

Object task_of(View request) {
  const std::string driver = driver_of(request);
  const std::string_view image = request["image"].text();
  Object config{{"args", to_array({"-c", "while :; do sleep 3600; done"})}};
  if (image.empty()) {
    config["command"] = "/bin/sh";
  } else {
    config.insert({{"image", image}, {"entrypoint", to_array({"/bin/sh"})}, {"init", true}});
  }
  return {{"Name", task_name},
          {"Driver", driver},
          {"Config", config},
          {"KillSignal", "SIGKILL"},
          {"Resources", resources_of(request["resources"])}};
}

}  // namespace

std::string job_name(View request) {
  return std::string{request["name"].text()} + "-" + this_machine().nodename;
}

std::string driver_of(View request) {
  const std::string given{request["options"]["driver"].text()};
  const bool has_image = !request["image"].text().empty();
  std::string driver = !given.empty() ? given : has_image ? "docker" : "exec";
  if (has_image == (driver == "exec" || driver == "raw_exec")) {
    throw Failure{"the driver " + driver + (has_image ? " takes no image" : " needs an image"),
                  has_image ? "remove sandbox.image, or choose the driver docker" : "set sandbox.image"};
  }
  return driver;
}

// drudge makes a failed one anew when it needs it, so Nomad starts nothing again.
Object job_of(View request) {
  Object group{{"Name", task_name},
               {"RestartPolicy", Object{{"Attempts", 0}, {"Mode", "fail"}}},
               {"ReschedulePolicy", Object{{"Attempts", 0}, {"Unlimited", false}}},
               {"Disconnect", Object{{"Replace", false}}},
               {"Tasks", Array{Value(task_of(request))}}};
  const View options = request["options"];
  return {{"Job", Object{{"ID", job_name(request)},
                         {"Name", job_name(request)},
                         {"Type", "batch"},
                         {"Datacenters", options["datacenters"].copy()},
                         {"NodePool", options["node_pool"].text()},
                         {"Meta", Object{{"project", request["project"].text()}}},
                         {"Constraints", constraints_of(request)},
                         {"TaskGroups", Array{Value(std::move(group))}}}}};
}

}  // namespace drudge::nomad
