#include "result/point.hpp"

namespace residency::inline result {

void Distribution::add(int count, int cus) {
  auto bin = std::ranges::lower_bound(bins, count, {}, &Bin::count);
  if (bin == bins.end() || bin->count != count) {
    bin = bins.insert(bin, {count, 0});
  }
  bin->cus += cus;
}

Distribution BesideCount::blocks_per_cu() const {
  Distribution distribution;
  for (const Mix &mix : mixes) {
    distribution.add(mix.second_blocks, mix.cus);
  }
  return distribution;
}

int BesideCount::cus_with_both() const {
  int cus = 0;
  for (const Mix &mix : mixes) {
    cus += mix.first_blocks > 0 && mix.second_blocks > 0 ? mix.cus : 0;
  }
  return cus;
}

std::vector<int> TracePeak::waves_by_engine() const {
  std::vector<int> waves;
  const TracedCu *last = nullptr;
  for (const TracedCu &cu : cus) {
    if (last == nullptr || last->die != cu.die || last->engine != cu.engine) {
      waves.push_back(0);
    }
    waves.back() += cu.peak_waves;
    last = &cu;
  }
  return waves;
}

const Totals *Point::totals() const {
  if (trace() != nullptr) {
    return &trace()->totals;
  }
  if (const auto *peak = std::get_if<CounterPeak>(&observation)) {
    return &peak->totals;
  }
  return census() != nullptr ? &census()->totals : nullptr;
}

const Locations *Point::locations() const {
  const CensusCount *count = census();
  return count != nullptr && count->locations ? &*count->locations : nullptr;
}

const BesideCount *Point::beside() const {
  const CensusCount *count = census();
  return count != nullptr && count->beside ? &*count->beside : nullptr;
}

Status Point::status() const { return no_count() != nullptr ? no_count()->status : Status::ok; }

std::string_view Point::reason() const {
  if (no_count() != nullptr) {
    return no_count()->reason;
  }
  if (trace() != nullptr) {
    return trace()->why_marked;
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
