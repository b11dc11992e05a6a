add_library(wt_test_screen STATIC screen.c)
target_link_libraries(wt_test_screen PUBLIC wt_test_command)
target_compile_definitions(wt_test_screen PRIVATE
    WT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WT_BUILD_DIR="${PROJECT_BINARY_DIR}")

wt_add_test(filter wt_test_screen)
wt_add_test(keymap wt_tui)
wt_add_test(odd_traces wt_test_screen)
wt_add_test(random_keys wt_test_screen)
wt_add_test(terminal wt_test_screen)
wt_add_test(views wt_test_screen)

add_executable(browse_benchmark browse_benchmark.c)
target_link_libraries(browse_benchmark PRIVATE util wt_model wt_test_command)
target_compile_definitions(browse_benchmark PRIVATE WT_BUILD_DIR="${PROJECT_BINARY_DIR}")
