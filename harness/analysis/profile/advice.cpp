#include "analysis/profile/advice.hpp"

#include <algorithm>

namespace residency::analysis {
namespace {

constexpr std::size_t most_advice = 5;
constexpr double least_share = 0.01;

/// Below this share of a device, empty room is not worth a change.
constexpr double least_room = 0.15;

/// Above this share of the slots, more waves seldom hide more latency.
constexpr double most_slots_worth_raising = 0.5;

struct Opening {
  Remedy remedy = Remedy::larger_grid;
  double room = 0;
};

Opening in_resources(const LaunchFinding &finding, const Prediction &prediction) {
  if (prediction.share_of_slots() > most_slots_worth_raising) {
    return {};
  }
  if (finding.bound_by() == BoundBy::barriers && !prediction.occupancy.is_short_of_named_barriers) {
    return {Remedy::larger_blocks, 1 - prediction.share_of_slots()};
  }
  if (!prediction.next) {
    return {};
  }
  // More room is of use only if the grid has the blocks for it.
  const double step =
      1.0 * prediction.next->occupancy.blocks_per_cu / prediction.occupancy.blocks_per_cu;
  const double gain = std::min(step, finding.fill().value_or(step));
  const double room = 1 - (1 / gain);
  // A step that takes shedding half of a resource is a rewrite.
  const double ease = std::max(0.0, 1 - (2 * prediction.distance_to_next()));
  return {Remedy::fewer_resources, room >= least_room ? room * ease : 0};
}

/// The runtime's own kernels are not the user's to change. A collective takes few CUs by design, to
/// leave the rest to the work that it overlaps.
bool is_beyond_advice(std::string_view name) {
  constexpr auto marks = std::to_array<std::string_view>({"__amd_rocclr_", "nccl", "rccl", "msccl",
                                                          "all_reduce", "allreduce", "all_gather",
                                                          "reduce_scatter", "cross_device_reduce"});
  const std::string_view before_template = name.substr(0, name.find('<'));
  return std::ranges::any_of(marks, [&](std::string_view mark) {
    return before_template.find(mark) != std::string_view::npos;
  });
}

Opening opening_in(const LaunchFinding &finding) {
  const std::optional<Prediction> &prediction = finding.ceiling->prediction;
  if (!prediction || finding.bound_by() == BoundBy::unknown) {
    return {};
  }
  const auto if_enough = [](double room) { return room >= least_room ? room : 0; };
  if (finding.bound_by() == BoundBy::grid) {
    const auto grid = static_cast<double>(finding.grid_blocks.value_or(0));
    const int held = finding.ceiling->blocks_to_aim_for();
    return {Remedy::larger_grid, if_enough(1 - (grid / held))};
  }
  const Opening resources = in_resources(finding, *prediction);
  const Opening last_round{Remedy::whole_rounds, if_enough(finding.last_round_loss().value_or(0))};
  return last_round.room > resources.room ? last_round : resources;
}

} // namespace

std::vector<Advice> advice_for(std::span<const LaunchFinding> findings) {
  std::vector<Advice> all;
  std::map<std::tuple<const imports::KernelName *, const Chip *, Remedy>, std::size_t> places;
  for (std::size_t row = 0; row < findings.size(); ++row) {
    const LaunchFinding &finding = findings[row];
    const auto [remedy, room] = opening_in(finding);
    if (room == 0) {
      continue;
    }
    const auto [place, is_new] =
        places.try_emplace({finding.kernel, finding.chip, remedy}, all.size());
    Advice &advice = is_new ? all.emplace_back(Advice{remedy, row}) : all[place->second];
    ++advice.shapes;
    advice.share += finding.share;
    advice.weight += finding.share * room;
  }
  std::erase_if(all, [&](const Advice &advice) {
    return advice.share < least_share || is_beyond_advice(findings[advice.row].kernel->name);
  });
  std::ranges::stable_sort(all, std::greater{}, &Advice::weight);
  all.resize(std::min(all.size(), most_advice));
  return all;
}

} // namespace residency::analysis
