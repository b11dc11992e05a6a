add_library(wt_checks STATIC
    assert.c
    bad_access.c
    barrier_divergence.c
    check.c
    cuda_error.c
    freed_in_launch.c
    hang.c
    leak.c
    misaligned.c
    nan_inf.c
    oob_global.c
    oob_window.c
    race_global.c
    race_shared.c
    race_stream.c
    tally.c
    uninit.c
    uninit_global.c
    uninit_shared.c
    unwritten.c
    use_after_free.c
)
target_link_libraries(wt_checks PUBLIC wt_model)
