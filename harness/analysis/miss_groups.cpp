#include "analysis/miss_groups.hpp"

#include "analysis/mistakes.hpp"
#include "hardware/constants.hpp"
#include "util/text.hpp"

#include <algorithm>
#include <map>

namespace residency::analysis {
namespace {

/// What puts two misses in one group.
struct Likeness {
  Verdict verdict = Verdict::wrong;
  bool is_too_high = true;
  bool has_two_kernels = false;
  std::optional<std::string> cause{};
  std::optional<Resource> limiter{}; ///< The model's first, where there is no cause to go by.

  auto operator<=>(const Likeness &) const = default;
};

class Diagnosis {
public:
  Diagnosis(const Entrant &entrant, const Trials &trials, const Judge &judge)
      : m_entrant(&entrant), m_trials(&trials), m_judge(&judge) {}

  Likeness likeness_of(const Miss &miss) {
    const std::optional<Trial> &trial = (*m_trials)[miss.point];
    if (miss.verdict != Verdict::wrong || !trial) {
      return {.verdict = miss.verdict, .has_two_kernels = trial && trial->seen.request.beside};
    }
    const Evidence &seen = trial->seen;
    const double held = seen.blocks_per_cu ? seen.blocks_per_cu->most
                                           : m_judge->mean_blocks_per_cu(seen.request, seen.waves);
    Likeness likeness{.is_too_high = miss.claimed_blocks_per_cu > held,
                      .has_two_kernels = seen.request.beside.has_value(),
                      .cause = cause_of(*trial, miss.claimed_blocks_per_cu)};
    if (!likeness.cause && trial->model) {
      likeness.limiter = trial->model->limiters().front();
    }
    return likeness;
  }

private:
  std::optional<std::string> cause_of(const Trial &trial, double claimed) {
    if (counter_reached_it_with_more_streams(trial.seen, claimed)) {
      return "the counter under-filled: with more streams, the same kernel reached this answer";
    }
    if (!trial.model || trial.seen.request.beside) {
      return std::nullopt;
    }
    if (claimed == trial.model->blocks_per_cu) {
      return doubt_that_explains(trial);
    }
    // How a calculator differs from the model says nothing where that is wrong too.
    if (m_judge->verdict(trial, trial.model->blocks_per_cu) == Verdict::wrong) {
      return std::nullopt;
    }
    return mistakes().cause_for({trial.seen.request.kernel, claimed});
  }

  bool counter_reached_it_with_more_streams(const Evidence &seen, double claimed) {
    if (seen.request.probe != Probe::counter) {
      return false;
    }
    if (m_trials_by_kernel.empty()) {
      for (const std::optional<Trial> &trial : *m_trials) {
        if (trial) {
          m_trials_by_kernel[trial->seen.request.kernel].push_back(&*trial);
        }
      }
    }
    return std::ranges::any_of(m_trials_by_kernel[seen.request.kernel], [&](const Trial *other) {
      const Verdict verdict = m_judge->verdict(*other, claimed);
      const bool held_more =
          other->seen.request.streams > seen.request.streams && other->seen.waves > seen.waves;
      return held_more && (verdict == Verdict::exact || verdict == Verdict::close);
    });
  }

  [[nodiscard]] std::optional<std::string> doubt_that_explains(const Trial &trial) const {
    const Kernel &kernel = trial.seen.request.kernel;
    const Architecture record = in_mode(m_judge->chip().architecture, kernel.mode);
    for (const Doubt &doubt : record.doubts) {
      if (!doubt.constant) {
        continue;
      }
      Architecture other = record;
      set_value(other, *doubt.constant, doubt.alternative);
      const Occupancy occupancy = occupancy_of(other, kernel);
      if (m_judge->verdict({trial.seen, occupancy}, occupancy.blocks_per_cu) != Verdict::wrong) {
        return text("{} of {} would fit: {}", name_of(*doubt.constant), doubt.alternative,
                    doubt.note);
      }
    }
    return std::nullopt;
  }

  MistakeFinder &mistakes() {
    if (m_mistakes) {
      return *m_mistakes;
    }
    std::vector<Answered> differing;
    std::vector<Answered> agreeing;
    for (std::size_t point = 0; point < m_trials->size(); ++point) {
      const std::optional<Trial> &trial = (*m_trials)[point];
      if (!trial || !trial->model || trial->seen.request.beside) {
        continue;
      }
      if (const std::optional<Claim> claim = m_entrant->claim_for(point)) {
        const bool agrees = claim->blocks_per_cu == trial->model->blocks_per_cu;
        (agrees ? agreeing : differing)
            .push_back({trial->seen.request.kernel, claim->blocks_per_cu});
      }
    }

    differing.insert(differing.end(), agreeing.begin(), agreeing.end());
    return m_mistakes.emplace(m_judge->chip().architecture, differing);
  }

  const Entrant *m_entrant;
  const Trials *m_trials;
  const Judge *m_judge;
  std::optional<MistakeFinder> m_mistakes;
  std::map<Kernel, std::vector<const Trial *>> m_trials_by_kernel;
};

std::string symptom_of(const Likeness &likeness, const DeviceIdentity &device) {
  if (likeness.verdict == Verdict::placement) {
    return "uneven blocks fitted fewer, within the placement range";
  }
  if (likeness.verdict == Verdict::unfilled) {
    return text("right for the fullest {}, but the device did not fill", name_of(device.unit));
  }
  std::string symptom = likeness.is_too_high ? "too high" : "too low";
  if (likeness.limiter) {
    symptom += text(" where the model is limited by {}",
                    vocabulary_of(device.vendor).of(*likeness.limiter));
  }
  return symptom;
}

} // namespace

std::vector<MissGroup> group_misses(const Entrant &entrant, const Score &score,
                                    const Trials &trials, const Judge &judge) {
  Diagnosis diagnosis{entrant, trials, judge};
  std::map<Likeness, std::vector<Miss>> alike;
  for (const Miss &miss : score.misses) {
    alike[diagnosis.likeness_of(miss)].push_back(miss);
  }
  std::vector<MissGroup> groups;
  groups.reserve(alike.size());
  for (auto &[likeness, misses] : alike) {
    groups.push_back({.entrant = entrant.name,
                      .verdict = likeness.verdict,
                      .symptom = (likeness.has_two_kernels ? "with two kernels, " : "") +
                                 symptom_of(likeness, judge.device()),
                      .cause = likeness.cause,
                      .misses = std::move(misses)});
  }
  std::ranges::stable_sort(groups, std::greater{}, [](const MissGroup &group) {
    return std::pair{group.verdict, group.misses.size()};
  });
  return groups;
}

} // namespace residency::analysis
