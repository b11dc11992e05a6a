/* A small trace with every type of record and every form of event. version1.wtrace is this sample as the
 * first release wrote it, so neither may change. */
#ifndef WT_TESTS_FORMAT_SAMPLE_H
#define WT_TESTS_FORMAT_SAMPLE_H

#include "tests/format/fixtures.h"

enum { SAMPLE_CHUNKS = 8, SAMPLE_LAUNCHES = 2, SAMPLE_RUN_ID = 0x5a3b1e };

/* Returns the path of a new scratch file. */
const char *write_sample(void);
/* Chunks take turns among the launches. */
void make_sample_batch(wt_batch *batch, size_t chunk);
void assert_is_sample(const wt_reader *reader);

#endif
