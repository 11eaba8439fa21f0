// A job on a Nomad cluster as a sandbox, through the `nomad` program. It shares no path with this machine.
#include <chrono>
#include <thread>

#include "common/text.hpp"
#include "sandboxes/nomad/job.hpp"

namespace {
using namespace drudge::common;
using namespace drudge::nomad;
using namespace drudge::sdk;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto pause = 200ms;
constexpr auto time_to_restart = 30s;

Strings command(View request, const Strings& verb, const Strings& arguments) {
  const View options = request["options"];
  Strings argv{std::string{options["program"].text()}};
  append(argv, verb);
  for (const std::string name : {"address", "namespace"}) {
    if (!options[name].text().empty()) argv.push_back("-" + name + "=" + std::string{options[name].text()});
  }
  append(argv, arguments);
  return argv;
}

// The allocation that `create` was given. Another of the same job would be empty.
fs::path allocation_file(View request) { return fs::path{request["state"].text()} / "allocation"; }

Strings inside(View request, const std::string& allocation, const Strings& argv) {
  Strings arguments{"-i",      "-t=false", "-e",      "none", "-task",
                    task_name, allocation, "/bin/sh", "-c",   R"(cd "$NOMAD_TASK_DIR" && exec "$@")",
                    "sh"};
  append(arguments, argv);
  return command(request, {"alloc", "exec"}, arguments);
}

class Cluster {
 public:
  Cluster(Call& call, View request) : call_{call}, request_{request}, job_{job_name(request)} {}

  // Null for what is not there.
  Value get(const std::string& path) const {
    const Outcome outcome = run(call_, command(request_, {"operator", "api"}, {"-X", "GET", path}));
    Value answer = parse(outcome.out);
    if (answer.is_null() && !contains_any(outcome.out, {"not found"}))
      throw Failure{"cannot ask Nomad: " + outcome.complaint(), hint};
    return answer;
  }
  Value about_job(const std::string& part) const {
    const std::string given{request_["options"]["namespace"].text()};
    const std::string name = given.empty() ? variable("NOMAD_NAMESPACE") : given;
    return get("/v1/job/" + job_ + part + (name.empty() ? "" : "?namespace=" + name));
  }

  void submit() const {
    const Value result =
        call_.run({{"argv", to_array(command(request_, {"job", "run"}, {"-detach", "-json", "-"}))},
                   {"input", boost::json::serialize(job_of(request_))}});
    const View done{result};
    if (done["error"] || done["exit_code"].integer() != 0) {
      throw Failure{"Nomad refused the job " + job_ + ": " +
                        std::string{trim(done[done["error"] ? "error" : "stderr"].text())},
                    hint};
    }
  }

  bool remove() const {
    if (about_job("").is_null()) return false;
    must_run(call_, command(request_, {"job", "stop"}, {"-purge", "-detach", "-yes", job_}),
             "stop the job " + job_, hint);
    return true;
  }

  bool answers(const std::string& allocation) const {
    return !allocation.empty() && run(call_, inside(request_, allocation, {"true"})).ok();
  }

  std::string wait_for_place() const {
    const std::chrono::seconds limit{request_["options"]["place_seconds"].integer()};
    for (const auto began = Clock::now(); Clock::now() - began < limit; std::this_thread::sleep_for(pause)) {
      const Value all = about_job("/allocations");
      for (const View allocation : View{all}.items()) {
        const std::string_view status = allocation["ClientStatus"].text();
        std::string id{allocation["ID"].text()};
        if (status == "running" && allocation["DesiredStatus"].text() == "run" && answers(id)) return id;
        if (status == "failed") give_up("did not start: " + failure_of(allocation));
        // Nomad placed it on a node that it had not yet missed.
        if (status == "lost") {
          remove();
          submit();
          break;
        }
      }
    }
    give_up("found no place within " + std::to_string(limit.count()) + " s" + obstacles());
  }

  static constexpr const char* hint = "check NOMAD_ADDR, NOMAD_TOKEN and [sandboxes.nomad]";

 private:
  [[noreturn]] void give_up(const std::string& what) const {
    remove();
    throw Failure{"the Nomad job " + job_ + " " + what,
                  "check the cluster's nodes, sandbox.memory, sandbox.cpus and [sandboxes.nomad]"};
  }

  static std::string failure_of(View allocation) {
    std::string said;
    for (const View event : allocation["TaskStates"][task_name]["Events"].items()) {
      if (contains_any(event["Type"].text(), {"Fail", "Terminated"})) said = event["DisplayMessage"].text();
    }
    return said;
  }

  std::string obstacles() const {
    const Value all = about_job("/evaluations");
    for (const View evaluation : View{all}.items()) {
      const View failed = evaluation["FailedTGAllocs"][task_name];
      if (!failed) continue;
      std::string found;
      for (const auto& entry : failed["ConstraintFiltered"].members())
        found += "; nodes ruled out by " + std::string{entry.key()};
      for (const auto& entry : failed["DimensionExhausted"].members())
        found += "; nodes short of " + std::string{entry.key()};
      return found.empty() ? "; no node of its datacenters and pool is ready" : found;
    }
    return {};
  }

  Call& call_;
  View request_;
  std::string job_;
};

struct Nomad {
  static constexpr const char* options = R"({
    "program": {"type": "text", "default": "nomad", "help": "The client's name or path"},
    "address": {"type": "text", "default": "", "help": "The cluster's address, if not NOMAD_ADDR"},
    "namespace": {"type": "text", "default": "", "help": "The jobs' namespace, if not NOMAD_NAMESPACE"},
    "driver": {"type": "text", "default": "", "help": "The task driver; docker with an image, and otherwise exec"},
    "datacenters": {"type": "list", "default": ["*"], "help": "Where a Drudger may be placed"},
    "node_pool": {"type": "text", "default": "default", "help": "The pool of nodes to place it in"},
    "constraints": {"type": "list", "default": [], "help": "Each as ATTRIBUTE OPERATOR VALUE"},
    "place_seconds": {"type": "integer", "default": 300, "help": "How long it may wait for a place, up to 540"}
  })";

  static Object describe(Call&, View request) {
    job_of(request);
    if (const std::int64_t limit = request["options"]["place_seconds"].integer(); limit < 1 || limit > 540)
      throw Failure{"place_seconds must be from 1 to 540", ""};
    return {{"isolated", true},
            {"remote", true},
            {"networks", to_array({"open"})},
            {"uses_image", true},
            {"image", request["image"].text()}};
  }

  static Object probe(Call& call, View request) {
    const std::string driver = driver_of(request);
    const Value nodes = Cluster{call, request}.get("/v1/nodes");
    int ready = 0;
    for (const View node : View{nodes}.items())
      ready += node["Status"].text() == "ready" && node["Drivers"][driver]["Healthy"].flag() ? 1 : 0;
    if (ready == 0)
      throw Failure{"no ready node has the driver " + driver,
                    "enable it there, or set sandboxes.nomad.driver"};
    return {{"version", driver + " on " + std::to_string(ready) + (ready == 1 ? " node" : " nodes")},
            {"limits", to_array({"memory", "cpus"})}};
  }

  static Object create(Call& call, View request) {
    const Cluster cluster{call, request};
    // While the cluster is out of reach, the old place may still hold work.
    cluster.remove();
    fs::remove(allocation_file(request));
    cluster.submit();
    const std::string allocation = cluster.wait_for_place();
    write_file(allocation_file(request), allocation);
    return {{"id", allocation}};
  }

  static Object inspect(Call& call, View request) {
    const std::string allocation = read_file(allocation_file(request));
    return {{"health", allocation.empty()                           ? "gone"
                       : Cluster{call, request}.answers(allocation) ? "usable"
                                                                    : "misplaced"}};
  }

  static Object wrap(Call&, View request) {
    const std::string allocation = read_file(allocation_file(request));
    if (allocation.empty() && !request["dry_run"].flag())
      throw Failure{"the sandbox has no place on a node", ""};
    return client_command(
        inside(request, allocation.empty() ? "ALLOCATION" : allocation, request["command"]["argv"].texts()),
        {});
  }

  // A restart ends all of a task's processes, and keeps its files.
  static Object kill(Call& call, View request) {
    const Cluster cluster{call, request};
    const std::string allocation = read_file(allocation_file(request));
    if (allocation.empty()) return {};
    must_run(call, command(request, {"alloc", "restart"}, {"-task", task_name, allocation}),
             "restart the task", "");
    for (const auto began = Clock::now(); !cluster.answers(allocation); std::this_thread::sleep_for(pause)) {
      if (Clock::now() - began > time_to_restart)
        throw Failure{"the task did not come back after a restart", ""};
    }
    return {};
  }

  static Object destroy(Call& call, View request) {
    const bool removed = Cluster{call, request}.remove();
    fs::remove(allocation_file(request));
    return {{"removed", removed}};
  }
};

}  // namespace

const drudge_plugin drudge_plugin_entry = sandbox<Nomad>("nomad", DRUDGE_VERSION);
