#include "model/manifest.hpp"

#include <algorithm>
#include <set>

#include "model/outline.hpp"
#include "model/seal.hpp"
#include "util/json_codec.hpp"

namespace drudge {
namespace {

constexpr std::size_t longest_slug = 48;
constexpr std::string_view from_list = "task-list";

std::string node_id(std::size_t position, std::string_view title) {
  std::string words = slug(title, SIZE_MAX).substr(0, longest_slug);
  if (words.ends_with('-')) words.pop_back();
  return fmt::format("n{:02}-{}", position, words.empty() ? "step" : words);
}

// A node is named by its id, or by the id's first words, such as "n01".
std::vector<Node> nodes_of(const std::vector<ListedStep>& steps) {
  std::vector<Node> nodes;
  std::map<std::string, std::string> ids;
  for (const ListedStep& step : steps) {
    const std::string id = node_id(nodes.size() + 1, step.title);
    nodes.push_back({.id = id, .title = step.title, .done = step.done, .source = std::string{from_list}});
    for (std::size_t end = 0; end != std::string::npos;) {
      end = id.find('-', end + 1);
      ids[id.substr(0, end)] = id;
    }
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    std::set<std::string> needed;
    for (const std::string& name : steps[i].references) needed.insert(ids.contains(name) ? ids[name] : name);
    nodes[i].depends_on.assign(needed.begin(), needed.end());
  }
  return nodes;
}

void attach(std::vector<Node>& nodes, const std::vector<ListedFile>& files, Strings Node::* list) {
  Strings paths;
  std::ranges::transform(files, std::back_inserter(paths),
                         [](const ListedFile& file) { return lower(file.path); });
  for (Node& node : nodes) {
    const std::string title = lower(node.title);
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (&node == &nodes.back() || contains(title, paths[i])) (node.*list).push_back(files[i].path);
    }
  }
}

// Of the nodes that are free to go next, the one listed first does.
std::vector<Node> in_order(const TaskId& task, std::vector<Node> waiting) {
  std::set<std::string> unplaced;
  for (const Node& node : waiting) unplaced.insert(node.id);
  const auto is_free = [&](const Node& node) {
    return std::ranges::none_of(node.depends_on,
                                [&](const std::string& id) { return unplaced.contains(id); });
  };
  std::vector<Node> placed;
  while (!waiting.empty()) {
    const auto next = std::ranges::find_if(waiting, is_free);
    if (next == waiting.end()) {
      throw Conflict{fmt::format("cannot order the steps of {}: a cycle holds up {}", task,
                                 list_some({unplaced.begin(), unplaced.end()})),
                     Hint{"remove one of their dependencies from the description"}};
    }
    unplaced.erase(next->id);
    next->order = static_cast<int>(placed.size());
    placed.push_back(std::move(*next));
    waiting.erase(next);
  }
  return placed;
}

}  // namespace

Manifest make_manifest(const Task& task, const std::vector<TaskId>& unmet) {
  const Outline outline = read_outline(task.description);
  if (outline.steps.size() > most_steps) {
    throw Invalid{fmt::format("{} lists {} steps, which is over the limit of {}", task.id,
                              outline.steps.size(), most_steps),
                  Hint{"split it into several tasks"}};
  }
  std::vector<Node> nodes = nodes_of(outline.steps);
  if (nodes.empty()) {
    nodes.push_back({.id = task.id.text + ":single",
                     .title = task.title,
                     .done = task.status == Status::done,
                     .source = "fallback"});
  }
  attach(nodes, outline.files, &Node::files);
  attach(nodes, outline.tests, &Node::tests);
  if (!task.depends_on.empty()) {
    Node root{.id = task.id.text + ":prerequisites", .done = unmet.empty(), .source = "ticket-dependencies"};
    for (const TaskId& needed : task.depends_on) root.depends_on.push_back(needed.text);
    root.title = "Wait for " + join(root.depends_on, ", ");
    for (Node& node : nodes) node.depends_on.insert(node.depends_on.begin(), root.id);
    nodes.insert(nodes.begin(), std::move(root));
  }

  Manifest manifest{task.id, task.objective, task.acceptance, task.scope,
                    in_order(task.id, std::move(nodes))};
  std::set<std::string> earlier;
  for (const Node& node : manifest.nodes) {
    for (const std::string& id : node.depends_on) {
      if (earlier.contains(id)) manifest.edges.push_back({id, node.id});
    }
    earlier.insert(node.id);
    if (!node.done && !manifest.next_node) manifest.next_node = node.id;
  }
  manifest.manifest_hash = seal_of(json::from(manifest), "manifest_hash");
  return manifest;
}

ManifestSummary summarise(const Manifest& manifest) {
  ManifestSummary summary{manifest.task_id, static_cast<int>(manifest.nodes.size())};
  std::set<std::string> files;
  std::set<std::string> tests;
  std::set<std::string> unresolved;
  std::map<std::string, std::size_t> waves;
  for (const Node& node : manifest.nodes) {
    if (node.done) ++summary.completed;
    files.insert(node.files.begin(), node.files.end());
    tests.insert(node.tests.begin(), node.tests.end());
    std::size_t wave = 0;
    for (const std::string& id : node.depends_on) {
      if (const auto found = waves.find(id); found != waves.end()) {
        wave = std::max(wave, found->second + 1);
      } else if (node.source == from_list) {
        unresolved.insert(id);
      }
    }
    waves[node.id] = wave;
    if (wave == summary.parallel_groups.size()) summary.parallel_groups.emplace_back();
    summary.parallel_groups[wave].push_back(node.id);
  }
  summary.files.assign(files.begin(), files.end());
  summary.tests.assign(tests.begin(), tests.end());
  summary.unresolved.assign(unresolved.begin(), unresolved.end());
  return summary;
}

}  // namespace drudge
