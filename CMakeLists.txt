cmake_minimum_required(VERSION 3.25)
project(Berth VERSION 0.1 DESCRIPTION "A workload manager for shared HPC clusters" LANGUAGES CXX)

include(cmake/Toolchain.cmake)
include(cmake/Targets.cmake)

add_subdirectory(proto)
add_subdirectory(src)

enable_testing()
add_subdirectory(tests)
