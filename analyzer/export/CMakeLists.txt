add_library(wt_export STATIC
    events.c
    host.c
    perfetto.c
    slices.c
    tables.c
)
target_link_libraries(wt_export PUBLIC wt_query PRIVATE m wt_describe wt_output)
