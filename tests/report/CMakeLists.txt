add_library(wt_test_report_scene STATIC scene.c)
target_link_libraries(wt_test_report_scene PUBLIC wt_test_command wt::jansson)

wt_add_test(baseline wt_test_report_scene)
wt_add_test(merging wt_test_report_scene)
wt_add_test(outputs wt_test_report_scene)
add_dependencies(test_report_outputs producer)
wt_add_test(thread_map wt_report)

# The formats are read back with the distribution's Python packages, which scripts/setup --tests installs.
add_executable(make_report_traces make_traces.c)
target_link_libraries(make_report_traces PRIVATE wt_test_report_scene)
find_program(WT_SYSTEM_PYTHON python3 HINTS /usr/bin)
foreach(name browser html json junit sarif)
    add_test(NAME report.${name} COMMAND ${WT_SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(report.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
        ENVIRONMENT "WARPTRACE=$<TARGET_FILE:warptrace>;MAKE_TRACES=$<TARGET_FILE:make_report_traces>")
endforeach()
