#include "workspace/commits.hpp"

#include <algorithm>

#include "util/error.hpp"
#include "util/patterns.hpp"
#include "workspace/repository.hpp"

namespace drudge {
namespace {

constexpr Duration time_to_sign = 20s;

Environment parse_author(std::string_view header) {
  const auto open = header.find('<');
  const auto close = header.rfind('>');
  return {{"GIT_AUTHOR_NAME", std::string{trim(header.substr(0, open))}},
          {"GIT_AUTHOR_EMAIL", std::string{header.substr(open + 1, close - open - 1)}},
          {"GIT_AUTHOR_DATE", "@" + std::string{trim(header.substr(close + 1))}}};
}

// The tree with its .drudge entry as `base` has it, which is usually none.
std::string without_handback(const Git& git, const std::string& tree, const Commit& base) {
  std::string entries = git.run({"ls-tree", "-z", base.text, ".drudge"});
  for (const std::string& entry : git.fields({"ls-tree", "-z", tree})) {
    if (!entry.ends_with("\t.drudge")) entries += entry + '\0';
  }
  return git.run({"mktree", "-z", "--missing"}, entries);
}

}  // namespace

CommitData read_commit(const Git& git, const Commit& commit) {
  const std::string raw = git.run({"cat-file", "commit", commit.text});
  const std::size_t headers_end = std::min(raw.find("\n\n"), raw.size());
  CommitData data{.message = raw.substr(std::min(headers_end + 2, raw.size()))};
  for (const std::string& header : lines(raw.substr(0, headers_end))) {
    const std::string value = header.substr(header.find(' ') + 1);
    if (header.starts_with("tree ")) data.tree = value;
    if (header.starts_with("parent ")) data.parents.push_back({value});
    if (header.starts_with("author ")) data.author = parse_author(value);
    if (header.starts_with("gpgsig")) data.is_signed = true;
  }
  return data;
}

std::vector<Commit> commits_between(const Git& git, const Commit& base, const Commit& head,
                                    const Strings& options) {
  Strings arguments{"rev-list", "--reverse", "--topo-order", head.text, "^" + base.text};
  arguments.insert(arguments.end(), options.begin(), options.end());
  std::vector<Commit> commits;
  for (std::string& line : lines(git.run(arguments))) commits.push_back({std::move(line)});
  return commits;
}

CommitWriter::CommitWriter(const Git& git)
    : git_{git}, signs_{git.run({"config", "--type=bool", "--default=false", "commit.gpgsign"}) == "true"} {}

Commit CommitWriter::write(const CommitData& data) const {
  Strings arguments{"commit-tree", signs_ ? "--gpg-sign" : "--no-gpg-sign", data.tree};
  for (const Commit& parent : data.parents) arguments.insert(arguments.end(), {"-p", parent.text});
  try {
    return {git_.with(data.author).within(time_to_sign).run(arguments, data.message + "\n")};
  } catch (const OutsideFailure& error) {
    if (!signs_) throw;
    throw OutsideFailure{fmt::format("cannot sign a commit, as commit.gpgsign asks: {}", error.what()),
                         Hint{"unlock the key so that signing needs no terminal, then resume the task"}};
  }
}

std::string without_attribution(const std::string& message, const Strings& patterns) {
  Strings kept = lines(message);
  std::size_t removed = 0;
  for (const std::string& expression : patterns) {
    const Pattern pattern{"(?i)" + expression};
    removed += std::erase_if(kept, [&](const std::string& line) { return pattern.found_in(line); });
  }
  if (removed == 0) return message;
  return Pattern{R"(\n{3,})"}.replace(std::string{trim(join(kept, "\n"))}, "\n\n");
}

Commit polish(const Git& git, const Change& change, const Strings& attribution) {
  const CommitWriter writer{git};
  const bool holds_handback =
      !commits_between(git, change.base, change.head, {"--full-history", "--", ".drudge"}).empty();
  std::map<Commit, Commit> rewritten;
  // What has been pushed may be somebody else's, and stays as it is.
  const Strings unpushed = change.pushed.empty() ? Strings{} : Strings{"^" + change.pushed.text};
  for (const Commit& commit : commits_between(git, change.base, change.head, unpushed)) {
    const CommitData old = read_commit(git, commit);
    CommitData data = old;
    data.message = without_attribution(old.message, attribution);
    if (holds_handback) data.tree = without_handback(git, old.tree, change.base);
    for (Commit& parent : data.parents) {
      if (const auto found = rewritten.find(parent); found != rewritten.end()) parent = found->second;
    }
    if (data.message != old.message || data.tree != old.tree || data.parents != old.parents ||
        (writer.signs() && !old.is_signed)) {
      rewritten[commit] = writer.write(data);
    }
  }
  return rewritten.contains(change.head) ? rewritten[change.head] : change.head;
}

}  // namespace drudge
