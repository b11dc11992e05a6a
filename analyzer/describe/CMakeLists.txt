add_library(wt_describe STATIC
    dump.c
    dump_host.c
    dump_symbols.c
    dump_warps.c
    overview.c
    overview_json.c
    overview_text.c
    timing.c
    timing_text.c
)
target_link_libraries(wt_describe PUBLIC wt_json wt_model PRIVATE wt_output)
