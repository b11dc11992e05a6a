add_library(wt_test_runs STATIC runs.c)
target_link_libraries(wt_test_runs PUBLIC wt_test_command)

wt_add_test(builds wt_test_runs)
wt_add_test(expect wt_test_command wt::jansson)
wt_add_test(parting wt_test_runs wt::jansson)
wt_add_test(random_runs wt_test_support wt_diff)
wt_add_test(recorded wt_test_command)
wt_add_test(scheduling wt_test_runs)
