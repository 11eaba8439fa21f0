// The manual, held against the program.
#include "support/world.hpp"

namespace drudge::testing {
namespace {

// A World whose shell has drudge on its PATH, and the checkout in $SOURCE.
struct Reader : World {
  Reader() : World{R"(sh "$SCRATCH/greeting_agent.sh" < "$PROMPT")"} {
    env["SOURCE"] = DRUDGE_SOURCE_DIR;
    cwd = scratch();
    fs::create_symlink(program(), scratch() / "bin" / "drudge");
  }
};

const std::string check_references = R"(python3 "$SOURCE/scripts/reference.py" bin/drudge --check )";
const std::string check_pages = R"(python3 "$SOURCE/tests/support/manual.py" bin/drudge )";

}  // namespace

TEST_CASE("getting started works as it is written") {
  const Reader reader;
  reader.add_machine_settings("sandbox.backend = 'host'");
  reader.sh(R"(cp "$SOURCE/tests/support/greeting_agent.sh" .
               sed -n '/^```sh$/,/^```$/{/^```/!p}' "$SOURCE/docs/getting-started.md" > steps.sh
               sh -e steps.sh)");
  CHECK(reader.ok({"task", "list", "-C", "greeter"}).each("tasks", "phase") == "merged merged merged");
  CHECK(reader.sh("cd greeter; sh greet.sh Ada; sh greet.sh; sh farewell.sh; git status --short") ==
        "Hello, Ada\nHello, world\nGoodbye");
}

TEST_CASE("a partly merged task is finished as the page on recovery says") {
  const World world{"echo working; echo ours > api/file; echo ours > web/file"};
  world.sh(R"(rm -rf .git README.md drudge.toml
              for name in api web; do
                git init -q $name; echo old > $name/file; git -C $name add .; git -C $name commit -qm First
              done)");
  world.ok({"init", "--sandbox", "host", "--verify", "true"});
  world.ok({"config", "set", "merge.resolve_conflicts", "false"});
  REQUIRE(world.run().state() == "REVIEW/awaiting_decision");

  // The second base cannot move, and then gets a conflicting commit.
  world.sh("touch web/.git/refs/heads/main.lock");
  REQUIRE(world.accept().state() == "ACCEPTED/waiting_checkout");
  world.sh("cd web; rm .git/refs/heads/main.lock; echo theirs > file; git commit -qam Theirs");
  world.ok({"reconcile"});
  world.wait_for_state("BLOCKED/partly_merged");

  world.set_agent("echo working; echo both > web/file; git -C web commit -qam Resolved");
  world.ok({"task", "resume", "T-1", "--wait"});
  CHECK(world.accept().state() == "DONE/merged");
  CHECK(world.sh("cat api/file web/file; git -C api rev-list --count main") == "ours\nboth\n2");
}

TEST_CASE("the references are what the program says of itself") {
  const Reader reader;
  CHECK(reader.sh(check_references).empty());

  reader.sh(R"(cp -r "$SOURCE/docs" docs; sed -i '/--in-order\|`drudgers`/d' docs/*.md)");
  const std::string report = reader.sh("! " + check_references + "--docs docs");
  CHECK_THAT(report, Has("commands.md is stale"));
  CHECK_THAT(report, Has("settings-reference.md is stale"));
}

TEST_CASE("the manual's commands, settings and links exist, and its index has every page") {
  const Reader reader;
  CHECK(reader.sh(check_pages + R"("$SOURCE/README.md" "$SOURCE"/docs/*.md)").empty());
  CHECK(
      reader.sh(
          R"sh(cd "$SOURCE/docs"; ls *.md | while read p; do grep -qF "($p)" README.md || echo $p; done)sh") ==
      "README.md");
}

TEST_CASE("a wrong example in a page is named") {
  const Reader reader;
  write_file(reader.scratch() / "page.md", R"(# Page

    drudge task add "A title" --queue   # right
    drudge task ad "A title"
    drudge task show

Run `drudge work --untl 8h` or `task diff T-1 T-2`. See [one](gone.md) and [two](#gone).

```toml
limits.drugers = 1
```
)");
  const Strings problems = lines(reader.sh("! " + check_pages + "page.md"));
  REQUIRE(problems.size() == 7);
  CHECK_THAT(problems[0], Has("no such command"));
  CHECK_THAT(problems[1], Has("it must be: task show ID"));
  CHECK_THAT(problems[2], Has("no option --untl"));
  CHECK_THAT(problems[3], Has("too many arguments"));
  CHECK_THAT(problems[4], Has("limits.drugers is not a known key"));
  CHECK_THAT(problems[5], Has("no such file"));
  CHECK_THAT(problems[6], Has("no such heading"));
}

}  // namespace drudge::testing
