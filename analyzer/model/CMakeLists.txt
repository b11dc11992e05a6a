add_library(wt_model STATIC
    access.c
    buffer_index.c
    buffers.c
    bytes.c
    finding.c
    lifetimes.c
    occurrences.c
    omissions.c
    outline.c
    place.c
    progress.c
    provenance.c
    scan.c
    ranges.c
    selection.c
    signature.c
    sub_buffers.c
    threads.c
    times.c
    trace.c
    values.c
    words.c
)
target_link_libraries(wt_model PUBLIC wt_base wt_format)
