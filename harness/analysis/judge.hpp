#pragma once

#include "analysis/verdict.hpp"
#include "calculators/calculator.hpp"

#include <map>

namespace residency::analysis {

/// What a calculator says of one CU.
struct Claim {
  double blocks_per_cu = 0;
  std::optional<Occupancy> occupancy{}; ///< Absent where only a number was given.
};

/// A point that can judge claims, with the model's placement range for it.
struct Trial {
  Evidence seen;
  std::optional<Occupancy> model;
};

/// Constants that were given in place of a built-in record.
struct GivenConstants {
  std::string name;
  std::string target;
  bool are_used = false; ///< They are not, for a result from another target.
};

/// Sets predictions beside the points of one result.
class Judge {
public:
  /// `constants` replaces the model's record, if it is about this device's target. The other
  /// calculators never see it.
  Judge(DeviceIdentity device, Settings settings,
        const std::optional<Chip> &constants = std::nullopt);
  explicit Judge(const Result &result, const std::optional<Chip> &constants = std::nullopt)
      : Judge(result.device, result.settings, constants) {}

  [[nodiscard]] const DeviceIdentity &device() const { return m_device; }

  /// Whether the model has a record for the target.
  [[nodiscard]] bool has_record() const { return m_has_record; }

  /// The device, with that record.
  [[nodiscard]] const Chip &chip() const { return m_chip; }
  [[nodiscard]] const std::optional<GivenConstants> &given_constants() const { return m_given; }
  [[nodiscard]] bool uses_given_constants() const { return m_given && m_given->are_used; }

  /// Nothing if the calculator does not cover the target, or no kernel could be like this. Only the
  /// model covers two kernels. Its answer is for the second, beside as many blocks of the first as
  /// the point had on a CU, or as it expects of the request.
  [[nodiscard]] std::optional<Claim> claim(const calculators::Calculator &calculator,
                                           const Request &request) const;
  [[nodiscard]] std::optional<Claim> claim(const calculators::Calculator &calculator,
                                           const Point &point) const;
  [[nodiscard]] std::optional<Occupancy> model_of(const Request &request) const;
  [[nodiscard]] std::optional<Occupancy> model_of(const Point &point) const;

  /// What the model's answer for this point takes on trust.
  [[nodiscard]] std::vector<std::string> doubts_about(const Point &point) const;
  [[nodiscard]] static std::optional<Claim> runtime_claim(const Point &point);

  /// Each gives nothing if the point cannot judge a claim.
  [[nodiscard]] std::optional<Trial> trial_of(const Point &point) const;
  [[nodiscard]] std::optional<Verdict> verdict(const Point &point, const Claim &claim) const;

  [[nodiscard]] Verdict verdict(const Trial &trial, double blocks_per_cu) const {
    return verdict_of(trial.seen, m_chip, blocks_per_cu, trial.model);
  }

  /// What an answer for one CU comes to, under the queue limit and the grid.
  [[nodiscard]] long long device_waves(const Request &request, double blocks_per_cu) const;

  /// The same, but over only the CUs that are judged in a trace, or with two kernels.
  [[nodiscard]] long long comparable_waves(const Point &point, double blocks_per_cu) const;

  /// "vgprs", "waves+barriers", or "queue" where the queue limit holds the device below that.
  [[nodiscard]] std::string limiter_text(const Request &request, const Occupancy &occupancy,
                                         Vendor words = Vendor::amd) const;

  /// It comes from the waves, which the counter gets right more often than the blocks.
  [[nodiscard]] double mean_blocks_per_cu(const Request &request, long long waves) const;
  [[nodiscard]] double mean_blocks_per_cu(const Point &point) const {
    return mean_blocks_per_cu(point.request, point.waves());
  }

private:
  [[nodiscard]] std::optional<Claim> claim_alone(const calculators::Calculator &calculator,
                                                 const Kernel &kernel) const;
  [[nodiscard]] std::optional<Claim> claim_beside(const calculators::Calculator &calculator,
                                                  const Request &request, int first_blocks) const;
  [[nodiscard]] const std::optional<Estimator> &
  estimator_for(const calculators::Calculator &calculator, Mode mode) const;

  DeviceIdentity m_device;
  Settings m_settings;
  Chip m_chip;
  bool m_has_record = false;
  std::optional<Chip> m_built_in;
  std::optional<GivenConstants> m_given;
  mutable std::map<std::pair<const calculators::Calculator *, Mode>, std::optional<Estimator>>
      m_estimators;
};

} // namespace residency::analysis
