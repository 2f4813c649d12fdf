#include "measure/sweep.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <set>

namespace residency::measure {
namespace {

void require_few_enough(double points) {
  if (points > max_sweep_points) {
    throw InputError(text("that sweep has {:.0f} points or more, and the limit is {}. Use larger "
                          "steps, or split it",
                          points, max_sweep_points));
  }
}

template <class Item> void drop_repeats(std::vector<Item> &items) {
  std::set<Item> seen;
  std::erase_if(items, [&](const Item &item) { return !seen.insert(item).second; });
}

} // namespace

int parse_size(std::string_view option, std::string_view typed, int least, int most) {
  const std::string word = lower_case(trimmed(typed));
  const std::size_t digits = std::min(word.find_first_not_of("0123456789"), word.size());
  const std::string_view suffix = trimmed(std::string_view{word}.substr(digits));
  long long scale = suffix.empty() ? 1 : 0;
  if (suffix == "k" || suffix == "kb" || suffix == "kib") {
    scale = 1024;
  } else if (suffix == "m" || suffix == "mb" || suffix == "mib") {
    scale = 1024LL * 1024;
  }
  const auto number = whole_number(word.substr(0, digits));
  if (!number || scale == 0 || *number * scale < least || *number * scale > most) {
    throw InputError(text("{} takes whole numbers from {} to {}, not {}", option, least, most,
                          in_quotes(typed)));
  }
  return static_cast<int>(*number * scale);
}

std::vector<int> parse_axis(std::string_view option, std::string_view typed, int least, int most) {
  std::vector<int> values;
  for (const std::string_view item : split(typed, ',')) {
    const auto parts = split(item, ':');
    const int first = parse_size(option, parts[0], least, most);
    const int last = parts.size() > 1 ? parse_size(option, parts[1], least, most) : first;
    const int step =
        parts.size() > 2 ? parse_size(text("the step of {}", option), parts[2], 1, most) : 1;
    if (parts.size() > 3 || last < first) {
      throw InputError(text("a range for {} is FIRST:LAST or FIRST:LAST:STEP, rising, not {}",
                            option, in_quotes(item)));
    }
    const int count = ((last - first) / step) + 1;
    require_few_enough(static_cast<double>(values.size()) + count);
    std::ranges::copy(from_to(first, last, step), std::back_inserter(values));
  }
  if (std::ranges::adjacent_find(values, std::greater_equal{}) != values.end()) {
    drop_repeats(values);
  }
  return values;
}

std::vector<int> from_to(int first, int last, int step) {
  std::vector<int> values;
  for (int value = first; value <= last; value += step) {
    values.push_back(value);
  }
  return values;
}

void require_sweep_within_limit(const Sweep &sweep, std::size_t bases) {
  auto points = static_cast<double>(bases);
  for (const auto &[axis, values] : sweep) {
    points *= static_cast<double>(values.size());
  }
  require_few_enough(points);
}

void keep_distinct(std::vector<Request> &requests) { drop_repeats(requests); }

std::vector<Request> sweep_over(std::vector<Request> bases, const Sweep &sweep) {
  for (const auto &[axis, values] : sweep) {
    for (Request &base : bases) {
      base = axis->unset_in(base);
    }
  }
  keep_distinct(bases);
  require_sweep_within_limit(sweep, bases.size());

  for (const auto &[axis, values] : sweep) {
    std::vector<Request> grown;
    grown.reserve(bases.size() * values.size());
    for (const Request &base : bases) {
      for (const int value : values) {
        grown.push_back(axis->with(base, value));
      }
    }
    bases = std::move(grown);
  }
  return bases;
}

} // namespace residency::measure
