#include "config/load.hpp"
#include "config/toml.hpp"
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

TEST_CASE("setting one key keeps the rest of the file as it was") {
  CHECK(with_toml_value("[project] # é\nname = 'é'  # mine\n", "project", "name", "a\"b") ==
        "[project] # é\nname = \"a\\\"b\"  # mine\n");
  CHECK(with_toml_value("[[r]]\n[[r]]\nx = 1", "r[1]", "y", 2) == "[[r]]\n[[r]]\ny = 2\nx = 1\n");
  CHECK(with_toml_value("", "agent", "env", json::Array{"A", "B"}) == "\n[agent]\nenv = [\"A\", \"B\"]\n");
}
