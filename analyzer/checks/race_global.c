/* race-global. Two looks find the contested bytes, of which most launches have none; then the accesses to
 * those are replayed with the synchronisation of all blocks. */
#include "analyzer/order/blocks.h"
#include "analyzer/order/contest.h"
#include "analyzer/order/gather.h"
#include "analyzer/order/phrases.h"
#include "analyzer/order/replay.h"
#include "analyzer/order/scribe.h"

enum {
    BYTES_AT_ONCE = 1 << 23, /* that one replay checks */
    MAX_REPLAYS = 8,
    /* Without fences, atomics order nothing, and are followed only to word a finding, or to excuse the reset
     * of a counter. That is not worth it above so many. */
    MAX_UNFENCED_OBSERVERS = 1 << 18,
};

typedef enum { TOO_LARGE, NO_TIMES, NO_CODE, HOLES, OTHER_BLOCKS, LIMIT_COUNT } limit;

static const struct {
    const char *what, *why;
} limits[LIMIT_COUNT] = {
    [TOO_LARGE] = {"some global-memory races",
                   "whose threads share too much memory, or synchronise too often, to follow"},
    [NO_TIMES] = {"global-memory races", "whose synchronisation was recorded without times"},
    [NO_CODE] = {"global-memory races", "whose fences only the machine code shows"},
    [HOLES] = {"global-memory races", "of which events may be missing"},
    [OTHER_BLOCKS] = {"global-memory races",
                      "whose threads may synchronise through blocks that were not recorded"},
};

typedef struct {
    wt_checking checking;
    wt_first_look look;
    wt_launch_count limited[LIMIT_COUNT];
} check_state;

/* One launch's replays. */
typedef struct {
    const wt_checking *checking;
    const wt_launch *launch;
    bool may_fence, with_flags;
    wt_bytes part; /* of the contested bytes, for this replay */
    wt_races races;
    limit met; /* LIMIT_COUNT for none */
} inquiry;

static bool wants_launch(void *context, const wt_launch *launch)
{
    (void)context;
    return launch->spaces & 1U << WT_GLOBAL && launch->kinds & (1U << WT_STORE | 1U << WT_ATOMIC) &&
           launch->thread_count > 1;
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)context;
    return wt_first_look_visit(strand, view) || wt_fail_memory(error);
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    return wt_first_look_merge(&((check_state *)context)->look, strand) || wt_fail_memory(error);
}

static bool touches_part(const void *context, const wt_view *view, const wt_event *event,
                         const wt_origin *origin)
{
    const inquiry *it = context;
    if (origin->site.space != WT_GLOBAL || !wt_bytes_has_any(&it->part, wt_event_span(view->batch, event)))
        return false;
    wt_span spans[WT_WARP_LANES];
    for (unsigned i = 0, count = wt_access_spans(view, event, origin, spans); i < count; i++)
        if (wt_bytes_has_any(&it->part, spans[i])) return true;
    return false;
}

static bool is_in_part(const void *context, uint64_t word)
{
    return wt_bytes_bits(&((const inquiry *)context)->part, word, sizeof(uint32_t));
}

static bool replay_part(inquiry *it, wt_error *error)
{
    wt_gathering gathering = {.is_global = true,
                              .with_flags = it->with_flags,
                              .end_cluster = UINT64_MAX,
                              .is_checked = touches_part,
                              .context = it};
    wt_gathered gathered = {0};
    bool ok = wt_gather(it->checking, it->launch, &gathering, &gathered, error);
    if (gathered.is_too_large) {
        it->met = TOO_LARGE;
    } else if (gathered.lacks_times && (it->may_fence || wt_cluster_size(it->launch) > 1)) {
        it->met = NO_TIMES;
    } else if (ok) {
        wt_replaying replaying = {.logs = gathered.logs.items,
                                  .log_count = (uint32_t)gathered.logs.count,
                                  .is_global = true,
                                  .is_checked = is_in_part,
                                  .context = it,
                                  .races = &it->races};
        wt_replay *replay = wt_replay_new();
        wt_replay_result result =
            replay ? wt_replay_run(replay, &replaying, it->launch->block_warps) : WT_REPLAY_NO_MEMORY;
        wt_replay_free(replay);
        if (result == WT_REPLAY_TOO_LARGE) it->met = TOO_LARGE;
        ok = result != WT_REPLAY_NO_MEMORY || wt_fail_memory(error);
    }
    wt_gathered_free(&gathered);
    return ok;
}

/* The driver looks after its own memory, and a heap block that is freed may be handed to another thread. */
static bool is_programs(const wt_launch *launch, const wt_buffer *buffer)
{
    return buffer && buffer->kind != WT_MEMORY_INTERNAL &&
           !(buffer->kind == WT_MEMORY_HEAP && launch->kinds & 1U << WT_FREE);
}

/* Moves the lowest of the contested bytes to the inquiry. */
static bool take_part(inquiry *it, wt_bytes *contested)
{
    wt_bytes_free(&it->part);
    for (uint64_t room = BYTES_AT_ONCE; room > 0 && !wt_bytes_is_empty(contested);) {
        wt_span span = wt_bytes_first(contested, WT_ALL_ADDRESSES);
        const wt_buffer *buffer =
            wt_live_allocation_at(it->checking->trace, span.start, it->launch->position);
        if (buffer) span = wt_span_common(span, wt_buffer_span(buffer));
        if (is_programs(it->launch, buffer)) {
            span.end = span.start + WT_MIN(span.end - span.start, room);
            room -= span.end - span.start;
            if (!wt_bytes_add(&it->part, span)) return false;
        }
        if (!wt_bytes_remove(contested, span)) return false;
    }
    return true;
}

static bool inquire(inquiry *it, const wt_first_look *look, wt_error *error)
{
    wt_bytes contested = {0};
    it->may_fence = wt_launch_may_fence(it->checking->trace, it->launch);
    it->with_flags = it->may_fence || look->observing_lanes <= MAX_UNFENCED_OBSERVERS;
    bool ok = wt_second_look(it->checking, it->launch, &look->suspects, &contested, &it->races, error);
    if (!wt_bytes_is_empty(&contested) && !it->launch->has_code) it->met = NO_CODE;
    if (!wt_bytes_is_empty(&contested) && wt_launch_has_holes(it->checking->trace, it->launch))
        it->met = HOLES;
    bool may_signal = it->may_fence || look->observing_lanes || wt_cluster_size(it->launch) > 1;
    if (!wt_bytes_is_empty(&contested) && wt_launch_is_part(it->launch) && may_signal) it->met = OTHER_BLOCKS;
    for (unsigned replays = 0; ok && it->met == LIMIT_COUNT && !wt_bytes_is_empty(&contested); replays++) {
        if (replays == MAX_REPLAYS)
            it->met = TOO_LARGE;
        else if (!take_part(it, &contested))
            ok = wt_fail_memory(error);
        else
            ok = wt_bytes_is_empty(&it->part) || replay_part(it, error);
    }
    wt_bytes_free(&contested);
    wt_bytes_free(&it->part);
    return ok;
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    check_state *check = context;
    inquiry it = {.checking = &check->checking, .launch = launch, .met = LIMIT_COUNT};
    bool ok = wt_first_look_finish(&check->look) || wt_fail_memory(error);
    ok = ok && (wt_bytes_is_empty(&check->look.suspects) || inquire(&it, &check->look, error));
    ok = ok && wt_races_report(&it.races, &check->checking, launch, WT_FINDING_RACE_GLOBAL, error);
    if (it.met != LIMIT_COUNT) wt_count_launch(&check->limited[it.met], launch);
    wt_races_free(&it.races);
    wt_first_look_free(&check->look);
    return ok;
}

static void free_strand(void *context, void *strand)
{
    (void)context;
    wt_first_look_free(strand);
}

static bool finish(void *state, wt_error *error)
{
    (void)error;
    check_state *check = state;
    for (unsigned i = 0; i < LIMIT_COUNT; i++)
        wt_launches_not_checked(check->checking.findings, &check->limited[i], limits[i].what, limits[i].why);
    return true;
}

static void free_state(void *state)
{
    wt_first_look_free(&((check_state *)state)->look);
}

const wt_check wt_check_race_global = {
    .kinds = WT_KIND_BIT(WT_FINDING_RACE_GLOBAL),
    .state_bytes = sizeof(check_state),
    .visitor = {.strand_bytes = sizeof(wt_first_look),
                .wants_launch = wants_launch,
                .needs_outline = true,
                .visit = visit,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_strand},
    .finish = finish,
    .free_state = free_state,
};
