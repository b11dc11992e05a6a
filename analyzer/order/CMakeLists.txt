# Part of the checks: these use their framework, and the checks about synchronisation use these.
target_sources(wt_checks PRIVATE
    barriers.c
    blocks.c
    clock.c
    copies.c
    cycle.c
    first_look.c
    footprint.c
    gather.c
    host_order.c
    knowledge.c
    lanes.c
    log.c
    origin.c
    overlaps.c
    phrases.c
    race_report.c
    races.c
    replay.c
    scribe.c
    second_look.c
    shadow.c
    standstill.c
    usage.c
    verdict.c
    writers.c
)
