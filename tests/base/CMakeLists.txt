wt_add_test(containers wt_base)
wt_add_test(parse wt_base)
wt_add_test(text wt_test_support)
