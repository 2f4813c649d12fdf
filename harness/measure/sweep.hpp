#pragma once

#include "hardware/axes.hpp"

#include <map>
#include <string_view>
#include <vector>

namespace residency::measure {

/// A number with an optional K or M (powers of 1024). Throws InputError, naming `option`.
int parse_size(std::string_view option, std::string_view typed, int least, int most);

/// A value, a list or an inclusive range: "256", "64,128", "0:64K:1K". Throws InputError.
std::vector<int> parse_axis(std::string_view option, std::string_view typed, int least, int most);

/// With both ends, if a step lands on the last.
std::vector<int> from_to(int first, int last, int step = 1);

/// The values of some axes. The others stay as they are.
using Sweep = std::map<const Axis *, std::vector<int>>;

/// Throws InputError if `bases` requests at every combination would pass max_sweep_points.
void require_sweep_within_limit(const Sweep &sweep, std::size_t bases = 1);

/// Each of `bases` at every combination of the axes, once.
std::vector<Request> sweep_over(std::vector<Request> bases, const Sweep &sweep);

/// Drops the later copies of any request.
void keep_distinct(std::vector<Request> &requests);

} // namespace residency::measure
