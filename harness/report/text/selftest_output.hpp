#pragma once

#include "result/check.hpp"
#include "result/result.hpp"

namespace residency::report {

/// `setup` is a result with no points, which says what is being tested.
std::string setup_text(const Result &setup);
std::string checks_text(const std::vector<Check> &checks);
std::string selftest_json(const Result &setup, const std::vector<Check> &checks);

} // namespace residency::report
