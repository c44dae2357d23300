add_custom_target(tests)

berth_test(base berth_base)
berth_test(syntax berth_syntax)
berth_test(config berth_config)
berth_test(request berth_request)
berth_test(cli berth_cli)

berth_test(agent berth_agent)
berth_test(store berth_store)
berth_test(api berth_api)
berth_test(contain berth_contain)
berth_test(shepherd berth_shepherd)
berth_test(pmix berth_pmix)

add_library(test_support STATIC EXCLUDE_FROM_ALL support/test_cluster.cpp)
target_include_directories(test_support PUBLIC .)
target_compile_options(test_support PRIVATE -O0)
target_link_libraries(test_support PUBLIC berth_core berth_config berth_request berth_store GTest::gtest)
berth_test(core test_support)
berth_test(sched test_support)

add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/run ${PROJECT_BINARY_DIR})

# The transcripts of the commands that Berth has so far.
foreach(folder cases/core cases/more beyond)
  add_test(NAME conformance/${folder} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/conformance/run-or-skip ${folder}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/conformance)
  set_tests_properties(conformance/${folder} PROPERTIES ENVIRONMENT BERTH_BIN=${PROJECT_BINARY_DIR}/bin SKIP_RETURN_CODE 77)
endforeach()
