#include "forge/hosted.hpp"

#include <algorithm>

namespace drudge::testing {

Hosted::Hosted(const std::string& kind, const std::string& agent, const std::string& settings)
    : World{agent}, forge{kind} {
  env["FORGE_PASS"] = forge.token();
  add_machine_settings(fmt::format(
      "credentials = [{{url = '{}', token_env = 'FORGE_PASS', webhook_secret_env = 'HOOK'}}]", forge.url()));
  change_settings(settings);
  sh(fmt::format("git commit -qam Settings; git remote add origin {}; git push -q {} main", forge.git_url(),
                 forge.git_url_for("maintainer")));
}

Hosted::~Hosted() {
  try {
    kill_everything();
    for (const std::string& violation : forge.violations()) FAIL_CHECK(violation);
  } catch (const std::exception& error) {
    WARN(error.what());
  }
}

void Hosted::change_settings(const std::string& settings) const {
  const auto usual = [&](const std::string& key, const char* value) {
    return contains(settings, key) ? "" : fmt::format("{} = '{}'\n", key, value);
  };
  World::set_settings(fmt::format("forge.kind = '{}'\n{}{}{}", forge.kind(), usual("forge.poll", "300ms"),
                                  usual("forge.checks_grace", "1h"), settings));
}

void Hosted::sync_until_true(const std::function<bool()>& condition) const {
  Answer last;
  for (const Deadline deadline{1min}; last = drudge({"forge", "sync"}), !condition();) {
    if (deadline.passed())
      FAIL("a condition did not come to hold: " << last.out << sql("SELECT id, phase, reason FROM tasks"));
  }
}

Answer Hosted::sync_until(const std::string& state, const std::string& task) const {
  Answer answer;
  INFO("waiting for " << task << " to be " << state);
  sync_until_true([&] {
    answer = drudge({"task", "show", task});
    return answer.ok() && answer.state() == state && !contains(answer.each("sessions", "outcome"), "working");
  });
  sync();
  return answer;
}

int Hosted::open_labelled(const std::string& title, const std::string& body) const {
  const int number = forge.open_issue("maintainer", title, body);
  forge.label("maintainer", number, "drudge:queue");
  return number;
}

Seen Hosted::open_pull(const std::string& task) const {
  ok({"task", "run", drudge({"task", "show", task}).ok() ? task : add("Work")});
  return pull_at_head(task);
}

Seen Hosted::pull_at_head(const std::string& task) const {
  Seen found;
  sync_until_true([&] {
    const Answer shown = show(task);
    for (const Seen& each : forge.pulls()) {
      if (each.head == shown["changes/0/head"] && each.state == "open") found = each;
    }
    return shown["status"] != "IN_PROGRESS" && found.head == shown["changes/0/head"] &&
           contains(shown["pull_requests"], "/" + std::to_string(found.number) + "\"");
  });
  return found;
}

std::string Hosted::as_maintainer(const std::string& branch, const std::string& command) const {
  return sh(fmt::format("rm -rf ../theirs; git clone -q --branch {} {} ../theirs; cd ../theirs; {}",
                        shell_words({branch}), forge.git_url_for("maintainer"), command));
}

}  // namespace drudge::testing
