/* What the fuzz targets share. docs/development.md says how to run them. */
#ifndef WT_TESTS_FUZZ_FUZZ_H
#define WT_TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/reader.h"

/* A small trace with several launches, shared memory, values and findings. */
#define FUZZ_SAMPLE_TRACE (WT_SOURCE_DIR "/tests/format/version1.wtrace")

/* libFuzzer's interface. A target defines the first, and may define the second. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t most_bytes, unsigned dice);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size_bytes, size_t most_bytes);

/* A broken promise counts as a crash. */
#define fuzz_require(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* The path of a file in memory with this content, which the next call replaces. */
const char *fuzz_file(const void *data, size_t size_bytes);
/* Whether every chunk decodes. */
bool fuzz_decode_all(const wt_reader *reader);
/* A stream that discards what it is given. */
FILE *fuzz_sink(void);

#endif
