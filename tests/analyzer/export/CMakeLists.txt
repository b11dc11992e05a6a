wt_add_test(perfetto wt_test_command wt::jansson)
wt_add_test(rows wt_test_command wt::jansson)
