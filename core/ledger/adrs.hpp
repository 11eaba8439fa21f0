// The architecture decision records that Tasks have added, and what people made of them.
#pragma once

#include "ledger/ledger.hpp"
#include "model/ids.hpp"

namespace drudge {

enum class AdrState { pending_review, approved, rejected };
BOOST_DESCRIBE_ENUM(AdrState, pending_review, approved, rejected)

// One text of one file. A changed text is another record, so a verdict never covers what nobody has read.
struct Adr {
  std::int64_t id = 0;
  TaskId task_id;
  std::string repository;
  std::string path;
  std::string blob;
  std::string title;
  AdrState state = AdrState::pending_review;
  std::string actor;
  std::string reason;
  Instant created;
  std::optional<Instant> decided;
  // Its rejection has gone into an order for the agent.
  bool sent_back = false;
};
BOOST_DESCRIBE_STRUCT(Adr, (),
                      (id, task_id, repository, path, blob, title, state, actor, reason, created, decided,
                       sent_back))

struct AdrFilter {
  std::optional<ProjectId> project;
  std::optional<TaskId> task;
  std::optional<AdrState> state;
};

// Oldest first. Those of a cancelled Task no longer wait for review, and are left out.
std::vector<Adr> list_adrs(const Ledger& ledger, const AdrFilter& filter);
// Throws NotFound.
Adr get_adr(const Ledger& ledger, std::int64_t id);
std::string adr_text(const Ledger& ledger, std::int64_t id);

// Gives it its id and its time.
void add_adr(Transaction& transaction, Adr adr, std::string_view text);
void save_adr(Transaction& transaction, const Adr& adr);
void withdraw_adr(Transaction& transaction, const Adr& adr);

}  // namespace drudge
