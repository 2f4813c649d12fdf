#pragma once

#include "analysis/validation.hpp"
#include "result/point_key.hpp"

namespace residency::python {

/// What one calculator came to.
struct Marking {
  /// What the command line's JSON does not say of a miss.
  struct MissDetail {
    std::string device;
    std::string target;
    double measured_blocks_per_cu = 0; ///< On the fullest CU, or else the mean.
    double predicted_blocks_per_cu = 0;
    bool is_model_wrong = false;
  };

  std::string json;                 ///< As `residency validate --json` prints it.
  std::vector<MissDetail> misses{}; ///< In the order of its "disagreements".
  std::string text{};
  bool has_passed = false; ///< As --strict decides.
};

/// The kernels that some results can judge an answer for.
class Exam {
public:
  /// An answer for one CU is the same on any number of streams, so those are unset.
  struct Item {
    std::string device;
    std::string target;
    PointKey key;

    auto operator<=>(const Item &) const = default;
  };

  enum class Counted { blocks, waves };

  /// Throws InputError for a path that holds no result.
  Exam(const std::vector<std::string> &paths, std::optional<Chip> constants);

  [[nodiscard]] const std::vector<Item> &items() const { return m_items; }

  /// `answers` has the blocks or waves per CU for each item.
  [[nodiscard]] Marking mark(const std::string &name,
                             const std::vector<std::optional<double>> &answers,
                             Counted counted) const;
  [[nodiscard]] Marking mark_built_in(const std::string &name) const;

private:
  std::vector<NamedResult> m_results;
  std::optional<Chip> m_constants;
  std::vector<Item> m_items;
  std::vector<std::vector<std::optional<std::size_t>>> m_item_of_point; ///< For each result.
};

} // namespace residency::python
