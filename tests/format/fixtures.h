/* What the format's tests share: batches, made at random or like real kernels', and files of them. */
#ifndef WT_TESTS_FORMAT_FIXTURES_H
#define WT_TESTS_FORMAT_FIXTURES_H

#include "format/reader.h"
#include "format/writer.h"

/* A writer of a new scratch file with function 0 and launch 0, which has the largest grid and block. */
wt_writer *open_test_writer(const char **path);
wt_host_event largest_launch(uint64_t number);
void write_batch(wt_writer *writer, const wt_batch *batch);
void close_test_writer(wt_writer *writer);

wt_reader *open_test_reader(const char *path);
void assert_same_batch(const wt_batch *actual, const wt_batch *expected);
/* Decodes the chunk and compares. */
void assert_chunk_holds(const wt_reader *reader, size_t chunk, const wt_batch *expected);

/* Replaces the batch with events of every form: echoes of earlier ones with changes, and wild ones. The
 * frozen trace holds some of these, so what a seed gives must stay as it is. */
void make_random_batch(wt_batch *batch, uint64_t seed, uint32_t event_count);
/* The same, where most events with values are sparse. */
void make_sparse_batch(wt_batch *batch, uint64_t seed, uint32_t event_count);

typedef enum { SAXPY, MATMUL, STENCIL, REDUCE, GATHER, KERNEL_COUNT } test_kernel;
extern const char *const kernel_names[KERNEL_COUNT];

/* Replaces the batch with as many whole blocks as fit, 1 to `largest_gap` apart, on SMs picked at random. */
void make_kernel_batch(wt_batch *batch, test_kernel kernel, unsigned largest_gap);

#endif
