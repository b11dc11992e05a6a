#include "analyzer/speed/uploads.h"

#include <stdlib.h>

#include "analyzer/model/access.h"

enum { LEAST_BYTES = 64 << 10 };

#define EACH_SLOT(slot, slots)                                                                               \
    for (uint64_t slot##_left = (slots), slot; /* NOLINT(bugprone-macro-parentheses): a name */              \
         slot##_left && ((slot) = (uint64_t)__builtin_ctzll(slot##_left), true);                             \
         slot##_left &= slot##_left - 1)

static uint64_t bit(uint64_t slot)
{
    return UINT64_C(1) << slot;
}

static uint64_t slots_touching(const wt_uploads *uploads, uint64_t slots, wt_span span)
{
    uint64_t touched = 0;
    EACH_SLOT(slot, slots)
    if (span.start < uploads->followed[slot].span.end && uploads->followed[slot].span.start < span.end)
        touched |= bit(slot);
    return touched;
}

static bool condemn(wt_uploads *uploads, uint64_t slot, const wt_host_event *overwriter)
{
    uploads->slots &= ~bit(slot);
    uploads->followed[slot].overwriter = overwriter;
    return wt_array_push(&uploads->unread, uploads->followed[slot]);
}

static bool condemn_overwritten(wt_uploads *uploads, const wt_host_event *overwriter)
{
    EACH_SLOT(slot, uploads->slots)
    if (wt_bytes_has_all(&uploads->overwritten, uploads->followed[slot].span) &&
        !condemn(uploads, slot, overwriter))
        return false;
    if (!uploads->slots) wt_bytes_free(&uploads->overwritten);
    return true;
}

static bool overwrite(wt_uploads *uploads, wt_span span, const wt_host_event *overwriter)
{
    return !slots_touching(uploads, uploads->slots, span) ||
           (wt_bytes_add(&uploads->overwritten, span) && condemn_overwritten(uploads, overwriter));
}

static uint64_t size_of(const wt_upload *upload)
{
    return upload->span.end - upload->span.start;
}

/* A kernel that is still running on another stream may be what the data is for. */
static bool may_feed_running_kernel(const wt_trace *trace, const wt_host_event *copy, size_t position)
{
    enum { EVENTS_SEARCHED = 256 };
    const wt_host_event *events = trace->contents->host_events;
    for (size_t i = position; i-- > 0 && position - i <= EVENTS_SEARCHED;) {
        if (events[i].kind == WT_HOST_CONTEXT_SYNCED) break;
        if (events[i].kind == WT_HOST_LAUNCH) return events[i].stream != copy->stream;
    }
    return false;
}

static bool follow(wt_uploads *uploads, const wt_trace *trace, const wt_host_event *copy, wt_span span)
{
    const wt_buffer *buffer = wt_live_buffer_at(trace, span.start, uploads->position);
    if (!buffer || (buffer->kind != WT_MEMORY_DEVICE && buffer->kind != WT_MEMORY_POOL) ||
        !wt_span_holds(wt_buffer_span(buffer), span) ||
        may_feed_running_kernel(trace, copy, uploads->position))
        return true;
    wt_upload upload = {.copy = copy, .buffer = buffer, .span = span};
    uploads->slots &= ~slots_touching(uploads, uploads->slots, span);
    uint64_t slot = 0;
    if (~uploads->slots) {
        slot = (uint64_t)__builtin_ctzll(~uploads->slots);
    } else {
        EACH_SLOT(other, uploads->slots)
        if (size_of(&uploads->followed[other]) < size_of(&uploads->followed[slot])) slot = other;
        if (size_of(&uploads->followed[slot]) >= size_of(&upload)) return true;
    }
    uploads->followed[slot] = upload;
    uploads->slots |= bit(slot);
    return wt_bytes_remove(&uploads->overwritten, span);
}

static bool take_copy(wt_uploads *uploads, const wt_trace *trace, const wt_host_event *event)
{
    bool is_flat = event->copy.rows == 1 && event->copy.slices == 1;
    const wt_buffer *source = is_flat ? NULL : wt_live_buffer_at(trace, event->copy.from, uploads->position);
    wt_span read = source ? wt_buffer_span(source) : wt_span_at(event->copy.from, event->copy.row_bytes);
    uploads->slots &= ~slots_touching(uploads, uploads->slots, read);
    if (!is_flat) return true;
    wt_span written = wt_span_at(event->copy.to, event->copy.row_bytes);
    bool is_large_upload =
        event->copy.direction == WT_COPY_HOST_TO_DEVICE && event->copy.row_bytes >= LEAST_BYTES;
    return overwrite(uploads, written, event) && (!is_large_upload || follow(uploads, trace, event, written));
}

static bool take_event(wt_uploads *uploads, const wt_trace *trace, const wt_host_event *event)
{
    if (event->kind == WT_HOST_GAP || event->kind == WT_HOST_CUDA_ERROR) uploads->slots = 0;
    if (event->kind == WT_HOST_COPY) return take_copy(uploads, trace, event);
    if (event->kind == WT_HOST_MEMSET && event->memset.rows == 1)
        return overwrite(uploads, wt_span_at(event->memset.address, event->memset.row_bytes), event);
    if (event->kind != WT_HOST_FREE && event->kind != WT_HOST_SUB_FREE &&
        event->kind != WT_HOST_CONTEXT_DESTROY)
        return true;
    EACH_SLOT(slot, uploads->slots)
    if (uploads->followed[slot].buffer->release == event && !condemn(uploads, slot, NULL)) return false;
    return true;
}

bool wt_uploads_advance(wt_uploads *uploads, const wt_trace *trace, size_t position)
{
    for (; uploads->position < position; uploads->position++)
        if (!take_event(uploads, trace, &trace->contents->host_events[uploads->position])) return false;
    return true;
}

bool wt_uploads_watch(const wt_uploads *uploads, wt_upload_use *use, const wt_view *view)
{
    wt_span reach = {view->chunk->lowest_global, wt_span_at(view->chunk->highest_global, 1).end};
    uint64_t slots = slots_touching(uploads, uploads->slots & ~use->read, reach);
    for (size_t i = 0; slots && i < view->batch->runs.count; i++) {
        WT_EACH_GLOBAL_EVENT (event, view, &view->batch->runs.items[i]) {
            const wt_site *site = wt_view_site(view, event);
            if (!wt_site_is_access(site)) continue;
            uint64_t touched = slots_touching(uploads, slots, wt_event_span(view->batch, event));
            if (site->kind != WT_STORE) {
                use->read |= touched;
                slots &= ~touched;
            } else if (touched && !wt_bytes_add_lanes(&use->written, view, event, event->mask)) {
                return false;
            }
        }
    }
    return true;
}

bool wt_uploads_add_use(wt_uploads *uploads, const wt_upload_use *use)
{
    uploads->read |= use->read;
    return wt_bytes_add_all(&uploads->overwritten, &use->written);
}

bool wt_uploads_end_launch(wt_uploads *uploads, const wt_launch *launch)
{
    bool is_seen = wt_launch_is_whole(launch) && launch->finished && !(launch->flags & WT_WITHHELD) &&
                   launch->has_code && !(launch->code_flags & WT_READS_UNSEEN);
    uploads->slots &= is_seen ? ~uploads->read : 0;
    uploads->read = 0;
    return condemn_overwritten(uploads, launch->event);
}

bool wt_uploads_finish(wt_uploads *uploads, const wt_trace *trace)
{
    if (!wt_uploads_advance(uploads, trace, trace->contents->host_event_count)) return false;
    const wt_ending *ending = &trace->contents->ending;
    if (!trace->complete || ending->how != WT_ENDED_EXIT || ending->status != 0) return true;
    EACH_SLOT(slot, uploads->slots)
    if (!condemn(uploads, slot, NULL)) return false;
    return true;
}

void wt_uploads_free(wt_uploads *uploads)
{
    wt_bytes_free(&uploads->overwritten);
    free(uploads->unread.items);
}
