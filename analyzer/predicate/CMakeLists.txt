add_library(wt_predicate STATIC
    aggregate.c
    answerable.c
    arithmetic.c
    bind.c
    block.c
    bounds.c
    caret.c
    evaluate.c
    fields.c
    launch_names.c
    lexer.c
    names.c
    opcodes.c
    parser.c
    places.c
    predicate.c
    search.c
    search_threads.c
    value.c
)
target_link_libraries(wt_predicate PUBLIC wt_model PRIVATE m)
