#include "measure/saving.hpp"

#include "result/result_file.hpp"
#include "util/error.hpp"
#include "util/output_plan.hpp"
#include "util/text.hpp"

#include <filesystem>

namespace residency::measure {
namespace {

bool may_replace(const Run &run, bool is_what_it_resumed) {
  const bool counted = std::ranges::any_of(run.new_points(), &Point::is_sound);
  if (is_what_it_resumed) {
    // Points that were pending would turn into failures, and could not be resumed again.
    return counted || std::ranges::none_of(run.new_points(), &Point::was_prevented);
  }
  return run.ending == Ending::finished && std::ranges::any_of(run.result.points, &Point::is_sound);
}

std::string unused_path_like(const std::string &wanted) {
  std::string path = wanted;
  for (int number = 1; holds_something(path); ++number) {
    path = with_tag(wanted, number == 1 ? ".partial" : text(".partial{}", number));
  }
  return path;
}

std::optional<Result> result_if_any(const std::string &path) {
  try {
    return read_result(path);
  } catch (const InputError &) {
    return std::nullopt;
  }
}

} // namespace

std::string save_run(const Run &run, const std::string &path, const std::string &resumed_from) {
  std::string chosen =
      may_replace(run, is_same_file(path, resumed_from)) ? path : unused_path_like(path);
  save_result(chosen, run.result);
  return chosen;
}

bool is_saved_sweep(const std::string &path) {
  const std::optional<Result> result = result_if_any(path);
  return result && result->origin != Origin::imported && result->suite != exploration_suite;
}

std::map<std::string, std::string> files_for_gpus(const std::string &output,
                                                  const std::vector<std::string> &inputs,
                                                  const std::vector<std::string> &ids) {
  OutputPlan plan{inputs};
  std::map<std::string, std::string> path_by_id;
  if (output.empty() || is_stream(output)) {
    plan.add_named(output);
    return path_by_id;
  }
  for (const std::string &id : ids) {
    path_by_id[id] = std::filesystem::is_directory(output)
                         ? (std::filesystem::path{output} / (folded(id) + ".json")).string()
                         : with_tag(output, "-" + folded(id));
    plan.add_implied(path_by_id[id], "measure", is_saved_sweep);
  }
  return path_by_id;
}

bool is_saved_exploration(const std::string &path) {
  const std::optional<Result> result = result_if_any(path);
  return result && result->suite == exploration_suite;
}

} // namespace residency::measure
