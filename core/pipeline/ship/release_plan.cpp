#include "pipeline/ship/release_plan.hpp"

#include "ledger/shipping.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

// Newest first.
std::vector<LoggedCommit> commits_since(const Git& git, const Commit& previous, const Commit& tip) {
  std::vector<LoggedCommit> commits;
  for (const std::string& entry :
       git.fields({"log", "-z", "--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%H %B",
                   previous.empty() ? tip.text : fmt::format("{}..{}", previous, tip), "--"})) {
    const std::size_t space = entry.find(' ');
    commits.push_back({{entry.substr(0, space)}, printable(to_utf8(entry.substr(space + 1)))});
  }
  return commits;
}

void check(const ReleaseRequest& request) {
  if (request.bump && !request.tag.empty()) throw Invalid{"--bump and --tag cannot go together"};
  if (request.tag.empty() || is_tag_name(request.tag)) return;
  throw Invalid{fmt::format("\"{}\" is not a release's tag", clip(request.tag, 120)),
                Hint{"write one such as v1.2.0"}};
}

// One that is on its way, or one that has failed with its tag already out.
std::optional<Release> begun_release(const Ledger& ledger, ProjectId project, const ReleasePlan& plan,
                                     const ReleaseRequest& request,
                                     const std::map<std::string, Commit>& tags) {
  for (Release& release : unfinished_releases(ledger, project)) {
    if (release.repository != plan.repository) continue;
    if (request.tag.empty() || request.tag == release.tag) return std::move(release);
    throw Conflict{fmt::format("cannot release {}: {} is not finished", request.tag, release.tag),
                   Hint{"finish it with: drudge release publish"}};
  }
  auto failed = find_release(ledger, project, plan.repository,
                             request.tag.empty() ? plan.previous.value_or("") : request.tag);
  return failed && !failed->published_at && tags.contains(failed->tag) ? failed : std::nullopt;
}

}  // namespace

ReleasePlan plan_release(const Ledger& ledger, const Project& project, const ReleasePlace& place,
                         const ReleaseRequest& request) {
  check(request);
  const std::string& prefix = project.settings.release.tag_prefix;
  ReleasePlan plan{place.path(), place.base_branch()};
  plan.commit = place.tip(plan.branch);
  const auto tags = place.tags();
  Version highest{};
  Commit since;
  for (const auto& [tag, commit] : tags) {
    const auto version = version_of(tag, prefix);
    if (!version || *version < highest || tag == request.tag) continue;
    std::tie(highest, plan.previous, since) = std::tie(*version, tag, commit);
  }
  if (plan.previous) place.ensure_fetched(*plan.previous, since);
  const std::vector<LoggedCommit> commits = commits_since(place.git(), since, plan.commit);
  plan.commits = std::ssize(commits);
  plan.bump = bump_for(commits, highest);
  plan.notes = mask_secrets(trim(request.notes).empty() ? release_notes(commits) : trim(request.notes));
  if (!request.tag.empty()) {
    plan.tag = request.tag;
  } else if (!commits.empty()) {
    plan.tag = next_tag(prefix, highest, request.bump.value_or(plan.bump.value_or(Bump::patch)));
  }
  if (const auto begun = begun_release(ledger, project.id, plan, request, tags)) {
    if (plan.previous == begun->tag) plan.previous.reset();
    std::tie(plan.tag, plan.commit, plan.notes) = std::tie(begun->tag, begun->commit, begun->notes);
    plan.begun = true;
  }
  return plan;
}

Release release_of(const Ledger& ledger, const Project& project, const ReleasePlan& plan,
                   const std::string& actor) {
  if (plan.begun) return find_release(ledger, project.id, plan.repository, *plan.tag).value();
  return {project.id, plan.repository, *plan.tag, plan.commit, plan.notes, actor, {}, now()};
}

}  // namespace drudge
