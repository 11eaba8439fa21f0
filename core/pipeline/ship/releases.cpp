#include "pipeline/ship/releases.hpp"

#include <algorithm>

#include "ledger/events.hpp"
#include "ledger/notifications.hpp"
#include "ledger/shipping.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

std::string name_in(const Project& project, const std::string& repository) {
  return repository == "." ? project.name : fmt::format("{}/{}", project.name, repository);
}

}  // namespace

std::optional<Instant> next_try(const Error& error, Instant began) {
  const auto* failure = dynamic_cast<const ForgeFailure*>(&error);
  if (failure == nullptr || !failure->is_passing()) return std::nullopt;
  return failure->trouble.retry_at.value_or(now() + std::clamp<Duration>((now() - began) / 2, 1s, 5min));
}

FileLock lock_releases(const Ledger& ledger, ProjectId project) {
  return FileLock::acquire(ledger.lock_file(fmt::format("releases-{}", project)));
}

void complete_release(Ledger& ledger, const Project& project, const ReleasePlace& place, Release& release) {
  const auto store = [&](std::optional<Instant> retry_at) {
    release.retry_at = retry_at;
    Transaction transaction{ledger};
    save_release(transaction, release);
    transaction.commit();
  };
  store(now());
  try {
    release.url = place.publish(release);
  } catch (const Error& error) {
    release.error = clip(mask_secrets(error.full_text()), KiB);
    store(next_try(error, release.created));
    throw;
  }
  Transaction transaction{ledger};
  release.published_at = transaction.time();
  release.retry_at.reset();
  release.error.clear();
  save_release(transaction, release);
  const std::string text =
      fmt::format("{} {} is released.", name_in(project, release.repository), release.tag);
  log_event(transaction, "release.published", {},
            {{"tag", release.tag},
             {"commit", release.commit.text},
             {"url", release.url},
             {"actor", release.actor},
             {"text", text}});
  raise(transaction,
        {Occasion::release_published,
         fmt::format("release_published:{}:{}:{}:{}", project.id, release.repository, release.tag,
                     release.commit),
         release.url.empty() ? text : fmt::format("{}\n{}", text, release.url), release.task_id});
  transaction.commit();
}

Publication publish_release(Site& site, const Project& project, const ReleaseRequest& request,
                            const std::string& actor) {
  const FileLock turn = lock_releases(site.ledger, project.id);
  const ReleasePlace place{site, project, request.repo};
  if (const auto run = open_release_run(site.ledger, project.id, place.path())) {
    throw Conflict{
        fmt::format("cannot publish: the release run {} is not finished", *run),
        Hint{fmt::format("see drudge task status {0}, or end it with: drudge task abort {0}", *run)}};
  }
  const ReleasePlan plan = plan_release(site.ledger, project, place, request);
  const std::optional<std::string> tag = plan.tag ? plan.tag : plan.previous;
  auto release = find_release(site.ledger, project.id, place.path(), tag.value_or(""));
  const bool is_new = plan.tag && !(release && release->published_at && place.tags().contains(*tag));
  if (is_new) {
    release = release_of(site.ledger, project, plan, actor);
    try {
      complete_release(site.ledger, project, place, *release);
    } catch (const Error& error) {
      if (!release->retry_at) throw;
      throw Error{error.kind(), error.what(),
                  Hint{fmt::format("run it again to finish {}; a scheduler also does", *tag)}};
    }
  }
  if (!release) return {place.path(), tag, plan.commit};
  return {place.path(),    tag,
          release->commit, release->url.empty() ? std::nullopt : std::optional{release->url},
          release->notes,  is_new};
}

}  // namespace drudge
