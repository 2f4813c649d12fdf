#pragma once

#include "measure/run.hpp"

#include <map>

namespace residency::measure {

/// The suite that an exploration's result names.
inline constexpr std::string_view exploration_suite = "characterise";

/// Saves a run at `path`, and returns where it went. A run that is unfinished or counted nothing
/// replaces no file, and goes beside it as NAME.partial.json. `resumed_from` is the exception, if
/// the run has only added to it. Throws InputError.
std::string save_run(const Run &run, const std::string &path, const std::string &resumed_from = {});

/// Where each GPU's result goes, by its ID: "out-hip0.json" for "out.json". None has a file if
/// `output` is empty or a stream. Throws InputError if one could not be written, or would replace
/// something else.
std::map<std::string, std::string> files_for_gpus(const std::string &output,
                                                  const std::vector<std::string> &inputs,
                                                  const std::vector<std::string> &ids);

/// Whether a file is a result that `measure` wrote, and whether it is one that `characterise` did.
bool is_saved_sweep(const std::string &path);
bool is_saved_exploration(const std::string &path);

} // namespace residency::measure
