// What each notifier sends, and how its settings are checked.
#include "support/receiver.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

std::string url_of(const Receiver& receiver, const std::string& path = "") {
  return fmt::format("url = '{}{}'\n", receiver.address(), path);
}

std::string mail_through(const Receiver& server, const std::string& more) {
  return fmt::format(
      "host = '127.0.0.1'\nport = {}\nfrom = 'Zoë <bot@example.com>'\nto = ['a@example.com', 'B, b "
      "<b@example.com>']\n{}",
      server.address(), more);
}

}  // namespace

TEST_CASE("a webhook gets the event, the text, the key, the Task and its link, with the secret") {
  World world;
  const Receiver hook{world, "http", "hook"};
  world.env["HOOK_WORD"] = "open sesame";
  add_notifier(world, "webhook", url_of(hook, "/in?x=1") + "secret_env = 'HOOK_WORD'");
  world.run("Fix \"the\" pärser", {"--ticket", "https://tracker.example/7"});
  const Answer got = hook.wait_for(1).at(0);
  CHECK(got["path"] == "/in?x=1");
  CHECK(got["headers/X-Drudge-Secret"] == "open sesame");
  CHECK(got["headers/Content-Type"] == "application/json");
  CHECK(got["body/event"] == "review_ready");
  CHECK_THAT(got["body/text"], Has("Fix \"the\" pärser"));
  CHECK(got["body/key"] == world.sql("SELECT key FROM notifications"));
  CHECK(got["body/task_id"] == "T-1");
  CHECK(got["body/link"] == "https://tracker.example/7");
  CHECK(!got.has("body/harness"));
  world.run("Another", {"--ticket", "JIRA-7"});
  CHECK(hook.wait_for(2).at(1)["body/link"] == "null");
}

TEST_CASE("notify test tries every notifier, and says which failed without their secrets") {
  const World world;
  const Receiver good{world, "http", "good"};
  const Receiver bad{world, "http", "bad"};
  CHECK_THAT(world.drudge({"notify", "test"})["hint"], Has("[[notify]]"));
  bad.answer_with(403);
  add_notifier(world, "webhook", url_of(bad, "/hidden-path") + "secret = 'hidden-word'");
  add_notifier(world, "telegram", url_of(bad) + "token = '12:hidden-token'\nchat_id = 1");
  add_notifier(world, "slack", "url_env = 'NOT_THERE'");
  add_notifier(world, "webhook", url_of(good) + "events = ['queue_empty']");
  const Answer tried = world.drudge({"notify", "test"});
  CHECK(tried.exit_code == 3);
  CHECK(tried.each("notifiers", "sent") == "false false false true");
  CHECK_THAT(tried["notifiers/0/error"], Has("answered 403") && Has("no /[secret] for [secret]"));
  CHECK_THAT(tried["notifiers/1/error"], Has("/bot[secret]/sendMessage"));
  CHECK_THAT(tried["notifiers/2/error"], Has("NOT_THERE is not set"));
  CHECK(good.each("body/event", 1) == "test");
  CHECK_THAT(world.ok({"config", "check"})["warnings"], Has("NOT_THERE"));
  CHECK_THAT(world.ok({"config", "show"}).out,
             !Has("hidden") && Has(bad.address() + "/[secret]") && Has("NOT_THERE"));

  world.ok({"pause"});
  wait_until([&] { return lines(read_tail(world.home() / "logs" / "notify.log", MiB)).size() >= 3; });
  CHECK_THAT(read_file(world.home() / "logs" / "notify.log"), Has("403") && !Has("hidden"));
  CHECK_THAT(world.sql("SELECT * FROM deliveries"), !Has("hidden"));
}

TEST_CASE("a redirect is not followed, and a receiver that hangs is left at its timeout") {
  const World world;
  const Receiver moved{world, "http", "moved"};
  const Receiver slow{world, "http", "slow"};
  moved.answer_with(307);
  slow.hang();
  add_notifier(world, "webhook", url_of(moved, "/first"));
  add_notifier(world, "webhook", url_of(slow) + "timeout = '200ms'");
  const Answer tried = world.drudge({"notify", "test"});
  CHECK_THAT(tried["notifiers/0/error"], Has("307") && Has("redirects are not followed"));
  CHECK(moved.each("path", 1) == "/first");
  CHECK_THAT(tried["notifiers/1/error"], Has("timed out"));
}

TEST_CASE("a private certificate is trusted only through ca_file") {
  const World world;
  const Receiver hook{world, "http", "hook", "tls"};
  add_notifier(world, "webhook", url_of(hook));
  CHECK_THAT(world.drudge({"notify", "test"})["notifiers/0/error"], Has("ca_file"));
  CHECK(hook.received().empty());
  world.add_machine_settings("ca_file = '../../cert.pem'");
  CHECK(world.ok({"notify", "test"})["sent"] == "1");
  CHECK(hook.received().size() == 1);
}

TEST_CASE("Slack gets escaped text that pings nobody, and Telegram plain text") {
  const World world;
  const Receiver slack{world, "http", "slack"};
  const Receiver telegram{world, "http", "telegram"};
  add_notifier(world, "slack", url_of(slack));
  add_notifier(world, "telegram", url_of(telegram, "/") + "token = '12:AB-c'\nchat_id = -1001234567890");
  world.run("<!channel> & *all* @here", {"--ticket", "https://tracker.example/?a=1&b=2"});
  const Answer posted = slack.wait_for(1).at(0);
  CHECK_THAT(posted["body/text"],
             Has("&lt;!channel&gt; &amp; *all* @here") && Has("\nhttps://tracker.example/?a=1&amp;b=2"));
  CHECK(posted["body/mrkdwn"] == "false");
  CHECK(posted["body/link_names"] == "false");
  const Answer written = telegram.wait_for(1).at(0);
  CHECK(written["path"] == "/bot12:AB-c/sendMessage");
  CHECK(written["body/chat_id"] == "-1001234567890");
  CHECK_THAT(written["body/text"],
             Has("<!channel> & *all* @here") && Has("\nhttps://tracker.example/?a=1&b=2"));
  CHECK(!written.has("body/parse_mode"));
}

TEST_CASE("mail goes over TLS with a login, and a wrong password is named") {
  const std::string tls = GENERATE("starttls", "implicit");
  World world;
  const Receiver server{world, "smtp", "mail", tls};
  add_notifier(
      world, "email",
      mail_through(server, fmt::format("tls = '{}'\nusername = 'bot'\npassword_env = 'MAIL_WORD'", tls)));
  world.env["MAIL_WORD"] = "wrong word";
  CHECK_THAT(world.drudge({"notify", "test"})["notifiers/0/error"], Has("ca_file"));
  world.add_machine_settings(fmt::format("ca_file = '{}/cert.pem'", world.scratch().string()));
  CHECK_THAT(world.drudge({"notify", "test"})["notifiers/0/error"], Has("password") && !Has("wrong word"));
  world.env["MAIL_WORD"] = "pass wörd";
  world.ok({"notify", "test"});
  REQUIRE(server.received().size() == 1);
  const Answer mail = server.received().at(0);
  CHECK(mail["tls"] == "true");
  CHECK(mail["logged_in"] == "true");
  CHECK(mail["sender"] == "bot@example.com");
  CHECK(mail["recipients"] == R"(["a@example.com","b@example.com"])");
  CHECK(mail["headers/From"] == "Zoë <bot@example.com>");
  CHECK(mail["headers/To"] == R"(a@example.com, "B, b" <b@example.com>)");
  CHECK(mail["headers/Subject"] == "[drudge] This is a test from drudge");
}

TEST_CASE("mail is not sent in the clear unless the settings say so, and its text begins no header") {
  const World world;
  const Receiver server{world, "smtp", "mail", "none"};
  add_notifier(world, "email", mail_through(server, ""));
  CHECK_THAT(world.drudge({"notify", "test"})["notifiers/0/error"], Has("STARTTLS"));
  CHECK(server.received().empty());
  world.add_machine_settings("tls = 'none'");
  world.add("Makes the ledger");
  const std::string subject = "Größe =?UTF-8?B?eA==?= 日本語のとても長い件名がいくつもの行に折り返されます";
  world.sql(fmt::format(
      "INSERT INTO notifications (created, event, key, text) VALUES ({}, 'needs_human', 'k', '{}' || "
      "char(13) || 'Bcc: c@example.com' || char(10) || '.' || char(10) || 'Cc: d@example.com')",
      now().time_since_epoch().count(), subject));
  wait_until_sent(world);
  const Answer mail = server.wait_for(1).at(0);
  CHECK(mail["headers/Subject"] == "[drudge] " + subject + " Bcc: c@example.com");
  CHECK(!mail.has("headers/Bcc"));
  CHECK(!mail.has("headers/Cc"));
  CHECK_THAT(mail["text"], Has(subject) && Has("\r\n.\r\nCc: d@example.com"));
  for (const std::string& line : lines(mail["raw"])) CHECK(line.size() <= 78);
}

TEST_CASE("the desktop shows text as it is, also with no locale") {
  World world{R"(mkdir -p .drudge; printf '%s\n' 'Is <b>C:\new</b> & größe right?' > .drudge/QUESTIONS.md)"};
  const Receiver desktop{world, "desktop", "desktop"};
  add_notifier(world, "desktop");
  world.env["DBUS_SESSION_BUS_ADDRESS"] = "unix:path=" + (world.scratch() / "no-bus").string();
  CHECK_THAT(world.drudge({"notify", "test"})["notifiers/0/error"], Has("DBUS_SESSION_BUS_ADDRESS"));
  world.env["DBUS_SESSION_BUS_ADDRESS"] = desktop.address();
  world.run(R"(Größe <i> a\n)");
  const Answer shown = desktop.wait_for(1).at(0);
  CHECK(shown["app"] == "drudge");
  CHECK_THAT(shown["summary"], Has(R"(Größe <i> a\n)"));
  CHECK_THAT(shown["body"], Has(R"(Is &lt;b&gt;C:\new&lt;/b&gt; &amp; größe right?)"));
}

TEST_CASE("a wrong [[notify]] table is refused with its file, its line and the cause") {
  const auto [plugin, options, line, cause] = GENERATE(table<std::string, std::string, int, std::string>({
      {"desktop", "events = ['needs_humans']", 7, "did you mean needs_human?"},
      {"desktop", "events = [\n'test',\n'claud_limit']", 9, "did you mean claude_limit?"},
      {"desktop", "timeout = 'soon'", 7, "notify[0].timeout"},
      {"", "", 5, "needs a plugin"},
      {"slak", "", 6, "did you mean slack?"},
      {"webhook", "", 5, "notify[0].url is needed"},
      {"webhook", "url = 'file:///hidden'", 7, "starts with https://"},
      {"webhook", "url = 'http://127.0.0.1/'\nsecert = 'hidden'", 8, "did you mean notify[0].secret?"},
      {"webhook", "url = 'http://127.0.0.1/'\nurl_env = 'URL'", 8, "cannot go together"},
      {"webhook", "url = 'http://127.0.0.1/'\nsecret = \"hidden\\nX: y\"", 8, "must be one line"},
      {"slack", "url_env = 'https://hidden/'", 7, "name of a variable"},
      {"slack", "url_env = 'USER'", 7, "names USER, whose value must be a URL"},
      {"telegram", "token = '1:hidden'", 5, "chat_id is needed"},
      {"email", "host = '127.0.0.1:25'\nfrom = 'a@b'\nto = 'c@d'", 7, "no scheme or port"},
      {"email", "host = '127.0.0.1'\nfrom = 'a@b'\nto = \"c@d\\r\\nBcc: e@f\"", 9, "list of addresses"},
      {"email",
       "host = '127.0.0.1'\nfrom = 'a@b'\nto = 'c@d'\ntls = 'none'\nusername = 'u'\npassword = 'hidden'", 10,
       "read the password"},
  }));
  const World world;
  add_notifier(world, plugin, options);
  const Answer refused = world.drudge({"config", "check"});
  CHECK(refused.exit_code == 2);
  CHECK_THAT(refused.out, Has(fmt::format("config.toml:{}:", line)) && Has(cause) && !Has("hidden"));
  CHECK_THAT(world.drudge({"config", "show"}).out, !Has("hidden"));
}

TEST_CASE("no agent may have a notifier's secret") {
  const World world{"true", "agent.env = ['CHAT_URL']"};
  add_notifier(world, "slack", "url_env = 'CHAT_URL'");
  CHECK_THAT(world.drudge({"config", "check"})["error"], Has("CHAT_URL") && Has("no agent may have"));
}
