#pragma once

#include "cli/kernel_choice.hpp"

namespace residency::cli {

/// The option --beside, such as block=256,vgprs=64,lds=4K,8K.
class BesideChoice {
public:
  void declare(Command &command);

  [[nodiscard]] bool is_given() const { return m_is_given; }
  [[nodiscard]] const KernelChoice &kernels() const { return m_kernels; }

  /// Each of `firsts`, on one stream, with each second kernel. Throws InputError.
  [[nodiscard]] std::vector<Request> added_to(std::vector<Request> firsts,
                                              const std::string &target, int default_wave_size,
                                              KernelUse use) const;

private:
  void read(const std::string &typed);
  void read_value(const std::string &key, const std::string &value);

  bool m_is_given = false;
  KernelChoice m_kernels;
  std::vector<int> m_departed_waves{0};
};

} // namespace residency::cli
