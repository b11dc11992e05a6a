#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/format/sample.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

static wt_batch batch;
static wt_error error;

#define assert_refused(call, part)                                                                           \
    do {                                                                                                     \
        assert_false(call);                                                                                  \
        assert_contains(error.message, part);                                                                \
    } while (0)

TEST(all_that_is_written_is_read_back)
{
    const char *path = write_sample();
    wt_reader *readers[] = {wt_reader_open(path, NULL), wt_reader_open_by_index(path, NULL)};
    for (size_t i = 0; i < WT_COUNT(readers); i++) {
        assert_non_null(readers[i]);
        assert_null(wt_reader_contents(readers[i])->damage);
        assert_is_sample(readers[i]);
        wt_reader_close(readers[i]);
    }
    int fd = open(path, O_RDONLY);
    assert_int_equal(wt_trace_run_id(fd), SAMPLE_RUN_ID);
    close(fd);
}

TEST(a_flush_makes_records_readable_while_the_writer_lives)
{
    const char *path;
    wt_writer *writer = open_test_writer(&path);
    assert_true(wt_writer_flush(writer, NULL));
    wt_reader *reader = open_test_reader(path);
    assert_int_equal(wt_reader_contents(reader)->host_event_count, 1);
    assert_contains(wt_reader_contents(reader)->damage, "cut off at byte");
    assert_true(wt_writer_close(writer, NULL, NULL));
    wt_reader_close(reader);
}

TEST(a_bad_record_is_refused_and_harms_nothing)
{
    const char *path;
    wt_writer *writer = open_test_writer(&path);
    wt_host_event launch = largest_launch(2);
    assert_refused(wt_writer_add_host_event(writer, &launch, &error), "launch 2 comes where 1 is due");
    launch = largest_launch(1);
    launch.launch.function = 1;
    assert_refused(wt_writer_add_host_event(writer, &launch, &error),
                   "function 1 is used before it is defined");
    for (size_t i = 0; i < 3; i++) {
        wt_host_event shapes[] = {largest_launch(1), largest_launch(1), largest_launch(1), largest_launch(1)};
        shapes[0].launch.grid[i]++;
        shapes[1].launch.block[i]++;
        shapes[2].launch.block[i] = 0;
        shapes[3].launch.cluster[i] = 1;
        for (size_t j = 0; j < WT_COUNT(shapes); j++)
            assert_refused(wt_writer_add_host_event(writer, &shapes[j], &error), "CUDA does not allow");
    }
    wt_host_event end = {WT_HOST_LAUNCH_END, .launch_end = {.number = 1}};
    assert_refused(wt_writer_add_host_event(writer, &end, &error), "launch 1 is used before");
    assert_refused(wt_writer_add_source(writer, &(wt_source){.id = 1}, &error),
                   "source 1 comes where 0 is due");
    assert_refused(wt_writer_add_stack(writer, &(wt_stack){0}, &error), "stack 0 is out of range");
    assert_true(wt_writer_add_source(writer, &(wt_source){0}, NULL));
    wt_code looped = {.locations = &(wt_location){.inlined_at = 0}, .location_count = 1};
    assert_refused(wt_writer_add_code(writer, &looped, &error), "location 0 is used before");
    close_test_writer(writer);

    wt_reader *reader = open_test_reader(path);
    assert_null(wt_reader_contents(reader)->damage);
    assert_int_equal(wt_reader_contents(reader)->host_event_count, 1);
    assert_string_equal(wt_reader_contents(reader)->sources[0].path, "");
    wt_reader_close(reader);
}

TEST(a_bad_batch_is_refused)
{
    const char *path;
    wt_writer *writer = open_test_writer(&path);
    wt_encoder *encoder = wt_encoder_new();
    wt_host_event small = {WT_HOST_LAUNCH, .launch = {.number = 1, .grid = {4, 1, 1}, .block = {40, 1, 1}}};
    assert_true(wt_writer_add_host_event(writer, &small, NULL));
    static const char *const causes[] = {"block 4 is not in the grid",
                                         "not in the block",
                                         "not in the block",
                                         "no lanes",
                                         "bad site",
                                         "bad addresses or values",
                                         "bad addresses or values",
                                         "do not tile",
                                         "function 1 is used before",
                                         "launch 2 is used before"};
    for (size_t flaw = 0; flaw <= WT_COUNT(causes); flaw++) {
        wt_site site = {.function = flaw == 8, .size_bytes = 4};
        wt_run run = {.block = flaw == 0 ? 4 : 3, .event_count = flaw == 7 ? 0 : 1};
        wt_event event = {.site = flaw == 4,
                          .mask = flaw == 1   ? 0x100
                                  : flaw == 3 ? 0
                                              : 0xff,
                          .repeat = 1,
                          .list = flaw == 5 ? 0 : WT_NONE,
                          .values = flaw == 6 ? 0 : WT_NONE,
                          .warp = flaw == 2 ? 2 : 1};
        wt_batch one = {.launch = flaw == 9 ? 2 : 1,
                        .sites = {&site, 1, 1},
                        .runs = {&run, 1, 1},
                        .events = {&event, 1, 1}};
        bool written = wt_writer_add_batch(writer, encoder, &one, &error);
        assert_int_equal(written, flaw == WT_COUNT(causes));
        if (!written) assert_contains(error.message, causes[flaw]);
    }
    wt_encoder_free(encoder);
    close_test_writer(writer);
}

TEST(after_a_failed_write_the_file_keeps_its_whole_chunks)
{
    const char *path;
    wt_writer *writer = open_test_writer(&path);
    wt_encoder *encoder = wt_encoder_new();
    make_random_batch(&batch, 1, 200);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, before.rlim_max}), 0);
    size_t written = 0;
    while (wt_writer_add_batch(writer, encoder, &batch, &error))
        written++;
    setrlimit(RLIMIT_FSIZE, &before);
    const char *message = format_text("cannot write %s: File too large", path);
    assert_string_equal(error.message, message);
    assert_refused(wt_writer_add_source(writer, &(wt_source){0}, &error), message);
    assert_refused(wt_writer_close(writer, &(wt_ending){0}, &error), message);
    wt_encoder_free(encoder);

    wt_reader *reader = open_test_reader(path);
    assert_int_equal(wt_reader_contents(reader)->chunk_count, written);
    assert_chunk_holds(reader, written - 1, &batch);
    wt_reader_close(reader);
}

TEST(a_full_disk_is_noticed_at_once)
{
    assert_refused(wt_writer_open(open("/dev/full", O_WRONLY), "out", &(wt_process){0}, &error),
                   "cannot write out: No space left on device");
}

enum { THREADS = 4, ROUNDS = 50 };

static void *write_some(void *writer)
{
    wt_encoder *encoder = wt_encoder_new();
    bool good = true;
    for (unsigned round = 0; round < ROUNDS; round++)
        good = good &&
               wt_writer_add_host_event(writer, &(wt_host_event){.kind = WT_HOST_CONTEXT_SYNCED}, NULL) &&
               wt_writer_add_batch(writer, encoder, &batch, NULL);
    wt_encoder_free(encoder);
    return good ? writer : NULL;
}

TEST(threads_share_a_writer)
{
    const char *path;
    wt_writer *writer = open_test_writer(&path);
    make_random_batch(&batch, 2, 100);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, write_some, writer), 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    close_test_writer(writer);
    wt_reader *reader = open_test_reader(path);
    assert_int_equal(wt_reader_contents(reader)->host_event_count, 1 + THREADS * ROUNDS);
    for (size_t chunk = 0; chunk < THREADS * ROUNDS; chunk++)
        assert_chunk_holds(reader, chunk, &batch);
    wt_reader_close(reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_that_is_written_is_read_back),
        cmocka_unit_test(a_flush_makes_records_readable_while_the_writer_lives),
        cmocka_unit_test(a_bad_record_is_refused_and_harms_nothing),
        cmocka_unit_test(a_bad_batch_is_refused),
        cmocka_unit_test(after_a_failed_write_the_file_keeps_its_whole_chunks),
        cmocka_unit_test(a_full_disk_is_noticed_at_once),
        cmocka_unit_test(threads_share_a_writer),
    };
    return cmocka_run_group_tests_name("format.writer", tests, NULL, NULL);
}
