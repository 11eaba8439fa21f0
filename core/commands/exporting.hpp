// The tree of files that `export` writes and `import` reads.
#pragma once

#include "commands/define.hpp"
#include "model/ticket_file.hpp"

namespace drudge {

struct TicketTree {
  fs::path dir = "drudge-export";

  fs::path root(const Context& context) const { return below(context.caller().directory, expand_home(dir)); }
  fs::path tickets(const Context& context) const { return root(context) / "tickets"; }
};
BOOST_DESCRIBE_STRUCT(TicketTree, (), (dir))

}  // namespace drudge
