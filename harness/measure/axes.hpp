#pragma once

#include "result/point.hpp"

#include <string_view>
#include <vector>

namespace residency {

/// A number with an optional K or M (powers of 1024). Throws InputError, naming `option`.
int parse_size(std::string_view option, std::string_view typed, int least, int most);

/// A value, a list or an inclusive range: "256", "64,128", "0:64K:1K". Throws InputError.
std::vector<int> parse_axis(std::string_view option, std::string_view typed, int least, int most);

/// An empty axis leaves that part of a request as it is.
struct Axes {
  std::vector<int> block{};
  std::vector<int> streams{};
  std::vector<int> vgprs{};
  std::vector<int> agprs{};
  std::vector<int> sgprs{};
  std::vector<int> lds_bytes{};

  bool operator==(const Axes &) const = default;
};

/// Throws InputError if `bases` requests at every combination would pass max_sweep_points.
void require_sweep_within_limit(const Axes &axes, std::size_t bases = 1);

/// Each of `bases` at every combination of the axes, once.
std::vector<Request> sweep_over(std::vector<Request> bases, const Axes &axes);

/// Drops the later copies of any request.
void keep_distinct(std::vector<Request> &requests);

} // namespace residency
