#include "commands/editor.hpp"

#include <unistd.h>

#include <cstdlib>

namespace drudge {

void edit_in_editor(const Caller& caller, const std::string& file_name, std::string_view text,
                    const std::function<void(const std::string&)>& use, Hint otherwise) {
  const std::string editor =
      variable("VISUAL").value_or(variable("EDITOR").value_or(isatty(STDIN_FILENO) != 0 ? "vi" : ""));
  if (caller.remote || editor.empty())
    throw Invalid{"there is no text, and no editor to ask for it", std::move(otherwise)};
  TemporaryDirectory directory{"drudge-edit"};
  const fs::path file = directory.path() / file_name;
  write_file(file, text);
  try {
    // Unlike `spawn`, this leaves the editor its terminal. The result may go to a pipe, so it draws on
    // stderr.
    // NOLINTNEXTLINE(bugprone-command-processor): $EDITOR is the user's own shell command, as it is for git.
    if (const int status = std::system(fmt::format("{} {} >&2", editor, shell_words({file})).c_str());
        status != 0)
      throw OutsideFailure{fmt::format("the editor {} ended with code {}", editor, exit_code_of(status))};
    use(read_text_file(file, longest_description));
  } catch (const Error& error) {
    if (!fs::exists(file) || read_file(file) == text) throw;
    directory.keep();
    throw Error{error.kind(), error.full_text(), Hint{"your text is kept in " + file.string()}};
  }
}

}  // namespace drudge
