#include "gitea.hpp"

namespace drudge::gitea {
namespace {

const std::string texts_key = "texts of issues";

std::vector<std::int64_t> ids_named(const Array& labels, std::string_view name) {
  std::vector<std::int64_t> ids;
  for (const View label : labels) {
    if (label["name"].text() == name) ids.push_back(label["id"].integer());
  }
  return ids;
}

}  // namespace

Object authored(View thing) {
  // What was migrated from another forge belongs to the one who migrated it, who did not write it.
  const bool is_foreign = !thing["original_author"].text().empty();
  return {{"author", is_foreign ? "" : thing["user"]["login"].text()},
          {"is_bot", thing["user"]["login"].text() == "gitea-actions"},
          {"body", thing["body"].text()},
          {"created_at", time_of(thing["created_at"])}};
}

Object comment_of(View comment) {
  Object result = authored(comment);
  result["id"] = text_of(comment["id"]);
  return result;
}

Object item_of(View issue) {
  Object item = authored(issue);
  item["number"] = issue["number"].integer();
  item["url"] = issue["html_url"].text();
  item["title"] = issue["title"].text();
  item["state"] = issue["merged"].flag() ? "merged" : issue["state"].text();
  item["labels"] = names_in(issue["labels"].items());
  item["updated_at"] = time_of(issue["updated_at"]);
  return item;
}

Object Gitea::describe(Call&, View) {
  Array templates;
  for (const std::string folder : {"", ".gitea/", ".github/"}) {
    templates.emplace_back(folder + "PULL_REQUEST_TEMPLATE.md");
    templates.emplace_back(folder + "pull_request_template.md");
  }
  return {{"public_url", "https://gitea.com"},
          {"token_variables", Array{"GITEA_TOKEN"}},
          {"git_user", "oauth2"},
          {"pull_ref", "refs/pull/{{number}}/head"},
          {"templates", templates},
          {"longest_text", 60000},
          {"methods", Array{"squash", "merge", "rebase"}},
          {"signature", Object{{"header", "X-Gitea-Signature"}, {"prefix", ""}, {"hmac", true}}}};
}

Gitea::Gitea(Call& call, View address)
    : site_{address["url"].text()},
      name_{escape_path(address["repository"].text())},
      repository_{"/repos/" + name_},
      api_{call, address, {site_ + "/api/v1", repository_}} {}

Value Gitea::whoami(View) { return api_.checked(api_.try_get("/user"))["login"].copy(); }

Value Gitea::can_write(View request) {
  const std::string login = escape(request["login"].text());
  if (login.empty()) return false;
  const Response answer = api_.try_get(repository_ + "/collaborators/" + login + "/permission");
  if (answer.status == 403) return nullptr;
  if (answer.status != 404) return is_any(api_.checked(answer)["permission"], {"write", "admin", "owner"});
  api_.require_repository();
  return false;
}

Value Gitea::open_issues(View) {
  const Array issues = api_.list(repository_ + "/issues?state=open&type=issues&limit=50");
  note_texts(issues);
  return each(issues, item_of);
}

Value Gitea::own_issues(View request) {
  api_.read_afresh();
  const Value me = whoami(request);
  const std::string query = "/issues?state=all&type=issues&limit=50&created_by=" + escape(View{me}.text());
  return each(first(api_.list(repository_ + query, {.most = 100}), 100), item_of);
}

// By number: a digest of each issue's body, and the latest moment at which it can have become that.
Value Gitea::note_texts(const Array& issues) {
  const Value before = api_.cache().get(texts_key);
  Object texts = View{before}.members();
  for (const View issue : issues) {
    const View known = View{before}[text_of(issue["number"])];
    const std::string text = digest(issue["body"].text());
    if (known["text"].text() == text) continue;
    // At first sight, whatever happened last may hide an edit from the second before it.
    texts[text_of(issue["number"])] =
        Object{{"text", text}, {"changed", time_of(issue["updated_at"]) - (known ? 0 : 1)}};
  }
  if (texts != View{before}.members()) api_.cache().put(texts_key, texts);
  return texts;
}

// Its pages come with no link, and with a total that is only their own length.
Array Gitea::timeline(View issue) {
  Array events;
  for (int page = 1;; ++page) {
    const Value more = api_.get(issue_path(issue) + "/timeline?limit=50&page=" + std::to_string(page));
    if (View{more}.items().empty()) return events;
    for (const Value& event : View{more}.items()) events.push_back(event);
  }
}

// The API has no edits of a body. The web pages list them, but take no token, so this is for public
// repositories.
std::optional<double> Gitea::last_edit_on_record(View issue) {
  Response history;
  try {
    history =
        api_.try_get(site_ + "/" + name_ + "/issues/" + text_of(issue["number"]) + "/content-history/list");
  } catch (const Trouble& trouble) {
    const bool wants_sign_in = trouble.kind == Trouble::auth || api_.last_status() == 200;
    if (!wants_sign_in) throw;
  }
  if (!history.ok() || !View{history.json}.members().contains("results")) return std::nullopt;
  double last = 0;
  for (const View edit : history["results"].items()) {
    const double at = seconds_of(after(edit["name"].text(), " datetime=\""));
    if (at == 0) return std::nullopt;
    last = std::max(last, at);
  }
  return last;
}

// Without that record, an edit shows as a change that no event explains, or as a body other than the one last
// seen.
double Gitea::last_edit(View issue, const Array& events) {
  Value texts = note_texts(Array(1, issue.copy()));
  if (const auto recorded = last_edit_on_record(issue)) return *recorded;
  double explained = time_of(issue["created_at"]);
  for (const View event : events)
    explained = std::max({explained, time_of(event["created_at"]), time_of(event["updated_at"])});
  Value& changed = texts.at(text_of(issue["number"])).at("changed");
  if (time_of(issue["updated_at"]) > explained) {
    changed = time_of(issue["updated_at"]);
    api_.cache().put(texts_key, texts);
  }
  return View{changed}.number();
}

Value Gitea::issue(View request) {
  const Value found = api_.get(issue_path(request));
  const View issue{found};
  if (issue["pull_request"])
    throw Trouble{Trouble::not_found, "#" + text_of(issue["number"]) + " is a pull request, not an issue"};
  Object detail = item_of(issue);
  if (request["label"].text().empty()) return detail;

  const Array events = timeline(issue);
  View labelling;
  bool renamed = false;
  for (const View event : events) {
    renamed = renamed || event["type"].text() == "change_title";
    // The body of a label's event is "1" when it was added.
    if (event["type"].text() == "label" && event["body"].text() == "1" &&
        event["label"]["name"].text() == request["label"].text()) {
      labelling = event;
      renamed = false;
    }
  }
  const double edited = last_edit(issue, events);
  detail["labelled_by"] = labelling["user"]["login"].text();
  detail["edited_since"] = renamed || edited >= time_of(labelling["created_at"]);
  return detail;
}

Value Gitea::create_issue(View request) {
  const Value made = api_.write("POST", repository_ + "/issues",
                                {{"title", request["title"].text()}, {"body", request["body"].text()}});
  return item_of(made);
}

void Gitea::close_issue(View request) { api_.write("PATCH", issue_path(request), {{"state", "closed"}}); }

Value Gitea::comments(View request) {
  const Value all = api_.get(issue_path(request) + "/comments");
  return each(View{all}.items(), comment_of);
}

Value Gitea::create_comment(View request) {
  const Value made =
      api_.write("POST", issue_path(request) + "/comments", {{"body", request["body"].text()}});
  return Value(text_of(View{made}["id"]));
}

void Gitea::edit_comment(View request) {
  api_.write("PATCH", repository_ + "/issues/comments/" + escape(request["id"].text()),
             {{"body", request["body"].text()}});
}

// By id, since a name may belong to two labels, and an unknown one is dropped without a word.
void Gitea::set_labels(View request) {
  const std::string path = issue_path(request) + "/labels";
  const Value labels = api_.get(path);
  const Array& present = View{labels}.items();
  std::optional<Array> known;
  Array ids;
  for (const std::string& name : request["add"].texts()) {
    if (!ids_named(present, name).empty()) continue;
    if (!known) known = api_.list(repository_ + "/labels?limit=50");
    if (ids_named(*known, name).empty()) {
      const std::string shared = "/orgs/" + name_.substr(0, name_.find('/')) + "/labels?limit=50";
      if (const Response page = api_.try_get(shared); page.ok()) {
        for (const Value& label : api_.list(page, shared)) known->push_back(label);
      }
    }
    if (ids_named(*known, name).empty())
      known->push_back(api_.write("POST", repository_ + "/labels", {{"name", name}, {"color", "#ededed"}}));
    ids.emplace_back(ids_named(*known, name).front());
  }
  if (!ids.empty()) api_.write("POST", path, {{"labels", ids}});
  for (const std::string& name : request["remove"].texts()) {
    for (const std::int64_t id : ids_named(present, name))
      api_.write("DELETE", path + "/" + std::to_string(id));
  }
}

}  // namespace drudge::gitea

const drudge_plugin drudge_plugin_entry = drudge::sdk::forge<drudge::gitea::Gitea>("gitea", DRUDGE_VERSION);
