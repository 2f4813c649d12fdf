#include "import/profile/json_formats.hpp"

#include "util/error.hpp"
#include "util/text.hpp"

#include <algorithm>

namespace residency::imports {

std::optional<Recording> read_json_profile(InputStream &input) {
  const std::array formats{pytorch_trace_format(), rocprofv3_json_format(input.name())};
  JsonStream json{input};
  const auto read_member = [&](const std::string &key) {
    const auto takes_it = [&](const auto &format) {
      return format->read_member(lower_case(key), json);
    };
    if (std::ranges::none_of(formats, takes_it)) {
      json.skip();
    }
  };
  bool is_cut_off = false;
  try {
    if (json.peek() == '[') {
      read_member("traceEvents"); // The trace format allows this list by itself.
    } else {
      json.for_each_member(read_member);
    }
    json.require_end();
  } catch (const JsonStream::EndsTooSoon &) {
    is_cut_off = true;
  } catch (const InputError &) {
    // A folder may hold other JSON, in any dialect.
    if (std::ranges::any_of(formats, &JsonFormat::is_recognised)) {
      throw;
    }
  }
  for (const auto &format : formats) {
    if (format->is_recognised()) {
      Recording recording = format->finish();
      recording.is_cut_off = is_cut_off || input.is_cut_off();
      return recording;
    }
  }
  return std::nullopt;
}

} // namespace residency::imports
