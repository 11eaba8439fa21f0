// What the daemon does with each request. It answers only what is quick and small, and hands the rest over.
#pragma once

#include "http/streams.hpp"
#include "http/tokens.hpp"
#include "session/daemon_record.hpp"
#include "session/site.hpp"

namespace drudge::http {

class Routes : public Service {
 public:
  // It sees later changes to `daemon` and `machine`.
  Routes(Loop& loop, Site& site, const DaemonRecord& daemon, const Settings& machine);

  std::size_t admit(const Request& head) override;
  Answer answer(const Request& request) override;
  Duration patience() const override { return machine_.http.request_time; }

 private:
  Holder holder_of(const Request& request) const;
  Response log_in(const Request& request) const;
  Answer answer_holder(const Request& request);

  Site& site_;
  const DaemonRecord& daemon_;
  const Settings& machine_;
  Tokens tokens_;
  Streams streams_;
  std::shared_ptr<void> seats_ = std::make_shared<bool>();
};

}  // namespace drudge::http
