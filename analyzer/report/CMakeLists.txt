add_library(wt_output STATIC
    json_values.c
    printer.c
)
target_link_libraries(wt_output PUBLIC wt_json wt_model)

add_library(wt_report STATIC
    json.c
    report.c
    text.c
)
target_link_libraries(wt_report PUBLIC wt_analysis PRIVATE wt_output)
