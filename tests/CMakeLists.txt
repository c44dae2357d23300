find_package(GTest REQUIRED)
add_custom_target(tests)

berth_test(base berth_base)
berth_test(syntax berth_syntax)
berth_test(config berth_config)
berth_test(request berth_request)
