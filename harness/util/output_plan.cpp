#include "util/output_plan.hpp"

#include "util/error.hpp"
#include "util/output.hpp"
#include "util/text.hpp"

#include <filesystem>

namespace residency::inline util {

bool is_same_file(const std::string &one, const std::string &other) {
  std::error_code ignored;
  return std::filesystem::equivalent(one, other, ignored);
}

void OutputPlan::add_named(const std::string &path) {
  if (path.empty()) {
    return;
  }
  require_writable(path);
  const std::string destination = destination_of(path == "-" ? "/dev/stdout" : path);
  if (std::filesystem::is_regular_file(destination)) {
    for (const std::string &input : m_inputs) {
      if (is_same_file(destination, input)) {
        throw InputError(text("{} is an input, so it cannot be the output too", printable(path)));
      }
    }
  }
  if (destination != "/dev/null" && !m_destinations.insert(destination).second) {
    throw InputError(text("two outputs name the same file, {}", printable(path)));
  }
}

void OutputPlan::add_implied(const std::string &path, std::string_view writer,
                             const std::function<bool(const std::string &)> &is_by_writer) {
  add_named(path);
  if (holds_something(path) && !is_by_writer(path)) {
    throw InputError(text("{} would be replaced, and `residency {}` did not write it. Move it, or "
                          "choose another output",
                          printable(path), writer));
  }
}

} // namespace residency::inline util
