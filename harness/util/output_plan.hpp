#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace residency::inline util {

/// The files that one command will write, checked before it writes any. No output may be an input
/// or another output, however its path is spelled. Empty paths are passed over.
class OutputPlan {
public:
  explicit OutputPlan(std::vector<std::string> inputs) : m_inputs(std::move(inputs)) {}

  /// A path that the user gave. Throws InputError.
  void add_named(const std::string &path);

  /// A path that the command made up. It may replace only a file that `writer` is known to have
  /// written. Throws InputError.
  void add_implied(const std::string &path, std::string_view writer,
                   const std::function<bool(const std::string &path)> &is_by_writer);

private:
  std::vector<std::string> m_inputs;
  std::set<std::string> m_destinations;
};

/// False if either does not exist.
bool is_same_file(const std::string &one, const std::string &other);

} // namespace residency::inline util
