# The three kinds of target: a folder's library, a program, and a folder's tests.

# Makes the library berth_FOLDER from src/FOLDER. It may use only the libraries that follow.
function(berth_library folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(berth_${folder} STATIC ${sources})
  target_include_directories(berth_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(berth_${folder} PUBLIC ${ARGN})
endfunction()

# Makes bin/NAME from src/FOLDER/main.cpp and the libraries that follow.
function(berth_program name folder)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/src/${folder}/main.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endfunction()

# Makes FOLDER_test from tests/FOLDER and the libraries that follow. The target `tests` builds them all.
function(berth_test folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/*.cpp)
  add_executable(${folder}_test EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${folder}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${folder}_test PRIVATE BERTH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Optimising the tests themselves would triple the time to build them.
  target_compile_options(${folder}_test PRIVATE -O0)
  target_link_libraries(${folder}_test PRIVATE ${ARGN} GTest::gmock GTest::gmock_main)
  add_dependencies(tests ${folder}_test)
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1)
endfunction()
