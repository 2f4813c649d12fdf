#include "util/json_output.hpp"

namespace residency::inline util {

std::string compact_json(const Json &value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string indented_json(const Json &value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace residency::inline util
