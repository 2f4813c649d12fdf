#pragma once

#include "hardware/axes.hpp"
#include "util/json_writer.hpp"

namespace residency::inline result {

/// The members of `beside` that say what was asked, in result files and reports alike.
inline void write_second_kernel(JsonWriter &json, const Beside &beside) {
  const Request second{.kernel = beside.kernel};
  for (const Axis *axis : kernel_axes) {
    if (axis->kind != AxisKind::setting || axis->is_set_in(second)) {
      json.member(axis->key, axis->of(second));
    }
  }
  if (beside.departed_waves != 0) {
    json.member(departed_key, beside.departed_waves);
  }
}

} // namespace residency::inline result
