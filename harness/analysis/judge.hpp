#pragma once

#include "model/calculator.hpp"
#include "result/result.hpp"

#include <map>
#include <optional>

namespace residency {

enum class Verdict { exact, close, placement, wrong };

constexpr auto names_of(Verdict /*tag*/) {
  return std::to_array<std::string_view>({"exact", "close", "placement", "wrong"});
}

/// What a calculator says of one point.
struct Claim {
  double blocks_per_cu = 0;
  long long waves = 0; ///< On the whole device, and no more than were launched.
  long long waves_min = 0;
  std::optional<Occupancy> occupancy{}; ///< Absent where only a number was given.
  bool queue_limited = false;
};

/// Sets predictions beside the points of one result.
class Judge {
public:
  /// `constants` replaces the built-in record for the result's target.
  Judge(const DeviceIdentity &device, Settings settings,
        const std::optional<Chip> &constants = std::nullopt);

  /// Absent if the model has never heard of the target.
  [[nodiscard]] const std::optional<Chip> &chip() const { return m_chip; }

  /// Nothing if the calculator does not cover the target, or no kernel could be like this.
  [[nodiscard]] std::optional<Claim> claim(const Calculator &calculator,
                                           const Request &request) const;
  [[nodiscard]] std::optional<Claim> runtime_claim(const Point &point) const;
  [[nodiscard]] Claim claim_of_blocks(double blocks_per_cu, const Request &request) const;

  /// Nothing if the point cannot judge a claim.
  [[nodiscard]] std::optional<Verdict> verdict(const Point &point, const Claim &claim) const;

  /// Of the measured blocks. It comes from the waves, which the counter gets right more often.
  [[nodiscard]] double mean_blocks_per_cu(const Point &point) const {
    return mean_blocks_per_cu(point.request, point.waves);
  }
  [[nodiscard]] double mean_blocks_per_cu(const Request &request, long long waves) const;

private:
  [[nodiscard]] long long launched_waves(const Request &request, double blocks) const;

  DeviceIdentity m_device;
  Settings m_settings;
  std::optional<Chip> m_chip;
  mutable std::map<std::pair<const Calculator *, Mode>, std::optional<Estimator>> m_estimators;
};

/// "vgprs", "waves+barriers", or "queue" where the queue limit holds the device below that.
std::string limiter_text(const Claim &claim);

} // namespace residency
