add_library(wt_test_scene STATIC scene.c)
target_link_libraries(wt_test_scene PUBLIC wt_explain wt_test_support)

wt_add_test(coordinates wt_test_scene)
wt_add_test(loaded wt_test_scene)
