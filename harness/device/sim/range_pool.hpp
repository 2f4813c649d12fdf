#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace residency::device {

/// Hands out contiguous ranges of any size, each from the lowest gap that holds it. With no
/// capacity, it never runs out.
class RangePool {
public:
  void reset(std::optional<int> capacity) {
    m_is_endless = !capacity;
    m_gaps.assign(1, {0, capacity.value_or(0)});
  }

  [[nodiscard]] bool has_room(int size, int ranges = 1) const {
    if (is_free_of_charge(size)) {
      return true;
    }
    for (const Gap &gap : m_gaps) {
      for (int end = gap.start + size; end <= gap.end; end += size) {
        if (--ranges == 0) {
          return true;
        }
      }
    }
    return false;
  }

  /// Returns where the range starts. There must be room for it.
  int take(int size) {
    if (is_free_of_charge(size)) {
      return 0;
    }
    const auto gap = std::ranges::find_if(
        m_gaps, [&](const Gap &each) { return each.end - each.start >= size; });
    const int start = gap->start;
    gap->start += size;
    if (gap->start == gap->end) {
      m_gaps.erase(gap);
    }
    return start;
  }

  /// The range joins the gaps on either side of it.
  void give_back(int start, int size) {
    if (is_free_of_charge(size)) {
      return;
    }
    const int end = start + size;
    const auto after =
        std::ranges::find_if(m_gaps, [&](const Gap &gap) { return gap.start >= end; });
    const bool joins_after = after != m_gaps.end() && after->start == end;
    const bool joins_before = after != m_gaps.begin() && (after - 1)->end == start;
    if (joins_before && joins_after) {
      (after - 1)->end = after->end;
      m_gaps.erase(after);
    } else if (joins_before) {
      (after - 1)->end = end;
    } else if (joins_after) {
      after->start = start;
    } else {
      m_gaps.insert(after, {start, end});
    }
  }

private:
  struct Gap {
    int start;
    int end;
  };

  [[nodiscard]] bool is_free_of_charge(int size) const { return m_is_endless || size == 0; }

  bool m_is_endless = false;
  std::vector<Gap> m_gaps; ///< In order, and never touching.
};

} // namespace residency::device
