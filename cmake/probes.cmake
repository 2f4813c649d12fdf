# Builds the probes for every target, and the object library residency_probes that embeds them.

include("${CMAKE_CURRENT_LIST_DIR}/embed.cmake")

set(kernel_source_dir "${PROJECT_SOURCE_DIR}/kernels")
set(RESIDENCY_KERNEL_DIR "${PROJECT_BINARY_DIR}/kernels" CACHE PATH
    "Where the probes are built. Build trees that share this build them once")
file(MAKE_DIRECTORY "${RESIDENCY_KERNEL_DIR}")
file(GLOB kernel_sources CONFIGURE_DEPENDS "${kernel_source_dir}/*")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_sources})

set(probe_entries "")
set(embedded_files ${kernel_sources})

macro(add_probe_file name extension)
  set(image "${RESIDENCY_KERNEL_DIR}/${name}.${extension}")
  if(RESIDENCY_KERNEL_DIR STREQUAL "${PROJECT_BINARY_DIR}/kernels")
    add_custom_command(
      OUTPUT "${image}" "${image}.zst"
      COMMAND ${ARGN} -o "${image}"
      COMMAND "${RESIDENCY_ZSTD}" --quiet --force -9 "${image}"
      DEPENDS ${kernel_sources}
      COMMENT "Building the probes for ${name}"
      VERBATIM)
  endif()
  list(APPEND probe_entries "${name}=${image}.zst")
  list(APPEND embedded_files "${image}.zst")
endmacro()

macro(add_amd_probes target suffix wave_size)
  # ROCm 5.6 to 7 all load version 5. The rungs above 128 VGPRs name registers that a block of 1024
  # threads could not have, which is the experiment and no mistake.
  add_probe_file(${target}${suffix} hsaco "${RESIDENCY_CLANG}" -x hip --offload-device-only
                 --no-gpu-bundle-output -nogpulib -nogpuinc -mcode-object-version=5
                 --offload-arch=${target} -std=c++17 -O1 -Wno-inline-asm
                 -DRESIDENCY_WAVE_SIZE=${wave_size} ${ARGN} "${kernel_source_dir}/amd_ladders.hip")
endmacro()

set(amd_targets "")
set(amd_compiler "")
if(with_hip)
  execute_process(COMMAND "${RESIDENCY_CLANG}" --target=amdgcn-amd-amdhsa -nogpulib -print-supported-cpus
                  OUTPUT_VARIABLE clang_banner ERROR_VARIABLE clang_targets)
  string(REGEX MATCH "clang version [0-9.]+" amd_compiler "${clang_banner}${clang_targets}")
  string(REGEX MATCHALL "gfx([89]|1[0-9])[0-9a-f][0-9a-f]" amd_targets "${clang_banner}${clang_targets}")
  if(NOT amd_targets)
    message(FATAL_ERROR "${RESIDENCY_CLANG} has no AMDGPU back end. Set RESIDENCY_CLANG to one that has.")
  endif()
  if(NOT RESIDENCY_GPU_TARGETS STREQUAL "all")
    string(REPLACE "," ";" wanted_targets "${RESIDENCY_GPU_TARGETS}")
    foreach(target IN LISTS wanted_targets)
      if(NOT target IN_LIST amd_targets)
        message(FATAL_ERROR "RESIDENCY_GPU_TARGETS: ${RESIDENCY_CLANG} knows no gfx8 or later '${target}'.")
      endif()
    endforeach()
    set(amd_targets ${wanted_targets})
  endif()
endif()

foreach(target IN LISTS amd_targets)
  if(target MATCHES "^gfx[89]")
    add_amd_probes(${target} "" 64)
  elseif(target MATCHES "^gfx125")
    add_amd_probes(${target} "" 32)
  else()
    add_amd_probes(${target} "" 32)
    add_amd_probes(${target} "-cu" 32 -mcumode)
    add_amd_probes(${target} "-wave64" 64 -mwavefrontsize64)
    add_amd_probes(${target} "-wave64-cu" 64 -mwavefrontsize64 -mcumode)
  endif()
endforeach()

set(cuda_targets "")
if(with_cuda)
  string(REPLACE "," ";" cuda_targets "${RESIDENCY_CUDA_TARGETS}")
  if(RESIDENCY_CUDA_TARGETS STREQUAL "all")
    # A cubin serves the later minor versions too, so the first of each architecture is enough.
    execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --list-gpu-code OUTPUT_VARIABLE nvcc_targets)
    string(REGEX MATCHALL "sm_(75|([7-9]|1[0-9])0)" cuda_targets "${nvcc_targets}")
  endif()
  foreach(target IN LISTS cuda_targets)
    add_probe_file(${target} cubin "${CUDAToolkit_NVCC_EXECUTABLE}" -std=c++17 -cubin -arch=${target}
                   "${kernel_source_dir}/nvidia_ladder.cu")
  endforeach()
endif()

set(source_entries "")
set(source_hashes "")
foreach(source IN LISTS kernel_sources)
  cmake_path(GET source FILENAME name)
  list(APPEND source_entries "${name}=${source}")
  file(SHA256 "${source}" hash)
  string(APPEND source_hashes "${hash}")
endforeach()
string(SHA256 probe_hash "${source_hashes}")
string(SUBSTRING "${probe_hash}" 0 16 probe_hash)

string(REPLACE " version" "" amd_compiler "${amd_compiler}")
string(CONCAT code
       "std::string_view residency::device::probe_source_hash() { return \"${probe_hash}\"; }\n"
       "std::string_view residency::device::amd_probe_compiler() { return \"${amd_compiler}\"; }\n"
       "std::string_view residency::device::nvidia_probe_compiler() { return \"nvcc ${CUDAToolkit_VERSION}\"; }\n")
residency_embed(code device::embedded_probes ${probe_entries})
residency_embed(code device::embedded_sources ${source_entries})
residency_add_embedding(residency_probes device/embedded.hpp "${code}" ${embedded_files})
