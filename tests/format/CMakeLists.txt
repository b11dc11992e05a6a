add_library(wt_format_fixtures STATIC fixtures.c kernel_batch.c random_batch.c rewrite.c sample.c)
target_link_libraries(wt_format_fixtures PUBLIC wt_test_support wt::z)

wt_add_test(codec wt_format_fixtures)
wt_add_test(compatibility wt_format_fixtures)
wt_add_test(damage wt_format_fixtures)
wt_add_test(version2 wt_format_fixtures)
wt_add_test(writer wt_format_fixtures)

add_executable(codec_benchmark codec_benchmark.c)
target_link_libraries(codec_benchmark PRIVATE wt_format_fixtures)
