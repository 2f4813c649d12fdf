#pragma once

#include "hardware/axes.hpp"

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace residency::analysis {

/// All that an entry of a table can depend on.
struct Lookup {
  Request request{};
  int allocated_vgprs = 0;
  int blocks_per_cu = 0;
};

/// One input of a table. Its last row also covers all that is above `most`.
struct Variable {
  std::string_view key;
  int least = 0;
  int most = 0;
  std::function<void(Lookup &, int)> set;

  /// If not 0, entries change only after multiples of this. Otherwise each entry must cover one
  /// unbroken range, since the ends are found by search.
  int stride = 0;

  static Variable of(const Axis &axis, int least, int most, int stride = 0);
};

/// A function of one variable, whose entries are numbers or the indices of further tables.
struct StepTable {
  std::string_view variable;
  bool has_subtables = false;
  std::vector<int> ends{}; ///< The largest value that each entry covers.
  std::vector<int> entries{};

  auto operator<=>(const StepTable &) const = default;
};

/// Writes any of the model's answers out as tables, so that a page needs no arithmetic to give
/// them. Equal tables are kept once, which is what keeps them small.
class StepTables {
public:
  using Answer = std::function<int(const Lookup &)>;

  /// Returns the index of the table over the first variable.
  int add(std::span<const Variable> variables, const Answer &answer, Lookup lookup = {});

  /// The number that stands for these words in an entry.
  int number_of(const std::string &words);

  [[nodiscard]] const std::vector<StepTable> &tables() const { return m_tables; }
  [[nodiscard]] const std::vector<std::string> &texts() const { return m_texts; }

private:
  std::vector<StepTable> m_tables;
  std::map<StepTable, int> m_table_indices;
  std::vector<std::string> m_texts;
  std::map<std::string, int> m_text_indices;
};

} // namespace residency::analysis
