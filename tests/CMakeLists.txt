find_package(GTest REQUIRED)
add_custom_target(tests)

berth_test(base berth_base)
