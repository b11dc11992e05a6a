#include "collector/sieve/digest.h"

#include "collector/sieve/reel.h"
#include "tests/support/test.h"

enum { STEPS = 5000 };

static void add(wt_digest *digest, wt_host_event event)
{
    assert_true(wt_digest_add(digest, &event));
}

/* Of the events of this kind with this first field, the last; or NULL. */
static const wt_host_event *find(const wt_digest *digest, wt_host_kind kind, uint64_t first_field)
{
    for (const wt_entry *entry = digest->entries.last; entry; entry = entry->previous)
        if (entry->event.kind == kind && entry->event.fields[0] == first_field) return &entry->event;
    return NULL;
}

static void churn(wt_digest *digest)
{
    for (uint64_t step = 1000; step < 1000 + STEPS; step++) {
        add(digest, (wt_host_event){.kind = WT_HOST_STREAM_CREATE, .stream = step});
        add(digest, (wt_host_event){.kind = WT_HOST_RANGE_BEGIN, .named_range = {step}});
        add(digest,
            (wt_host_event){.kind = WT_HOST_ALLOCATE, .memory = {.address = step << 12, .size_bytes = 16}});
        add(digest, (wt_host_event){.kind = WT_HOST_SUB_ALLOCATE, .sub_buffer = {.address = step << 12}});
        add(digest, (wt_host_event){.kind = WT_HOST_GRAPH_LAUNCH, .replay = step});
        add(digest, (wt_host_event){.kind = WT_HOST_LAUNCH});
        add(digest, (wt_host_event){.kind = WT_HOST_CUDA_ERROR, .error = {600}});
        add(digest, (wt_host_event){.kind = WT_HOST_COPY});
        add(digest, (wt_host_event){.kind = WT_HOST_SUB_FREE, .sub_buffer = {.address = step << 12}});
        add(digest, (wt_host_event){.kind = WT_HOST_FREE, .stream = step, .memory.address = step << 12});
        add(digest, (wt_host_event){.kind = WT_HOST_RANGE_END, .named_range = {step}});
        add(digest, (wt_host_event){.kind = WT_HOST_STREAM_DESTROY, .stream = step});
    }
}

TEST(what_comes_and_goes_leaves_only_the_latest_freed_memory)
{
    wt_digest digest = {0};
    churn(&digest);
    assert_int_equal(wt_digest_gap(&digest, "").gap.omitted_launches, STEPS);
    assert_int_equal(digest.entries.count, WT_DIGEST_FREED_EVENTS + 2);
    assert_int_equal(digest.by_key.count, 2);
    const wt_host_event *release = find(&digest, WT_HOST_FREE, (1000 + STEPS - 1) << 12);
    assert_non_null(release);
    assert_int_equal(release->stream, 0);
    assert_non_null(find(&digest, WT_HOST_CUDA_ERROR, 600));
    wt_digest_free(&digest);
}

TEST(what_outlives_the_stretch_or_came_before_it_stays)
{
    static const wt_host_event lasting[] = {
        {.kind = WT_HOST_CONTEXT_CREATE},
        {.kind = WT_HOST_STREAM_CREATE, .stream = 1},
        {.kind = WT_HOST_ALLOCATE, .memory = {.address = 1, .size_bytes = 16}},
        {.kind = WT_HOST_EXPORT, .memory.address = 1},
        {.kind = WT_HOST_FREE, .memory.address = 2},
        {.kind = WT_HOST_RANGE_BEGIN, .named_range = {1}},
        {.kind = WT_HOST_RANGE_END, .named_range = {2}},
        {.kind = WT_HOST_GRAPH_EDGE, .edge = {1, 1, 2}},
        {.kind = WT_HOST_SUB_ALLOCATE, .sub_buffer = {.address = 1, .traits = WT_SUB_TENSOR | WT_SUB_FRESH}},
        {.kind = WT_HOST_SUB_ALLOCATE,
         .sub_buffer = {.address = 4, .traits = WT_SUB_TENSOR | WT_SUB_CAPTURED}},
        {.kind = WT_HOST_SUB_FREE, .sub_buffer = {.address = 4, .traits = WT_SUB_TENSOR}},
        {.kind = WT_HOST_ASSERT},
        {.kind = WT_HOST_GAP, .flags = WT_GAP_LOST},
    };
    wt_digest digest = {0};
    for (size_t i = 0; i < WT_COUNT(lasting); i++)
        add(&digest, lasting[i]);
    churn(&digest);
    const wt_entry *entry = digest.entries.first;
    for (size_t i = 0; i < WT_COUNT(lasting); i++, entry = entry->next) {
        assert_int_equal(entry->event.kind, lasting[i].kind);
        assert_int_equal(entry->event.fields[0], lasting[i].fields[0]);
    }
    assert_int_equal(find(&digest, WT_HOST_SUB_ALLOCATE, 1)->sub_buffer.traits, WT_SUB_TENSOR);
    wt_digest_free(&digest);
}

TEST(old_graphs_lose_all_their_edges_or_none)
{
    enum { GRAPHS = 300, EDGES = 1000 };
    wt_digest digest = {0};
    for (uint64_t i = 0; i < (uint64_t)GRAPHS * EDGES; i++)
        add(&digest, (wt_host_event){.kind = WT_HOST_GRAPH_EDGE, .edge = {1 + i / EDGES, 1, 2 + i % EDGES}});
    assert_in_range(digest.entries.count, EDGES, GRAPHS * EDGES / 2);
    assert_int_equal(digest.entries.count % EDGES, 0);
    assert_non_null(find(&digest, WT_HOST_GRAPH_EDGE, GRAPHS));
    wt_digest_free(&digest);
}

TEST(a_bounded_reel_does_not_grow_without_launches)
{
    wt_reel reel = {.options = "", .is_bounded = true};
    for (unsigned i = 0; i < 3 * WT_MOST_EVENTS_BETWEEN_LAUNCHES; i++)
        assert_true(wt_reel_push(&reel, wt_entry_new(&(wt_host_event){.kind = WT_HOST_COPY})));
    assert_true(wt_reel_push(&reel, wt_entry_new(&(wt_host_event){.kind = WT_HOST_ALLOCATE})));
    assert_int_equal(reel.entries.count, WT_MOST_EVENTS_BETWEEN_LAUNCHES);

    wt_entry *launch = wt_entry_new(&(wt_host_event){.kind = WT_HOST_LAUNCH});
    assert_non_null(launch);
    launch->counts = true;
    assert_true(wt_reel_push(&reel, launch));
    assert_int_equal(launch->previous->event.flags, WT_GAP_OMITTED);
    assert_int_equal(launch->previous->previous->event.kind, WT_HOST_ALLOCATE);
    wt_reel_free(&reel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_comes_and_goes_leaves_only_the_latest_freed_memory),
        cmocka_unit_test(what_outlives_the_stretch_or_came_before_it_stays),
        cmocka_unit_test(old_graphs_lose_all_their_edges_or_none),
        cmocka_unit_test(a_bounded_reel_does_not_grow_without_launches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
