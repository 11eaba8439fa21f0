// release preview, publish, run, list and playbook
#include "commands/define.hpp"
#include "commands/groups.hpp"
#include "commands/people_only.hpp"
#include "commands/rights.hpp"
#include "ledger/shipping.hpp"
#include "pipeline/ship/release_run.hpp"
#include "session/liveness.hpp"

namespace drudge {
namespace {

ReleasePlan preview(Context& context, const ReleaseRequest& given) {
  const Project& project = context.project();
  return plan_release(context.ledger(), project, {context.site(), project, given.repo}, given);
}

void render_plan(Page& page, const ReleasePlan& plan) {
  if (!plan.tag)
    return page.line(fmt::format("Nothing to release: {} has no commit after {}.", plan.branch,
                                 plan.previous.value_or("")));
  page.line(
      {{*plan.tag, Tone::strong}, plan.begun ? "was begun, and is not finished." : "would be released."});
  page.fields({{"  commit", fmt::format("{} on {}", abbreviated(plan.commit), plan.branch)},
               {"  holds", plan.begun ? ""
                                      : fmt::format("{}{}{}", count_of(plan.commits, "commit"),
                                                    plan.previous ? " since " + *plan.previous : "",
                                                    plan.bump ? "" : ", and none that calls for a release")},
               {"  next", "drudge release publish"}});
  page.section("Notes", plan.notes);
}

Publication publish(Context& context, const ReleaseRequest& given) {
  refuse_agents("release");
  const Project& project = context.project();
  return publish_release(context.current_site(), project, given, context.caller().name);
}

void render_publication(Page& page, const Publication& result) {
  page.line({{result.tag.value_or(""), result.published ? Tone::good : Tone::strong},
             result.published ? "is released." : "is released already, so nothing was done."});
  page.fields({{"  commit", abbreviated(result.commit)}, {"  page", result.url.value_or("")}});
}

struct RunRelease {
  std::string repo;
  std::string message;
  std::string agent;
  std::string model;
  bool wait = false;
  bool dry_run = false;
};
BOOST_DESCRIBE_STRUCT(RunRelease, (), (repo, message, agent, model, wait, dry_run))

Reply run(Context& context, const RunRelease& given) {
  refuse_agents("release");
  Site& site = context.current_site();
  const ReleasePlan plan = preview(context, {.repo = given.repo});
  const auto& run_task = find_command("task run")->handle;
  Task task;
  task.description = given.message;
  task.agent = given.agent;
  task.model = given.model;
  TaskId id;
  {
    // Whatever would refuse the launch refuses here, before a Task is left behind.
    Transaction transaction{site.ledger};
    id = add_release_task(transaction, context.project(), plan, std::move(task), context.caller().name);
    Reply rehearsal = run_task(context, {{"id", id.text}, {"dry_run", true}});
    if (given.dry_run) return rehearsal;
    transaction.commit();
  }
  return run_task(context, {{"id", id.text}, {"wait", given.wait}});
}

struct ReleaseList : Paged {
  std::vector<Release> releases;
};
BOOST_DESCRIBE_STRUCT(ReleaseList, (Paged), (releases))

ReleaseList list(Context& context, const Paging& given) {
  ReleaseList result{{}, releases_in(context.ledger(), context.project().id)};
  page_in_memory(result.releases, given, result,
                 [](const Release& each) { return fmt::format("{}:{}", each.repository, each.tag); });
  return result;
}

void render_list(Page& page, const ReleaseList& result) {
  if (result.releases.empty())
    return page.line("drudge has made no release. See the next one with: drudge release preview");
  std::vector<Row> rows;
  rows.reserve(result.releases.size());
  for (const Release& each : result.releases) {
    rows.push_back(
        {{each.repository == "." ? each.tag : fmt::format("{} {}", each.repository, each.tag), Tone::strong},
         abbreviated(each.commit),
         each.published_at ? Cell{local_time(*each.published_at)}
         : each.retry_at   ? Cell{"under way", Tone::active}
                           : Cell{"failed", Tone::bad},
         each.actor,
         each.error.empty() ? each.url : first_line(each.error)});
  }
  page.table({"TAG", "COMMIT", "PUBLISHED", "BY", "DETAIL"}, rows);
  result.render_footer(page);
}

struct OneRepository {
  std::string repo;
};
BOOST_DESCRIBE_STRUCT(OneRepository, (), (repo))

struct Playbook {
  std::optional<std::string> playbook;
};
BOOST_DESCRIBE_STRUCT(Playbook, (), (playbook))

Playbook show_playbook(Context& context, const OneRepository& given) {
  const Project& project = context.project();
  const std::string text =
      playbook_of(context.ledger(), project.id, repository_to_release(project, given.repo).path);
  return {text.empty() ? std::nullopt : std::optional{text}};
}

void render_playbook(Page& page, const Playbook& result) {
  page.content(
      result.playbook.value_or("No procedure is on record. The agent of `drudge release run` writes one.") +
      "\n");
}

}  // namespace

void add_releases(Commands& commands) {
  const Parameter repo{"repo", "The repository, if the project has several"};
  const std::vector<Parameter> request{{"bump", "patch, minor or major; by default the commits decide"},
                                       {"tag", "The tag, in place of the next version"},
                                       {.key = "notes",
                                        .help = "The notes, in place of a list of the commits",
                                        .file_option = "--notes-file",
                                        .file_limit = longest_description},
                                       repo};
  commands.push_back(define({"release preview", "Show the next release's tag and notes, and publish nothing",
                             Effects::reads, request},
                            preview, render_plan));
  commands.push_back(needing(
      Right::accept,
      destructive(define({"release publish", "Tag the base branch and make its release; safe to repeat",
                          Effects::writes, request},
                         publish, render_publication))));
  commands.push_back(needing(
      Right::overrule,
      destructive(starting_work(define(
          {"release run",
           "Have an agent follow the project's own release procedure",
           Effects::writes,
           {{.key = "message", .help = "What to tell the agent, such as the version", .aliases = {"-m"}},
            repo,
            {"agent", "The harness, in place of the project's"},
            {"model", "The model, in place of the harness's"},
            {"wait", "Follow it until it needs a person or ends"},
            {"dry_run", "Show the command and the prompt, and start nothing"}}},
          run)))));
  commands.push_back(define(
      {"release list", "List the releases that drudge has made or begun", Effects::reads, with_paging({})},
      list, render_list));
  commands.push_back(define(
      {"release playbook", "Show the procedure that the last release run wrote down", Effects::reads, {repo}},
      show_playbook, render_playbook));
}

}  // namespace drudge
