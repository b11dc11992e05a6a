/* Copies between the host and the GPU that were not needed, or that one copy could replace, by their line. */
#include <stdlib.h>

#include "analyzer/checks/check.h"
#include "analyzer/model/times.h"
#include "analyzer/model/words.h"
#include "analyzer/speed/uploads.h"

enum {
    LEAST_BYTES = 1 << 20,
    LEAST_PERCENT = 10, /* of all the trace's copying */
    LEAST_ROUND_TRIPS = 3,
    TINY_BYTES = 4096,
    LEAST_TINY_COPIES = 100,
    LEAST_BURST = 8, /* tiny copies of one line with no launch between; fewer may each be needed at once */
    /* For ranking alone: a copy's overhead as bytes, and a byte over the bus as a kernel's steps. */
    OVERHEAD_BYTES = 64 << 10,
    STEPS_PER_BYTE = 2,
};

typedef enum { UNREAD, ROUND_TRIP, TINY } copy_habit;

/* The copies of one line that share a habit. */
typedef struct {
    copy_habit habit;
    const wt_host_event *first;
    const wt_host_event
        *other; /* what overwrote the first unread one, or the download before the first upload */
    uint64_t count;
    double bytes;
} copies;

typedef struct {
    wt_checking checking;
    wt_uploads uploads;
    WT_ARRAY(copies) groups;
    wt_map index; /* habit and place -> index + 1 */
    double all_bytes, all_copies;
} transfer_check;

static bool crosses_the_bus(const wt_host_event *event)
{
    return event->kind == WT_HOST_COPY && (event->copy.direction == WT_COPY_HOST_TO_DEVICE ||
                                           event->copy.direction == WT_COPY_DEVICE_TO_HOST);
}

static uint64_t key_of(const transfer_check *self, copy_habit habit, const wt_host_event *copy)
{
    wt_place place = wt_stack_place(self->checking.trace, copy->stack);
    return wt_hash_mix(wt_place_hash(&place), habit);
}

static bool add_copy(transfer_check *self, copy_habit habit, const wt_host_event *copy,
                     const wt_host_event *other)
{
    uint64_t *found = wt_map_insert(&self->index, key_of(self, habit, copy));
    if (!found || (!*found && !wt_array_push(&self->groups, (copies){habit, copy, other, 0, 0})))
        return false;
    if (!*found) *found = self->groups.count;
    copies *group = &self->groups.items[*found - 1];
    group->count++;
    group->bytes += (double)wt_transfer_bytes(copy);
    return true;
}

static uint64_t route_of(const wt_host_event *copy)
{
    bool is_upload = copy->copy.direction == WT_COPY_HOST_TO_DEVICE;
    uint64_t host = is_upload ? copy->copy.from : copy->copy.to,
             device = is_upload ? copy->copy.to : copy->copy.from;
    return wt_hash_mix(wt_hash_mix(wt_hash_mix(0, host), device), wt_transfer_bytes(copy));
}

/* Looks at the host events from `start` and below `end`, among which there is no launch. */
static bool take_pause(transfer_check *self, size_t start, size_t end)
{
    const wt_host_event *events = self->checking.trace->contents->host_events;
    wt_map downloads = {0}, bursts = {0}; /* route -> position + 1; place -> tiny copies */
    bool ok = true;
    for (size_t i = start; ok && i < end; i++) {
        const wt_host_event *copy = &events[i];
        if (wt_is_omission(copy)) wt_map_clear(&downloads);
        if (!crosses_the_bus(copy)) continue;
        self->all_bytes += (double)wt_transfer_bytes(copy);
        self->all_copies++;
        if (wt_transfer_bytes(copy) <= TINY_BYTES) {
            uint64_t key = key_of(self, TINY, copy);
            ok = wt_map_set(&bursts, key, wt_map_get(&bursts, key) + 1);
        } else if (copy->copy.direction == WT_COPY_DEVICE_TO_HOST) {
            ok = wt_map_set(&downloads, route_of(copy), i + 1);
        } else if (wt_map_get(&downloads, route_of(copy))) {
            ok = add_copy(self, ROUND_TRIP, copy, &events[wt_map_get(&downloads, route_of(copy)) - 1]);
            wt_map_remove(&downloads, route_of(copy));
        }
    }
    for (size_t i = start; ok && bursts.count && i < end; i++)
        if (crosses_the_bus(&events[i]) && wt_transfer_bytes(&events[i]) <= TINY_BYTES &&
            wt_map_get(&bursts, key_of(self, TINY, &events[i])) >= LEAST_BURST)
            ok = add_copy(self, TINY, &events[i], NULL);
    wt_map_free(&downloads);
    wt_map_free(&bursts);
    return ok;
}

static wt_number_text byte_size(double bytes)
{
    return wt_byte_size((uint64_t)WT_MIN(bytes, 0x1p63));
}

static void describe_unread(const wt_trace *trace, const copies *group, wt_finding *finding)
{
    const wt_host_event *other = group->other;
    wt_label times = wt_phrase(", in %s copies,", wt_thousands(group->count).text);
    wt_finding_say(finding, "%s%s go to the GPU and are %s", byte_size(group->bytes).text,
                   group->count > 1 ? times.text : "", other ? "overwritten unread" : "never read");
    const wt_buffer *buffer = wt_live_buffer_at(trace, group->first->copy.to, finding->position);
    if (buffer) wt_finding_detail(finding, "buffer", "%s", wt_buffer_summary(trace, buffer).text);
    if (other && other->kind == WT_HOST_LAUNCH)
        wt_finding_detail(
            finding, "other", "%s overwrites them",
            wt_launches_label(&(wt_launch_count){&trace->launches[other->launch.number], 1}).text);
    else if (other)
        wt_finding_detail(finding, "other", "the %s at %s overwrites them",
                          other->kind == WT_HOST_COPY ? "copy" : "memset",
                          wt_stack_label(trace, other->stack).text);
}

static void describe(const wt_trace *trace, const copies *group, wt_finding *finding)
{
    wt_number_text count = wt_thousands(group->count), each = byte_size(group->bytes / (double)group->count);
    finding->position = (size_t)(group->first - trace->contents->host_events);
    wt_place places[2];
    if (wt_stack_places(trace, group->first->stack, places, WT_COUNT(places)) == WT_COUNT(places))
        wt_finding_detail(finding, "called", "first from %s", wt_place_label(&places[1]).text);
    if (group->habit == UNREAD) {
        describe_unread(trace, group, finding);
    } else if (group->habit == ROUND_TRIP) {
        wt_finding_say(finding, "%s go to the host and straight back, %s times", each.text, count.text);
        wt_finding_detail(finding, "other", "the copy at %s brings them down",
                          wt_stack_label(trace, group->other->stack).text);
        wt_finding_detail(finding, "copies",
                          "are needless unless the host changes the data, which a kernel could do");
    } else {
        wt_finding_say(finding, "%s copies move only %s each", count.text, each.text);
        wt_finding_detail(finding, "copies",
                          "follow each other with no launch between; one could move all %s",
                          byte_size(group->bytes).text);
    }
    if (!group->other) return;
    wt_place other = wt_stack_place(trace, group->other->stack);
    wt_finding_relate(finding, WT_ROLE_OTHER, &other);
}

static bool note(const transfer_check *self, const copies *group)
{
    static const struct {
        const char *tag;
        uint64_t least_count, least_bytes;
        unsigned crossings;
    } habits[] = {
        [UNREAD] = {"unread", 1, LEAST_BYTES, 1},
        [ROUND_TRIP] = {"round trip", LEAST_ROUND_TRIPS, LEAST_BYTES, 2},
        [TINY] = {"tiny", LEAST_TINY_COPIES, 0, 1},
    };
    const wt_trace *trace = self->checking.trace;
    double cost = habits[group->habit].crossings * (group->bytes + (double)group->count * OVERHEAD_BYTES);
    wt_place place = wt_stack_place(trace, group->first->stack);
    if (group->count < habits[group->habit].least_count ||
        group->bytes < (double)habits[group->habit].least_bytes ||
        100 * cost < LEAST_PERCENT * (self->all_bytes + self->all_copies * OVERHEAD_BYTES) ||
        place.is_library)
        return true;
    wt_finding *finding = wt_findings_get(self->checking.findings, WT_FINDING_TRANSFER, WT_NOTE, &place,
                                          habits[group->habit].tag);
    if (!finding) return false;
    finding->weight = cost * STEPS_PER_BYTE;
    describe(trace, group, finding);
    return true;
}

static bool finish(void *state, wt_error *error)
{
    transfer_check *self = state;
    const wt_trace *trace = self->checking.trace;
    bool ok = wt_uploads_finish(&self->uploads, trace);
    for (size_t i = 0; ok && i < self->uploads.unread.count; i++) {
        const wt_upload *upload = &self->uploads.unread.items[i];
        ok = wt_stack_is_librarys(trace, upload->copy->stack) ||
             add_copy(self, UNREAD, upload->copy, upload->overwriter);
    }
    for (size_t i = 0; ok && i <= trace->launch_count; i++)
        ok = take_pause(self, i ? trace->launches[i - 1].position : 0,
                        i < trace->launch_count ? trace->launches[i].position
                                                : trace->contents->host_event_count);
    for (size_t i = 0; ok && i < self->groups.count; i++)
        ok = note(self, &self->groups.items[i]);
    return ok || wt_fail_memory(error);
}

static bool begin_launch(void *context, const wt_launch *launch, wt_error *error)
{
    transfer_check *self = context;
    return wt_uploads_advance(&self->uploads, self->checking.trace, launch->position) ||
           wt_fail_memory(error);
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    return wt_uploads_watch(&((transfer_check *)context)->uploads, strand, view) || wt_fail_memory(error);
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    return wt_uploads_add_use(&((transfer_check *)context)->uploads, strand) || wt_fail_memory(error);
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    return wt_uploads_end_launch(&((transfer_check *)context)->uploads, launch) || wt_fail_memory(error);
}

static void free_strand(void *context, void *strand)
{
    (void)context;
    wt_bytes_free(&((wt_upload_use *)strand)->written);
}

static void free_state(void *state)
{
    transfer_check *self = state;
    wt_uploads_free(&self->uploads);
    free(self->groups.items);
    wt_map_free(&self->index);
}

const wt_check wt_check_transfer = {
    .kinds = WT_KIND_BIT(WT_FINDING_TRANSFER),
    .state_bytes = sizeof(transfer_check),
    .visitor = {.strand_bytes = sizeof(wt_upload_use),
                .in_launch_order = true,
                .begin_launch = begin_launch,
                .needs_outline = true,
                .visit = visit,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_strand},
    .finish = finish,
    .free_state = free_state,
};
