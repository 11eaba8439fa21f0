// forge sync, poll and publish
#include "commands/forges.hpp"

#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/listing.hpp"
#include "commands/rights.hpp"
#include "commands/task_view.hpp"
#include "forge/effects.hpp"
#include "ledger/events.hpp"
#include "ledger/forge_links.hpp"
#include "model/forge_text.hpp"
#include "pipeline/forge/sync.hpp"
#include "util/crypto.hpp"
#include "util/patterns.hpp"
#include "util/secrets.hpp"

namespace drudge {
namespace {

std::string comment_prefix(const std::string& place) { return fmt::format("comment:{}:", place); }

struct Synced : Intake {
  // All whose state it has changed.
  std::vector<TaskId> changed;
};
BOOST_DESCRIBE_STRUCT(Synced, (Intake), (changed))

Synced sync(Context& context, const NoParameters&) {
  const Project& project = project_with_forge(context);
  Site& site = context.current_site();
  const std::int64_t before = last_event(site.ledger);
  Intake intake = sync_forge(site, project, Extent::all);
  return {std::move(intake), tasks_with_news(site.ledger, project.id, before)};
}

void render_synced(Page& page, const Synced& result) {
  if (result.changed.empty()) page.line("Nothing is new on the forge.");
  std::vector<TaskId> others = result.changed;
  for (const auto* known : {&result.added, &result.queued, &result.taken_back}) {
    std::erase_if(others, [&](const TaskId& id) { return std::ranges::count(*known, id) > 0; });
  }
  page.fields({{"new", ids_in_words(result.added)},
               {"queued", ids_in_words(result.queued)},
               {"taken back", ids_in_words(result.taken_back)},
               {"changed", ids_in_words(others)}});
  render_warnings(page, result.notes);
  if (!result.queued.empty())
    page.line(Cell{"A scheduler starts them: drudge work, or drudge daemon start", Tone::faint});
}

// One of the project's repositories, or else another on the forge of its first.
struct Target {
  Target(Context& context, const std::optional<std::string>& name) {
    const Project& project = project_with_forge(context);
    if (name && !Pattern{R"(^[\w][\w.-]*(?:/\.?[\w][\w.-]*)+$)"}.found_in(*name))
      throw Invalid{fmt::format("--repo must be OWNER/NAME, not \"{}\"", clip(*name, 80))};
    for (const RepositorySettings& repository : project.settings.repositories) {
      forge.emplace(context.site(), project, repository);
      if (!name || lower(*name) == lower(repo())) return;
    }
    is_the_projects = false;
    forge.emplace(context.site(), project, project.settings.repositories.front(), *name);
  }
  const std::string& repo() const { return forge->api().address().repository; }

  std::optional<Connection> forge;
  bool is_the_projects = true;
};

struct PollForge {
  std::optional<std::string> repo;
  bool apply = false;
};
BOOST_DESCRIBE_STRUCT(PollForge, (), (repo, apply))

struct Observation {
  std::string kind;
  std::string identity;
  std::string revision;
  std::string observed;
  std::string summary;
  std::string action;
  std::string url;
};
BOOST_DESCRIBE_STRUCT(Observation, (), (kind, identity, revision, observed, summary, action, url))

struct Observed {
  std::string repo;
  bool dry_run = true;
  std::vector<Observation> observations;
};
BOOST_DESCRIBE_STRUCT(Observed, (), (repo, dry_run, observations))

std::string revision_of(Instant time) { return iso(time).substr(0, 19) + "Z"; }

Observed poll(Context& context, const PollForge& given) {
  const Target target{context, given.repo};
  if (given.apply && !target.is_the_projects)
    throw Invalid{
        fmt::format("{} is not a repository of this project, so its issues cannot become tasks here",
                    target.repo()),
        Hint{"leave out --apply"}};
  const Forge& api = target.forge->api();
  Observed result{target.repo(), !given.apply};
  const auto add = [&](std::string kind, const forge::Item& item, std::string action) {
    result.observations.push_back({std::move(kind), fmt::format("#{}", item.number),
                                   revision_of(item.updated_at), upper(name_of(item.state)),
                                   visible_text(item.title), std::move(action), item.url});
  };
  constexpr std::size_t most_with_comments = 100;
  std::size_t read = 0;
  for (const forge::Item& issue : api.open_issues()) {
    const bool asks = is_listed(issue.labels, context.settings().forge.queue_label) ||
                      is_listed(issue.labels, "needs-triage");
    add("issues", issue, asks ? "reconcile_ticket_change" : "");
    if (++read > most_with_comments) continue;
    for (const forge::Comment& comment : api.comments(forge::On::issue, issue.number)) {
      if (marker_in(comment.body)) continue;
      result.observations.push_back(
          {"comments", fmt::format("#{}", issue.number), revision_of(comment.created_at), comment.author,
           clip(visible_text(comment.body), 280), "review_external_feedback", issue.url});
    }
  }
  for (const forge::Item& pull : api.open_pulls()) add("pulls", pull, "review_code_change");
  for (const forge::Release& release : api.releases()) {
    result.observations.push_back({"releases", release.tag, revision_of(release.published_at),
                                   release.draft ? "draft" : "published", release.name,
                                   "verify_release_artifacts", release.url});
  }
  if (given.apply) sync_forge(context.current_site(), context.project(), Extent::all);
  return result;
}

void render_observed(Page& page, const Observed& result) {
  std::vector<Row> rows;
  rows.reserve(result.observations.size());
  for (const Observation& seen : result.observations)
    rows.push_back(
        {seen.kind, {seen.identity, Tone::strong}, seen.observed, seen.action, first_line(seen.summary)});
  rows.empty() ? page.line(result.repo + " has no open issue, pull request or release.")
               : page.table({"KIND", "ITEM", "OBSERVED", "ACTION", "SUMMARY"}, rows);
  if (result.dry_run)
    page.line(Cell{"Nothing was stored. With --apply, the project is synced.", Tone::faint});
}

struct Publish : PollForge {
  int issue = 0;
  std::string key;
  std::string body;
};
BOOST_DESCRIBE_STRUCT(Publish, (PollForge), (issue, key, body))

struct QueuedComment {
  std::string repo;
  int issue = 0;
  std::string key;
  std::string body_hash;
  bool created = false;
  EffectState state{};
};
BOOST_DESCRIBE_STRUCT(QueuedComment, (), (repo, issue, key, body_hash, created, state))

struct Delivered {
  std::string action;
  int issue = 0;
  std::string key;
  std::string note;
};
BOOST_DESCRIBE_STRUCT(Delivered, (), (action, issue, key, note))

struct Deliveries {
  std::string repo;
  bool dry_run = true;
  std::vector<Delivered> results;
};
BOOST_DESCRIBE_STRUCT(Deliveries, (), (repo, dry_run, results))

struct Published {
  QueuedComment queued;
  Deliveries publish;

  int exit_code() const {
    return std::ranges::count(publish.results, "failed", &Delivered::action) > 0 ? 3 : 0;
  }
};
BOOST_DESCRIBE_STRUCT(Published, (), (queued, publish))

QueuedComment queue_comment(Ledger& ledger, const Target& target, const std::string& place,
                            const Publish& given) {
  const std::string body = mask_known_secrets(given.body);
  Transaction transaction{ledger};
  const std::string key = comment_prefix(place) + given.key;
  const auto known = find_effect(ledger, key);
  const bool differs = known && (known->body != body || known->number != given.issue);
  if (differs && known->state != EffectState::pending)
    throw Conflict{fmt::format("the key {} has been used for another comment", given.key),
                   Hint{"choose another --key"}};
  if (!known || differs) save_effect(transaction, {key, EffectState::pending, place, given.issue, body});
  transaction.commit();
  return {target.repo(), given.issue, given.key,
          sha256(body),  !known,      known ? known->state : EffectState::pending};
}

Published publish_comments(Context& context, const Publish& given) {
  if (given.issue <= 0) throw Invalid{"--issue must be positive"};
  if (trim(given.key).empty() || given.key.size() > 100 || contains(given.key, "<!--") ||
      given.key.find_first_of("\r\n") != std::string::npos) {
    throw Invalid{"--key must be one line of 1 to 100 characters, without <!--"};
  }
  if (trim(given.body).empty()) throw Invalid{"--body cannot be empty"};
  Target target{context, given.repo};
  if (given.body.size() > target.forge->longest_text() - 200)
    throw Invalid{
        fmt::format("--body is over the forge's limit of {} bytes", target.forge->longest_text() - 200)};
  Ledger& ledger = context.ledger();
  const std::string place = lower(target.forge->url() + "/" + target.repo());
  const FileLock turn = FileLock::acquire(ledger.lock_file("publish"));
  Published result{queue_comment(ledger, target, place, given), {target.repo(), !given.apply}};
  for (const Effect& effect : queued_comments(ledger, place)) {
    Delivered& delivered = result.publish.results.emplace_back(
        Delivered{"would_publish", effect.number, effect.key.substr(comment_prefix(place).size()),
                  "dry run; no comment was written"});
    if (!given.apply) continue;
    try {
      delivered.note = "comment " + comment_once(ledger, *target.forge, forge::On::issue, effect.number,
                                                 effect.key, defused(effect.body));
      delivered.action = "published";
    } catch (const ForgeFailure& failure) {
      if (failure.is_general()) throw;
      delivered = {"failed", delivered.issue, delivered.key, failure.what()};
    }
  }
  return result;
}

void render_published(Page& page, const Published& result) {
  if (result.publish.results.empty()) page.line(fmt::format("{} was published before.", result.queued.key));
  for (const Delivered& each : result.publish.results) {
    page.line({{each.action, each.action == "failed" ? Tone::bad : Tone::good},
               fmt::format("{} on {}#{}", each.key, result.publish.repo, each.issue),
               {each.note, Tone::faint}});
  }
  if (result.publish.dry_run && !result.publish.results.empty())
    page.line(Cell{"Add --apply to publish.", Tone::faint});
}

}  // namespace

const Project& project_with_forge(Context& context) {
  const Project& project = context.project();
  if (!project.settings.forge.is_local()) return project;
  throw Invalid{fmt::format("the project {} has no forge", project.name),
                Hint{"set kind under [forge] in drudge.toml; drudge plugin list names the kinds"}};
}

void add_forges(Commands& commands) {
  const Parameter repo{"repo", "The repository as OWNER/NAME; the project's first by default"};
  commands.push_back(
      define({"forge sync", "Take in the forge's issues, and bring pull requests and their tasks up to date",
              Effects::writes},
             sync, render_synced));
  commands.push_back(define({"forge poll",
                             "Show the open issues, their comments, the pull requests and the releases",
                             Effects::writes,
                             {repo, {"apply", "Also sync the project"}}},
                            poll, render_observed));
  commands.push_back(
      needing(Right::accept, define({"forge publish",
                                     "Queue a comment that is posted once, however often this runs",
                                     Effects::writes,
                                     {repo,
                                      {"issue", "The issue's number", Form::required_option},
                                      {"key", "Names the comment", Form::required_option},
                                      {.key = "body",
                                       .help = "Its text",
                                       .form = Form::required_option,
                                       .file_option = "--body-file",
                                       .file_limit = MiB},
                                      {"apply", "Post it, and the others that are queued"}}},
                                    publish_comments, render_published)));
}

}  // namespace drudge
