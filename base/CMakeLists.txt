add_library(wt_base STATIC
    array.c
    error.c
    map.c
    parse.c
    paths.c
    system.c
    text.c
)
target_link_libraries(wt_base PUBLIC Threads::Threads)

# Apart, so that what goes into the user's process needs no jansson.
add_library(wt_json STATIC json.c)
target_link_libraries(wt_json PUBLIC wt_base wt::jansson)
