#include "result/point.hpp"

namespace residency::inline result {

const Totals *Point::totals() const {
  if (const auto *peak = std::get_if<CounterPeak>(&observation)) {
    return &peak->totals;
  }
  return census() != nullptr ? &census()->totals : nullptr;
}

const Locations *Point::locations() const {
  const CensusCount *count = census();
  return count != nullptr && count->locations ? &*count->locations : nullptr;
}

Status Point::status() const { return no_count() != nullptr ? no_count()->status : Status::ok; }

std::string_view Point::reason() const {
  if (no_count() != nullptr) {
    return no_count()->reason;
  }
  return census() != nullptr ? std::string_view{census()->why_no_locations} : "";
}

std::optional<Refuser> Point::refused_by() const {
  return no_count() != nullptr ? no_count()->refused_by : std::nullopt;
}

bool Point::has(Mark mark) const {
  return totals() != nullptr && std::ranges::count(totals()->marks, mark) != 0;
}

} // namespace residency::inline result
