add_library(wt_format STATIC
    batch.c
)
target_link_libraries(wt_format PUBLIC wt_base PRIVATE wt::z)
