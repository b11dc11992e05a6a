add_subdirectory(sieve)
add_subdirectory(symbols)

add_library(wt_test_gpu STATIC producer/gpu.c)
target_link_libraries(wt_test_gpu PUBLIC wt_link)
add_executable(producer producer/main.c)
target_link_libraries(producer PRIVATE wt_test_gpu)
target_compile_definitions(wt_test_gpu PUBLIC WT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WT_BUILD_DIR="${PROJECT_BINARY_DIR}")

foreach(name drain failure supervisor)
    wt_add_test(${name} wt_collector wt_model wt_test_command)
    add_dependencies(test_collector_${name} producer)
endforeach()
wt_add_test(timeline wt_collector wt_model wt_test_command)
