/* Memory at a step, and the write that a load saw. */
#include "analyzer/inspect/provider.h"
#include "tests/analyzer/model/opened.h"

typedef struct {
    trace_builder *t;
    uint64_t data;
    uint32_t kernel;
    wt_site load, store;
} scene;

enum { DATA_BYTES = 256 };

static scene begin(wt_space space)
{
    scene s = {.t = trace_begin(.chunk_events = 4, .strands = 3, .values = WT_VALUES_ALL)};
    s.data = trace_allocate(s.t, DATA_BYTES);
    s.kernel = trace_function(s.t, "pass(int*)", PARAMETERS(8), .static_shared_bytes = 64);
    s.load = trace_site(s.t, s.kernel, .kind = WT_LOAD, .space = space, .line = 7);
    s.store = trace_site(s.t, s.kernel, .kind = WT_STORE, .space = space, .line = 9);
    return s;
}

static wt_viewpoint viewpoint_of(const wt_walk *walk, size_t step)
{
    const wt_walk_request *request = &walk->request;
    return (wt_viewpoint){request->trace,
                          request->launch->position,
                          request->launch,
                          {request->block, request->warp * WT_WARP_LANES},
                          walk->steps.items[step]->moment};
}

/* Ends the trace, and checks the words for what the last load of block 0, thread 0 saw. */
static void assert_last_load_saw(scene *s, const char *expected)
{
    wt_trace *trace = open_built(s->t);
    wt_walk walk;
    assert_true(wt_walk_read(
        &walk, &(wt_walk_request){trace, &trace->launches[trace->launch_count - 1], .lanes = 1}, NULL));
    size_t step = walk.steps.count - 1;
    while (walk.steps.items[step]->site.kind != WT_LOAD)
        step--;
    wt_viewpoint from = viewpoint_of(&walk, step);
    wt_action load = wt_walk_action(walk.steps.items[step], 0);
    wt_provider provider;
    assert_true(wt_provider_find(&from, &load, &provider, NULL));
    assert_string_equal(wt_last_write_label(trace, &provider.byte).text, expected);
    wt_walk_free(&walk);
    wt_trace_close(trace);
}

static void load_in_a_new_launch(scene *s, uint64_t address)
{
    trace_launch(s->t, s->kernel, ARGUMENTS(s->data));
    trace_event(s->t, s->load, .mask = 1, .address = address);
}

static scene begin_with_a_store(void)
{
    scene s = begin(WT_GLOBAL);
    trace_launch(s.t, s.kernel, .grid = {3}, ARGUMENTS(s.data));
    trace_event(s.t, s.store, .block = 2, .address = s.data);
    return s;
}

#define THE_STORE "stored by block 2, thread 5 of launch 0 (pass) at kernel.cu:9"

TEST(a_load_sees_the_latest_write_across_launches_and_device_copies)
{
    scene s = begin_with_a_store();
    uint64_t copy = trace_allocate(s.t, DATA_BYTES);
    trace_host(s.t, WT_HOST_COPY,
               .copy = {copy, s.data + 16, 64, 1, 1, .direction = WT_COPY_DEVICE_TO_DEVICE});
    trace_memset(s.t, s.data, 0, DATA_BYTES);
    load_in_a_new_launch(&s, copy + 4);
    trace_event(s.t, s.store, .address = copy);
    assert_last_load_saw(&s, THE_STORE);

    s = begin_with_a_store();
    trace_upload(s.t, s.data + 20, 4);
    load_in_a_new_launch(&s, s.data + 20);
    assert_last_load_saw(&s, "written by a copy of 4 bytes from the host");

    s = begin_with_a_store();
    trace_free(s.t, s.data);
    trace_allocate(s.t, DATA_BYTES, .address = s.data);
    load_in_a_new_launch(&s, s.data + 20);
    assert_last_load_saw(&s, "no earlier write was recorded since it was allocated");
}

TEST(work_that_was_not_recorded_is_a_doubt)
{
    scene s = begin_with_a_store();
    trace_launch(s.t, s.kernel, .flags = WT_LAUNCH_UNRECORDED);
    load_in_a_new_launch(&s, s.data + 20);
    assert_last_load_saw(&s, THE_STORE "; launch 1 may have written it unseen");

    s = begin_with_a_store();
    trace_launch(s.t, s.kernel, .grid = {9}, .end_block = 1, .bare = true);
    load_in_a_new_launch(&s, s.data + 20);
    assert_last_load_saw(&s, THE_STORE "; launch 1 may have written it unseen");

    s = begin_with_a_store();
    trace_host(s.t, WT_HOST_GAP, .flags = WT_GAP_OMITTED);
    load_in_a_new_launch(&s, s.data + 20);
    assert_last_load_saw(&s, THE_STORE "; work that the trace leaves out may have written it since");
}

TEST(another_blocks_write_counts_by_the_clock_or_by_its_value)
{
    scene s = begin(WT_GLOBAL);
    trace_launch(s.t, s.kernel, .grid = {3}, ARGUMENTS(s.data));
    trace_event(s.t, s.store, .block = 1, .mask = 1, .address = s.data, .time_ns = 10);
    trace_event(s.t, s.store, .block = 2, .mask = 1, .address = s.data, .time_ns = 30);
    trace_event(s.t, s.load, .mask = 1, .address = s.data, .time_ns = 20);
    assert_last_load_saw(&s, "stored by block 1, thread 0 of launch 0 (pass) at kernel.cu:9");

    s = begin(WT_GLOBAL);
    trace_launch(s.t, s.kernel, .grid = {3}, ARGUMENTS(s.data));
    trace_event(s.t, s.store, .block = 1, .mask = 1, .address = s.data, .values = (int[]){11});
    trace_event(s.t, s.store, .block = 2, .mask = 1, .address = s.data, .values = (int[]){22});
    trace_event(s.t, s.load, .mask = 1, .address = s.data, .values = (int[]){11});
    assert_last_load_saw(
        &s, "stored by block 1, thread 0 of launch 0 (pass) at kernel.cu:9; the order is not certain");
}

TEST(shared_memory_is_a_blocks_own_and_barriers_make_its_order_certain)
{
    for (int has_barrier = 0; has_barrier < 2; has_barrier++) {
        scene s = begin(WT_SHARED);
        trace_launch(s.t, s.kernel, .grid = {2}, .block = {64});
        trace_event(s.t, s.store, .warp = 1, .mask = 2, .address = TRACE_SHARED_START - 4);
        trace_event(s.t, s.store, .block = 1, .address = TRACE_SHARED_START);
        if (has_barrier) trace_block_event(s.t, trace_site(s.t, s.kernel, .kind = WT_BARRIER), 0);
        trace_event(s.t, s.load, .mask = 1, .address = TRACE_SHARED_START);
        assert_last_load_saw(
            &s,
            has_barrier
                ? "stored by block 0, thread 33 of launch 0 (pass) at kernel.cu:9"
                : "stored by block 0, thread 33 of launch 0 (pass) at kernel.cu:9; the order is not certain");
    }
    scene s = begin(WT_CLUSTER);
    trace_launch(s.t, s.kernel, .grid = {4}, .cluster = {2});
    for (uint64_t block = 1; block < 4; block++)
        trace_event(s.t, s.store, .block = block, .mask = 1,
                    .address = 1 << WT_CLUSTER_RANK_SHIFT | TRACE_SHARED_START, .time_ns = block);
    trace_event(s.t, s.load, .mask = 1, .address = 1 << WT_CLUSTER_RANK_SHIFT | TRACE_SHARED_START,
                .time_ns = 9);
    assert_last_load_saw(&s, "stored by block 1, thread 0 of launch 0 (pass) at kernel.cu:9");
}

enum { LAUNCHES = 4, STORES = 6, UNKNOWN = -1 };

static void store_at_random(scene *s, uint64_t *seed, int model[DATA_BYTES])
{
    uint32_t mask = (uint32_t)next_random(seed) | 1;
    uint64_t offset = next_random(seed) % (DATA_BYTES / 2), values[WT_WARP_LANES / 2];
    for (size_t i = 0; i < WT_COUNT(values); i++)
        values[i] = next_random(seed);
    bool has_values = next_random(seed) % 4;
    trace_event(s->t, s->store, .mask = mask, .address = s->data + offset,
                .values = has_values ? values : NULL);
    WT_EACH_LANE (lane, mask)
        for (unsigned i = 0; i < 4; i++)
            model[offset + 4 * lane + i] =
                has_values ? ((uint8_t *)values)[4 * wt_lane_rank(mask, lane) + i] : UNKNOWN;
}

static void assert_like_model(const wt_snapshot_request *request, uint64_t data, const int model[DATA_BYTES])
{
    wt_snapshot snapshot;
    assert_true(wt_snapshot_read(&snapshot, request, NULL));
    size_t seen = 0;
    for (uint64_t offset = 0; offset < DATA_BYTES; offset++) {
        const wt_snapshot_byte *byte = wt_snapshot_at(&snapshot, data + offset, 1);
        if (byte) assert_int_equal(byte->has_value ? byte->value : UNKNOWN, model[offset]);
        seen += byte != NULL;
    }
    assert_int_equal(seen, request->rows * request->row_bytes);
    wt_snapshot_free(&snapshot);
}

TEST(any_rows_at_any_step_are_as_a_plain_replay_leaves_them)
{
    for (uint64_t round = 0; round < 10; round++) {
        uint64_t seed = round << 32;
        int model[DATA_BYTES], models[LAUNCHES][STORES][DATA_BYTES];
        scene s = begin(WT_GLOBAL);
        memset(model, UNKNOWN, sizeof model);
        for (size_t launch = 0; launch < LAUNCHES; launch++) {
            uint64_t offset = next_random(&seed) % (DATA_BYTES - 40);
            trace_memset(s.t, s.data + offset, (uint8_t)launch, 40);
            for (size_t i = 0; i < 40; i++)
                model[offset + i] = (int)launch;
            trace_launch(s.t, s.kernel, ARGUMENTS(s.data), .bare = true);
            for (size_t i = 0; i < STORES; i++) {
                store_at_random(&s, &seed, model);
                memcpy(models[launch][i], model, sizeof model);
            }
        }
        wt_trace *trace = open_built(s.t);
        for (size_t launch = 0; launch < LAUNCHES; launch++) {
            wt_walk walk;
            assert_true(
                wt_walk_read(&walk, &(wt_walk_request){trace, &trace->launches[launch], .lanes = 1}, NULL));
            for (size_t i = 0; i < STORES; i++) {
                uint64_t pitch = 1 + next_random(&seed) % 25;
                wt_snapshot_request request = {viewpoint_of(&walk, i),
                                               WT_GLOBAL,
                                               s.data + next_random(&seed) % 50,
                                               pitch,
                                               8,
                                               .row_bytes = 1 + (uint32_t)(next_random(&seed) % pitch)};
                assert_like_model(&request, s.data, models[launch][i]);
            }
            wt_walk_free(&walk);
        }
        wt_trace_close(trace);
    }
}

TEST(loads_tell_the_values_that_a_copy_left)
{
    scene s = begin(WT_GLOBAL);
    trace_upload(s.t, s.data, DATA_BYTES);
    trace_launch(s.t, s.kernel, .grid = {2}, ARGUMENTS(s.data));
    trace_event(s.t, s.load, .block = 1, .mask = 3, .address = s.data, .values = (int[]){5, 6});
    trace_event(s.t, s.store, .block = 1, .mask = 2, .address = s.data, .time_ns = 9);
    wt_trace *trace = open_built(s.t);
    wt_snapshot snapshot;
    wt_snapshot_request request = {{trace, trace->launches->position, .launch = trace->launches},
                                   WT_GLOBAL,
                                   s.data,
                                   12,
                                   1,
                                   .row_bytes = 12};
    assert_true(wt_snapshot_read(&snapshot, &request, NULL));
    int value;
    assert_true(wt_snapshot_value(snapshot.bytes, sizeof value, (uint8_t *)&value));
    assert_int_equal(value, 5);
    assert_int_equal(snapshot.bytes->write.kind, WT_ENTRY_COPY_TO);
    /* One that is written in the launch may have been loaded afterwards, and one was never loaded. */
    assert_false(snapshot.bytes[4].has_value || snapshot.bytes[8].has_value);
    wt_snapshot_free(&snapshot);
    wt_trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_sees_the_latest_write_across_launches_and_device_copies),
        cmocka_unit_test(work_that_was_not_recorded_is_a_doubt),
        cmocka_unit_test(another_blocks_write_counts_by_the_clock_or_by_its_value),
        cmocka_unit_test(shared_memory_is_a_blocks_own_and_barriers_make_its_order_certain),
        cmocka_unit_test(any_rows_at_any_step_are_as_a_plain_replay_leaves_them),
        cmocka_unit_test(loads_tell_the_values_that_a_copy_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
