wt_add_test(main wt_test_command)
wt_add_test(reading wt_test_command wt::jansson)
wt_add_test(report wt_test_command wt::jansson)
