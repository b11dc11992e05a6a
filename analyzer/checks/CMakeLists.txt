add_library(wt_checks STATIC
    bad_access.c
    check.c
    cuda_error.c
    misaligned.c
    oob_global.c
    oob_window.c
    tally.c
    use_after_free.c
)
target_link_libraries(wt_checks PUBLIC wt_model)
