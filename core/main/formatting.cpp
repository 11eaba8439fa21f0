// fmt's own code, compiled into the program once. Debian has it only as a shared library, which would load
// the shared C++ runtime too, and add a millisecond to the start of every process.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

namespace drudge {

// Its address makes the compiler keep it for the other files.
extern std::string (*const kept_vformat)(fmt::string_view, fmt::format_args);
std::string (*const kept_vformat)(fmt::string_view, fmt::format_args) = fmt::vformat;

}  // namespace drudge
