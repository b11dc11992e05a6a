wt_add_test(containers wt_base)
