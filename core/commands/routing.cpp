// profile add, list and rm; task route
#include "model/routing.hpp"

#include "commands/groups.hpp"
#include "commands/packets.hpp"
#include "commands/rights.hpp"
#include "ledger/profiles.hpp"
#include "ledger/tasks.hpp"
#include "model/seal.hpp"
#include "session/choices.hpp"
#include "util/patterns.hpp"

namespace drudge {
namespace {

constexpr const char* declared_only = "local declaration; no provider telemetry";

std::string kinds_in_words(const std::vector<TaskKind>& kinds) {
  return join(json::to<Strings>(json::from(kinds)), ", ");
}

std::string agent_in_words(const std::string& harness, const std::string& model) {
  return std::string{trim(fmt::format("{} {}", harness, model))};
}

struct OneProfile {
  std::string id;
};
BOOST_DESCRIBE_STRUCT(OneProfile, (), (id))

struct Declare : OneProfile {
  std::vector<TaskKind> kind;
  std::int64_t context_limit = 0;
  Cost cost = Cost::zero_incremental;
  std::int64_t ttl = 3600;
  std::string harness;
  std::string model;
};
BOOST_DESCRIBE_STRUCT(Declare, (OneProfile), (kind, context_limit, cost, ttl, harness, model))

struct ProfileView : Profile {
  std::string verified_until_iso;
  bool expired = false;
};
BOOST_DESCRIBE_STRUCT(ProfileView, (Profile), (verified_until_iso, expired))

ProfileView view_profile(const Profile& profile) {
  return {profile, iso(profile.verified_until), profile.verified_until <= now()};
}

struct Declared : ProfileView {
  std::string profile;
  std::string provenance = "operator declaration; not provider verification";
};
BOOST_DESCRIBE_STRUCT(Declared, (ProfileView), (profile, provenance))

Declared declare(Context& context, const Declare& given) {
  if (!Pattern{R"(^[A-Za-z0-9][\w.-]{0,63}$)"}.found_in(given.id)) {
    throw Invalid{fmt::format("{} cannot be a profile's id", clip(given.id, 80)),
                  Hint{"use a letter or digit, then up to 63 letters, digits, dashes, underscores or dots"}};
  }
  if (given.context_limit < 1)
    throw Invalid{fmt::format("--context-limit must be positive, not {}", given.context_limit)};
  Profile profile{{given.id,
                   {},
                   given.context_limit,
                   given.cost,
                   std::string{trim(given.harness)},
                   std::string{trim(given.model)}},
                  expiry_after(now(), given.ttl)};
  for (const TaskKind kind : given.kind.empty() ? values_of<TaskKind>() : given.kind) {
    if (std::ranges::count(profile.kinds, kind) == 0) profile.kinds.push_back(kind);
  }
  if (!profile.harness.empty())
    choose_harness(context.site().plugins, context.settings(), profile.harness, profile.model);
  Transaction transaction{context.ledger()};
  declare_profile(transaction, profile);
  transaction.commit();
  return {view_profile(profile), profile.id};
}

void render_declared(Page& page, const Declared& result) {
  page.line({"Declared",
             {result.id, Tone::strong},
             fmt::format("for {}, with {} bytes of context, until {}.", kinds_in_words(result.kinds),
                         result.context_limit, local_time(result.verified_until))});
}

struct Profiles : Paged {
  std::vector<ProfileView> profiles;
};
BOOST_DESCRIBE_STRUCT(Profiles, (Paged), (profiles))

Profiles list(Context& context, const Paging& given) {
  Profiles result;
  std::ranges::transform(list_profiles(context.ledger()), std::back_inserter(result.profiles), view_profile);
  page_in_memory(result.profiles, given, result, [](const ProfileView& profile) { return profile.id; });
  return result;
}

void render_profiles(Page& page, const Profiles& result) {
  if (result.profiles.empty())
    return page.line("No profile is declared, so routing.targets in the settings are used.");
  std::vector<Row> rows;
  rows.reserve(result.profiles.size());
  for (const ProfileView& profile : result.profiles) {
    rows.push_back(
        {{profile.id, Tone::strong},
         std::to_string(profile.context_limit),
         name_of(profile.cost),
         profile.expired ? Cell{"expired", Tone::attention} : Cell{local_time(profile.verified_until)},
         agent_in_words(profile.harness, profile.model),
         kinds_in_words(profile.kinds)});
  }
  page.table({"ID", "CONTEXT", "COST", "UNTIL", "AGENT", "KINDS"}, rows);
  result.render_footer(page);
}

struct Withdrawn {
  std::string profile;
  bool removed = true;
};
BOOST_DESCRIBE_STRUCT(Withdrawn, (), (profile, removed))

Withdrawn withdraw(Context& context, const OneProfile& given) {
  Transaction transaction{context.ledger()};
  remove_profile(transaction, given.id);
  transaction.commit();
  return {given.id};
}

void render_withdrawn(Page& page, const Withdrawn& result) {
  page.line(fmt::format("Removed {}.", result.profile));
}

struct Route : OneTask {
  std::int64_t required_context = 4096;
};
BOOST_DESCRIBE_STRUCT(Route, (OneTask), (required_context))

struct Option {
  std::string target;
  TargetClass class_{};
  bool eligible = false;
  Strings reasons;
  Cost cost{};
  std::int64_t context_limit = 0;
  std::string harness;
  std::string model;
  // Nothing measures it.
  std::optional<double> quality_estimate;
  std::string provenance = declared_only;
};
BOOST_DESCRIBE_STRUCT(Option, (),
                      (target, class_, eligible, reasons, cost, context_limit, harness, model,
                       quality_estimate, provenance))

struct Ranking {
  TaskId task_id;
  std::vector<Option> options;
  bool execution_authorized = false;
  std::string provenance = declared_only;
};
BOOST_DESCRIBE_STRUCT(Ranking, (), (task_id, options, execution_authorized, provenance))

struct RoutePlan : Ranking {
  std::optional<std::string> target;
  bool dry_run = true;
  std::string note = "Dispatch requires an operator decision; the router never starts work.";
  std::string plan_hash;
};
BOOST_DESCRIBE_STRUCT(RoutePlan, (Ranking), (target, dry_run, note, plan_hash))

struct Routed : Ranking {
  std::optional<std::string> recommendation;
  std::string targets;
  RoutePlan plan;
};
BOOST_DESCRIBE_STRUCT(Routed, (Ranking), (recommendation, targets, plan))

Routed route(Context& context, const Route& given) {
  if (given.required_context < 1)
    throw Invalid{fmt::format("--required-context must be positive, not {}", given.required_context)};
  const Task task = get_task(context.ledger(), context.task_id(given.id));
  const RoutingSettings routing = task.project_id ? project_of(context.site(), task).settings.routing
                                                  : context.machine_settings().routing;
  const std::vector<Profile> profiles = list_profiles(context.ledger());
  const auto candidates = weigh_targets({task.kind, given.required_context, routing.allow_paid}, profiles,
                                        routing.targets, now());
  RoutePlan plan{{task.id}};
  for (const WeighedTarget& each : candidates) {
    plan.options.push_back({each.id, each.class_, each.reasons.empty(), each.reasons, each.cost,
                            each.context_limit, each.harness, each.model});
  }
  if (const auto target = recommend(candidates)) plan.target = target->id;
  plan.plan_hash = seal_of(json::from(plan), "plan_hash");
  return {{task.id, plan.options},
          plan.target,
          profiles.empty() ? "built-in targets" : "declared profiles",
          plan};
}

void render_routed(Page& page, const Routed& result) {
  std::vector<Row> rows;
  rows.reserve(result.options.size());
  for (const Option& option : result.options) {
    rows.push_back({{option.target, Tone::strong},
                    name_of(option.class_),
                    std::to_string(option.context_limit),
                    name_of(option.cost),
                    agent_in_words(option.harness, option.model),
                    option.eligible ? Cell{"yes", Tone::good} : Cell{"no: " + join(option.reasons, "; ")}});
  }
  page.table({"TARGET", "CLASS", "CONTEXT", "COST", "AGENT", "ELIGIBLE"}, rows);
  page.line("");
  if (!result.recommendation)
    return page.line(Cell{fmt::format("None of the {} is eligible for {}.", result.targets, result.task_id),
                          Tone::attention});
  page.line({fmt::format("Recommended for {}:", result.task_id), {*result.recommendation, Tone::strong}});
}

}  // namespace

void add_routing(Commands& commands) {
  const Parameter profile{"id", "The profile", Form::argument};
  commands.push_back(
      define({"task route",
              "Show which targets may take a task; it starts nothing",
              Effects::reads,
              {task_argument(),
               {"required_context", "The bytes of context that a target must hold; 4096 by default"}}},
             route, render_routed));
  commands.push_back(needing(
      Right::safety,
      define({"profile add",
              "Declare a compute profile, or renew one",
              Effects::writes,
              {profile,
               {.key = "kind", .help = "The kinds of task that it handles; all by default", .commas = true},
               {"context_limit", "The bytes of context that it holds", Form::required_option},
               {"cost", "zero_incremental (the default), paid or unknown"},
               {"ttl", "Seconds for which the declaration holds; 3600 by default"},
               {"harness", "The harness that it stands for", Form::option, {"--agent"}},
               {"model", "The model that it stands for"}}},
             declare, render_declared)));
  commands.push_back(define({"profile list", "List the declared profiles", Effects::reads, with_paging({})},
                            list, render_profiles));
  commands.push_back(needing(
      Right::safety, destructive(define({"profile rm", "Remove a profile", Effects::writes, {profile}},
                                        withdraw, render_withdrawn))));
}

}  // namespace drudge
