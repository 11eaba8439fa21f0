#include "workspace/detect.hpp"

#include <algorithm>

#include "util/patterns.hpp"
#include "workspace/git.hpp"

namespace drudge {
namespace {

struct Toolchain {
  const char* marker;
  const char* setup;
  const char* verify;
  // The verify command applies only if `file` matches `has_tests`.
  const char* file;
  const char* has_tests;
};

constexpr const char* test_script = R"("test"\s*:\s*"(?:[^e]|e[^c]))";
constexpr std::array<Toolchain, 10> toolchains{{
    {"pnpm-lock.yaml", "pnpm install --frozen-lockfile", "pnpm test", "package.json", test_script},
    {"yarn.lock", "yarn install --frozen-lockfile", "yarn test", "package.json", test_script},
    {"package-lock.json", "npm ci", "npm test", "package.json", test_script},
    {"package.json", "npm install --no-package-lock", "npm test", "package.json", test_script},
    {"uv.lock", "uv sync", "uv run pytest", "uv.lock", "pytest"},
    {"poetry.lock", "poetry install", "poetry run pytest", "poetry.lock", "pytest"},
    {"requirements.txt",
     R"(python3 -m venv .venv && echo '*' > .venv/.gitignore && .venv/bin/pip install -r requirements.txt && echo "$PWD/.venv/bin" >> "$DRUDGE_PATH")",
     "pytest", "requirements.txt", "pytest"},
    {"Cargo.toml", "cargo fetch", "cargo test", "Cargo.toml", ""},
    {"go.mod", "go mod download", "go test ./...", "go.mod", ""},
    {"Makefile", "", "make test", "Makefile", R"((?m)^test\s*:)"},
}};

std::string content(const fs::path& file) { return fs::is_regular_file(file) ? read_file(file) : ""; }

void detect_commands(const fs::path& directory, RepositorySettings& repository) {
  const auto has = [&](const char* file) { return fs::exists(directory / file); };
  if ((has("mise.toml") || has(".tool-versions")) && find_program("mise", current_environment())) {
    repository.setup.emplace_back(R"(mise trust && mise install && mise bin-paths >> "$DRUDGE_PATH")");
  }
  bool installs_nothing = true;
  for (const Toolchain& toolchain : toolchains) {
    if (!has(toolchain.marker)) continue;
    const bool verifies = repository.verify.empty() &&
                          Pattern{toolchain.has_tests}.found_in(content(directory / toolchain.file));
    if (verifies) repository.verify.emplace_back(toolchain.verify);
    if (*toolchain.setup == '\0' || !(installs_nothing || verifies)) continue;
    repository.setup.emplace_back(toolchain.setup);
    installs_nothing = false;
  }
  if (has(".pre-commit-config.yaml") && find_program("pre-commit", current_environment())) {
    repository.setup.emplace_back(
        R"sh(pre-commit init-templatedir "$(dirname "$DRUDGE_HOOKS")" && pre-commit install-hooks)sh");
  }
}

// .envrc is left out: it is code that direnv runs, and often loads every secret that the user has.
Strings ignored_env_files(const fs::path& directory) {
  Strings names;
  for (const auto& entry : fs::directory_iterator{directory}) {
    const std::string name = entry.path().filename();
    if (name.starts_with(".env") && name != ".envrc" &&
        Git{directory}.attempt({"check-ignore", "--quiet", name}).ok()) {
      names.push_back(name);
    }
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace

Strings find_repositories(const fs::path& root) {
  if (fs::exists(root / ".git")) return {"."};
  Strings found;
  for (const auto& entry : fs::directory_iterator{root}) {
    std::error_code unreadable;
    if (fs::exists(entry.path() / ".git", unreadable)) found.push_back(entry.path().filename());
  }
  std::ranges::sort(found);
  return found;
}

Detected detect(const fs::path& root, const Strings& repositories) {
  Detected detected;
  const Pattern reference{R"(\$\{(\w+)\})"};
  for (const std::string& path : repositories) {
    const fs::path directory = below(root, path);
    detect_commands(directory, detected.repositories.emplace_back(
                                   RepositorySettings{.path = path, .copy = ignored_env_files(directory)}));
    for (const std::string& line : lines(content(directory / ".npmrc"))) {
      const auto match = reference.search(line);
      if (match && !contains(detected.env, (*match)[1])) detected.env.push_back((*match)[1]);
    }
  }
  return detected;
}

}  // namespace drudge
