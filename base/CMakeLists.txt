add_library(wt_base STATIC
    array.c
    error.c
    map.c
    parse.c
    system.c
    text.c
)
target_link_libraries(wt_base PUBLIC Threads::Threads)
