add_library(wt_report STATIC
    json.c
    report.c
    text.c
)
target_link_libraries(wt_report PUBLIC wt_analysis PRIVATE wt::jansson)
