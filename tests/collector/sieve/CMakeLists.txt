wt_add_test(digest wt_collector)
wt_add_test(spool wt_collector wt_test_command)
wt_add_test(partial wt_collector wt_analysis wt_diff wt_test_command)
target_sources(test_sieve_partial PRIVATE cut.c)
