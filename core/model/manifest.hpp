// The steps of a Task's description as a graph, in an order in which they can be done.
#pragma once

#include "model/task.hpp"

namespace drudge {

constexpr std::size_t most_steps = 1000;

struct Node {
  std::string id;
  std::string title;
  int order = 0;
  bool done = false;
  // A name that is no node's id has no effect on the order.
  Strings depends_on;
  Strings files;
  Strings tests;
  std::string source;
};
BOOST_DESCRIBE_STRUCT(Node, (), (id, title, order, done, depends_on, files, tests, source))

// `to` waits for `from`.
struct Edge {
  std::string from;
  std::string to;
};
BOOST_DESCRIBE_STRUCT(Edge, (), (from, to))

struct Manifest {
  TaskId task_id;
  std::string objective;
  std::string acceptance;
  Strings scope;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::optional<std::string> next_node;
  bool execution_authorized = false;
  std::string provenance = "derived from ticket structure; no execution has occurred";
  std::string manifest_hash;
};
BOOST_DESCRIBE_STRUCT(Manifest, (),
                      (task_id, objective, acceptance, scope, nodes, edges, next_node, execution_authorized,
                       provenance, manifest_hash))

struct ManifestSummary {
  TaskId task_id;
  int nodes = 0;
  int completed = 0;
  Strings files;
  Strings tests;
  // Each group waits only for groups before it.
  std::vector<Strings> parallel_groups;
  // What steps refer to that is no step.
  Strings unresolved;
};
BOOST_DESCRIBE_STRUCT(ManifestSummary, (),
                      (task_id, nodes, completed, files, tests, parallel_groups, unresolved))

// `unmet` is those of the Task's dependencies that are not DONE. Throws Conflict for a cycle.
Manifest make_manifest(const Task& task, const std::vector<TaskId>& unmet);
ManifestSummary summarise(const Manifest& manifest);

}  // namespace drudge
