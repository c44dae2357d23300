cmake_minimum_required(VERSION 3.25)
project(Berth VERSION 0.1 DESCRIPTION "A workload manager for shared HPC clusters" LANGUAGES CXX)

include(cmake/Toolchain.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Targets.cmake)

# Each is a link to `berth`.
set(BERTH_COMMANDS sacct sacctmgr salloc sbatch sbcast scancel scontrol seff sinfo sprio squeue sreport srun sshare sstat
                   show_cluster show_job)
# The manual pages and the completion, which `berth env` finds from the programs' folder.
set(BERTH_SHARED ${PROJECT_BINARY_DIR}/share/berth)

add_subdirectory(proto)
add_subdirectory(src)
add_subdirectory(web)
add_subdirectory(packaging)

find_package(GTest QUIET)
if(TARGET GTest::gmock)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
