#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <optional>
#include <sstream>

namespace residency {

/// Checks a RapidCheck property with a fixed seed. PROPERTY_SEED sets another.
template <class Property> void expect_property(int cases, Property property) {
  rc::detail::TestParams parameters;
  const char *seed = std::getenv("PROPERTY_SEED");
  parameters.seed = seed != nullptr ? std::stoull(seed) : 2027;
  parameters.maxSuccess = cases;
  parameters.disableShrinking = true;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

/// From `least` to `most` inclusive, over the whole range from the first case on.
inline int any_between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

inline int any_of(std::initializer_list<int> values) {
  return *(values.begin() + any_between(0, static_cast<int>(values.size()) - 1));
}

/// 0 stands for no limit.
inline std::optional<int> any_limit_of(std::initializer_list<int> values) {
  const int value = any_of(values);
  return value == 0 ? std::nullopt : std::optional{value};
}

} // namespace residency
