#include "gitlab.hpp"

namespace drudge::gitlab {
namespace {

constexpr int developer = 30;

// Only a user's own page says whether it is a bot, but GitLab names those of its tokens in fixed ways.
bool is_bot(View user) {
  const std::string_view name = user["username"].text();
  return user["bot"].flag() || name.starts_with("service_account_") ||
         ((name.starts_with("project_") || name.starts_with("group_")) && contains(name, "_bot"));
}

Object authored(View thing, const char* text) {
  return {{"author", thing["author"]["username"].text()},
          {"is_bot", is_bot(thing["author"])},
          {"body", thing[text].text()},
          {"created_at", time_of(thing["created_at"])}};
}

// A slash and a word, and not a longer path.
bool is_command(std::string_view line) {
  if (!line.starts_with('/')) return false;
  const std::size_t end = lower(line).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", 1);
  return line.size() > 1 && end != 1 && (end == std::string_view::npos || line[end] != '/');
}

}  // namespace

// GitLab drops carriage returns and trims the text before it looks. Code is not spared here, since the text
// could close its own fence.
std::string defused(View text) {
  std::string plain{text.text()};
  std::erase(plain, '\r');
  std::string safe;
  for (std::string_view rest = plain; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    const std::size_t start = std::min(line.find_first_not_of(" \t\f\v"), line.size());
    safe.append(line.substr(0, start))
        .append(is_command(line.substr(start)) ? "\\" : "")
        .append(line.substr(start));
    rest.remove_prefix(line.size());
  }
  return safe;
}

bool is_said_openly(View note) {
  return !note["system"].flag() && !note["internal"].flag() && !note["confidential"].flag();
}

Object comment_of(View note) {
  Object comment = authored(note, "body");
  comment["id"] = text_of(note["id"]);
  return comment;
}

// `locked` is a moment during a merge.
Object item_of(View issue) {
  Object item = authored(issue, "description");
  item["number"] = issue["iid"].integer();
  item["url"] = issue["web_url"].text();
  item["title"] = issue["title"].text();
  item["state"] = is_any(issue["state"], {"closed", "merged"}) ? issue["state"].text() : "open";
  item["labels"] = issue["labels"].items();
  item["updated_at"] = time_of(issue["updated_at"]);
  return item;
}

// Whether a merge rebases is the project's setting, which a request cannot choose.
Object GitLab::describe(Call&, View) {
  return {{"public_url", "https://gitlab.com"},
          {"token_variables", Array{"GITLAB_TOKEN"}},
          {"git_user", "oauth2"},
          {"pull_ref", "refs/merge-requests/{{number}}/head"},
          {"templates",
           Array{".gitlab/merge_request_templates/Default.md", ".gitlab/merge_request_templates/default.md"}},
          {"longest_text", 500000},
          {"methods", Array{"squash", "merge"}},
          {"signature", Object{{"header", "X-Gitlab-Token"}, {"prefix", ""}, {"hmac", false}}}};
}

GitLab::GitLab(Call& call, View address)
    : project_{"/projects/" + escape(address["repository"].text())},
      api_{call, address, {text_of(address["url"]) + "/api/v4", project_}} {}

Value GitLab::whoami(View) { return api_.checked(api_.try_get("/user"))["username"].copy(); }

// `members/all` includes those who inherit their access from a group.
Value GitLab::can_write(View request) {
  const std::string login = escape(request["login"].text());
  if (login.empty()) return false;
  const Response users = api_.try_get("/users?username=" + login);
  if (users.status == 403) return nullptr;
  api_.checked(users);
  if (View{users.json}.items().empty()) return false;
  const Response member = api_.try_get(project_ + "/members/all/" + text_of(View{users.json.at(0)}["id"]));
  if (member.status == 403) return nullptr;
  if (member.status != 404) return api_.checked(member)["access_level"].integer() >= developer;
  api_.require_repository();
  return false;
}

Value GitLab::open_issues(View) {
  return each(api_.list(project_ + "/issues?state=opened&sort=asc&per_page=100"), item_of);
}

Value GitLab::own_issues(View) {
  api_.read_afresh();
  return each(api_.list(project_ + "/issues?scope=created_by_me&order_by=created_at&sort=desc&per_page=100",
                        {.most = 100}),
              item_of);
}

// The text is read first, so that an edit between the requests counts against it.
Value GitLab::issue(View request) {
  const std::string path = path_of(request);
  const Value found = api_.get(path);
  Object detail = item_of(found);
  if (request["label"].text().empty()) return detail;

  const Array events = api_.list(path + "/resource_label_events?per_page=100");
  View labelling;
  for (const View event : events) {
    if (event["action"].text() == "add" && event["label"]["name"].text() == request["label"].text() &&
        event["id"].integer() > labelling["id"].integer()) {
      labelling = event;
    }
  }
  double edited = 0;
  for (const View note : api_.list(path + "/notes?per_page=100")) {
    // Edits that follow each other closely share one note.
    if (note["system"].flag() &&
        contains_any(note["body"].text(), {"changed the description", "changed title"}))
      edited = std::max({edited, time_of(note["created_at"]), time_of(note["updated_at"])});
  }
  detail["labelled_by"] = labelling["user"]["username"].text();
  detail["edited_since"] = edited >= time_of(labelling["created_at"]);
  return detail;
}

Value GitLab::create_issue(View request) {
  const Value made =
      api_.write("POST", project_ + "/issues",
                 {{"title", request["title"].text()}, {"description", defused(request["body"])}});
  return item_of(made);
}

void GitLab::close_issue(View request) { api_.write("PUT", path_of(request), {{"state_event", "close"}}); }

Value GitLab::comments(View request) {
  Array comments;
  for (const View note : api_.list(path_of(request) + "/notes?order_by=created_at&sort=asc&per_page=100")) {
    if (is_said_openly(note) && !note["resolvable"].flag()) comments.push_back(comment_of(note));
  }
  return comments;
}

Value GitLab::create_comment(View request) {
  const Value made = api_.write("POST", path_of(request) + "/notes", {{"body", defused(request["body"])}});
  return Value(text_of(View{made}["id"]));
}

void GitLab::edit_comment(View request) {
  api_.write("PUT", path_of(request) + "/notes/" + escape(request["id"].text()),
             {{"body", defused(request["body"])}});
}

// Adding a label makes it.
void GitLab::set_labels(View request) {
  Object changes;
  for (const std::string action : {"add", "remove"}) {
    for (const std::string& name : request[action].texts()) {
      if (contains(name, ","))
        throw Trouble{Trouble::rejected, "a label on GitLab cannot hold a comma, as " + name + " does"};
    }
    if (!request[action].items().empty()) changes[action + "_labels"] = joined(request[action].items(), ",");
  }
  if (!changes.empty()) api_.write("PUT", path_of(request), changes);
}

}  // namespace drudge::gitlab

const drudge_plugin drudge_plugin_entry =
    drudge::sdk::forge<drudge::gitlab::GitLab>("gitlab", DRUDGE_VERSION);
