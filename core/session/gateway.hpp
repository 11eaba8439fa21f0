// A Session's way into its sandbox, and the sandbox's way out: it opens each command's passage before it
// runs.
#pragma once

#include "session/journal.hpp"
#include "session/proxy.hpp"
#include "session/tree.hpp"

namespace drudge {

class Gateway {
 public:
  Gateway(const Sandbox& sandbox, const RunDirectory& directory, Tree& tree, Journal& journal)
      : sandbox_{sandbox}, directory_{directory}, tree_{tree}, journal_{journal} {}

  const Sandbox& sandbox() const { return sandbox_; }
  // For commands that are not the Tree's, such as git's.
  Program enter(const Program& command, const Passage& passage);
  // Runs the job's program inside. What ends the job ends every process there.
  Tree::Exit run(Tree::Job job, const Passage& passage);
  // Throws Interrupted if a stream to another machine has dropped.
  void throw_if_dropped() const;
  // As Tree::hold_still, for the Session's processes inside.
  bool hold_still(const SessionId& session, const std::function<bool()>& decide) const;
  // Ends what earlier commands have left running, inside and out.
  void end_all();

 private:
  void open(const Passage& passage);

  const Sandbox& sandbox_;
  const RunDirectory& directory_;
  Tree& tree_;
  Journal& journal_;
  std::optional<Proxy> proxy_;
  std::optional<Passage> open_;
  std::size_t refusals_told_ = 0;
};

// What a person adds to the settings to allow the host.
std::string setting_that_allows(const std::string& host);

}  // namespace drudge
