// Finds where a change deletes, skips or weakens tests, by the words that the common test tools use.
#pragma once

#include "model/answers.hpp"

namespace drudge {

// `patch` is git's unified diff, with renames turned off and the prefixes a/ and b/. A test that moves to
// another test file is no sign.
std::vector<TestSign> find_test_signs(std::string_view patch);

}  // namespace drudge
