/* The predicate language evaluated the plain way, straight from docs/predicates.md: one thread, one event and
 * one element at a time, with nothing folded, moved or skipped. */
#ifndef WT_TESTS_ANALYZER_PREDICATE_PLAIN_H
#define WT_TESTS_ANALYZER_PREDICATE_PLAIN_H

#include "analyzer/model/threads.h"
#include "analyzer/predicate/syntax.h"

typedef struct {
    wt_site site;
    uint64_t address, buffer, epoch;
    uint32_t repeat, active, line;
    const char *file;
    char opcode[64];
    bool has_buffer, oob, nan, inf, has_value;
    uint8_t value[WT_MAX_VALUE_BYTES];
} plain_event;

typedef struct {
    const wt_launch *launch;
    wt_thread id;
    bool seen, exited, has_sm;
    uint64_t sm, epoch;
    WT_ARRAY(plain_event) events;
} plain_thread;

typedef WT_ARRAY(plain_thread) plain_threads;

/* Every thread of these blocks of a launch, by block in this order. */
plain_threads plain_read(const wt_trace *trace, const wt_launch *launch, const uint64_t *blocks,
                         size_t block_count);
void plain_free(plain_threads *threads);

/* `negated` is as in wt_search. */
bool plain_matches(const wt_predicate *predicate, bool negated, const plain_thread *thread);
/* With repeats. */
uint64_t plain_matching_events(const wt_predicate *predicate, bool negated, const plain_thread *thread);

#endif
