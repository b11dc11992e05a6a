add_subdirectory(symbols)

add_executable(producer producer/gpu.c producer/main.c)
target_link_libraries(producer PRIVATE wt_link)
target_compile_definitions(producer PRIVATE WT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WT_BUILD_DIR="${PROJECT_BINARY_DIR}")

foreach(name drain failure supervisor)
    wt_add_test(${name} wt_collector wt_model wt_test_command)
    add_dependencies(test_collector_${name} producer)
endforeach()
