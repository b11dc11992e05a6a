wt_add_test(main wt_test_command)
wt_add_test(reading wt_test_command wt::jansson)
wt_add_test(damage wt_test_command wt::z)
wt_add_test(report wt_test_command wt::jansson)
wt_add_test(query wt_test_command wt::jansson)
wt_add_test(explain wt_test_command wt::jansson)
wt_add_test(rules wt_test_command wt_rules wt::jansson)

add_library(fake_driver MODULE fake_driver.c)
wt_add_test(doctor wt_test_command)
add_dependencies(test_cli_doctor fake_driver)
target_compile_definitions(test_cli_doctor PRIVATE FAKE_DRIVER="$<TARGET_FILE:fake_driver>")

wt_add_test(record wt_test_command)
add_dependencies(test_cli_record producer)

wt_add_test(progress wt_test_support wt_model wt_symbols)
target_sources(test_cli_progress PRIVATE ${PROJECT_SOURCE_DIR}/cli/progress.c)
