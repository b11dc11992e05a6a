add_library(wt_test_plain STATIC plain.c plain_read.c random_predicate.c)
target_link_libraries(wt_test_plain PUBLIC wt_predicate wt_test_support m)

wt_add_test(agreement wt_test_plain)
wt_add_test(language wt_predicate wt_test_support m)
wt_add_test(parser wt_predicate wt_test_support)
