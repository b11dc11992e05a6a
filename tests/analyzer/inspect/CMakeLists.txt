wt_add_test(picture wt_inspect wt_test_support)
wt_add_test(snapshot wt_inspect wt_test_support)
wt_add_test(summaries wt_inspect wt_test_analysis)
wt_add_test(walk wt_inspect wt_test_support)
