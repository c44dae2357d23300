find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(state_machine_bench EXCLUDE_FROM_ALL fair_share.cpp state_machine.cpp)
  target_link_libraries(state_machine_bench PRIVATE ${JEMALLOC} berth_core berth_config berth_request benchmark::benchmark_main)
  add_dependencies(tests state_machine_bench)
endif()

add_executable(load_bench EXCLUDE_FROM_ALL load/agent.cpp load/main.cpp load/rig.cpp load/site.cpp)
# Not -I, or <compare> would be the script of that name.
target_compile_options(load_bench PRIVATE -iquote ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(load_bench PRIVATE berth_agent berth_controller)
add_dependencies(load_bench berth berthd)
add_dependencies(tests load_bench)
