#pragma once

#include "analysis/characterise/pools.hpp"

#include <string>
#include <vector>

namespace residency {

enum class Confidence { unique, ambiguous, not_limiting, contradictory };

constexpr auto names_of(Confidence /*tag*/) {
  return std::to_array<std::string_view>({"unique", "ambiguous", "not-limiting", "contradictory"});
}

/// What the points say of one constant.
struct Constant {
  std::string key; ///< As in the architecture file.
  Confidence confidence = Confidence::unique;
  int value = 0;
  std::vector<int> candidates{};
  bool may_be_higher = false;        ///< The points give only a lower bound.
  std::vector<std::size_t> points{}; ///< Those that fix it, or that no setting explains.
};

struct Fit {
  Chip chip;
  std::vector<Constant> constants{};
  bool engines_stall = false;
  int checked = 0; ///< Points that the fit did not use.
  std::vector<std::size_t> unexplained{};
};

/// Infers constants from the points of a result. It reads neither the model's table nor the target.
class Fitter {
public:
  /// Fits the queue limit, the slots and the barriers, on which the pools then rest.
  Fitter(const Result &result, int simds_per_cu);

  [[nodiscard]] const Chip &chip() const { return m_fit.chip; }
  [[nodiscard]] PoolFit fit_pool(const Pool &pool) const;

  /// Uneven blocks are left out of the fit, unless the queues hide what even ones would show.
  [[nodiscard]] bool may_fit_with(int waves_per_block) const;

  /// Fits the rest, and checks the whole against every observation.
  Fit finish() &&;

private:
  [[nodiscard]] std::vector<const Observation *> with_role(Role role) const;
  void add(Constant constant);
  void fit_wave_size();
  void fit_concurrency();
  void detect_stall();
  void fit_queue_limit();
  void fit_slots_and_barriers();
  void add_pool(const Pool &pool, const PoolFit &pool_fit);
  void fit_lds_per_block();
  void fit_agpr_rule();
  void check();

  const Result *m_result;
  std::vector<Observation> m_observations;
  Fit m_fit;
  bool m_queues_hide_slots = false;
};

/// What the locations show, or else every number worth trying, the likeliest first.
std::vector<int> possible_simds(const Result &result);

/// Throws InputError if the result has no point to fit.
Fit fit_result(const Result &result);

} // namespace residency
