/* Seeded random predicates, of every operator and name. */
#ifndef WT_TESTS_ANALYZER_PREDICATE_RANDOM_PREDICATE_H
#define WT_TESTS_ANALYZER_PREDICATE_RANDOM_PREDICATE_H

#include "tests/analyzer/predicate/plain.h"

/* The caller frees it. Some constants come from `threads`, so that comparisons go both ways. */
char *random_predicate(uint64_t *seed, const plain_threads *threads, wt_values_mode values);

#endif
