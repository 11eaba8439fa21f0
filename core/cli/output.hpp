// What the CLI writes, and where: results on stdout; progress, and refusals in text, on stderr.
#pragma once

#include "cli/arguments.hpp"

namespace drudge {

class Output {
 public:
  // The flags may be filled in later.
  explicit Output(const GlobalFlags& flags) : flags_{flags} {}

  bool is_text() const;
  void print(const std::function<void(Page&)>& render);
  // A narration is the command's own text, so as text it goes to stdout.
  void progress(const Row& row, bool is_narration);
  // Exits when nobody reads the stream any more.
  void stream(const json::Object& item, const Row& row);
  // A result that replaces the one before: a terminal's whole screen, or else one more line or page. Exits as
  // `stream` does.
  void redraw(const json::Object& data, const std::function<void(Page&)>& render);
  // From now on Ctrl-C says this and exits with 130.
  void on_interrupt(const std::string& hint) const;
  // Returns the exit code.
  int finish(const Reply& reply);

 private:
  std::string as_json(const json::Object& data) const;
  void write_result(std::string_view text);

  const GlobalFlags& flags_;
  std::string frame_;
  bool reader_has_gone_ = false;
  bool write_failed_ = false;
};

}  // namespace drudge
