#pragma once

#include <stdexcept>

namespace residency::inline util {

/// Bad usage or bad input: exit status 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// No usable device, or it failed: exit status 3.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace residency::inline util
