add_library(wt_query STATIC
    event_rows.c
    events.c
    explanation.c
    group_set.c
    groups.c
    query.c
    ranges.c
    table.c
    threads.c
)
target_link_libraries(wt_query PUBLIC wt_predicate PRIVATE m wt_output)
