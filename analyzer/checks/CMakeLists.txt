add_library(wt_checks STATIC
    assert.c
    bad_access.c
    check.c
    cuda_error.c
    freed_in_launch.c
    leak.c
    misaligned.c
    nan_inf.c
    oob_global.c
    oob_window.c
    tally.c
    uninit.c
    uninit_global.c
    uninit_shared.c
    unwritten.c
    use_after_free.c
)
target_link_libraries(wt_checks PUBLIC wt_model)
