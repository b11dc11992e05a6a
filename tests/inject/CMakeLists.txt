wt_add_test(channel wt_link)
wt_add_test(preload wt_link wt_test_command)
add_dependencies(test_inject_preload producer wt_preload)
