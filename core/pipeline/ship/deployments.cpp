#include "pipeline/ship/deployments.hpp"

#include <algorithm>
#include <set>

#include "config/credentials.hpp"
#include "forge/connection.hpp"
#include "ledger/events.hpp"
#include "ledger/notifications.hpp"
#include "ledger/shipping.hpp"
#include "pipeline/ship/fix_task.hpp"
#include "session/choices.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

constexpr Duration longest_rest = 1h;
// So that a new table does not act on a merge of long ago.
constexpr Duration oldest_merge = 24h;

void take_up_landings(Ledger& ledger, const Project& project, const std::vector<DeploymentTable>& tables) {
  for (const Landing& landing : landings_in(ledger, project.id)) {
    if (landing.followed || tables.empty()) continue;
    Transaction transaction{ledger};
    for (const DeploymentTable& table : tables) {
      if (landing.created < now() - oldest_merge || table.repository != landing.repository ||
          (!table.branch.empty() && table.branch != landing.branch))
        continue;
      save_deployment(transaction, {.project_id = project.id,
                                    .name = table.name,
                                    .commit = landing.commit,
                                    .repository = landing.repository,
                                    .branch = landing.branch,
                                    .task_id = landing.task_id,
                                    .merged_at = landing.created,
                                    .next_at = landing.created});
    }
    mark_followed(transaction, landing);
    transaction.commit();
  }
}

void end(Transaction& transaction, Deployment& deployment, DeploymentState state, std::string reason) {
  deployment.state = state;
  deployment.reason = std::move(reason);
  deployment.next_at.reset();
  save_deployment(transaction, deployment);
  log_event(transaction, "deployment.ended", {},
            {{"name", deployment.name},
             {"commit", deployment.commit.text},
             {"state", name_of(state)},
             {"text", fmt::format("{}: {}{}{}", in_words(deployment), name_of(state),
                                  deployment.reason.empty() ? "" : "; ", deployment.reason)}});
}

// One look at one deployment.
class Visit {
 public:
  Visit(Site& site, const Project& project, const DeploymentTable& table, Deployment deployment)
      : site_{site}, project_{project}, table_{table}, deployment_{std::move(deployment)} {}

  // Returns when the platform may be asked again, if it has said so.
  std::optional<Instant> run() try {
    look(choose_platform(site_.plugins, project_.settings, table_));
    return std::nullopt;
  } catch (const ForgeFailure& failure) {
    if (!failure.is_passing()) {
      give_up(failure.full_text());
    } else if (const auto wanted = failure.trouble.retry_at; wanted && !is_late()) {
      wait(failure.what(), std::clamp(*wanted, now(), now() + longest_rest));
      return deployment_.next_at;
    } else {
      wait_or_give_up(failure.what());
    }
    return std::nullopt;
  } catch (const Invalid& error) {
    give_up(error.full_text());
    return std::nullopt;
  }

 private:
  Instant deadline() const { return deployment_.merged_at + table_.timeout; }
  bool is_late() const { return began_ >= deadline(); }

  void look(const Platform& platform) {
    const Credentials& entry = platform_credentials(project_.settings, table_, platform);
    const PlatformAddress address{parse_remote(entry.url)->web_url(), token_from(entry), entry.ca_file};
    add_known_secret(address.token);
    const auto found = platform.find(address, deployment_.commit);
    if (!found) return wait_or_give_up("");
    deployment_.url = found->url;
    if (found->state == DeploymentState::live || found->state == DeploymentState::skipped)
      return close(found->state, "");
    deployment_.state = DeploymentState::building;
    if (found->state != DeploymentState::failed) return wait_or_give_up("");
    if (const Commit tip = base_tip();
        !tip.empty() && tip != deployment_.commit && is_live(platform, address, tip))
      return close(DeploymentState::failed, fmt::format("the later commit {} is live", abbreviated(tip)));
    const std::string log = log_of(platform, address, found->id);
    Transaction transaction{site_.ledger};
    deployment_.fix_task_id = fix_task_for(transaction, deployment_, table_, log);
    end(transaction, deployment_, DeploymentState::failed,
        fmt::format("{} is to fix it", *deployment_.fix_task_id));
    transaction.commit();
  }

  static bool is_live(const Platform& platform, const PlatformAddress& address, const Commit& commit) try {
    return platform.find(address, commit).value_or(FoundDeployment{}).state == DeploymentState::live;
  } catch (const ForgeFailure&) {
    return false;
  }

  // As it was last fetched.
  Commit base_tip() const {
    const Change change{.base_branch = deployment_.branch,
                        .remote = project_.settings.forge.is_local()
                                      ? ""
                                      : project_.settings.repository(table_.repository)->remote};
    return project_.git(table_.repository).resolve(change.base_ref());
  }

  // The failure is worth a Task even when its log cannot be had.
  std::string log_of(const Platform& platform, const PlatformAddress& address, const std::string& id) const
      try {
    return platform.log(address, id);
  } catch (const ForgeFailure& failure) {
    if (failure.is_passing() && !is_late()) throw;
    return fmt::format("The log could not be read: {}", failure.what());
  }

  void wait(const std::string& trouble, Instant until) {
    if (deployment_.state == DeploymentState::unknown) deployment_.state = DeploymentState::awaited;
    deployment_.reason = mask_secrets(trouble);
    deployment_.next_at = until;
    Transaction transaction{site_.ledger};
    save_deployment(transaction, deployment_);
    transaction.commit();
  }

  void wait_or_give_up(const std::string& trouble) {
    if (!is_late()) return wait(trouble, std::min(now() + table_.poll, deadline()));
    const char* seen =
        deployment_.state == DeploymentState::building ? "it was still building" : "none had shown up";
    give_up(fmt::format("{} after the merge, {}", format_duration(table_.timeout),
                        trouble.empty() ? seen : trouble));
  }

  void close(DeploymentState state, std::string reason) {
    Transaction transaction{site_.ledger};
    end(transaction, deployment_, state, std::move(reason));
    transaction.commit();
  }

  void give_up(const std::string& why) {
    Transaction transaction{site_.ledger};
    end(transaction, deployment_, DeploymentState::unknown, mask_secrets(why));
    raise(transaction, {Occasion::needs_human, "needs_human:" + key_of(deployment_),
                        fmt::format("drudge cannot tell how {} went.\n{}\nNext: drudge deployment sync",
                                    in_words(deployment_), why),
                        deployment_.task_id});
    transaction.commit();
  }

  Site& site_;
  const Project& project_;
  const DeploymentTable& table_;
  Deployment deployment_;
  Instant began_ = now();
};

std::vector<Deployment> chosen(const Ledger& ledger, ProjectId project, Look look) {
  std::vector<Deployment> deployments = followed_deployments(ledger, project);
  if (look == Look::due) {
    std::erase_if(deployments, [](const Deployment& each) { return each.next_at > now(); });
    return deployments;
  }
  constexpr int recent = 20;
  std::set<std::string> live;
  for (Deployment& each : deployments_in(ledger, project, recent)) {
    if (each.state == DeploymentState::live) live.insert(each.name);
    if (each.state == DeploymentState::unknown && !live.contains(each.name))
      deployments.push_back(std::move(each));
  }
  return deployments;
}

}  // namespace

std::optional<Instant> deployments_due_at(const Ledger& ledger, const Project& project) {
  std::optional<Instant> due;
  const auto note = [&](Instant time) { due = std::min(time, due.value_or(time)); };
  for (const Deployment& deployment : followed_deployments(ledger, project.id)) note(*deployment.next_at);
  if (project.settings.deployments.empty()) return due;
  for (const Landing& landing : landings_in(ledger, project.id)) {
    if (!landing.followed) note(landing.created);
  }
  return due;
}

void follow_deployments(Site& site, const Project& project, Look look) {
  const FileLock turn = FileLock::acquire(site.ledger.lock_file(fmt::format("deployments-{}", project.id)));
  const std::vector<DeploymentTable> tables = deployment_tables(project.settings);
  take_up_landings(site.ledger, project, tables);
  // By the table's name.
  std::map<std::string, std::optional<Instant>> rests;
  for (Deployment& deployment : chosen(site.ledger, project.id, look)) {
    const auto table = std::ranges::find(tables, deployment.name, &DeploymentTable::name);
    std::optional<Instant>& rest = rests[deployment.name];
    if (table != tables.end() && !rest) {
      rest = Visit{site, project, *table, std::move(deployment)}.run();
      continue;
    }
    if (!deployment.next_at) continue;
    Transaction transaction{site.ledger};
    deployment.next_at = rest;
    rest ? save_deployment(transaction, deployment)
         : end(transaction, deployment, DeploymentState::unknown, "its table has left the settings");
    transaction.commit();
  }
}

}  // namespace drudge
