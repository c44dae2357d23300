add_custom_target(tests)

berth_test(base berth_base)
berth_test(syntax berth_syntax)
berth_test(config berth_config)
berth_test(request berth_request)
berth_test(cli berth_cli)

berth_test(agent berth_agent)
berth_test(guard berth_guard)
berth_test(store berth_store)
berth_test(api berth_api)
berth_test(contain berth_contain)
berth_test(shepherd berth_shepherd)
berth_test(pmix berth_pmix)
berth_test(net berth_net)

add_library(fake_nvml SHARED EXCLUDE_FROM_ALL support/fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY fake-nvml)
berth_test(hardware berth_hardware berth_config)
target_compile_definitions(hardware_test PRIVATE BERTH_FAKE_NVML="$<TARGET_FILE:fake_nvml>")
add_dependencies(hardware_test fake_nvml)

add_library(test_support STATIC EXCLUDE_FROM_ALL support/test_cluster.cpp)
target_include_directories(test_support PUBLIC .)
target_compile_options(test_support PRIVATE -O0)
target_link_libraries(test_support PUBLIC berth_core berth_config berth_request berth_store GTest::gtest)
berth_test(core test_support)
berth_test(sched test_support)
berth_test(sim berth_sim)
berth_test(faults ${JEMALLOC} berth_core berth_agent berth_config berth_request berth_store)
# Its own code is much of the time that a seed takes.
target_compile_options(faults_test PRIVATE -O1)
add_subdirectory(fuzz)

foreach(folder syntax config request sim)
  berth_precompile(${folder}_test gmock/gmock.h)
endforeach()
foreach(folder cli store faults)
  berth_precompile(${folder}_test gmock/gmock.h api/convert.h)
endforeach()
foreach(folder core sched)
  berth_precompile(${folder}_test gmock/gmock.h support/test_cluster.h)
endforeach()

add_test(NAME hosts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/hosts/run ${PROJECT_BINARY_DIR})
set_tests_properties(hosts PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)

add_test(NAME portal COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/portal/run ${PROJECT_BINARY_DIR})
set_tests_properties(portal PROPERTIES SKIP_RETURN_CODE 77 PROCESSORS 2)

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/run ${PROJECT_BINARY_DIR})

foreach(subject completion manual sim status tutorial)
  add_test(NAME programs/${subject} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/programs/test_${subject}.py)
  set_tests_properties(programs/${subject} PROPERTIES ENVIRONMENT "BERTH_BUILD=${PROJECT_BINARY_DIR};PYTHONDONTWRITEBYTECODE=1")
endforeach()

# The transcripts of what the commands must print.
foreach(folder cases/core cases/steps cases/policy cases/more beyond contained)
  add_test(NAME conformance/${folder} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/conformance/run-or-skip ${folder}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/conformance)
  set_tests_properties(conformance/${folder} PROPERTIES ENVIRONMENT BERTH_BIN=${PROJECT_BINARY_DIR}/bin SKIP_RETURN_CODE 77)
endforeach()
