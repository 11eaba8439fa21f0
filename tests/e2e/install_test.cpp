// drudge as a stranger gets it: installed, packaged, completed in shells, run by systemd, and updated.
#include "support/world.hpp"

using namespace drudge;
using namespace drudge::testing;

namespace {

const fs::path source = DRUDGE_SOURCE_DIR;
const fs::path build = DRUDGE_BUILD_DIR;

std::string word(const fs::path& path) { return shell_words({path}); }

Answer run(const World& world, const Strings& argv) {
  return {run_program({argv, world.cwd, world.env}, Deadline{5min})};
}

void check_demo_as_stranger(const World& world, const fs::path& prefix) {
  world.sh("chmod o+x \"$SCRATCH\"");
  const Answer demo = run(world, {"env", "-u", "TMPDIR", source / "tests/support/as_stranger.sh", build,
                                  source, "--", prefix / "bin/drudge", "demo"});
  INFO(demo.out << demo.err);
  CHECK(demo["status"] == "DONE");
}

// Types each line and a Tab into an interactive shell, and returns the command lines that it then ran.
Strings complete_in(const World& world, const std::string& shell, const std::string& set_up,
                    const Strings& typed) {
  Strings argv{"/usr/bin/python3", source / "tests/support/type_in_shell.py", shell, set_up};
  argv.insert(argv.end(), typed.begin(), typed.end());
  const Answer answer = run(world, argv);
  INFO(answer.err);
  REQUIRE(answer.ok());
  return lines(answer.out);
}

std::string offers(const World& world, Strings words) {
  words.insert(words.begin(), "--complete");
  Strings values;
  for (const std::string& line : lines(world.ok(words).out))
    values.push_back(line.substr(0, line.find('\t')));
  return join(values, " ");
}

// A repository that installs as drudge does, with its packaging/, but whose build only copies the built
// program.
void make_upstream(World& world) {
  world.cwd = world.scratch() / "upstream";
  fs::create_directories(world.cwd / "core");
  for (const char* part : {"packaging", "meson_options.txt", "README.md", "config", "core/sdk", "plugins"})
    fs::copy(source / part, world.cwd / part, fs::copy_options::recursive);
  write_file(world.cwd / "meson.build", fmt::format(R"(project('drudge', version: '1')
fs = import('fs')
program_dir = get_option('libexecdir') / 'drudge'
drudge = custom_target('copy', input: 'docs/news', output: 'drudge', command: ['cp', '-f', '{}', '@OUTPUT@'],
  install: true, install_dir: program_dir)
subdir('packaging')
alias_target('program', drudge, man_page)
)",
                                                    World::program().string()));
  world.sh(
      "mkdir docs && echo old > docs/news && git init -q && git add -A && "
      "git commit -qm First");
  world.cwd = world.scratch();
  world.sh("git clone -q \"file://$SCRATCH/upstream\" clone");
}

}  // namespace

TEST_CASE("an installed tree works for an ordinary user after it is moved") {
  const World world;
  const fs::path prefix = world.scratch() / "moved here";
  world.sh(fmt::format(R"(meson install -C {} --no-rebuild --quiet --destdir "$SCRATCH/staged" &&
    link=$(find "$SCRATCH/staged" -type l -name drudge) && mv "${{link%/bin/drudge}}" {})",
                       word(build), word(prefix)));
  check_demo_as_stranger(world, prefix);

  const Answer plugins = run(world, {prefix / "bin/drudge", "plugin", "list"});
  CHECK(plugins.each("plugins", "name") == world.ok({"plugin", "list"}).each("plugins", "name"));
  CHECK_THAT(plugins["plugins/0/path"], Has(prefix));
  CHECK(world.sh(fmt::format(R"sh(export PKG_CONFIG_PATH={}/share/pkgconfig
    echo '#include <drudge/plugin.h>' | eval "cc -M -xc - $(pkg-config --cflags drudge)" | grep -c 'here/.*plugin.h')sh",
                             word(prefix))) == "1");

  // Each link of the installed manual leads to an installed file.
  CHECK_THAT(world.sh(fmt::format(R"sh(cd {}/share/doc/drudge/docs
    grep -oh '](\.\./[^)#]*' *.md | cut -c3- | xargs ls -d)sh",
                                  word(prefix))),
             Has("plugin.h"));

  const Answer page = run(
      world, {"groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=400n", prefix / "share/man/man1/drudge.1"});
  CHECK(page.err.empty());
  CHECK_THAT(page.out, Has("drudge task decide IDS... DECISION") && Has("--allow-remote") && Has("-C DIR"));
  for (const auto& [shell, file] : {std::pair{"bash", "bash-completion/completions/drudge"},
                                    {"zsh", "zsh/site-functions/_drudge"},
                                    {"fish", "fish/vendor_completions.d/drudge.fish"}})
    CHECK(read_file(prefix / "share" / file) == world.ok({"completion", shell}).out);
}

TEST_CASE("the Debian package names what it needs, and works unpacked for an ordinary user") {
  World world;
  world.env["DPKG_DEB_COMPRESSOR_TYPE"] = "none";
  const std::string package =
      word(world.sh(shell_words({source / "scripts/deb", "--build", build, "--out", world.scratch()})));
  CHECK_THAT(world.sh("dpkg-deb --field " + package + " Depends"),
             Has("git") && Has("libc6") && Has("libcurl"));
  world.sh("dpkg-deb --extract " + package + " \"$SCRATCH/root\"");
  const fs::path prefix = world.scratch() / "root/usr";
  check_demo_as_stranger(world, prefix);
  CHECK(fs::exists(prefix / "share/zsh/vendor-completions/_drudge"));
  const Answer update = run(world, {prefix / "bin/drudge", "update"});
  CHECK(update["installed_by"] == "package");
  CHECK_THAT(update["next"], Has("apt install"));
}

TEST_CASE("completion offers what may come next, in bash, zsh and fish") {
  World world;
  CHECK(offers(world, {"task", "show", ""}).empty());
  CHECK(!fs::exists(world.home() / "ledger.sqlite"));
  world.add("Mind $(touch ran): `touch ran`");
  world.add("Another");
  CHECK(offers(world, {"task", "show", ""}) == "T-1 T-2");
  CHECK(offers(world, {"task", "show", "T-1", ""}).empty());
  CHECK(offers(world, {"task", "decide", "T-1", "T-2", ""}) == "T-1 T-2 accept cancel retry");
  CHECK(offers(world, {"task", "decide", "--head", "abc", ""}) == "T-1 T-2");
  CHECK(offers(world, {"adr", "show", ""}).empty());
  CHECK(offers(world, {"cost", "ex"}) == "export");
  CHECK(offers(world, {"run", "--agent", "cla"}) == "claude");
  CHECK(offers(world, {"--project", ""}) == "repo");
  CHECK(offers(world, {"--project", "missing", "task", "show", ""}).empty());
  CHECK(world.drudge({"completion", "csh"}).exit_code == 2);

  world.ok({"task", "rm", "T-2"});
  fs::create_symlink(World::program(), world.scratch() / "bin/drudge");
  write_file(world.repository() / "to do.md", "");
  world.cwd = world.scratch();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"drudge complet", "completion"},
      {"drudge -C 'repo' task show ", "-C|repo|task|show|T-1"},
      {"drudge task add --depends-o", "task|add|--depends-on"},
      {"drudge task add --depends-on T-7,T", "task|add|--depends-on|T-7,T-1"},
      {"drudge task list --parent=", "task|list|--parent=T-1"},
      {"drudge task add --from repo/to", "task|add|--from|repo/to do.md"}};
  Strings typed;
  Strings completed;
  for (const auto& [line, arguments] : cases) {
    typed.push_back(line);
    completed.push_back(arguments);
  }
  CHECK(complete_in(world, "bash", "source <(drudge completion bash)", typed) == completed);
  CHECK(complete_in(world, "fish", "drudge completion fish | source", typed) == completed);
  world.sh("mkdir functions && drudge completion zsh > functions/_drudge");
  CHECK(complete_in(world, "zsh", "fpath+=($PWD/functions); autoload compinit; compinit -uD", typed) ==
        completed);
  CHECK(!fs::exists(world.scratch() / "ran"));
}

TEST_CASE("without systemd the unit is written, said not to run, and removed") {
  World world;
  const fs::path unit = world.scratch() / "home/.config/systemd/user/drudge.service";
  CHECK(world.drudge({"service", "install", "--host", "0.0.0.0"})["kind"] == "ValidationError");
  CHECK_THAT(world.ok({"service", "install", "--dry-run"})["unit"], Has("KillMode=process"));
  CHECK(!fs::exists(unit));

  world.env["PATH"] += ":/opt/50% \"off\"";
  const Answer installed = world.drudge({"service", "install"});
  CHECK(installed.exit_code == 3);
  CHECK(installed["running"] == "false");
  CHECK(world.sh("XDG_RUNTIME_DIR=$SCRATCH systemd-analyze --user --man=no verify " + word(unit) + " 2>&1")
            .empty());
  CHECK(world.ok({"service", "uninstall"})["removed"] == "true");
  CHECK(world.ok({"service", "uninstall"})["removed"] == "false");

  write_file(unit, "[Service]\nExecStart=/bin/true\n");
  CHECK(world.drudge({"service", "install"})["kind"] == "Conflict");
  CHECK(world.drudge({"service", "uninstall"})["kind"] == "Conflict");
  CHECK_THAT(read_file(unit), Has("/bin/true"));
}

// Needs tests/support/with_systemd.sh.
TEST_CASE("the service has the user's PATH, and its agents outlive it", "[systemd]") {
  World world{R"(echo "$PATH" > "$SCRATCH/path"; hold go; echo done > done.txt)"};
  world.env = overlay(world.env, select(current_environment(), {"XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"}));
  world.env["PATH"] += R"(:/opt/50% "off" \ $HOME)";
  world.sh("systemctl --user import-environment SCRATCH HOME");
  const std::string detached = world.ok({"daemon", "start", "--port", "0"})["pid"];
  const auto is_the_services = [&] {
    return world.ok({"daemon", "status"})["pid"] == world.sh("systemctl --user show -P MainPID drudge");
  };

  CHECK(world.ok({"service", "install", "--port", "0"})["running"] == "true");
  CHECK(is_the_services());
  CHECK(world.sh("systemctl --user is-enabled drudge") == "enabled");
  world.add("Do the work", {"--queue"});
  CHECK_THAT(world.wait_for_file("path"), Has(world.env["PATH"]));

  const std::string first = world.ok({"daemon", "status"})["pid"];
  CHECK(first != detached);
  CHECK(world.ok({"daemon", "restart"})["pid"] != first);
  CHECK(is_the_services());
  world.ok({"service", "uninstall"});
  CHECK(world.drudge({"daemon", "status"}).exit_code == 3);
  world.release("go");
  CHECK(world.wait_for_state("REVIEW/awaiting_decision")["attempts"] == "1");
}

TEST_CASE("update follows the branch that drudge was built from") {
  World world;
  make_upstream(world);
  world.sh(R"(meson setup clone/build clone --prefix "$SCRATCH/first" -Dplugins=agent,sandbox-host &&
    meson install -C clone/build && mv first prefix &&
    echo new > upstream/docs/news && git -C upstream commit -qam Second)");

  const Answer in_checkout = run(world, {world.scratch() / "clone/build/drudge", "update"});
  CHECK(in_checkout["installed_by"] == "checkout");
  CHECK(in_checkout["updated"] == "true");
  CHECK(world.sh("cat clone/docs/news && rm -rf clone") == "new");

  const fs::path program = world.scratch() / "prefix/bin/drudge";
  const auto news = [&] { return world.sh("cat prefix/share/doc/drudge/docs/news"); };
  CHECK(run(world, {program, "update", "--check"})["new_commits"] == "1");
  world.sh("echo \"error('broken')\" >> upstream/meson.build && git -C upstream commit -qam Third");
  CHECK_THAT(run(world, {program, "update"})["error"], Has("broken"));
  CHECK(news() == "old");

  world.sh("git -C upstream revert --no-edit HEAD");
  const std::string pid = run(world, {program, "daemon", "start", "--port", "0"})["pid"];
  CHECK(run(world, {program, "update"})["daemon_restarted"] == "true");
  CHECK(world.ok({"daemon", "status"})["pid"] != pid);
  CHECK(news() == "new");
  CHECK_THAT(read_file(world.scratch() / "prefix/libexec/drudge/origin"),
             Has("-Dplugins=agent,sandbox-host"));
  CHECK(run(world, {program, "update"})["new_commits"] == "0");

  world.sh("git -C upstream reset -q --hard HEAD~3");
  CHECK(run(world, {program, "update"})["kind"] == "Conflict");
  CHECK(news() == "new");
}
