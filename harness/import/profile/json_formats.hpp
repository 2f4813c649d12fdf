#pragma once

#include "import/profile/recording.hpp"
#include "util/json_stream.hpp"

// Each reader keeps what it has read, so that a file that is cut off still gives that.
namespace residency::imports {

class JsonFormat {
public:
  JsonFormat() = default;
  JsonFormat(const JsonFormat &) = delete;
  JsonFormat &operator=(const JsonFormat &) = delete;
  virtual ~JsonFormat() = default;

  /// Reads the value of a key of the outermost object, if that key is of this format.
  virtual bool read_member(const std::string &key, JsonStream &json) = 0;

  /// Whether the file has shown itself to be of this format.
  [[nodiscard]] virtual bool is_recognised() const = 0;
  virtual Recording finish() = 0;
};

std::unique_ptr<JsonFormat> pytorch_trace_format();
std::unique_ptr<JsonFormat> rocprofv3_json_format(const std::string &file);

} // namespace residency::imports
