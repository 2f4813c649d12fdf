# Appends to `code_variable` the C++ for `function`, which lists each NAME=PATH as an EmbeddedFile.
function(residency_embed code_variable function)
  set(assembly "")
  set(entries "")
  set(count 0)
  foreach(item IN LISTS ARGN)
    string(REGEX MATCH "^([^=]+)=(.*)$" _ "${item}")
    string(MAKE_C_IDENTIFIER "residency_${function}_${count}" symbol)
    string(APPEND assembly
           "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${CMAKE_MATCH_2}\"\n"
           "${symbol}_end: .byte 0\n.popsection)\");\n"
           "extern \"C\" __attribute__((visibility(\"hidden\"))) const char ${symbol}[], ${symbol}_end[];\n")
    string(APPEND entries "    {\"${CMAKE_MATCH_1}\", {${symbol}, ${symbol}_end}},\n")
    math(EXPR count "${count} + 1")
  endforeach()
  string(APPEND ${code_variable} "${assembly}"
         "std::span<const residency::EmbeddedFile> residency::${function}() {\n"
         "  static const std::array<EmbeddedFile, ${count}> files{{\n${entries}  }};\n  return files;\n}\n")
  set(${code_variable} "${${code_variable}}" PARENT_SCOPE)
endfunction()

# Writes `code` to a source file of a new object library, which is rebuilt when any of ARGN changes.
function(residency_add_embedding target header code)
  set(source "${PROJECT_BINARY_DIR}/generated/${target}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "#include \"@header@\"\n#include <array>\n@code@" @ONLY)
  add_library(${target} OBJECT "${source}")
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${ARGN}")
  # ccache cannot see what .incbin reads.
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/harness")
endfunction()
