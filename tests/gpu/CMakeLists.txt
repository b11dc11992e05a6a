foreach(name counts examples failures filters frameworks processes recipes recorder timeline triggers)
    add_test(NAME gpu.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name} $<TARGET_FILE:test_examples_traces>)
    set_tests_properties(gpu.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1800 RUN_SERIAL ON
        ENVIRONMENT "WARPTRACE=$<TARGET_FILE:warptrace>;WARPTRACE_BUILD_DIR=${PROJECT_BINARY_DIR}")
endforeach()
