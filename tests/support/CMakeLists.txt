add_library(wt_test_support STATIC
    builder.c
    builder_events.c
    run.c
)
target_link_libraries(wt_test_support PUBLIC wt_format ${CMOCKA_LIBRARY})
target_compile_definitions(wt_test_support PRIVATE WT_BUILD_DIR="${PROJECT_BINARY_DIR}")

# What a test links in order to run the command: the same, and a freshly built warptrace.
add_library(wt_test_command INTERFACE)
target_link_libraries(wt_test_command INTERFACE wt_test_support)
add_dependencies(wt_test_command warptrace)

wt_add_test(builder wt_test_support)
