# One library per folder. A folder may use only what its line names, and what those use.

berth_library(base)
target_compile_definitions(berth_base PUBLIC BERTH_VERSION="${PROJECT_VERSION}")
berth_library(syntax berth_base)
berth_library(model berth_syntax)
berth_library(api berth_model berth_proto)

berth_library(sched berth_model absl::btree absl::inlined_vector)
# Its loops over timelines and sets of nodes are worth vectorising.
target_compile_options(berth_sched PRIVATE $<$<CONFIG:Release>:-O3>)
berth_library(core berth_sched berth_api)

berth_library(contain berth_model)
berth_library(config berth_model)
berth_library(request berth_model)
berth_library(cli berth_request berth_config berth_contain berth_api)

berth_library(trust berth_base OpenSSL::Crypto)
berth_library(hardware berth_api ${HWLOC} ${CMAKE_DL_LIBS})
berth_library(store berth_api berth_trust SQLite::SQLite3 PostgreSQL::PostgreSQL)
berth_library(net berth_api berth_trust OpenSSL::SSL Boost::headers Threads::Threads)
target_link_libraries(berth_net PRIVATE spdlog::spdlog)
berth_library(controller berth_core berth_config berth_store berth_net berth_hardware)
berth_library(guard berth_model)
berth_library(agent berth_net berth_contain berth_hardware berth_guard)
berth_library(shepherd berth_api berth_contain)
berth_library(pmix berth_api PkgConfig::PMIX Threads::Threads)
berth_library(portal berth_net nlohmann_json::nlohmann_json ${PAM})
berth_library(webapi berth_cli nlohmann_json::nlohmann_json)
berth_library(sim berth_core berth_cli ZLIB::ZLIB nlohmann_json::nlohmann_json)

if(BERTH_SANITIZE MATCHES fuzzer)
  # It calls a library whose header it lacks, and so by types of its own.
  set_source_files_properties(hardware/nvml.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=function)
  # Tracing each comparison in the search for a misspelt word would take most of a fuzzer's time.
  set_source_files_properties(base/text.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp)
endif()

berth_precompile(berth_syntax base/result.h base/time.h)
berth_precompile(berth_sched sched/planner.h)
berth_precompile(berth_core core/state.h)
berth_precompile(berth_cli cli/queries.h)
foreach(folder model config request guard sim)
  berth_precompile(berth_${folder} model/job.h model/site.h)
endforeach()
foreach(folder api store controller agent shepherd portal webapi)
  berth_precompile(berth_${folder} api/convert.h proto/agent.pb.h)
endforeach()

# Among a million jobs, glibc's allocator takes a third of the time.
berth_program(berthd daemon ${JEMALLOC} berth_controller berth_agent)
# A shepherd forks for every job, and each mapping that it has makes a fork slower.
berth_program(berth-shepherd shepherd berth_shepherd ${STATIC})
berth_program(berth-pmix pmix berth_pmix)
berth_program(berth-portal portal berth_portal)
berth_program(berth-sim sim ${JEMALLOC} berth_sim)
# One runs for each request.
berth_program(berth-api webapi berth_webapi ${STATIC})
configure_file(apps/berth-app ${PROJECT_BINARY_DIR}/bin/berth-app COPYONLY)

# It finds berthd beside itself.
add_library(pam_berth MODULE pam/pam_berth.cpp)
target_include_directories(pam_berth PRIVATE .)
# sshd, which loads it, has no sanitizer's run time.
target_compile_options(pam_berth PRIVATE -fno-sanitize=all)
target_link_options(pam_berth PRIVATE -fno-sanitize=all)
target_link_libraries(pam_berth PRIVATE ${PAM} ${CMAKE_DL_LIBS})
set_target_properties(pam_berth PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A command lives for under a millisecond, and loading even libc would add half as much again.
# So it must not call getpwnam or its relatives: see cli/names.h.
berth_program(berth cli berth_cli ${STATIC})
foreach(command ${BERTH_COMMANDS})
  add_custom_command(TARGET berth POST_BUILD COMMAND ln -sf berth $<TARGET_FILE_DIR:berth>/${command})
endforeach()
add_custom_command(TARGET berth POST_BUILD
                   COMMAND rm -rf ${BERTH_SHARED}/man
                   COMMAND mkdir -p ${BERTH_SHARED}/man/man1
                   COMMAND berth --write-manual ${BERTH_SHARED}/man/man1)
