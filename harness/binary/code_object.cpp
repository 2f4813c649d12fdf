#include "binary/code_object.hpp"

#include "binary/elf_file.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

namespace residency::binary {
namespace {

struct Machine {
  std::uint32_t number;
  std::string_view target;
};

// The low byte of e_flags, as LLVM writes it.
constexpr auto machines = std::to_array<Machine>(
    {{0x52, "gfx10-1-generic"}, {0x53, "gfx10-3-generic"}, {0x33, "gfx1010"},
     {0x34, "gfx1011"},         {0x35, "gfx1012"},         {0x42, "gfx1013"},
     {0x36, "gfx1030"},         {0x37, "gfx1031"},         {0x38, "gfx1032"},
     {0x39, "gfx1033"},         {0x3e, "gfx1034"},         {0x3d, "gfx1035"},
     {0x45, "gfx1036"},         {0x54, "gfx11-generic"},   {0x41, "gfx1100"},
     {0x46, "gfx1101"},         {0x47, "gfx1102"},         {0x44, "gfx1103"},
     {0x43, "gfx1150"},         {0x4a, "gfx1151"},         {0x55, "gfx1152"},
     {0x58, "gfx1153"},         {0x59, "gfx12-generic"},   {0x48, "gfx1200"},
     {0x4e, "gfx1201"},         {0x49, "gfx1250"},         {0x5a, "gfx1251"},
     {0x20, "gfx600"},          {0x21, "gfx601"},          {0x3a, "gfx602"},
     {0x22, "gfx700"},          {0x23, "gfx701"},          {0x24, "gfx702"},
     {0x25, "gfx703"},          {0x26, "gfx704"},          {0x3b, "gfx705"},
     {0x28, "gfx801"},          {0x29, "gfx802"},          {0x2a, "gfx803"},
     {0x3c, "gfx805"},          {0x2b, "gfx810"},          {0x5f, "gfx9-4-generic"},
     {0x51, "gfx9-generic"},    {0x2c, "gfx900"},          {0x2d, "gfx902"},
     {0x2e, "gfx904"},          {0x2f, "gfx906"},          {0x30, "gfx908"},
     {0x31, "gfx909"},          {0x3f, "gfx90a"},          {0x32, "gfx90c"},
     {0x4c, "gfx942"},          {0x4f, "gfx950"},          {0x40, "gfx940"},
     {0x4b, "gfx941"}});

constexpr int hsa_os_abi = 64;
constexpr std::uint32_t metadata_note = 32;
constexpr std::string_view descriptor_suffix = ".kd";

void name_target(const ElfFile &elf, std::string_view target_id, CodeObject &object) {
  const std::size_t start = std::min(target_id.find("gfx"), target_id.size());
  const std::size_t colon = std::min(target_id.find(':', start), target_id.size());
  const auto *machine = std::ranges::find(machines, elf.flags() & 0xffU, &Machine::number);
  object.target = machine != machines.end() ? machine->target
                                            : printable(target_id.substr(start, colon - start));
  object.features = printable(target_id.substr(colon));
  object.isa = Isa::parse(object.target.c_str());
  if (object.isa.major == 0) {
    throw InputError(text("the ELF header names an unknown GPU, {:#x}", elf.flags() & 0xffU));
  }
}

} // namespace

CodeObject read_code_object(Bytes image) {
  const ElfFile elf{image};
  if (!elf.is_amdgpu() || elf.os_abi() != hsa_os_abi) {
    throw InputError("the ELF header is not that of an AMD GPU compute (HSA) code object");
  }
  CodeObject object{.version = elf.abi_version() + 2};
  if (object.version < 3) {
    throw InputError("it is a version 2 code object; rebuild it with ROCm 3.5 or later");
  }
  Metadata metadata;
  const std::vector<Bytes> notes = elf.notes("AMDGPU", metadata_note);
  for (const Bytes note : notes) {
    read_metadata(note, metadata);
  }
  name_target(elf, metadata.target, object);

  std::unordered_map<std::string_view, ElfFile::Symbol> descriptors;
  descriptors.reserve(metadata.kernels.size());
  for (const ElfFile::Symbol &symbol : elf.symbols()) {
    if (symbol.name.ends_with(descriptor_suffix)) {
      descriptors.emplace(symbol.name, symbol);
    }
  }
  if (notes.empty() && !descriptors.empty()) {
    throw InputError("the metadata note is missing");
  }
  object.kernels.reserve(metadata.kernels.size());
  for (const KernelMetadata &kernel : metadata.kernels) {
    const auto found = descriptors.find(kernel.symbol);
    if (found == descriptors.end()) {
      throw InputError(text("the symbol table has no descriptor {}", in_quotes(kernel.symbol)));
    }
    object.kernels.push_back(
        {kernel.symbol.substr(0, kernel.symbol.size() - descriptor_suffix.size()),
         read_descriptor(elf.bytes_at(found->second, Descriptor::size_bytes), object.isa), kernel});
  }
  if (object.kernels.size() < descriptors.size()) {
    throw InputError(text("the metadata note describes only {} of {} kernels",
                          object.kernels.size(), descriptors.size()));
  }
  return object;
}

Kernel stated_resources(const CompiledKernel &kernel, Isa isa) {
  const KernelMetadata &metadata = kernel.metadata;
  // Early gfx90a metadata has no AGPR count, but what is past the last VGPR can only be AGPRs.
  const bool unified = isa.agpr_file() == AgprFile::unified;
  const int agprs =
      isa.agpr_file() == AgprFile::none
          ? 0
          : std::max(metadata.agpr_count, unified ? metadata.vgpr_count - max_probe_vgprs : 0);
  return {.vgprs = std::max(0, metadata.vgpr_count - (unified ? agprs : 0)),
          .agprs = agprs,
          .sgprs = metadata.sgpr_count};
}

} // namespace residency::binary
