add_subdirectory(model)
add_subdirectory(predicate)
add_subdirectory(query)
add_subdirectory(explain)
add_subdirectory(rules)
add_subdirectory(checks)
add_subdirectory(order)
add_subdirectory(speed)
add_subdirectory(describe)
add_subdirectory(report)
add_subdirectory(history)
add_subdirectory(diff)
add_subdirectory(export)
add_subdirectory(inspect)

add_library(wt_analysis STATIC
    analysis.c
    coverage.c
    pools.c
    ranking.c
)
target_link_libraries(wt_analysis PUBLIC
    wt_checks
    wt_explain
    wt_model
    wt_rules
)
