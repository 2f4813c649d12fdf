#pragma once

#include "result/result.hpp"

#include <span>
#include <string>

namespace residency::report {

struct ListedGpu {
  DeviceIdentity device;
  Software software;
  std::string library;
};

/// `absences` say why each vendor without a GPU has none.
std::string devices_listing(std::span<const ListedGpu> gpus,
                            const std::vector<std::string> &absences, bool as_json);

/// The targets, devices and calculators that `predict` knows.
std::string names_listing(bool as_json);

struct ListedSuite {
  std::string_view name;
  std::string_view description;
};

std::string suites_listing(std::span<const ListedSuite> suites, bool as_json);

} // namespace residency::report
