add_library(wt_rules STATIC
    check.c
    ignore.c
    load.c
    scope.c
)
target_link_libraries(wt_rules PUBLIC wt_predicate)
