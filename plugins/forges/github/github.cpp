#include "github.hpp"

#include "address.hpp"

namespace drudge::github {
namespace {

constexpr std::string_view bot_suffix = "[bot]";

std::string_view plain_login(View login) {
  const std::string_view text = login.text();
  return text.ends_with(bot_suffix) ? text.substr(0, text.size() - bot_suffix.size()) : text;
}

Object authored(View thing) {
  return {{"author", plain_login(thing["user"]["login"])},
          {"is_bot", thing["user"]["type"].text() == "Bot"},
          {"body", thing["body"].text()},
          {"created_at", time_of(thing["created_at"])}};
}

Object comment_of(View comment) {
  Object result = authored(comment);
  result["id"] = text_of(comment["id"]);
  return result;
}

ForgeApi::Dialect dialect_of(View address, const std::string& repository) {
  const Apis apis = apis_of(text_of(address["url"]));
  return {apis.rest,
          repository,
          {{"Accept", "application/vnd.github+json"}, {"X-GitHub-Api-Version", "2022-11-28"}},
          apis.is_hosted ? 1.0 : 0.0};
}

// GitHub compares labels' names in any letter case.
bool has_label(const Array& labels, std::string_view name) {
  return std::ranges::any_of(labels, [&](View label) { return lower(label["name"].text()) == lower(name); });
}

}  // namespace

Object item_of(View issue) {
  Object item = authored(issue);
  item["number"] = issue["number"].integer();
  item["url"] = issue["html_url"].text();
  item["title"] = issue["title"].text();
  item["state"] = issue["merged_at"] ? "merged" : issue["state"].text();
  item["labels"] = names_in(issue["labels"].items());
  item["updated_at"] = time_of(issue["updated_at"]);
  return item;
}

Object node_authored(View node) {
  return {{"author", plain_login(node["author"]["login"])},
          {"is_bot", node["author"]["__typename"].text() == "Bot"},
          {"body", node["body"].text()},
          {"created_at", time_of(node["createdAt"])}};
}

Object node_item(View node) {
  Object item = node_authored(node);
  item["number"] = node["number"].integer();
  item["url"] = node["url"].text();
  item["title"] = node["title"].text();
  item["state"] = lower(node["state"].text());
  item["labels"] = names_in(node["labels"]["nodes"].items());
  item["updated_at"] = time_of(node["updatedAt"]);
  return item;
}

Object GitHub::describe(Call&, View) {
  Array templates;
  for (const std::string folder : {".github/", "", "docs/"}) {
    templates.emplace_back(folder + "pull_request_template.md");
    templates.emplace_back(folder + "PULL_REQUEST_TEMPLATE.md");
  }
  return {{"public_url", "https://github.com"},
          {"token_variables", Array{"GH_TOKEN", "GITHUB_TOKEN"}},
          {"token_command", Array{"gh", "auth", "token", "--hostname", "github.com"}},
          {"git_user", "x-access-token"},
          {"pull_ref", "refs/pull/{{number}}/head"},
          {"templates", templates},
          {"longest_text", 65000},
          {"methods", Array{"squash", "merge", "rebase"}},
          {"signature", Object{{"header", "X-Hub-Signature-256"}, {"prefix", "sha256="}, {"hmac", true}}}};
}

GitHub::GitHub(Call& call, View address)
    : name_{address["repository"].text()},
      repository_{"/repos/" + escape_path(name_)},
      graphql_url_{apis_of(text_of(address["url"])).graphql},
      api_{call, address, dialect_of(address, repository_)} {}

// Every failure of GraphQL's own comes with the status 200.
Value GitHub::graphql(const std::string& query, const Object& variables) {
  const Object body{{"query", query}, {"variables", variables}};
  const bool writes = query.starts_with("mutation");
  const Response answer =
      api_.checked(writes ? api_.try_write("POST", graphql_url_, body) : api_.try_query(graphql_url_, body));
  for (const View error : answer["errors"].items()) {
    const View type = error["type"];
    if (is_any(type, {"RATE_LIMITED", "RATE_LIMIT"})) throw api_.rate_limit(answer);
    if (type.text() == "NOT_FOUND") {
      if (writes) throw api_.trouble(Trouble::not_found, answer);
    } else if (is_any(type, {"FORBIDDEN", "INSUFFICIENT_SCOPES"})) {
      throw api_.trouble(Trouble::rejected, answer, "check what the token may do");
    } else {
      // A query that is wrong has `extensions`. One that ran out of time or broke has only words.
      const bool is_refusal = error["extensions"]["code"] ||
                              (type && !is_any(type, {"INTERNAL", "SERVICE_UNAVAILABLE", "TIMEOUT"}));
      throw api_.trouble(is_refusal ? Trouble::rejected : Trouble::unavailable, answer);
    }
  }
  if (!answer["data"]) throw api_.trouble(Trouble::unavailable, answer);
  return answer["data"].copy();
}

Value GitHub::ask_repository(const std::string& fields, const std::string& fragments) {
  const Value data = graphql(
      "query($owner:String!,$name:String!){repository(owner:$owner,name:$name){" + fields + "}}" + fragments,
      {{"owner", name_.substr(0, name_.find('/'))}, {"name", after(name_, "/")}});
  if (!View{data}["repository"]) throw api_.unseen_repository();
  return View{data}["repository"].copy();
}

Value GitHub::ask_item(const std::string& field, View request, const std::string& fields) {
  const std::string number = std::to_string(request["number"].integer());
  const Value found = ask_repository(field + "(number:" + number + "){" + fields + "}");
  if (View{found}[field]) return View{found}[field].copy();
  throw Trouble{Trouble::not_found,
                name_ + " has no " + (field == "issue" ? "issue #" : "pull request #") + number};
}

Array GitHub::all_nodes(View owner, const std::string& type, const std::string& name,
                        const std::string& fields) {
  const std::string query = "query($id:ID!,$after:String){node(id:$id){... on " + type + "{" + name +
                            "(first:100,after:$after){" + next_fields + " nodes{" + fields + "}}}}}";
  Array nodes;
  Value data;
  for (View page = owner[name];; page = View{data}["node"][name]) {
    for (const Value& node : page["nodes"].items()) {
      if (node.is_object()) nodes.push_back(node);
    }
    if (!page["pageInfo"]["hasNextPage"].flag()) return nodes;
    data = graphql(query, {{"id", owner["id"].text()}, {"after", page["pageInfo"]["endCursor"].text()}});
  }
}

void GitHub::mutate(const std::string& name, const std::string& input_type, const Object& input) {
  graphql("mutation($input:" + input_type + "!){" + name + "(input:$input){clientMutationId}}",
          {{"input", input}});
}

// An app's token has no user in REST.
Value GitHub::whoami(View) {
  const Response user = api_.try_get("/user");
  if (user.status != 403) return Value(plain_login(api_.checked(user)["login"]));
  const Value data = graphql("query{viewer{login}}", {});
  return Value(plain_login(View{data}["viewer"]["login"]));
}

Value GitHub::can_write(View request) {
  const std::string login = escape(request["login"].text());
  if (login.empty()) return false;
  const Response answer = api_.try_get(repository_ + "/collaborators/" + login + "/permission");
  if (answer.status == 403) return nullptr;
  if (answer.status != 404) return is_any(api_.checked(answer)["permission"], {"write", "admin"});
  api_.require_repository();
  return false;
}

// Oldest first, so that a new one changes only the last page.
Value GitHub::open_issues(View) {
  Array issues;
  for (const View issue : api_.list(repository_ + "/issues?state=open&direction=asc&per_page=100")) {
    if (!issue["pull_request"]) issues.push_back(item_of(issue));
  }
  return issues;
}

Value GitHub::own_issues(View) {
  const Value data = graphql("query{viewer{login}}", {});
  const Value found = ask_repository(
      "issues(first:100,orderBy:{field:CREATED_AT,direction:DESC},filterBy:{createdBy:" +
      boost::json::serialize(View{data}["viewer"]["login"].copy()) + "}){nodes{" + item_fields + "}}");
  return each(View{found}["issues"]["nodes"].items(), node_item);
}

Value GitHub::issue(View request) {
  const Value found =
      ask_item("issue", request,
               item_fields +
                   " lastEditedAt timelineItems(last:100,itemTypes:[LABELED_EVENT,RENAMED_TITLE_EVENT])"
                   "{nodes{__typename ... on LabeledEvent{createdAt actor{login} label{name}}}}");
  const View issue{found};
  Object detail = node_item(issue);
  if (request["label"].text().empty()) return detail;
  View labelling;
  bool renamed = false;
  for (const View event : issue["timelineItems"]["nodes"].items()) {
    renamed = renamed || event["__typename"].text() == "RenamedTitleEvent";
    if (lower(event["label"]["name"].text()) == lower(request["label"].text())) {
      labelling = event;
      renamed = false;
    }
  }
  detail["labelled_by"] = plain_login(labelling["actor"]["login"]);
  detail["edited_since"] = renamed || time_of(issue["lastEditedAt"]) >= time_of(labelling["createdAt"]);
  return detail;
}

Value GitHub::create_issue(View request) {
  const Value made = api_.write("POST", repository_ + "/issues",
                                {{"title", request["title"].text()}, {"body", request["body"].text()}});
  return item_of(made);
}

void GitHub::close_issue(View request) { api_.write("PATCH", issue_path(request), {{"state", "closed"}}); }

Value GitHub::comments(View request) {
  return each(api_.list(issue_path(request) + "/comments?per_page=100"), comment_of);
}

Value GitHub::create_comment(View request) {
  const Value made =
      api_.write("POST", issue_path(request) + "/comments", {{"body", request["body"].text()}});
  return Value(text_of(View{made}["id"]));
}

void GitHub::edit_comment(View request) {
  // Two edits within one second leave the same time of change.
  api_.cache().put(conversation_key(request), nullptr);
  api_.write("PATCH", repository_ + "/issues/comments/" + escape(request["id"].text()),
             {{"body", request["body"].text()}});
}

// Adding a label makes it. A write costs five reads, so only those that change something are sent.
void GitHub::set_labels(View request) {
  const std::string path = issue_path(request) + "/labels";
  const Array present = api_.list(path + "?per_page=100");
  Array missing;
  for (const std::string& name : request["add"].texts()) {
    if (!has_label(present, name)) add_once(missing, name);
  }
  if (!missing.empty()) api_.write("POST", path, {{"labels", missing}});
  for (const std::string& name : request["remove"].texts()) {
    if (!has_label(present, name)) continue;
    const Response answer = api_.try_write("DELETE", path + "/" + escape(name));
    if (answer.status != 404) api_.checked(answer);
  }
}

}  // namespace drudge::github

const drudge_plugin drudge_plugin_entry =
    drudge::sdk::forge<drudge::github::GitHub>("github", DRUDGE_VERSION);
