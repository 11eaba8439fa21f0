// Where a project's image comes from, and the image that adds the agent to it.
#pragma once

#include "sandboxes/docker/engine.hpp"

namespace drudge::docker {

// From the request's `image`, or else the project's devcontainer.json.
struct ImageSource {
  explicit ImageSource(sdk::View request);

  // An image's name, or the path of a Dockerfile. Empty when the project names neither.
  std::string name;
  // For a Dockerfile: the arguments of `build`.
  common::Strings build;
};

// The reply to `build`.
sdk::Object build_image(const Engine& engine, sdk::View request);

sdk::Failure no_image();

}  // namespace drudge::docker
