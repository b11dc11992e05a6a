wt_add_test(main wt_test_command)
