#include "analysis/step_tables.hpp"

#include "util/bisect.hpp"
#include "util/rounding.hpp"

namespace residency::analysis {
namespace {

template <class Item>
int index_in(std::vector<Item> &items, std::map<Item, int> &indices, const Item &item) {
  const auto [entry, is_new] = indices.try_emplace(item, static_cast<int>(items.size()));
  if (is_new) {
    items.push_back(item);
  }
  return entry->second;
}

} // namespace

Variable Variable::of(const Axis &axis, int least, int most, int stride) {
  const auto set = [&axis](Lookup &lookup, int value) {
    lookup.request = axis.with(lookup.request, value);
  };
  return {axis.key, least, most, set, stride};
}

// NOLINTBEGIN(misc-no-recursion): once for each variable.
int StepTables::add(std::span<const Variable> variables, const Answer &answer, Lookup lookup) {
  const Variable &variable = variables.front();
  StepTable table{variable.key, variables.size() > 1};
  const auto entry_at = [&](int value) {
    variable.set(lookup, value);
    return table.has_subtables ? add(variables.subspan(1), answer, lookup) : answer(lookup);
  };
  for (int first = variable.least; first <= variable.most; first = table.ends.back() + 1) {
    const int entry = entry_at(first);
    const int end = variable.stride != 0
                        ? std::min(round_up(first, variable.stride), variable.most)
                        : last_that_holds(first, variable.most + 1,
                                          [&](int value) { return entry_at(value) == entry; });
    if (table.entries.empty() || table.entries.back() != entry) {
      table.entries.push_back(entry);
      table.ends.push_back(end);
    }
    table.ends.back() = end;
  }
  return index_in(m_tables, m_table_indices, table);
}
// NOLINTEND(misc-no-recursion)

int StepTables::number_of(const std::string &words) {
  return index_in(m_texts, m_text_indices, words);
}

} // namespace residency::analysis
