/* Prints the codec's size and speed on one core: for made-up kernels, or for the traces that are named. */
#include <stdio.h>
#include <time.h>

#include "base/system.h"
#include "tests/format/fixtures.h"
#include "tests/support/test.h"

enum { ROUNDS = 8 };

typedef struct {
    uint64_t records, bytes, write_ns, read_ns;
} totals;

static uint64_t processor_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * WT_SECOND_NS + (uint64_t)now.tv_nsec;
}

/* Adds the best of a few rounds, each through a file with zlib and all checks. */
static void measure(const wt_batch *batch, totals *sum)
{
    static wt_batch decoded;
    uint64_t write_ns = UINT64_MAX, read_ns = UINT64_MAX;
    const char *path;
    wt_writer *writer = open_test_writer(&path);
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint64_t start_ns = processor_ns();
        write_batch(writer, batch);
        uint64_t took_ns = processor_ns() - start_ns;
        write_ns = WT_MIN(write_ns, took_ns);
    }
    close_test_writer(writer);
    wt_reader *reader = open_test_reader(path);
    wt_decoder *decoder = wt_decoder_new();
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint64_t start_ns = processor_ns();
        assert_true(wt_reader_decode(reader, decoder, round, &decoded, NULL));
        uint64_t took_ns = processor_ns() - start_ns;
        read_ns = WT_MIN(read_ns, took_ns);
    }
    sum->records += batch->events.count;
    sum->bytes += wt_reader_contents(reader)->chunks[0].file_bytes;
    sum->write_ns += write_ns;
    sum->read_ns += read_ns;
    wt_decoder_free(decoder);
    wt_reader_close(reader);
    remove(path);
}

static void print_row(const char *name, const totals *sum)
{
    double records = (double)sum->records;
    printf("%14.4f %12.1f %12.1f  %s\n", (double)sum->bytes / records, records * 1e3 / (double)sum->write_ns,
           records * 1e3 / (double)sum->read_ns, name);
}

static void measure_trace(const char *path, wt_batch *batch)
{
    wt_reader *reader = open_test_reader(path);
    wt_decoder *decoder = wt_decoder_new();
    totals sum = {0};
    for (size_t chunk = 0; chunk < wt_reader_contents(reader)->chunk_count; chunk++) {
        assert_true(wt_reader_decode(reader, decoder, chunk, batch, NULL));
        batch->launch = 0;
        for (size_t i = 0; i < batch->sites.count; i++)
            batch->sites.items[i].function = 0;
        measure(batch, &sum);
    }
    print_row(path, &sum);
    wt_decoder_free(decoder);
    wt_reader_close(reader);
}

int main(int argc, char **argv)
{
    wt_batch batch = {0};
    puts("bytes a record  M written/s     M read/s");
    for (int i = 1; i < argc; i++)
        measure_trace(argv[i], &batch);
    for (test_kernel kernel = 0; argc == 1 && kernel < KERNEL_COUNT; kernel++)
        for (unsigned largest_gap = 1; largest_gap <= 8; largest_gap *= 8) {
            totals sum = {0};
            char name[64];
            make_kernel_batch(&batch, kernel, largest_gap);
            measure(&batch, &sum);
            snprintf(name, sizeof name, "%s%s", kernel_names[kernel],
                     largest_gap > 1 ? ", blocks 1 to 8 apart" : "");
            print_row(name, &sum);
        }
    wt_batch_free(&batch);
    return 0;
}
