add_library(wt_inspect STATIC
    calls.c
    counts.c
    matches.c
    picture.c
    provider.c
    region.c
    sides.c
    snapshot.c
    snapshot_scan.c
    standing.c
    walk.c
)
target_link_libraries(wt_inspect PUBLIC wt_history wt_model wt_predicate PRIVATE wt_checks)
