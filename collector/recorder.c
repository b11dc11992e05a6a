#include "collector/recorder.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/system.h"
#include "collector/drain/drain.h"
#include "collector/gap.h"
#include "collector/output.h"
#include "collector/sieve/sieve.h"
#include "collector/symbols/sources.h"
#include "collector/timeline/timeline.h"

struct wt_recorder {
    const wt_capture *capture;
    wt_recording *recording;
    pid_t pid;
    wt_sieve *sieve; /* NULL without triggers */
    wt_symbolizer *symbolizer;
    wt_drain_setup parts;
    wt_map drains;         /* by context */
    uint64_t polled_ns;    /* for how long the warps of all contexts have done nothing but poll */
    wt_timeline *timeline; /* under that engine */
    bool has_exited;
};

static wt_event_sink write_timed_event;

static wt_writer *open_writer(wt_recorder *recorder, wt_pulse *pulse, wt_error *error)
{
    wt_writer *file = wt_output_open(recorder->capture, recorder->pid, NULL, recorder->recording, error);
    if (!file || !wt_triggers_are_set(&recorder->capture->triggers)) return file;
    recorder->sieve = wt_sieve_open(recorder->capture, file, recorder->recording->path, pulse, error);
    recorder->recording->was_sifted = recorder->sieve;
    return recorder->sieve ? wt_sieve_writer(recorder->sieve) : NULL;
}

wt_recorder *wt_recorder_open(const wt_capture *capture, pid_t pid, wt_pulse *pulse, wt_recording *recording,
                              wt_error *error)
{
    wt_recorder *recorder = calloc(1, sizeof *recorder);
    if (!recorder) {
        wt_error_set(error, "out of memory");
        return NULL;
    }
    *recorder = (wt_recorder){.capture = capture, .recording = recording, .pid = pid};
    wt_drain_setup *parts = &recorder->parts;
    parts->shape = wt_channel_shape_for(capture->channel_bytes);
    parts->values = capture->values;
    parts->writer = open_writer(recorder, pulse, error);
    if (parts->writer) recorder->symbolizer = wt_symbolizer_open(parts->writer, error);
    if (recorder->symbolizer) {
        if (recorder->sieve) wt_symbolizer_watch(recorder->symbolizer, wt_sieve_watch_code, recorder->sieve);
        parts->modules = wt_modules_new(recorder->symbolizer);
        parts->system_memory = wt_system_memory_new(pid, parts->writer);
        bool is_timeline = capture->engine == WT_ENGINE_TIMELINE;
        if (is_timeline) recorder->timeline = wt_timeline_new(parts->writer, write_timed_event, recorder);
        if (parts->modules && parts->system_memory && (recorder->timeline || !is_timeline)) return recorder;
        wt_error_set(error, "out of memory");
    }
    wt_recorder_close(recorder, NULL, NULL);
    return NULL;
}

static bool write_event(wt_recorder *recorder, wt_host_event *event, const wt_message *message,
                        wt_error *error)
{
    if (!recorder->parts.start_ns) recorder->parts.start_ns = event->time_ns;
    event->time_ns -= WT_MIN(event->time_ns, recorder->parts.start_ns);
    event->start_ns -= WT_MIN(event->start_ns, recorder->parts.start_ns);
    event->end_ns -= WT_MIN(event->end_ns, recorder->parts.start_ns);
    event->data = message->data;
    event->data_bytes = message->head.data_bytes;
    return wt_writer_add_host_event(recorder->parts.writer, event, error);
}

static bool write_timed_event(void *context, wt_host_event *event, wt_error *error)
{
    wt_recorder *recorder = context;
    if (event->kind == WT_HOST_LAUNCH) event->launch.number = recorder->recording->launches++;
    return write_event(recorder, event,
                       &(wt_message){.head.data_bytes = event->data_bytes, .data = (char *)event->data},
                       error);
}

static bool is_for_timeline(uint32_t type)
{
    return type == WT_MESSAGE_HOST || type == WT_MESSAGE_WORK || type == WT_MESSAGE_CANCEL ||
           type == WT_MESSAGE_TIMING;
}

void wt_recorder_note_exit(wt_recorder *recorder)
{
    recorder->has_exited = true;
}

static bool close_drain(wt_recorder *recorder, uint64_t context, wt_error *error)
{
    wt_drain *drain = wt_map_pointer(&recorder->drains, context);
    wt_map_remove(&recorder->drains, context);
    return !drain || wt_drain_close(drain, error);
}

static bool open_drain(wt_recorder *recorder, uint64_t context, int fd, wt_error *error)
{
    if (!close_drain(recorder, context, error)) return false;
    wt_drain *drain = wt_drain_open(&recorder->parts, context, fd, error);
    if (!drain || wt_map_set(&recorder->drains, context, (uintptr_t)drain)) return drain;
    wt_drain_close(drain, NULL);
    return wt_fail_memory(error);
}

static bool take_launch(wt_recorder *recorder, wt_message *message, wt_error *error)
{
    wt_launch_message *launch = &message->launch;
    wt_placed_function kernel;
    if (!wt_modules_find(recorder->parts.modules, launch->module, wt_record_pc(launch->pc), launch->key != 0,
                         &kernel, error))
        return false;
    if (kernel.id == WT_NONE) return wt_fail(error, "a kernel was launched that its module does not hold");
    launch->event.launch.number = recorder->recording->launches++;
    launch->event.launch.function = kernel.id;
    if (!write_event(recorder, &launch->event, message, error)) return false;
    wt_drain *drain = wt_map_pointer(&recorder->drains, launch->event.context);
    recorder->recording->left_out += !launch->key;
    if (drain && !launch->key && launch->event.replay) wt_drain_allow_strays(drain);
    return !launch->key || !drain || wt_drain_expect(drain, launch, &kernel, error);
}

static const char *next_text(const char **at, const char *end)
{
    const char *text = *at < end ? *at : "";
    if (*at < end) *at += strlen(text) + 1;
    return text;
}

static bool take_stack(wt_recorder *recorder, const wt_message *message, wt_error *error)
{
    wt_frame frames[WT_MAX_STACK_FRAMES];
    wt_stack stack = {.id = (uint32_t)message->stack.id, .frames = frames};
    size_t count = WT_MIN(message->stack.frame_count, WT_MAX_STACK_FRAMES);
    const char *at = message->data, *end = at + message->head.data_bytes;
    for (; stack.frame_count < count && at < end; stack.frame_count++) {
        wt_frame *frame = &frames[stack.frame_count];
        *frame = (wt_frame){next_text(&at, end), message->stack.offsets[stack.frame_count], "", "", 0, false};
        if (*frame->object) continue;
        frame->file = next_text(&at, end);
        frame->function = next_text(&at, end);
        frame->line = (uint32_t)frame->offset;
        frame->offset = 0;
        frame->is_library = wt_is_library_path(frame->file);
    }
    /* Code without a file is what a library has generated, unless the program itself is `python -c`. */
    for (size_t i = 0; i < stack.frame_count; i++)
        frames[i].is_library |= strcmp(frames[i].file, "<string>") == 0 &&
                                strcmp(frames[stack.frame_count - 1].file, "<string>") != 0;
    return wt_symbolizer_add_stack(recorder->symbolizer, &stack, error);
}

bool wt_recorder_take(wt_recorder *recorder, wt_message *message, wt_error *error)
{
    wt_modules *modules = recorder->parts.modules;
    char *data = message->data;
    if (recorder->timeline && is_for_timeline(message->head.type))
        return wt_timeline_take(recorder->timeline, message, error);
    switch (message->head.type) {
    case WT_MESSAGE_HOST:
        if (message->host.kind == WT_HOST_CONTEXT_DESTROY &&
            !close_drain(recorder, message->host.context, error))
            return false;
        return write_event(recorder, &message->host, message, error);
    case WT_MESSAGE_LAUNCH:
        return take_launch(recorder, message, error);
    case WT_MESSAGE_MODULE:
        message->data = NULL;
        return wt_modules_add(modules, message->module.module, data, message->head.data_bytes, error);
    case WT_MESSAGE_UNLOAD:
        wt_modules_unload(modules, message->module.module);
        return true;
    case WT_MESSAGE_PLACE:
        return wt_modules_place(modules, &message->place, data, error);
    case WT_MESSAGE_STACK:
        return take_stack(recorder, message, error);
    case WT_MESSAGE_CHANNEL:
        return open_drain(recorder, message->channel.context, message->fd, error);
    default:
        return wt_fail(error, "the program sent a message of unknown type %u", message->head.type);
    }
}

static bool end_hung_process(wt_recorder *recorder, wt_error *error)
{
    char sentence[128];
    snprintf(sentence, sizeof sentence,
             "warptrace ended the program after a launch had only polled for %g s (--hang-timeout).",
             (double)recorder->capture->hang_timeout_ns / (double)WT_SECOND_NS);
    recorder->recording->was_hung = true;
    kill(recorder->pid, SIGKILL);
    return wt_write_gap(recorder->parts.writer, WT_GAP_HUNG, 0, sentence, error);
}

bool wt_recorder_tick(wt_recorder *recorder, uint64_t tick_ns, wt_error *error)
{
    uint64_t timeout_ns = recorder->capture->hang_timeout_ns;
    bool is_lively = false, has_polled = false;
    if (recorder->timeline && !wt_timeline_tick(recorder->timeline, tick_ns, error)) return false;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&recorder->drains, entry));) {
        wt_drain_health health = wt_drain_watch((wt_drain *)entry->value, tick_ns);
        if (health.has_failed) return close_drain(recorder, entry->key, error);
        is_lively |= health.is_lively;
        has_polled |= health.has_polled;
    }
    recorder->polled_ns = is_lively ? 0 : recorder->polled_ns + (has_polled ? tick_ns : 0);
    bool is_hung = timeout_ns && recorder->polled_ns >= timeout_ns && !recorder->recording->was_hung;
    return (!is_hung || end_hung_process(recorder, error)) && wt_writer_flush(recorder->parts.writer, error);
}

bool wt_recorder_heed_trigger(wt_recorder *recorder)
{
    if (!recorder->sieve || !wt_sieve_has_stopped(recorder->sieve)) return false;
    recorder->recording->has_enough = true;
    if (recorder->capture->triggers.kills)
        recorder->recording->was_killed = kill(recorder->pid, SIGKILL) == 0;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&recorder->drains, entry));)
        wt_drain_lose_interest((wt_drain *)entry->value);
    return true;
}

bool wt_recorder_stop(wt_recorder *recorder, const char *trouble, wt_error *error)
{
    wt_error own;
    bool ok = !recorder->timeline || wt_timeline_finish(recorder->timeline, recorder->has_exited, &own);
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&recorder->drains, entry));)
        ok &= wt_drain_close((wt_drain *)entry->value, &own);
    wt_map_free(&recorder->drains);
    if (!ok) wt_error_set(error, "%s", own.message);
    if (ok && !trouble) return true;
    wt_error_set(&own, "The recording ended early: %s.", trouble ? trouble : own.message);
    return wt_write_gap(recorder->parts.writer, WT_GAP_LOST, 0, own.message, ok ? error : NULL) && ok;
}

bool wt_recorder_close(wt_recorder *recorder, const wt_ending *ending, wt_error *error)
{
    wt_timeline_free(recorder->timeline);
    wt_system_memory_free(recorder->parts.system_memory);
    wt_modules_free(recorder->parts.modules);
    wt_symbolizer_close(recorder->symbolizer);
    recorder->recording->has_loss =
        recorder->parts.writer && wt_writer_has_loss(recorder->parts.writer, &recorder->recording->loss);
    bool ok = recorder->sieve ? wt_sieve_close(recorder->sieve, ending, &recorder->recording->sifting, error)
                              : wt_writer_close(recorder->parts.writer, ending, error);
    free(recorder);
    return ok;
}
