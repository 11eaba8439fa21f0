#include "sandboxes/docker/image.hpp"

#include "common/text.hpp"

namespace drudge::docker {
using namespace common;
using namespace sdk;
namespace {

constexpr std::size_t id_digits = 12;

fs::path find_devcontainer(const fs::path& project) {
  if (project.empty()) return {};
  for (const char* name : {".devcontainer/devcontainer.json", ".devcontainer.json"}) {
    if (fs::exists(project / name)) return project / name;
  }
  return {};
}

// A step in its JSON form, where no word is read by a shell.
std::string step(std::string_view name, const Strings& words) {
  return std::string{name} + " " + boost::json::serialize(to_array(words)) + "\n";
}

// The host's own copy is the version that the user has chosen, and needs no network.
std::string agent_steps(View agent, const fs::path& context) {
  const fs::path bundle = agent["bundle"].text();
  const fs::path program = agent["program"].text();
  const std::string install{agent["install"].text()};
  if (bundle.empty()) return step("RUN", {"sh", "-c", install});
  const fs::path folder = "/opt/drudge/agent";
  const fs::path entry = fs::is_directory(bundle) ? fs::path{agent["entry"].text()} : "bin" / program;
  fs::create_directories((context / "agent" / entry).parent_path());
  fs::copy(bundle, fs::is_directory(bundle) ? context / "agent" : context / "agent" / entry,
           fs::copy_options::recursive);
  if (entry.filename() != program)
    fs::create_symlink(entry.filename(), context / "agent" / entry.parent_path() / program);
  return step("COPY", {"agent", folder}) + "ENV PATH=\"" + (folder / entry.parent_path()).string() +
         ":$PATH\"\n";
}

void build(const Engine& engine, View request, const std::string& tag, const Strings& arguments,
           const std::string& hint) {
  Strings words{"build", "--force-rm", "--tag", tag};
  append(words, request["options"]["build_args"].texts());
  append(words, arguments);
  const Outcome built = engine.run(words);
  if (!built.ok())
    throw Failure{"cannot build the image: " + Outcome{1, built.out + built.err}.complaint(), hint};
}

}  // namespace

Failure no_image() {
  return {"the project names no image",
          "set sandbox.image to one that has git and the project's tools, or add a devcontainer.json"};
}

ImageSource::ImageSource(View request) : name{request["image"].text()} {
  const fs::path file = find_devcontainer(request["project"].text());
  if (!name.empty() || file.empty()) return;
  const Value parsed = read_settings(file);
  if (!parsed.is_object())
    throw Failure{file.string() + " is not a JSON object", "correct it, or set sandbox.image"};
  const View settings{parsed};
  const View recipe = settings["build"];
  const View dockerfile = recipe["dockerfile"] ? recipe["dockerfile"] : settings["dockerFile"];
  if (!dockerfile) {
    name = settings["image"].text();
    return;
  }
  name = (file.parent_path() / dockerfile.text()).lexically_normal();
  build = {"--file", name};
  for (const auto& entry : recipe["args"].members())
    append(build, {"--build-arg", std::string{entry.key()} + "=" + std::string{View{entry.value()}.text()}});
  if (recipe["target"]) append(build, {"--target", std::string{recipe["target"].text()}});
  build.push_back(file.parent_path() / (recipe["context"] ? recipe["context"] : settings["context"]).text());
}

Object build_image(const Engine& engine, View request) {
  const ImageSource source{request};
  if (source.name.empty()) throw no_image();
  engine.ask();
  const View agent = request["build"];
  const std::string repository = "localhost/" + std::string{request["name"].text()};
  std::string base = source.name;
  if (!source.build.empty())
    build(engine, request, base = repository + ":base", source.build, "correct " + source.name);

  const fs::path context = request["state"].text();
  std::string recipe =
      "FROM " + base + "\nUSER 0\n" + agent_steps(agent, context) + step("RUN", {"git", "--version"});
  if (!agent["install"].text().empty())
    recipe += step("RUN", {std::string{agent["program"].text()}, "--version"});
  write_file(context / "Dockerfile", recipe);
  build(engine, request, repository + ":latest", {context},
        agent["bundle"].text().empty()
            ? "the image needs git, and what `" + std::string{agent["install"].text()} + "` needs"
            : "the image needs git; if this machine's agent cannot run in it, add --install");

  // A tag of its own, so that a Drudger can tell that it has an older build.
  std::string id =
      engine.must_run({"image", "inspect", "--format", "{{.Id}}", repository + ":latest"}, "find the image");
  const std::string image = repository + ":" + id.substr(id.find(':') + 1, id_digits);
  engine.must_run({"tag", repository + ":latest", image}, "name the image");
  return {{"image", image}};
}

}  // namespace drudge::docker
