add_subdirectory(symbols)

# Both ends of the socket use it, so it is kept apart from libbfd.
add_library(wt_socket STATIC pulse.c socket.c)

add_library(wt_collector STATIC
    drain/pile.c
    drain/drain.c
    drain/flights.c
    drain/gather.c
    drain/record.c
    drain/worker.c
    modules.c
    output.c
    paths.c
    recorder.c
    session.c
    supervisor.c
    system_memory.c
)
target_link_libraries(wt_collector PUBLIC wt_format wt_symbols PRIVATE wt_socket)
