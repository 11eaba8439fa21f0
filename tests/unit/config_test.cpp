#include "config/load.hpp"
#include "config/toml.hpp"
#include "config/toml_edit.hpp"
#include "support/catch.hpp"
#include "util/json_codec.hpp"

using namespace drudge;

namespace {

struct Files {
  TemporaryDirectory directory{"drudge-config"};

  Settings load(const std::string& project, const std::string& machine = "",
                const std::string& local = "") const {
    const fs::path& root = directory.path();
    fs::create_directories(root / ".drudge");
    write_file(root / "config.toml", machine);
    write_file(root / "drudge.toml", project);
    write_file(root / ".drudge" / "local.toml", local);
    return load_project_settings(load_machine_settings(root), root);
  }
};

}  // namespace

TEST_CASE("each layer of settings overrides the one before, key by key") {
  const Settings settings = Files{}.load("[limits]\nattempts = 2\nquiet = '1m'",
                                         "[limits]\nattempts = 9\ndrudgers = 5", "limits.quiet = '90s'");
  CHECK(settings.limits.drudgers == 5);
  CHECK(settings.limits.attempts == 2);
  CHECK(settings.limits.quiet == 90s);
  CHECK(settings.limits.run_time == 2h);
  CHECK_THAT(settings.origins.at("limits.attempts"), Has("drudge.toml:2"));
}

TEST_CASE("local settings change one repository, and leave the others") {
  const Settings settings =
      Files{}.load("[[repositories]]\npath = 'api'\n[[repositories]]\npath = 'web'\nverify = ['make']", "",
                   "[[repositories]]\npath = './web/'\ncopy = ['.env']");
  REQUIRE(settings.repositories.size() == 2);
  CHECK(settings.repositories[1].verify == Strings{"make"});
  CHECK(settings.repositories[1].copy == Strings{".env"});
  CHECK_THAT(settings.origins.at("repositories[1].copy"), Has("local.toml:3"));
  CHECK_THAT(settings.origins.at("repositories[0].path"), Has("drudge.toml:2"));
}

TEST_CASE("settings saved on Windows, with other letter case, read like clean ones") {
  const Files files;
  CHECK(json::encode(
            files.load("\xEF\xBB\xBF[project]\r\nname = 'Café'\r\n[merge]\r\nmethod = 'Rebase'\r\n")) ==
        json::encode(files.load("[project]\nname = 'Café'\n[merge]\nmethod = 'rebase'\n")));
}

TEST_CASE("a wrong setting is refused with its line and its cause") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"\nlimits.quiet = 5", "drudge.toml:2: limits.quiet must be a duration"},
      {"limits.attempts = -1", "cannot be negative"},
      {"merge.method = 'sqash'", "must be one of squash, merge, rebase"},
      {"ceilings.drudgers = 99", "a project cannot set ceilings"},
      {"[[repositories]]\npath = '../other'", "drudge.toml:2: repositories[0].path must be a path inside"},
      {"[[repositories]]\n[[repositories]]\npath = 'sub'", "overlaps"},
      {"[[repositories]]\nverify = 'make'", "must be a list"},
      {"project.branch = 'fixed'", "needs {{id}} or {{slug}}"},
      {"agent.env = ['A=b']", "only names"},
      {"forge.poll = '0s'", "must be longer than 0"},
  }));
  CHECK_THROWS_WITH(Files{}.load(text), Has(message));
}

TEST_CASE("the example settings are valid, and show the defaults") {
  const Files files;
  const Settings example =
      files.load(read_file(fs::path{DRUDGE_SOURCE_DIR} / "config" / "drudge.example.toml"));
  const Settings defaults = files.load("");
  CHECK(json::encode(example.limits) == json::encode(defaults.limits));
  CHECK(json::encode(example.merge) == json::encode(defaults.merge));
}

TEST_CASE("an env file may have quotes, comments and export") {
  const TemporaryDirectory directory{"drudge-env"};
  const fs::path file = directory.path() / "env";
  write_file(file, "# keys\nexport A=1\nB = \"two words\" # why\nC='#3'\nD=\nE=a=b#c\n");
  CHECK(read_env_file(file) ==
        Environment{{"A", "1"}, {"B", "two words"}, {"C", "#3"}, {"D", ""}, {"E", "a=b#c"}});
  write_file(file, "A=1\njust-a-secret\n");
  CHECK_THROWS_WITH(read_env_file(file), Has("env:2") && !Has("secret"));
}

TEST_CASE("setting or removing one key keeps the rest of the file as it was") {
  struct Edit {
    std::string before, key, value, after;
  };
  const std::vector<Edit> edits{
      {"[project] # é\nname = 'é'  # mine\n", "project.name", R"("a\"b")",
       "[project] # é\nname = \"a\\\"b\"  # mine\n"},
      {"[[r]]\n[[r]]\nx = 1", "r[1].y", "2", "[[r]]\n[[r]]\nx = 1\ny = 2\n"},
      {"[[r]]\nx = 1\n[t]\n", "r[1].x", "2", "[[r]]\nx = 1\n[t]\n\n[[r]]\nx = 2\n"},
      {"", "agent.env", R"(["A", "B"])", "[agent]\nenv = [\"A\", \"B\"]\n"},
      {"# top\n[t]\nx = 1\n", "port", "1", "port = 1\n\n# top\n[t]\nx = 1\n"},
      {"[t]\nx = [\n  1,\n] # end\n\n# next\n[u]\n", "t.y", "2",
       "[t]\nx = [\n  1,\n] # end\ny = 2\n\n# next\n[u]\n"},
      {"t.x = 1 # one\n[u]\n", "t.y", "2", "t.x = 1 # one\nt.y = 2\n[u]\n"},
      {"t = {x = 1} # one\n", "t.y", "2", "t = { x = 1, y = 2 } # one\n"},
      {"[a.b]\nx = 1\n", "a.y", "2", "[a.b]\nx = 1\n\n[a]\ny = 2\n"},
      {"[a.b]\nx = 1\n", "a.\"c.1\".x", "2", "[a.b]\nx = 1\n\n[a.\"c.1\"]\nx = 2\n"},
      {"x = '''\n[t]\ny = 1\n''' # text\n", "x", "\"z\"", "x = \"z\" # text\n"},
      {"x = 0x10\n", "x", "16", "x = 0x10\n"},
      {"[t]\n# why\nx = 1\ny = 2 # kept\n", "t.x", "", "[t]\n# why\ny = 2 # kept\n"},
      {"[t]\ny = 2 # kept\n", "t.y", "", "[t]\n# kept\n"},
      {"t = {x = 1, y = 2}\n", "t.y", "", "t = { x = 1 }\n"},
      {"a = 1\n[[r]]\nx = 1\n", "r[0]", "", "a = 1\n"},
      {"r = [{x = 1}]\na = 1\n", "r[0]", "", "a = 1\n"},
      {"[[r]] # a\nx = 1\n[[r]]\nx = 2\n", "r[0]", "", "# a\n[[r]]\nx = 2\n"},
  };
  for (const Edit& edit : edits) {
    CAPTURE(edit.before, edit.key);
    const auto value = edit.value.empty() ? std::nullopt : std::optional{json::parse(edit.value)};
    CHECK(with_toml_value(edit.before, SettingKey::parse(edit.key), value) == edit.after);
  }
  CHECK_THROWS_WITH(with_toml_value("x = 1", SettingKey::parse("x.y"), 2), Has("x is no table"));
  CHECK_THROWS_WITH(with_toml_value("[[r]]", SettingKey::parse("r[2].x"), 2), Has("r has 1 item"));
  CHECK_THROWS_WITH(SettingKey::parse("a]\n[b"), Has("not the name of a setting"));
}
