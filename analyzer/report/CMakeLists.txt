add_library(wt_output STATIC
    json_values.c
    printer.c
)
target_link_libraries(wt_output PUBLIC wt_json wt_model)

# The page's style sheet, as a C string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/style.css)
file(READ html/style.css style HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" style "${style}")
configure_file(html/style.c.in style.c @ONLY)

add_library(wt_report STATIC
    baseline_compare.c
    baseline_load.c
    cases.c
    html/code.c
    html/finding.c
    html/page.c
    html/threads.c
    json.c
    junit.c
    kind_help.c
    markup.c
    phrases.c
    report.c
    repository.c
    sarif.c
    text.c
    text_entry.c
    thread_map.c
    verdict.c
    ${CMAKE_CURRENT_BINARY_DIR}/style.c
)
target_link_libraries(wt_report PUBLIC wt_analysis wt_json PRIVATE wt_output)
install(FILES report.schema.json DESTINATION share/warptrace)
