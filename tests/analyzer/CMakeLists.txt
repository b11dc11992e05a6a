add_library(wt_test_analysis STATIC analyzed.c)
target_link_libraries(wt_test_analysis PUBLIC wt_analysis wt_test_support)

add_subdirectory(checks)
add_subdirectory(diff)
add_subdirectory(history)
add_subdirectory(predicate)
add_subdirectory(model)
wt_add_test(ranking wt_test_analysis)
