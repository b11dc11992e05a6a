add_library(wt_diff STATIC
    diff.c
    diff_output.c
    expect.c
    expect_output.c
    launches.c
    log.c
    match.c
    outcome.c
    pair.c
    partings.c
    reference.c
    rows.c
    settings.c
    steps.c
    threads.c
)
target_link_libraries(wt_diff PUBLIC wt_explain wt_history PRIVATE m wt_query)
