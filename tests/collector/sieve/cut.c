#include "tests/collector/sieve/cut.h"

#include <fcntl.h>

#include "collector/sieve/sieve.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

static wt_error error;

static void must(bool ok)
{
    if (!ok) fail_msg("%s", error.message);
}

static void play_symbols(const wt_contents *contents, wt_writer *writer)
{
    for (size_t i = 0; i < contents->function_count; i++)
        must(wt_writer_add_function(writer, &contents->functions[i], &error));
    for (size_t i = 0; i < contents->source_count; i++)
        must(wt_writer_add_source(writer, &contents->sources[i], &error));
    for (size_t i = 0; i < contents->function_count; i++)
        must(wt_writer_add_code(writer, &contents->code[i], &error));
    for (size_t i = 1; i < contents->stack_count; i++)
        must(wt_writer_add_stack(writer, &contents->stacks[i], &error));
}

static void keep_blocks(wt_batch *batch, uint64_t first_block, uint64_t end_block)
{
    size_t runs = 0, events = 0;
    for (size_t i = 0; i < batch->runs.count; i++) {
        wt_run run = batch->runs.items[i];
        if (run.block < first_block || run.block >= end_block) continue;
        memmove(batch->events.items + events, batch->events.items + run.first_event,
                run.event_count * sizeof(wt_event));
        run.first_event = (uint32_t)events;
        events += run.event_count;
        batch->runs.items[runs++] = run;
    }
    batch->runs.count = runs;
    batch->events.count = events;
}

static void play_warps(const wt_trace *whole, const wt_launch *launch, const cut *how, wt_writer *writer)
{
    wt_decoder *decoder = wt_decoder_new();
    wt_encoder *encoder = wt_encoder_new();
    wt_batch batch = {0};
    for (const wt_strand *strand = launch->strands; strand != launch->strands + launch->strand_count;
         strand++)
        for (size_t i = 0; i < strand->chunk_count; i++) {
            must(wt_reader_decode(whole->reader, decoder, strand->chunks[i], &batch, &error));
            if (how->end_block) keep_blocks(&batch, how->first_block, how->end_block);
            must(wt_writer_add_batch(writer, encoder, &batch, &error));
        }
    wt_batch_free(&batch);
    wt_encoder_free(encoder);
    wt_decoder_free(decoder);
}

static void play_launch(const wt_trace *whole, const wt_launch *launch, const cut *how, wt_writer *writer)
{
    wt_host_event event = *launch->event;
    bool is_recorded = launch->recorded && how->first_block < launch->block_count &&
                       wt_hash_mix(how->seed, launch->number) % 100 >= how->unrecorded_percent;
    if (!is_recorded) event.flags |= WT_LAUNCH_UNRECORDED;
    if (is_recorded && how->end_block) {
        event.launch.first_block = how->first_block;
        event.launch.end_block = WT_MIN(how->end_block, launch->block_count);
    }
    must(wt_writer_add_host_event(writer, &event, &error));
    if (!is_recorded) return;
    play_warps(whole, launch, how, writer);
    if (launch->end) must(wt_writer_add_host_event(writer, launch->end, &error));
}

wt_trace *cut_trace(const wt_trace *whole, const cut *how)
{
    const wt_contents *contents = whole->contents;
    const char *path = scratch_path("cut.wtrace");
    int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    wt_writer *file = wt_writer_open(fd, path, &contents->process, &error);
    must(file);
    wt_capture capture = {.values = contents->process.values, .run_id = 1, .triggers = how->triggers};
    wt_pulse pulse = {0};
    wt_sieve *sieve = wt_sieve_open(&capture, file, path, &pulse, &error);
    must(sieve);
    wt_writer *writer = wt_sieve_writer(sieve);
    play_symbols(contents, writer);
    for (size_t i = 0; i < contents->host_event_count; i++) {
        const wt_host_event *event = &contents->host_events[i];
        if (event->kind == WT_HOST_LAUNCH)
            play_launch(whole, &whole->launches[event->launch.number], how, writer);
        else if (event->kind != WT_HOST_LAUNCH_END)
            must(wt_writer_add_host_event(writer, event, &error));
    }
    must(wt_sieve_close(sieve, &contents->ending, &(wt_sifting){0}, &error));
    wt_trace *part = wt_trace_open(path, &error);
    must(part);
    return part;
}
