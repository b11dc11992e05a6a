add_library(wt_history STATIC
    action.c
    history.c
    host.c
    output.c
    target.c
    threads.c
)
target_link_libraries(wt_history PUBLIC wt_model wt_output wt_predicate)
