add_library(wt_explain STATIC
    constants.c
    explain.c
    feature_table.c
    features.c
    findings.c
    fit.c
    formula.c
    learn.c
    loads.c
    period.c
    sample.c
    splits.c
    symbols.c
)
target_link_libraries(wt_explain PUBLIC wt_predicate PRIVATE m)
