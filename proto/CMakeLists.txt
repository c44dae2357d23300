file(GLOB definitions CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} *.proto)
add_library(berth_proto STATIC)
foreach(definition ${definitions})
  string(REPLACE .proto .pb stem ${PROJECT_BINARY_DIR}/${definition})
  add_custom_command(
    OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out ${PROJECT_BINARY_DIR} ${definition}
    DEPENDS ${PROJECT_SOURCE_DIR}/${definition})
  target_sources(berth_proto PRIVATE ${stem}.cc)
endforeach()
target_include_directories(berth_proto SYSTEM PUBLIC ${PROJECT_BINARY_DIR})
target_compile_definitions(berth_proto PUBLIC NDEBUG)
target_link_libraries(berth_proto PUBLIC protobuf::libprotobuf-lite)
