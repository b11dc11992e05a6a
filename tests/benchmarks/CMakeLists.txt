add_test(NAME benchmarks.verdicts COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/verdicts)
set_tests_properties(benchmarks.verdicts PROPERTIES ENVIRONMENT WARPTRACE=$<TARGET_FILE:warptrace>)
