// config set, export and import.
#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

TEST_CASE("config set changes one value in the right file, and keeps the rest as it was saved") {
  const World world;
  const fs::path shared = world.repository() / "drudge.toml";
  const fs::path local = world.repository() / ".drudge" / "local.toml";
  write_file(shared,
             "# Ours\r\n[limits]\r\ndrudgers = 2 # for now\r\n[[repositories]]\r\npath = "
             "'a'\r\n[[repositories]]\r\npath = 'b'\r\n");
  const Answer set = world.ok({"config", "set", "limits.drudgers", "5"});
  CHECK(set["previous"] + " " + set["value"] + " " + set["scope"] == "2 5 project");
  CHECK_THAT(read_file(shared), Has("# Ours\r\n[limits]\r\ndrudgers = 5 # for now\r\n"));
  CHECK(world.ok({"config", "set", "limits.drudgers", "5"})["changed"] == "false");

  world.ok({"config", "set", "repositories[1].verify", "['make']", "--scope", "local"});
  CHECK(world.ok({"config", "set", "repositories[1].verify", "['ctest']"})["scope"] == "local");
  CHECK(read_file(local) == "[[repositories]]\npath = \"b\"\nverify = [\"ctest\"]\n");
  CHECK(world.sh("git status --porcelain") == "M drudge.toml");

  const Answer notifier =
      world.ok({"config", "set", "notify[0]", "{plugin = 'slack', url = 'https://example.com/hush'}"});
  CHECK(notifier.each("changes", "value") == "slack [secret]");
  CHECK_THAT(world.ok({"config", "set", "notify[0]", "--unset"}).out, !Has("hush"));
  CHECK_THAT(read_file(world.home() / "config.toml"), !Has("notify"));

  world.ok({"config", "set", "forge.queue_label", "2024"});
  world.ok({"config", "set", "sandbox.staging", "1\nbackend = 'x'"});
  CHECK_THAT(read_file(shared), Has("queue_label = \"2024\"") && Has(R"(staging = "1\nbackend = 'x'")"));

  world.sh("mv ~/.drudge/config.toml ~/dotfile && ln -s ~/dotfile ~/.drudge/config.toml");
  CHECK(world.ok({"config", "set", "ceilings.drudgers", "4"})["scope"] == "machine");
  CHECK_THAT(world.sh("cat ~/dotfile"), Has("[ceilings]\ndrudgers = 4"));
  CHECK_THAT(world.ok({"config", "set", "limits.drudgers", "1", "--scope", "machine"})["warnings"],
             Has("drudge.toml:3 sets"));
  CHECK(world.ok({"config", "set", "limits.drudgers", "--unset"})["previous"] == "5");
  CHECK_THAT(read_file(shared), Has("[limits]\r\n# for now\r\n"));
}

TEST_CASE("config set writes nothing that would be refused, and can mend a broken file") {
  const World world{"true", "agent.env = ['DEPLOY']"};
  const std::string before = world.sh("cat drudge.toml ~/.drudge/config.toml");
  for (const auto& [arguments, problem] : std::vector<std::pair<Strings, std::string>>{
           {{"limits.drudger", "1"}, "did you mean limits.drudgers?"},
           {{"limits.quiet", "soon"}, "must be a duration"},
           {{"agents.command.argv", "7"}, "must be a list"},
           {{"ceilings.drudgers", "9", "--scope", "project"}, "a project cannot set ceilings"},
           {{"withheld_env", "['DEPLOY']"}, "is a secret that no agent may have"},
           {{"repositories[0].setup", "['login ghp_0123456789abcdefghijklmnop']"}, "holds a secret"},
           {{"limits.quiet"}, "needs either a value or --unset"},
       }) {
    Strings command{"config", "set"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Answer refused = world.drudge(command);
    CHECK(refused.exit_code == 2);
    CHECK_THAT(refused.out, Has(problem));
  }
  CHECK(world.sh("cat drudge.toml ~/.drudge/config.toml") == before);

  world.set_settings("[limits]\nquiet = 'soon'");
  world.ok({"config", "set", "limits.quiet", "1m"});
  CHECK(world.ok({"config", "show"})["settings/limits/quiet"] == "1m");
}

TEST_CASE("settings that are set at once are all kept") {
  const World world;
  std::vector<pid_t> setters;
  for (const std::string key :
       {"drudgers", "attempts", "task_cost_usd", "daily_cost_usd", "monthly_cost_usd"})
    setters.push_back(world.start({"config", "set", "limits." + key, "7"}));
  for (const pid_t setter : setters) CHECK(wait_for(setter) == 0);
  CHECK(world.sh("grep -c '= 7' drudge.toml") == "5");
}

TEST_CASE("an export carries settings to another machine, and no secret") {
  const World here{"true", "[limits]\nattempts = 9\n[[repositories]]\nbase = 'main'\nverify = ['make test']"};
  here.add_machine_settings(R"(ceilings.daily_cost_usd = 2.5
    [[notify]]
    plugin = 'slack'
    url = 'https://example.com/hush-hush'
    [[notify]]
    plugin = 'slack'
    url_env = 'SLACK_URL'
    [[credentials]]
    url = 'https://git.example.com'
    token_command = 'echo hush-hush')");
  const Answer bundle = here.ok({"config", "export"});
  CHECK_THAT(bundle.out, !Has("hush") && !Has("\"base\""));
  CHECK(bundle["left_out"] == R"(["config.toml: credentials[0]","config.toml: notify[0]"])");
  CHECK(here.drudge({"config", "import", "-"}, bundle.out)["changes"] == "[]");

  const World there{"true", "# Mine\n[[repositories]]\nverify = ['true'] # quick"};
  there.add_machine_settings("[[notify]]\nplugin = 'slack'\nurl = 'https://example.com/kept'");
  write_file(there.scratch() / "bundle.json", "\xEF\xBB\xBF" + bundle.out);
  const auto files = [&] { return there.sh("cat drudge.toml ~/.drudge/config.toml"); };
  const std::string before = files();
  const Answer preview = there.ok({"config", "import", "../bundle.json", "--dry-run"});
  CHECK(preview.each("changes", "key") ==
        "agents.command.argv ceilings.daily_cost_usd notify[1].plugin notify[1].url_env limits.attempts "
        "repositories[0].verify");
  const auto import_with = [&](const std::string& from, const std::string& to) {
    return there.drudge({"config", "import", "-"}, replace_all(bundle.out, from, to));
  };
  CHECK_THAT(import_with("\"attempts\": 9", "\"attempts\": -1")["error"], Has("cannot be negative"));
  CHECK_THAT(import_with("\"drudge_config\": 1", "\"drudge_config\": 2")["error"], Has("version 2"));
  CHECK(files() == before);

  CHECK(import_with("\"repo\"", "\"other\"")["unmatched"] == R"(["other"])");
  CHECK_THAT(import_with("\"attempts\"", "\"tries\": 1, \"attempts\"")["warnings"],
             Has("limits.tries is left out"));
  CHECK_THAT(files(), Has("# Mine\n[[repositories]]\nverify = [\"make test\"] # quick") &&
                          Has("attempts = 9") && Has("example.com/kept") && Has("url_env = \"SLACK_URL\"") &&
                          Has("daily_cost_usd = 2.5"));
  CHECK(there.ok({"config", "import", "../bundle.json"})["changes"] == "[]");
  CHECK(import_with("\"url_env\"", "\"timeout\": \"1s\", \"url_env\"").each("changes", "key") ==
        "notify[1].timeout");
}

TEST_CASE("an export leaves out a command that holds a secret, and keeps one that names a variable") {
  const World world{"true", R"(agents.command.argv = ['agent', '--api-key', 'hush-hush']
    [[repositories]]
    setup = ['NPM_TOKEN=$MY_NPM_TOKEN npm ci']
    verify = ['NPM_TOKEN="hush-hush" npm test'])"};
  const Answer bundle = world.ok({"config", "export"});
  CHECK_THAT(bundle.out, !Has("hush") && Has("$MY_NPM_TOKEN"));
  CHECK_THAT(bundle["left_out"], Has("argv") && Has("verify"));
}

TEST_CASE("an export carries edited prompts, and leaves out a key that a harness's env sets") {
  const World here{"true", "[agents.acp]\nargv = ['agent']\nenv = ['MODEL_API_KEY=hush']"};
  here.ok({"prompt", "edit", "implement", "--text", "Be brief. {{task}}"});
  const Answer bundle = here.ok({"config", "export", "repo"});
  CHECK_THAT(bundle.out, !Has("hush"));
  CHECK(bundle["left_out"] == R"(["repo: agents.acp.env"])");

  const World there;
  CHECK_THAT(there.drudge({"config", "import", "-"}, replace_all(bundle.out, "{{task}}", ""))["error"],
             Has("template implement"));
  CHECK(there.drudge({"config", "import", "-", "--dry-run"}, bundle.out).each("changes", "key") ==
        "prompts.implement agents.acp.argv");
  CHECK(there.ok({"prompt", "show", "implement"})["source"] == "built_in");
  CHECK(there.drudge({"config", "import", "-"}, bundle.out).ok());
  CHECK(there.ok({"prompt", "show", "implement"})["text"] == "Be brief. {{task}}\n");
  CHECK(there.drudge({"config", "import", "-"}, bundle.out)["changes"] == "[]");
}

TEST_CASE("an import updates a deployment's table, whose flags are no secrets") {
  const World world{"true",
                    "[[deployments]]\nplugin = 'railway'\nproject = 'p'\nservice = 's'\nenvironment = "
                    "'e'\nproject_token = true\nfixes = 1"};
  const std::string bundle =
      replace_all(world.ok({"config", "export", "repo"}).out, "\"fixes\": 1", "\"fixes\": 3");
  const Answer imported =
      world.drudge({"config", "import", "-", "--into", "repo"}, replace_all(bundle, "\"repo\"", "\"other\""));
  CHECK(imported.each("changes", "key") == "deployments[0].fixes");
}
