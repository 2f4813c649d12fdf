#include "binary/scan.hpp"

#include "binary/containers.hpp"
#include "util/files.hpp"
#include "util/mapped_file.hpp"
#include "util/parallel.hpp"

#include <deque>
#include <filesystem>
#include <set>
#include <span>

namespace residency::binary {
namespace {

namespace fs = std::filesystem;

struct Input {
  std::string path;
  bool must_hold_code;
};

std::vector<Input> list_inputs(const std::vector<std::string> &paths,
                               std::vector<std::string> &problems) {
  std::vector<Input> inputs;
  for (const std::string &path : paths) {
    std::error_code ignored;
    if (!fs::is_directory(path, ignored)) {
      inputs.push_back({path, true});
      continue;
    }
    std::set<fs::path> seen; // A library has several links to it.
    for (const std::string &file : files_under(path, problems)) {
      if (seen.insert(fs::canonical(file, ignored)).second) {
        inputs.push_back({file, file.ends_with(".hsaco") || file.ends_with(".co")});
      }
    }
  }
  return inputs;
}

ScannedObject summarise(const CodeObject &object, const std::string &file) {
  ScannedObject scanned{file, object.target, object.features};
  scanned.kernels.reserve(object.kernels.size());
  for (const CompiledKernel &kernel : object.kernels) {
    const KernelMetadata &metadata = kernel.metadata;
    const Descriptor &descriptor = kernel.descriptor;
    const int max_block = metadata.max_block != 0 ? metadata.max_block : 1024;
    Kernel stated = stated_resources(kernel, object.isa);
    stated.block = metadata.required_block != 0 ? metadata.required_block : max_block;
    scanned.kernels.push_back({std::string{kernel.name},
                               as_allocated(stated, descriptor, object.isa), stated,
                               std::max(max_block, stated.block), descriptor.scratch_bytes,
                               descriptor.has_dynamic_stack, descriptor.may_split_blocks});
  }
  return scanned;
}

void scan_batch(std::span<const Input> inputs, Scan &scan) {
  struct Task {
    const std::string *file;
    Piece piece;
    Scan result{};
  };
  const auto note = [&](const std::string &file, const std::vector<std::string> &problems) {
    for (const std::string &problem : problems) {
      scan.problems.push_back(text("{}: {}", printable(file), problem));
    }
  };
  std::deque<MappedFile> files;
  std::vector<Task> tasks;
  for (const Input &input : inputs) {
    Pieces pieces;
    try {
      pieces = find_pieces(files.emplace_back(input.path).bytes());
    } catch (const InputError &error) {
      pieces.problems.emplace_back(error.what());
    }
    if (input.must_hold_code && pieces.found.empty() && pieces.problems.empty()) {
      pieces.problems.emplace_back(
          "it holds no AMD GPU code: it is not a code object or an offload "
          "bundle, and has no .hip_fatbin section with one");
    }
    note(input.path, pieces.problems);
    for (Piece &piece : pieces.found) {
      tasks.push_back({&input.path, std::move(piece)});
    }
  }
  for_each_index(tasks.size(), [&](std::size_t index) {
    Task &task = tasks[index];
    task.result.problems = read_piece(task.piece, [&](const CodeObject &object) {
      task.result.objects.push_back(summarise(object, *task.file));
    });
  });
  for (Task &task : tasks) {
    note(*task.file, task.result.problems);
    std::ranges::move(task.result.objects, std::back_inserter(scan.objects));
  }
}

} // namespace

Scan scan_binaries(const std::vector<std::string> &paths) {
  Scan scan;
  const std::vector<Input> inputs = list_inputs(paths, scan.problems);
  constexpr std::size_t files_mapped_at_once = 1024;
  for (std::size_t first = 0; first < inputs.size(); first += files_mapped_at_once) {
    scan_batch(
        std::span{inputs}.subspan(first, std::min(files_mapped_at_once, inputs.size() - first)),
        scan);
  }
  if (scan.objects.empty() && scan.problems.empty()) {
    scan.problems.push_back(text("{}: no AMD GPU code was found", printable(joined(paths))));
  }
  return scan;
}

} // namespace residency::binary
