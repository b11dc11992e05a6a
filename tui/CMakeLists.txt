add_library(wt_tui STATIC
    answers.c
    browse.c
    checking.c
    course.c
    filter.c
    frame.c
    keymap.c
    list.c
    opening.c
    paint.c
    prompt.c
    terminal.c
    work.c
    views/findings.c
    views/help.c
    views/launches.c
    views/launches_detail.c
    views/map.c
    views/map_paint.c
    views/memory.c
    views/memory_paint.c
    views/race.c
    views/source.c
    views/syntax.c
    views/timeline.c
    views/warps.c
)
target_compile_definitions(wt_tui PRIVATE NCURSES_WIDECHAR=1)
target_link_libraries(wt_tui PUBLIC wt_analysis PRIVATE wt_describe wt_inspect wt_output wt_query wt::ncursesw wt::tinfo)
