/* What one launch's events tell of a snapshot's bytes. Strands meet under a lock, and nothing depends on
 * which comes first. */
#include <pthread.h>
#include <stdlib.h>

#include "analyzer/inspect/snapshot_parts.h"
#include "analyzer/order/blocks.h"

typedef struct {
    bool known;
    uint8_t value;
} maybe_value;

typedef struct {
    wt_last_write write; /* the latest before the viewpoint */
    maybe_value stored;  /* by that write */
    maybe_value own;     /* the last that the viewpoint's block stored or loaded */
    maybe_value loaded;  /* by anybody; of use only if nobody writes */
    bool is_written, unordered;
} evidence;

typedef struct {
    wt_snapshot *snapshot;
    const wt_snapshot_request *request;
    wt_span span;    /* of shared memory: offsets in the window */
    uint64_t window; /* of shared memory: the wt_cluster_order of its block */
    pthread_mutex_t lock;
    evidence *evidence;                              /* by byte; NULL until an event concerns one */
    uint32_t epochs[WT_BLOCK_WARPS * WT_WARP_LANES]; /* of the viewpoint's block */
} gathering;

/* One lane's access. */
typedef struct {
    const wt_view *view;
    const wt_site *site;
    wt_thread thread;
    wt_moment moment;
    const uint8_t *value;
    bool is_own_block;
} deed;

typedef void byte_visit(gathering *self, const deed *access, size_t index, uint64_t offset);

#define WINDOW_OFFSET_MASK ((UINT64_C(1) << WT_CLUSTER_RANK_SHIFT) - 1)

static uint64_t window_of(const wt_launch *launch, uint64_t block, wt_space space, uint64_t address)
{
    uint64_t own = wt_cluster_order(launch, block), size = wt_cluster_size(launch);
    return space == WT_CLUSTER && size > 1 ? own - own % size + (address >> WT_CLUSTER_RANK_SHIFT) : own;
}

static bool is_shared(wt_space space)
{
    return space == WT_SHARED || space == WT_CLUSTER;
}

static void start_gathering(gathering *self, wt_snapshot *snapshot)
{
    const wt_snapshot_request *request = &snapshot->request;
    *self = (gathering){snapshot, request, wt_snapshot_span(request), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (request->space == WT_CLUSTER)
        self->span = wt_span_at(request->start & WINDOW_OFFSET_MASK, self->span.end - self->span.start);
    if (is_shared(request->space))
        self->window =
            window_of(request->from.launch, request->from.thread.block, request->space, request->start);
}

static bool reaches_window(const gathering *self, const deed *access, const wt_event *event, uint64_t address)
{
    const wt_launch *launch = access->view->launch;
    uint32_t multicast = access->site->flags & WT_BULK ? (uint32_t)(event->operand >> 32) : 0;
    WT_EACH_LANE (rank, multicast)
        if (window_of(launch, access->thread.block, WT_CLUSTER, (uint64_t)rank << WT_CLUSTER_RANK_SHIFT) ==
            self->window)
            return true;
    return !multicast &&
           window_of(launch, access->thread.block, access->site->space, address) == self->window;
}

static void visit_bytes(gathering *self, const deed *access, wt_span bytes, byte_visit *visit)
{
    const wt_snapshot_request *request = self->request;
    uint64_t start = WT_MAX(bytes.start, self->span.start), end = WT_MIN(bytes.end, self->span.end);
    if (start >= end) return;
    uint64_t first = start - self->span.start, last = end - 1 - self->span.start;
    for (uint64_t row = first / request->pitch_bytes; row <= last / request->pitch_bytes; row++) {
        uint64_t base = row * request->pitch_bytes;
        for (uint64_t at = WT_MAX(first, base); at <= last && at - base < request->row_bytes; at++)
            visit(self, access, row * request->row_bytes + (at - base), self->span.start + at - bytes.start);
    }
}

static bool may_concern(const gathering *self, const wt_view *view, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    wt_space space = self->request->space;
    if (!wt_site_is_access(site) || (is_shared(space) ? !is_shared(site->space) : site->space != space))
        return false;
    wt_span span = wt_event_span(view->batch, event);
    return site->space == WT_CLUSTER || (span.start < self->span.end && self->span.start < span.end);
}

/* `access` has the block and the moment; the rest is filled in for each lane. The caller holds the lock. */
static void visit_lanes(gathering *self, deed access, const wt_event *event, uint32_t lanes,
                        byte_visit *visit)
{
    const wt_viewpoint *from = &self->request->from;
    access.site = wt_view_site(access.view, event);
    access.is_own_block = access.view->launch == from->launch && access.thread.block == from->thread.block;
    WT_EACH_LANE (lane, lanes) {
        uint64_t address = wt_lane_address(access.view->batch, event, lane);
        access.thread.thread = event->warp * WT_WARP_LANES + lane;
        access.value = wt_lane_value(access.view->batch, event, lane);
        access.moment.epoch = access.is_own_block ? self->epochs[access.thread.thread] : 0;
        if (is_shared(access.site->space) && !reaches_window(self, &access, event, address)) continue;
        if (access.site->space == WT_LOCAL &&
            (!access.is_own_block || access.thread.thread != from->thread.thread))
            continue;
        if (access.site->space == WT_CLUSTER) address &= WINDOW_OFFSET_MASK;
        visit_bytes(self, &access, wt_span_at(address, access.site->size_bytes), visit);
    }
}

static bool is_later(const wt_viewpoint *from, const deed *access, const wt_last_write *than)
{
    if (!than->call) return true;
    if (access->thread.block == than->thread.block) return access->moment.order >= than->moment.order;
    if (access->moment.time_ns != than->moment.time_ns) return access->moment.time_ns > than->moment.time_ns;
    bool than_is_own = access->view->launch == from->launch && than->thread.block == from->thread.block;
    return access->is_own_block || (!than_is_own && access->thread.block > than->thread.block);
}

static void note_write(gathering *self, const deed *access, size_t index, maybe_value stored)
{
    const wt_viewpoint *from = &self->request->from;
    evidence *it = &self->evidence[index];
    bool in_launch = access->view->launch == from->launch;
    bool is_ahead = access->is_own_block ? access->moment.order > from->moment.order
                                         : in_launch && access->moment.time_ns > from->moment.time_ns;
    bool unordered = access->is_own_block
                         ? access->moment.epoch == from->moment.epoch &&
                               access->thread.thread / WT_WARP_LANES != from->thread.thread / WT_WARP_LANES
                         : in_launch && access->moment.time_ns == from->moment.time_ns;
    it->is_written = true;
    const uint8_t *expected = self->request->expected;
    if (unordered && expected && stored.known) {
        if (stored.value != expected[index]) return;
        is_ahead = is_ahead && it->write.call;
    }
    it->unordered |= unordered;
    if (is_ahead) return;
    if (access->is_own_block) it->own = stored;
    it->unordered |= it->write.call && it->write.thread.block != access->thread.block;
    if (!is_later(from, access, &it->write)) return;
    it->write = (wt_last_write){
        access->view->launch->event,     WT_ENTRY_THREAD, access->site->function, access->site->offset,
        access->site->kind == WT_ATOMIC, access->thread,  access->moment};
    it->stored = stored;
}

static void note_byte(gathering *self, const deed *access, size_t index, uint64_t offset)
{
    wt_snapshot_byte *byte = &self->snapshot->bytes[index];
    uint64_t now = self->request->from.moment.order;
    if (byte->write.call) return;
    maybe_value value = {access->value, access->value ? access->value[offset] : 0};
    if (access->is_own_block && access->moment.order == now) {
        byte->touched = true;
        if (value.known) wt_snapshot_learn(byte, value.value);
    }
    if (access->site->flags & WT_WITHHELD) return;
    if (wt_site_writes(access->site)) {
        note_write(self, access, index, value);
    } else if (value.known) {
        evidence *it = &self->evidence[index];
        if (!it->loaded.known || value.value < it->loaded.value) it->loaded = value;
        if (access->is_own_block && access->moment.order <= now) it->own = value;
    }
}

static bool note_event(gathering *self, const deed *access, const wt_event *event)
{
    pthread_mutex_lock(&self->lock);
    if (!self->evidence) self->evidence = calloc(wt_snapshot_size(self->request), sizeof *self->evidence);
    bool ok = self->evidence;
    if (ok) visit_lanes(self, *access, event, event->mask, note_byte);
    pthread_mutex_unlock(&self->lock);
    return ok;
}

/* A strand's state maps blocks to the latest time seen in them. */
static bool visit_run(gathering *self, wt_map *times, const wt_view *view, const wt_run *run)
{
    const wt_viewpoint *from = &self->request->from;
    bool is_own = view->launch == from->launch && run->block == from->thread.block;
    uint64_t time_ns = wt_map_get(times, run->block);
    for (uint32_t i = 0; i < run->event_count; i++) {
        const wt_event *event = &view->batch->events.items[run->first_event + i];
        time_ns = WT_MAX(time_ns, event->time_ns);
        bool tells = is_own || event->values != WT_NONE || wt_site_writes(wt_view_site(view, event));
        if (tells && may_concern(self, view, event) &&
            !note_event(self,
                        &(deed){view, .thread.block = run->block,
                                .moment = {wt_event_order(view, event), .time_ns = time_ns}},
                        event))
            return false;
        WT_EACH_LANE (lane, is_own && wt_event_joins_block(view, event) ? event->mask : 0)
            self->epochs[event->warp * WT_WARP_LANES + lane] += event->repeat;
    }
    if (run->ends_block) wt_map_remove(times, run->block);
    return run->ends_block || !time_ns || wt_map_set(times, run->block, time_ns);
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    gathering *self = context;
    bool own_only = self->request->space != WT_GLOBAL && wt_cluster_size(view->launch) == 1;
    for (size_t i = 0; i < view->batch->runs.count; i++) {
        const wt_run *run = &view->batch->runs.items[i];
        if (own_only && run->block != self->request->from.thread.block) continue;
        if (!visit_run(self, strand, view, run)) return wt_fail_memory(error);
    }
    return true;
}

static bool wants_chunk(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    const gathering *self = context;
    const wt_viewpoint *from = &self->request->from;
    if (launch == from->launch && chunk->first_block <= from->thread.block &&
        from->thread.block <= chunk->last_block)
        return true;
    if (self->request->space != WT_GLOBAL)
        return is_shared(self->request->space) && wt_cluster_size(launch) > 1;
    return chunk->lowest_global < self->span.end && self->span.start <= chunk->highest_global &&
           (chunk->has_values || chunk->kinds & (1U << WT_STORE | 1U << WT_ATOMIC));
}

static void free_strand(void *context, void *strand)
{
    (void)context;
    wt_map_free(strand);
}

static void conclude(const wt_viewpoint *from, const evidence *it, wt_snapshot_byte *byte)
{
    bool by_another = it->write.call && it->write.thread.block != from->thread.block;
    maybe_value value = it->own.known && !by_another ? it->own
                        : it->write.call             ? it->stored
                        : it->is_written             ? (maybe_value){0}
                                                     : it->loaded;
    if (value.known) wt_snapshot_learn(byte, value.value);
    byte->write = it->write;
    byte->unordered |= it->unordered;
}

bool wt_snapshot_add_launch(wt_snapshot *snapshot, const wt_launch *launch, bool *changed, wt_error *error)
{
    gathering self;
    start_gathering(&self, snapshot);
    wt_visitor visitor = {&self, sizeof(wt_map), .wants_chunk = wants_chunk, .visit = visit,
                          .free_strand = free_strand};
    bool ok = wt_scan_launch(self.request->from.trace, launch->number, 0, &visitor, error);
    *changed = self.evidence;
    for (size_t i = 0; ok && self.evidence && i < wt_snapshot_size(self.request); i++)
        if (!snapshot->bytes[i].write.call)
            conclude(&self.request->from, &self.evidence[i], &snapshot->bytes[i]);
    free(self.evidence);
    return ok;
}

static void mark_byte(gathering *self, const deed *access, size_t index, uint64_t offset)
{
    (void)access, (void)offset;
    self->snapshot->bytes[index].marked = true;
}

static bool mark(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)strand, (void)error;
    gathering *self = context;
    if (!may_concern(self, match->view, match->event)) return true;
    pthread_mutex_lock(&self->lock);
    visit_lanes(self, (deed){match->view, .thread.block = match->block}, match->event, match->mask,
                mark_byte);
    pthread_mutex_unlock(&self->lock);
    return true;
}

bool wt_snapshot_add_marks(wt_snapshot *snapshot, wt_error *error)
{
    gathering self;
    start_gathering(&self, snapshot);
    wt_search search = wt_search_narrowed(self.request->marked, self.request->from.launch->number);
    search.by_event = true;
    return wt_search_run(&search, &(wt_consumer){.context = &self, .take = mark}, error);
}
