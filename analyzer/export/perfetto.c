/* The Trace Event Format: a process for the host and for each context, and in them a track for each thread or
 * stream. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/export/host.h"
#include "analyzer/export/slices.h"
#include "analyzer/model/words.h"
#include "analyzer/report/json_values.h"
#include "format/names.h"

static const double MICROSECOND_NS = 1000;

typedef struct {
    const wt_trace *trace;
    FILE *out;
    wt_map contexts, streams; /* to the events that made them */
    wt_map lane_tracks;       /* of the current stream or thread */
    json_int_t process, last_track;
    bool has_written;
} timeline;

/* Takes over the event, which is NULL if memory ran out. */
static bool write_event(timeline *to, json_t *event)
{
    enum { DIGITS = 16 }; /* nanoseconds, for a hundred days */
    char *text = json_dumps(event, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(DIGITS));
    json_decref(event);
    if (!text) return false;
    fprintf(to->out, "%s\n%s", to->has_written ? "," : "", text);
    free(text);
    return to->has_written = true;
}

static bool write_name(timeline *to, const char *what, json_int_t track, wt_label name)
{
    return write_event(to, json_pack("{ss ss sI sI s{so}}", "ph", "M", "name", what, "pid", to->process,
                                     "tid", track, "args", "name", wt_json_text(name.text)));
}

static wt_label process_name(const timeline *to, uint64_t context)
{
    const wt_process *process = &to->trace->contents->process;
    const wt_host_event *made = wt_map_pointer(&to->contexts, context);
    if (!context)
        return wt_phrase("host: %s", process->argument_count ? process->arguments[0] : "the program");
    if (!made) return wt_phrase("context %" PRIu64, context);
    return wt_phrase("GPU %" PRIu64 ", context %" PRIu64 ": %s", made->gpu.device, context,
                     wt_host_text(made, 0));
}

static wt_label track_name(const timeline *to, const wt_slice *slice)
{
    const wt_host_event *made = slice->context ? wt_map_pointer(&to->streams, slice->owner) : NULL;
    uint64_t flags = made ? made->flags : 0;
    const char *note = flags & WT_STREAM_LEGACY       ? " (default)"
                       : flags & WT_STREAM_PER_THREAD ? " (per-thread)"
                                                      : "";
    if (!slice->context && !slice->owner) return wt_phrase("warptrace");
    return wt_phrase("%s %" PRIu64 "%s%s", slice->context ? "stream" : "thread", slice->owner, note,
                     slice->lane ? wt_phrase(", overlap %u", slice->lane).text : "");
}

/* Names the slice's process and track if they are new. 0 if memory ran out. */
static json_int_t find_track(timeline *to, const wt_slice *slice, const wt_slice *previous)
{
    bool is_new_process = !previous || previous->context != slice->context;
    if (is_new_process) to->process = ++to->last_track;
    if (is_new_process && !write_name(to, "process_name", 0, process_name(to, slice->context))) return 0;
    if (is_new_process || previous->owner != slice->owner) wt_map_clear(&to->lane_tracks);
    uint64_t *track = wt_map_insert(&to->lane_tracks, slice->lane);
    if (!track || *track) return track ? (json_int_t)*track : 0;
    *track = (uint64_t)++to->last_track;
    return write_name(to, "thread_name", to->last_track, track_name(to, slice)) ? to->last_track : 0;
}

static json_t *shape_json(const uint32_t shape[3])
{
    return json_sprintf("%u x %u x %u", shape[0], shape[1], shape[2]);
}

static json_t *launch_arguments(const wt_launch *launch)
{
    uint64_t shared_bytes =
        launch->function->static_shared_bytes + launch->event->launch.dynamic_shared_bytes;
    return json_pack("{so so so so so so sf sb}", "launch", wt_json_count(launch->number), "signature",
                     wt_json_text(launch->signature->name), "grid", shape_json(launch->grid), "block",
                     shape_json(launch->block), "registers", wt_json_count(launch->function->registers),
                     "shared_bytes", wt_json_count(shared_bytes), "called_at_us",
                     (double)launch->event->time_ns / MICROSECOND_NS, "finished", launch->finished);
}

static json_t *finding_arguments(const wt_finding *finding, const wt_launch *launch)
{
    return json_pack("{si so so* so*}", "finding", (int)finding->id, "message",
                     wt_json_text(finding->message ? finding->message : ""), "place",
                     wt_place_is_known(&finding->place) ? wt_json_text(wt_place_label(&finding->place).text)
                                                        : NULL,
                     "launch", launch ? wt_json_count(launch->number) : NULL);
}

static json_t *arguments_of(const wt_trace *trace, const wt_slice *slice)
{
    const wt_host_event *event = slice->event;
    const wt_launch *launch = wt_event_launch(trace, event);
    if (slice->finding) return finding_arguments(slice->finding, launch);
    const wt_range *range = wt_event_range(trace, event);
    uint64_t address = wt_event_address(event), size_bytes = wt_event_bytes(event);
    json_t *common = json_pack(
        "{so* so* so* so* so*}", "range", range ? wt_json_text(range->name) : NULL, "called_from",
        event->stack ? wt_json_text(wt_stack_label(trace, event->stack).text) : NULL, "address",
        address ? json_sprintf("0x%" PRIx64, address) : NULL, "bytes",
        size_bytes ? wt_json_count(size_bytes) : NULL, "unfinished", slice->is_open ? json_true() : NULL);
    return launch ? wt_json_extend(launch_arguments(launch), common) : common;
}

static json_t *name_of(const wt_trace *trace, const wt_slice *slice)
{
    const wt_finding *finding = slice->finding;
    if (finding)
        return json_sprintf("%s[%s]", wt_severity_name(finding->severity),
                            wt_finding_kind_name(finding->kind));
    const char *detail = wt_event_detail(trace, slice->event);
    if (wt_is_omission(slice->event))
        return wt_json_text(
            wt_phrase("%s by %s", slice->event->flags & WT_GAP_STOPPED ? "recording ended" : "calls left out",
                      detail)
                .text);
    if (slice->event->kind == WT_HOST_LAUNCH || slice->event->kind == WT_HOST_RANGE_BEGIN)
        return wt_json_text(detail);
    return wt_json_text(
        wt_phrase("%s%s%s", wt_host_kind_name(slice->event->kind), *detail ? " " : "", detail).text);
}

static const char *category_of(const wt_slice *slice)
{
    if (slice->finding) return "finding";
    return slice->event->kind == WT_HOST_RANGE_BEGIN ? "range" : wt_host_kind_name(slice->event->kind);
}

static bool write_slice(timeline *to, const wt_slice *slice, const wt_slice *previous)
{
    json_int_t track = find_track(to, slice, previous);
    if (!track) return false;
    json_t *length =
        slice->is_instant ? json_string("t") : json_real((double)wt_period_ns(slice->time) / MICROSECOND_NS);
    return write_event(to, json_pack("{ss so ss sI sI sf so so}", "ph", slice->is_instant ? "i" : "X", "name",
                                     name_of(to->trace, slice), "cat", category_of(slice), "pid", to->process,
                                     "tid", track, "ts", (double)slice->time.start_ns / MICROSECOND_NS,
                                     slice->is_instant ? "s" : "dur", length, "args",
                                     arguments_of(to->trace, slice)));
}

static bool index_owners(timeline *to)
{
    const wt_contents *contents = to->trace->contents;
    bool ok = true;
    for (size_t i = 0; ok && i < contents->host_event_count; i++) {
        const wt_host_event *event = &contents->host_events[i];
        if (event->kind == WT_HOST_CONTEXT_CREATE)
            ok = wt_map_set(&to->contexts, event->context, (uintptr_t)event);
        if (event->kind == WT_HOST_STREAM_CREATE)
            ok = wt_map_set(&to->streams, event->stream, (uintptr_t)event);
    }
    return ok;
}

bool wt_export_perfetto(const wt_export *export, wt_error *error)
{
    timeline to = {.trace = export->trace, .out = export->out};
    wt_slices slices = {0};
    bool ok = index_owners(&to) && wt_lay_out(export, &slices);
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[", to.out);
    for (size_t i = 0; ok && i < slices.count && !ferror(to.out); i++)
        ok = write_slice(&to, &slices.items[i], i ? &slices.items[i - 1] : NULL);
    fputs("\n]}\n", to.out);
    int cause = errno;
    free(slices.items);
    wt_map_free(&to.contexts);
    wt_map_free(&to.streams);
    wt_map_free(&to.lane_tracks);
    if (!ok) return wt_fail_memory(error);
    return !ferror(to.out) || wt_fail(error, "cannot write the timeline: %s", strerror(cause));
}
