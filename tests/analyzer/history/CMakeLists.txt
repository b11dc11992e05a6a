wt_add_test(address wt_test_command wt::jansson)
wt_add_test(timeline wt_test_command)
