add_subdirectory(symbols)

# Both ends of the socket use these, so they are kept apart from libbfd.
add_library(wt_socket STATIC mailbox.c pulse.c shared_memory.c socket.c)

add_library(wt_collector STATIC
    drain/pile.c
    drain/drain.c
    drain/flights.c
    drain/gather.c
    drain/record.c
    drain/spares.c
    drain/thin.c
    drain/worker.c
    filter.c
    modules.c
    output.c
    recorder.c
    session.c
    sieve/digest.c
    sieve/edition.c
    sieve/entry.c
    sieve/hearing.c
    sieve/keeper.c
    sieve/reel.c
    sieve/shelf.c
    sieve/sieve.c
    sieve/spool.c
    supervisor.c
    system_memory.c
    timeline/call.c
    timeline/kernels.c
    timeline/timeline.c
)
target_link_libraries(wt_collector PUBLIC wt_format wt_symbols PRIVATE wt_socket)
