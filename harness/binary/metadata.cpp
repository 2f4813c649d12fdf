#include "binary/metadata.hpp"

#include "hardware/kernel.hpp"

#define MSGPACK_NO_BOOST
#include <msgpack/null_visitor.hpp>
#include <msgpack/unpack.hpp>

#include <algorithm>

namespace residency::binary {
namespace {

[[noreturn]] void damaged(std::string_view why) {
  throw InputError(text("the metadata note is damaged: {}", why));
}

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): msgpack binds a visitor statically.
class Visitor : public msgpack::null_visitor {
public:
  explicit Visitor(Metadata &metadata) : m_metadata(&metadata) {}

  bool start_map(std::uint32_t /*pairs*/) {
    if (descend() == kernel_depth && m_root_key == "amdhsa.kernels") {
      m_kernel = &m_metadata->kernels.emplace_back();
    }
    return true;
  }
  bool end_map() {
    m_kernel = m_depth-- == kernel_depth ? nullptr : m_kernel;
    return true;
  }
  bool start_array(std::uint32_t /*items*/) { return descend() > 0; }
  bool end_array() { return m_depth-- > 0; }
  bool start_map_key() {
    m_in_key = true;
    return true;
  }
  bool end_map_key() {
    m_in_key = false;
    return true;
  }

  bool visit_str(const char *letters, std::uint32_t size) {
    if (m_depth == root_depth && m_in_key) {
      m_root_key = {letters, size};
    } else if (m_depth == root_depth && m_root_key == "amdhsa.target") {
      m_metadata->target = {letters, size};
    } else if (m_depth == kernel_depth && m_in_key) {
      m_kernel_key = {letters, size};
    } else if (m_depth == kernel_depth && m_kernel != nullptr && m_kernel_key == ".symbol") {
      m_kernel->symbol = {letters, size};
    }
    return true;
  }

  bool visit_positive_integer(std::uint64_t value) {
    if (m_kernel == nullptr || m_depth > kernel_depth + 1) {
      return true;
    }
    if (m_kernel_key == ".vgpr_count") {
      m_kernel->vgpr_count = bounded(value);
    } else if (m_kernel_key == ".agpr_count") {
      m_kernel->agpr_count = bounded(value);
    } else if (m_kernel_key == ".sgpr_count") {
      m_kernel->sgpr_count = bounded(value);
    } else if (m_kernel_key == ".max_flat_workgroup_size") {
      m_kernel->max_block = bounded(value);
    } else if (m_kernel_key == ".reqd_workgroup_size") {
      m_kernel->required_block = bounded(
          static_cast<std::uint64_t>(std::max(1, m_kernel->required_block)) * bounded(value));
    }
    return true;
  }

  static void parse_error(std::size_t /*parsed*/, std::size_t offset) {
    damaged(text("it is not MessagePack at byte {}", offset));
  }
  static void insufficient_bytes(std::size_t /*parsed*/, std::size_t /*offset*/) {
    damaged("it is cut short");
  }

private:
  static constexpr int root_depth = 1;
  static constexpr int kernel_depth = 3;
  static constexpr int max_depth = 32;

  int descend() {
    if (++m_depth > max_depth) {
      damaged("it is nested too deeply");
    }
    return m_depth;
  }

  [[nodiscard]] int bounded(std::uint64_t value) const {
    if (value > max_register_count) {
      damaged(text("{} is {}", printable(m_kernel_key), value));
    }
    return static_cast<int>(value);
  }

  Metadata *m_metadata;
  KernelMetadata *m_kernel = nullptr;
  std::string_view m_root_key;
  std::string_view m_kernel_key;
  int m_depth = 0;
  bool m_in_key = false;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

} // namespace

void read_metadata(Bytes note, Metadata &metadata) {
  Visitor visitor{metadata};
  if (!msgpack::parse(note.data(), note.size(), visitor)) {
    damaged("it does not parse");
  }
}

} // namespace residency::binary
