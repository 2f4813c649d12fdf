#pragma once

#include "analysis/characterise/fit.hpp"
#include "analysis/characterise/pools.hpp"

#include <vector>

namespace residency {

/// Infers constants from the points of a result. It reads neither the model's table nor the target.
class Fitter {
public:
  /// Fits the queue limit, the slots, the barriers and the AGPR rule, on which the pools then rest.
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
