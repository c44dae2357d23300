# What the presets `asan` and `tsan` change.

set(BERTH_SANITIZE "" CACHE STRING "What to pass to -fsanitize")

# Parsing is most of the time that these builds take. The others keep to ccache, which serves them better.
function(berth_precompile target)
  if(BERTH_SANITIZE)
    list(TRANSFORM ARGN REPLACE "(.+)" "<\\1>")
    target_precompile_headers(${target} PRIVATE <algorithm> <map> <ranges> <set> <fmt/format.h> ${ARGN})
  endif()
endfunction()

# A sanitizer brings its own allocator, and needs the dynamic loader.
if(NOT BERTH_SANITIZE)
  find_library(JEMALLOC jemalloc REQUIRED)
  set(STATIC -static)
  return()
endif()

add_compile_options(-fsanitize=${BERTH_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${BERTH_SANITIZE})
# Clang objects to something that GCC 12's std::stable_sort calls.
add_compile_options(-Wno-deprecated-declarations)

add_library(sanitizer_options OBJECT tests/support/sanitizer_options.cpp)
target_compile_definitions(sanitizer_options PRIVATE BERTH_REPORTS="${PROJECT_BINARY_DIR}/reports/report")
target_compile_options(sanitizer_options PRIVATE -fno-sanitize=all)
link_libraries(sanitizer_options)
