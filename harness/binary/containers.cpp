#include "binary/containers.hpp"

#include "binary/decompress.hpp"
#include "binary/elf_file.hpp"

#include <elf.h>

#include <algorithm>

namespace residency::binary {
namespace {

constexpr Bytes bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr Bytes compressed_magic = "CCOB";
constexpr Bytes bitcode_magic = "BC\xC0\xDE";

constexpr std::string_view kpack_advice =
    "Its code objects are in .kpack archives, which residency does not read. Pass the library from "
    "before it was split, or the code objects unpacked from the archive";
constexpr std::string_view rdc_advice = "its device code is LLVM bitcode (-fgpu-rdc), which has no "
                                        "registers yet. Pass the linked program or library";

std::string inside(const std::string &where, std::string_view part) {
  return where.empty() ? std::string{part} : text("{}, {}", where, part);
}

template <class Read>
void guarded(const std::string &where, std::vector<std::string> &problems, Read read) {
  try {
    read();
  } catch (const InputError &error) {
    problems.push_back(where.empty() ? error.what() : text("{}: {}", where, error.what()));
  }
}

struct Compressed {
  bool is_zstd = false;
  std::uint64_t raw_bytes = 0;
  Bytes stream;
  std::uint64_t total_bytes = 0;
};

Compressed read_compressed_header(Bytes bytes) {
  constexpr std::string_view part = "the compressed bundle";
  const auto version = read_at<std::uint16_t>(bytes, 4, part);
  const auto method = read_at<std::uint16_t>(bytes, 6, part);
  if (version < 1 || version > 3 || method > 1) {
    throw InputError(
        text("{} has version {} and method {}; only versions 1 to 3 with zlib or zstd are known",
             part, version, method));
  }
  const auto size_at = [&](std::uint64_t offset) -> std::uint64_t {
    return version == 3 ? read_at<std::uint64_t>(bytes, offset, part)
                        : read_at<std::uint32_t>(bytes, offset, part);
  };
  // After the sizes comes a hash of eight bytes. Version 1 has no total size.
  const std::uint64_t size_width = version == 3 ? 8 : 4;
  const std::uint64_t raw_size_offset = version == 1 ? 8 : 8 + size_width;
  const std::uint64_t header_bytes = raw_size_offset + size_width + 8;
  Compressed compressed{method == 1, size_at(raw_size_offset)};
  const Bytes rest = bytes.substr(slice(bytes, 0, header_bytes, part).size());
  if (version == 1) {
    compressed.total_bytes =
        header_bytes + (compressed.is_zstd ? zstd_stream_size(rest) : zlib_stream_size(rest));
  } else {
    compressed.total_bytes = size_at(8);
  }
  compressed.stream = slice(bytes, header_bytes, compressed.total_bytes - header_bytes, part);
  return compressed;
}

/// Returns the bundle's length.
std::uint64_t add_bundle(Bytes bundle, const std::string &where, Pieces &pieces) {
  constexpr std::string_view part = "the bundle's table of entries";
  std::uint64_t at = bundle_magic.size() + 8;
  std::uint64_t end = 0;
  std::uint64_t claimed_bytes = 0;
  for (auto left = read_at<std::uint64_t>(bundle, bundle_magic.size(), part); left > 0; --left) {
    const auto offset = read_at<std::uint64_t>(bundle, at, part);
    const auto size = read_at<std::uint64_t>(bundle, at + 8, part);
    const Bytes id = slice(bundle, at + 24, read_at<std::uint64_t>(bundle, at + 16, part), part);
    at += 24 + id.size();
    const std::size_t target = id.find("gfx");
    const std::string name = printable(id.substr(target == Bytes::npos ? 0 : target, 100));
    const Bytes entry =
        size == 0 ? Bytes{} : slice(bundle, offset, size, text("the entry for {}", name));
    end = std::max(end, size == 0 ? 0 : offset + size);
    claimed_bytes += size;
    if (claimed_bytes > bundle.size() || id.empty()) {
      throw InputError(text("{} is damaged: entries overlap or have no name", part));
    }
    if (target != Bytes::npos && size != 0) {
      pieces.found.push_back({inside(where, name), entry});
    }
  }
  return std::max(end, at);
}

/// A linked file has one bundle for each source file, with zeros between them.
void add_bundles(Bytes bytes, const std::string &where, Pieces &pieces) {
  std::size_t at = bytes.find_first_not_of('\0');
  for (int number = 1; at != Bytes::npos; ++number) {
    const Bytes rest = bytes.substr(at);
    const std::string here = inside(where, text("bundle {}", number));
    std::uint64_t length = 0;
    guarded(here, pieces.problems, [&] {
      if (rest.starts_with(bundle_magic)) {
        length = add_bundle(rest, here, pieces);
      } else if (rest.starts_with(compressed_magic)) {
        length = read_compressed_header(rest).total_bytes;
        pieces.found.push_back({here, rest.substr(0, length)});
      } else {
        throw InputError(text("the data at offset {} is not an offload bundle", at));
      }
    });
    at = length == 0 ? Bytes::npos : bytes.find_first_not_of('\0', at + length);
  }
}

void add_elf(Bytes image, const std::string &where, Pieces &pieces) {
  if (image.size() > EI_DATA && (image[EI_CLASS] == ELFCLASS32 || image[EI_DATA] == ELFDATA2MSB)) {
    return; // HIP runs on no such host.
  }
  const ElfFile elf{image};
  if (elf.is_amdgpu()) {
    pieces.found.push_back({where, image});
    return;
  }
  if (!elf.sections_named(".rocm_kpack_ref").empty()) {
    throw InputError(text("this binary was split by kpack. {}", kpack_advice));
  }
  const std::vector<Bytes> sections = elf.sections_named(".hip_fatbin");
  if (!sections.empty()) {
    add_bundles(sections.front(), inside(where, ".hip_fatbin"), pieces);
  } else if (elf.has_section_starting(bundle_magic) ||
             elf.has_section_starting(".llvm.offloading")) {
    throw InputError(std::string{rdc_advice});
  }
}

void add_member(Bytes bytes, const std::string &where, Pieces &pieces) {
  guarded(where, pieces.problems, [&] {
    if (bytes.starts_with(ElfFile::magic)) {
      add_elf(bytes, where, pieces);
    } else if (bytes.starts_with(bundle_magic) || bytes.starts_with(compressed_magic)) {
      add_bundles(bytes, where, pieces);
    } else if (bytes.starts_with("KPAK")) {
      throw InputError(text("this is a kpack archive. {}", kpack_advice));
    }
  });
}

} // namespace

Pieces find_pieces(Bytes file) {
  Pieces pieces;
  if (!file.starts_with(archive_magic)) {
    add_member(file, "", pieces);
    return pieces;
  }
  guarded("", pieces.problems, [&] {
    for_each_archive_member(file, [&](std::string_view name, Bytes contents) {
      add_member(contents, printable(name), pieces);
    });
  });
  return pieces;
}

std::vector<std::string> read_piece(const Piece &piece,
                                    const std::function<void(const CodeObject &)> &visit) {
  Pieces pieces;
  std::string raw;
  guarded(piece.where, pieces.problems, [&] {
    if (!piece.bytes.starts_with(compressed_magic)) {
      pieces.found.push_back(piece);
      return;
    }
    const Compressed compressed = read_compressed_header(piece.bytes);
    raw = (compressed.is_zstd ? decompress_zstd : decompress_zlib)(compressed.stream,
                                                                   compressed.raw_bytes);
    if (!raw.starts_with(bundle_magic)) {
      throw InputError("the compressed data is not an offload bundle");
    }
    add_bundle(raw, piece.where, pieces);
  });
  for (const Piece &object : pieces.found) {
    guarded(object.where, pieces.problems, [&] {
      if (object.bytes.starts_with(bitcode_magic)) {
        throw InputError(std::string{rdc_advice});
      }
      visit(read_code_object(object.bytes));
    });
  }
  return std::move(pieces.problems);
}

} // namespace residency::binary
