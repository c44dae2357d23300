set(descriptors ${CMAKE_CURRENT_BINARY_DIR}/story.descriptors)
file(GLOB definitions ${PROJECT_SOURCE_DIR}/proto/*.proto)
add_custom_command(
  OUTPUT ${descriptors}
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --include_imports -o ${descriptors} tests/fuzz/story.proto
  DEPENDS story.proto ${definitions})

add_library(fuzz_targets STATIC EXCLUDE_FROM_ALL commands.cpp files.cpp languages.cpp requests.cpp story.cpp targets.cpp
            ${descriptors})
target_compile_definitions(fuzz_targets PRIVATE BERTH_STORY_DESCRIPTORS="${descriptors}")
target_compile_options(fuzz_targets PRIVATE -O0)
target_link_libraries(fuzz_targets PUBLIC test_support berth_sim berth_shepherd berth_portal protobuf::libprotobuf)

add_executable(fuzz_test EXCLUDE_FROM_ALL extremes.cpp inputs_test.cpp)
target_compile_definitions(fuzz_test PRIVATE BERTH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(fuzz_test PRIVATE -O0)
target_link_libraries(fuzz_test PRIVATE fuzz_targets GTest::gtest_main)
add_dependencies(tests fuzz_test)
add_test(NAME fuzz COMMAND fuzz_test --gtest_brief=1)

# Every build compiles it, for the linters.
add_library(fuzz_driver OBJECT EXCLUDE_FROM_ALL fuzzer.cpp mutation.cpp)
target_link_libraries(fuzz_driver PUBLIC fuzz_targets)
add_dependencies(tests fuzz_driver)
if(BERTH_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer EXCLUDE_FROM_ALL)
  target_link_libraries(fuzzer PRIVATE fuzz_driver)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
