#include "support/test_forge.hpp"

#include <unistd.h>

#include <mutex>

#include "util/json_codec.hpp"
#include "util/process.hpp"

namespace drudge::testing {

BOOST_DESCRIBE_STRUCT(SeenComment, (), (author, body))
BOOST_DESCRIBE_STRUCT(SeenThread, (), (resolved, comments))
BOOST_DESCRIBE_STRUCT(Seen, (),
                      (number, url, title, body, state, labels, comments, branch, head, draft, threads))
BOOST_DESCRIBE_STRUCT(Protection, (), (required_checks, approvals, up_to_date, merge_queue))

namespace {

// forges/server.js, which answers each line with a line, and ends when its input does.
class Server {
 public:
  static Server& shared() {
    static Server server;
    return server;
  }

  json::Value ask(const json::Object& request) {
    const std::lock_guard lock{mutex_};
    input_.write.write_all(json::write(request) + "\n");
    std::string line;
    while (!line.ends_with('\n')) {
      const std::string piece = output_.read.read_some().value_or("");
      if (piece.empty()) throw OutsideFailure{"the server of the test forges has ended"};
      line += piece;
    }
    json::Object reply = json::parse(line).as_object();
    if (reply.contains("error")) throw OutsideFailure{"test forge: " + json::to<std::string>(reply["error"])};
    return reply["result"];
  }

 private:
  Server() {
    Environment env = select(current_environment(), {"PATH", "TMPDIR", "DRUDGE_TEST_GITEA"});
    env["NODE_PATH"] = variable("DRUDGE_TEST_FORGES").value_or("");
    process_ = spawn({{"node", DRUDGE_SOURCE_DIR "/tests/support/forges/server.js"}, "/", env},
                     {input_.read.get(), output_.write.get(), STDERR_FILENO});
    input_.read.close();
    output_.write.close();
  }
  ~Server() {
    input_.write.close();
    wait_for(process_);
  }

  std::mutex mutex_;
  Pipe input_;
  Pipe output_;
  pid_t process_ = 0;
};

}  // namespace

struct TestForge::State {
  std::string kind;
  json::Value made;

  json::Value send(const std::string& name, const json::Value& arguments) const {
    return Server::shared().ask({{"forge", made.at("id")}, {"name", name}, {"arguments", arguments}});
  }
  template <class Result = RawJson, class... Arguments>
  Result call(const std::string& name, const Arguments&... arguments) const {
    json::Array list;
    (list.push_back(json::from(arguments)), ...);
    return json::to<Result>(send(name, list));
  }
  std::string text(const std::string& pointer) const {
    return json::to<std::string>(made.at_pointer(pointer));
  }
};

Strings forge_kinds() { return split(variable("DRUDGE_TEST_FORGE").value_or("gitea,github,gitlab"), ','); }

TestForge::TestForge(const std::string& kind, const std::string& path)
    : state_{std::make_unique<State>(State{kind, Server::shared().ask({{"kind", kind}, {"path", path}})})} {}

TestForge::~TestForge() {
  try {
    state_->call("end");
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
}

const std::string& TestForge::kind() const { return state_->kind; }
std::string TestForge::url() const { return state_->text("/url"); }
std::string TestForge::git_url() const { return url() + "/" + repository() + ".git"; }
std::string TestForge::repository() const { return state_->text("/repository"); }
std::string TestForge::token(const std::string& person) const { return state_->text("/tokens/" + person); }

std::string TestForge::git_url_for(const std::string& person) const {
  return fmt::format(
      "{}/{}.git",
      replace_all(state_->text("/direct"), "://", fmt::format("://{}:{}@", person, token(person))),
      repository());
}

int TestForge::open_issue(const std::string& person, const std::string& title,
                          const std::string& body) const {
  return state_->call<int>("openIssue", person, title, body);
}

void TestForge::edit_issue(const std::string& person, int issue, const std::string& body) const {
  state_->call("editIssue", person, issue, body);
}

void TestForge::label(const std::string& person, int issue, const std::string& name) const {
  state_->call("label", person, issue, name);
}

void TestForge::unlabel(const std::string& person, int issue, const std::string& name) const {
  state_->call("unlabel", person, issue, name);
}

void TestForge::set_issue_open(const std::string& person, int issue, bool open) const {
  state_->call("setIssueOpen", person, issue, open);
}

void TestForge::comment_on_issue(const std::string& person, int issue, const std::string& body) const {
  state_->call("commentOnIssue", person, issue, body);
}

int TestForge::open_pull(const std::string& person, const std::string& branch,
                         const std::string& title) const {
  return state_->call<int>("openPull", person, branch, title);
}

void TestForge::comment_on_pull(const std::string& person, int pull, const std::string& body) const {
  state_->call("commentOnPull", person, pull, body);
}

void TestForge::review_line(const std::string& person, int pull, const std::string& path,
                            const std::string& body) const {
  state_->call("reviewLine", person, pull, path, body);
}

void TestForge::approve(const std::string& person, int pull) const { state_->call("approve", person, pull); }

void TestForge::request_changes(const std::string& person, int pull, const std::string& body) const {
  state_->call("requestChanges", person, pull, body);
}

void TestForge::merge(const std::string& person, int pull) const { state_->call("merge", person, pull); }

void TestForge::close_pull(const std::string& person, int pull) const {
  state_->call("closePull", person, pull);
}

void TestForge::protect_main(const Protection& protection) const { state_->call("protectMain", protection); }

void TestForge::finish_queue(int pull, bool merges) const { state_->call("finishQueue", pull, merges); }

void TestForge::publish_release(const std::string& tag) const { state_->call("publishRelease", tag); }

void TestForge::check(const std::string& commit, const std::string& name, const std::string& state,
                      const std::string& description, const std::string& log) const {
  state_->call("check", commit, name, state, description, log);
}

std::vector<Seen> TestForge::issues() const { return state_->call<std::vector<Seen>>("issues"); }

std::vector<Seen> TestForge::pulls() const { return state_->call<std::vector<Seen>>("pulls"); }

Strings TestForge::requests() const { return state_->call<Strings>("requests"); }

Strings TestForge::writes() const { return state_->call<Strings>("writes"); }

void TestForge::drop_reply(int skip) const { state_->call("dropReply", skip); }

void TestForge::hold_reply(int skip) const { state_->call("holdReply", skip); }

bool TestForge::has_misbehaved() const { return state_->call<bool>("hasMisbehaved"); }

void TestForge::rate_limit(int seconds) const { state_->call("rateLimit", seconds); }

void TestForge::fail_with(int status) const { state_->call("failWith", status); }

Strings TestForge::violations() const { return state_->call<Strings>("violations"); }

std::string TestForge::special(const std::string& name, const std::string& arguments) const {
  return json::write(state_->send(name, json::parse(arguments)));
}

}  // namespace drudge::testing
