#include "analyzer/describe/dump.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/describe/dump_parts.h"
#include "analyzer/describe/overview.h"
#include "analyzer/model/words.h"

typedef struct {
    FILE *out;
    const wt_trace *trace;
    const wt_dump_options *options;
    wt_decoder *decoder;
    wt_batch batch;
} dumper;

static bool dump_code(const dumper *d, wt_error *error)
{
    const wt_contents *contents = d->trace->contents;
    bool *launched = calloc(contents->function_count + 1, sizeof *launched);
    if (!launched) return wt_fail_memory(error);
    for (size_t i = 0; i < d->trace->launch_count; i++)
        if (wt_selection_has(&d->options->selection, &d->trace->launches[i]))
            launched[d->trace->launches[i].function->id] = true;
    for (size_t i = 0; i < contents->function_count; i++)
        if (launched[i] || wt_selection_is_all(&d->options->selection))
            wt_dump_function(d->out, d->trace, &contents->functions[i]);
    free(launched);
    return true;
}

static bool wants_blocks(const dumper *d, uint64_t first, uint64_t last)
{
    return first <= d->options->last_block && last >= d->options->first_block;
}

static bool dump_chunk(dumper *d, size_t index, wt_error *error)
{
    const wt_chunk *chunk = &d->trace->contents->chunks[index];
    if (!wants_blocks(d, chunk->first_block, chunk->last_block) || ferror(d->out)) return true;
    if (!wt_reader_decode(d->trace->reader, d->decoder, index, &d->batch, error)) return false;
    fprintf(d->out, "  chunk %zu: strand %u, %s in %s at byte %" PRIu64 "\n", index, chunk->strand,
            wt_counted(chunk->records, "record").text, wt_counted(chunk->file_bytes, "byte").text,
            chunk->file_offset);
    for (size_t i = 0; i < d->batch.runs.count; i++) {
        const wt_run *run = &d->batch.runs.items[i];
        if (wants_blocks(d, run->block, run->block)) wt_dump_run(d->out, d->trace, &d->batch, run);
    }
    return true;
}

static bool dump_warps(dumper *d, const wt_launch *launch, wt_error *error)
{
    for (size_t i = 0; i < launch->strand_count; i++)
        for (size_t j = 0; j < launch->strands[i].chunk_count; j++)
            if (!dump_chunk(d, launch->strands[i].chunks[j], error)) return false;
    return true;
}

static bool wants_host_event(const dumper *d, const wt_host_event *event)
{
    const wt_selection *selection = &d->options->selection;
    if (event->kind == WT_HOST_LAUNCH)
        return wt_selection_has(selection, &d->trace->launches[event->launch.number]);
    if (!d->options->parts[WT_DUMP_HOST]) return false;
    if (event->kind != WT_HOST_LAUNCH_END) return wt_selection_is_all(selection);
    return wt_selection_has(selection, &d->trace->launches[event->launch_end.number]);
}

/* Warp events stand under their launch, which is therefore shown with either part. */
static bool dump_events(dumper *d, wt_error *error)
{
    const wt_contents *contents = d->trace->contents;
    fputc('\n', d->out);
    for (size_t i = 0; i < contents->host_event_count; i++) {
        const wt_host_event *event = &contents->host_events[i];
        if (!wants_host_event(d, event)) continue;
        wt_dump_host_event(d->out, d->trace, event);
        if (event->kind == WT_HOST_LAUNCH && d->options->parts[WT_DUMP_WARPS] &&
            !dump_warps(d, &d->trace->launches[event->launch.number], error))
            return false;
    }
    return true;
}

bool wt_dump(FILE *out, const wt_trace *trace, const wt_dump_options *options, wt_error *error)
{
    const wt_contents *contents = trace->contents;
    const bool *parts = options->parts;
    dumper d = {out, trace, options, .decoder = wt_decoder_new()};
    if (!d.decoder) return wt_fail_memory(error);
    wt_print_trace_heading(out, trace);
    for (size_t i = 0; parts[WT_DUMP_SOURCES] && i < contents->source_count; i++)
        wt_dump_source(out, &contents->sources[i]);
    bool good = !parts[WT_DUMP_CODE] || dump_code(&d, error);
    for (size_t i = 0; parts[WT_DUMP_STACKS] && i < contents->stack_count; i++)
        if (contents->stacks[i].frame_count) wt_dump_stack(out, &contents->stacks[i]);
    if (good && (parts[WT_DUMP_HOST] || parts[WT_DUMP_WARPS])) good = dump_events(&d, error);
    wt_batch_free(&d.batch);
    wt_decoder_free(d.decoder);
    return good;
}
