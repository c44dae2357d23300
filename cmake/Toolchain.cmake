# The compiler's settings, and the libraries that Berth takes from the system.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Designated initialisers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra $<$<CXX_COMPILER_ID:GNU>:-Wshadow=local> -Werror -Wno-missing-field-initializers)
# When it optimises, GCC 12 gives these two for correct uses of std::string and std::optional.
add_compile_options("$<$<CONFIG:Release>:-Wno-restrict;-Wno-maybe-uninitialized>")
add_compile_options(-fstack-protector-strong -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed LINKER:-z,relro,-z,now)

find_program(CCACHE ccache)
if(CCACHE)
  # With paths relative to the checkout, every clone and worktree shares one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  # Start-up code stays together, as GNU ld keeps it, and a command then touches far fewer pages.
  add_link_options(-fuse-ld=mold LINKER:-z,keep-text-section-prefix)
endif()

set(Protobuf_USE_STATIC_LIBS ON)
find_package(Protobuf REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(PostgreSQL 14 REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(absl REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Threads REQUIRED)
find_library(HWLOC hwloc REQUIRED)
find_library(PAM pam REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PMIX REQUIRED IMPORTED_TARGET pmix>=4.2)
