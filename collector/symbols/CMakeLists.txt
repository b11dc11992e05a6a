add_library(wt_symbols STATIC
    binutils.c
    cubin.c
    encoding.c
)
target_link_libraries(wt_symbols PUBLIC wt_format PRIVATE wt::bfd wt::z)
