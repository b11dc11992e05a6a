wt_add_test(traces wt_test_command wt::jansson)
