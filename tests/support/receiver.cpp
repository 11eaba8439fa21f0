#include "support/receiver.hpp"

namespace drudge::testing {

Receiver::Receiver(const World& world, const std::string& kind, std::string name, const std::string& option)
    : world_{world}, name_{std::move(name)} {
  if (!option.empty()) {
    world.sh(
        "cd $SCRATCH; test -e cert.pem || openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 "
        "-nodes "
        "-subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem");
  }
  const fs::path script = fs::path{DRUDGE_SOURCE_DIR} / "tests/support/receivers.py";
  const Fd log = open_for_appending(file(".log"));
  spawn({{"/usr/bin/python3", script, kind, name_, option}, world.scratch(), world.env},
        {nowhere, log.get(), log.get()});
  wait_until([&] { return fs::exists(file(".address")) || contains(read_file(file(".log")), "Traceback"); });
  if (!fs::exists(file(".address"))) FAIL(read_file(file(".log")));
  address_ = world.wait_for_file(name_ + ".address");
}

std::vector<Answer> Receiver::received() const {
  std::vector<Answer> all;
  read_lines(file(".jsonl"), 0, [&](std::string_view line) { all.push_back({{.out = std::string{line}}}); });
  return all;
}

std::vector<Answer> Receiver::wait_for(std::size_t count) const {
  wait_until([&] { return received().size() >= count; });
  return received();
}

std::string Receiver::each(const std::string& path, std::size_t count) const {
  Strings values;
  for (const Answer& item : wait_for(count)) values.push_back(item[path]);
  return join(values, " ");
}

void Receiver::answer_with(int status) const { replace_file(file(".status"), std::to_string(status)); }

void Receiver::hang() const { write_file(file(".hold"), ""); }

void Receiver::go_on() const { fs::remove(file(".hold")); }

void add_notifier(const World& world, const std::string& plugin, const std::string& options) {
  world.add_machine_settings(fmt::format("[[notify]]\nplugin = '{}'\n{}", plugin, options));
}

void wait_until_sent(const World& world) {
  wait_until([&] {
    return world.ok({"notify", "list"}).each("notifiers", "waiting").find_first_not_of("0 ") ==
           std::string::npos;
  });
}

}  // namespace drudge::testing
