#include "collector/symbols/disassembler.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/text.h"
#include "collector/symbols/cache.h"
#include "collector/symbols/names.h"
#include "collector/symbols/nvdisasm.h"
#include "collector/symbols/sass/attributes.h"
#include "collector/symbols/sources.h"
#include "collector/symbols/symbolizer.h"

enum { CACHE_LIMIT_BYTES = 256 << 20, MAX_CAUSES = 8 };

typedef struct {
    wt_error reason;
    size_t function_count;
} failure_cause;

struct wt_disassembler {
    wt_writer *writer;
    char *program, *cache_folder; /* either may be NULL */
    uint64_t program_hash;
    atomic_bool cache_has_grown;
    pthread_mutex_t lock; /* guards the rest */
    wt_sources sources;
    failure_cause causes[MAX_CAUSES];
    size_t cause_count;
};

wt_disassembler *wt_disassembler_open(wt_writer *writer)
{
    wt_disassembler *disassembler = calloc(1, sizeof *disassembler);
    if (!disassembler) return NULL;
    disassembler->writer = writer;
    disassembler->program = wt_find_nvdisasm();
    disassembler->cache_folder = wt_cache_folder();
    struct stat status;
    if (disassembler->program && stat(disassembler->program, &status) == 0)
        disassembler->program_hash = wt_hash_mix((uint64_t)status.st_size, (uint64_t)status.st_mtime);
    pthread_mutex_init(&disassembler->lock, NULL);
    return disassembler;
}

/* Past the limit, further causes count towards the last. */
static void note_failure(wt_disassembler *disassembler, const wt_error *reason, size_t function_count)
{
    pthread_mutex_lock(&disassembler->lock);
    size_t i = 0;
    while (i < disassembler->cause_count && i < MAX_CAUSES - 1 &&
           strcmp(disassembler->causes[i].reason.message, reason->message) != 0)
        i++;
    if (i == disassembler->cause_count) disassembler->causes[disassembler->cause_count++].reason = *reason;
    disassembler->causes[i].function_count += function_count;
    pthread_mutex_unlock(&disassembler->lock);
}

static const wt_cubin_function *function_of(const wt_function_batch *batch, size_t position)
{
    size_t count;
    return &wt_cubin_functions(batch->cubin, &count)[batch->indexes[position]];
}

static wt_cache_key key_of(const wt_disassembler *disassembler, const wt_function_batch *batch,
                           size_t position)
{
    const uint64_t *image = wt_cubin_get_image(batch->cubin)->hash;
    return (wt_cache_key){{wt_hash_mix(image[0], function_of(batch, position)->symbol_index),
                           wt_hash_mix(image[1], disassembler->program_hash)}};
}

static bool analyse(wt_listing *listing, const wt_cubin *cubin, const wt_cubin_function *entry)
{
    wt_section_facts section = {.is_kernel = entry->is_kernel, .parameter_base = entry->parameter_base};
    for (size_t i = 0; i < entry->function.parameter_count; i++) {
        const wt_parameter *parameter = &entry->function.parameters[i];
        section.parameter_bytes = WT_MAX(section.parameter_bytes, parameter->offset + parameter->size_bytes);
    }
    section.callee_flags = wt_cubin_callee_flags(cubin);
    section.imports = wt_cubin_imports(cubin, &section.import_count);
    return wt_derive_attributes(listing, &section);
}

static bool write_listing(wt_disassembler *disassembler, wt_listing *listing, uint32_t id, wt_error *error)
{
    bool ok = true;
    pthread_mutex_lock(&disassembler->lock);
    for (size_t i = 0; ok && i < listing->locations.count; i++) {
        uint32_t *source = &listing->locations.items[i].source;
        ok = wt_sources_add(&disassembler->sources, disassembler->writer, listing->paths.items[*source],
                            source, error);
    }
    pthread_mutex_unlock(&disassembler->lock);
    const wt_code code = {id, listing->instructions.items, listing->instructions.count,
                          listing->locations.items, listing->locations.count};
    return ok && wt_writer_add_code(disassembler->writer, &code, error);
}

/* Code that is cut short or unanalysed would mislead the checks, so it is written whole or not at all. */
static bool write_code(wt_disassembler *disassembler, const wt_function_batch *batch, size_t position,
                       const char *section, size_t size_bytes, wt_error *error)
{
    const wt_cubin_function *entry = function_of(batch, position);
    wt_listing listing = {0};
    bool ok = !section || wt_listing_parse(&listing, section, size_bytes) || wt_fail_memory(error);
    if (ok && listing.instructions.count != entry->function.code_bytes / WT_INSTRUCTION_BYTES)
        ok = wt_fail(error, "nvdisasm did not list every instruction");
    ok = ok &&
         (analyse(&listing, batch->cubin, entry) || wt_fail(error, "the code is too large to analyse")) &&
         write_listing(disassembler, &listing, batch->ids[position], error);
    wt_listing_free(&listing);
    return ok;
}

static void disassemble(wt_disassembler *disassembler, const wt_function_batch *batch)
{
    wt_error error;
    char *output = wt_run_nvdisasm(disassembler->program, batch->cubin, batch->indexes, batch->count, &error);
    if (!output) {
        wt_error_set(&error, "nvdisasm failed (%s); set WARPTRACE_NVDISASM to one as new as the compiler",
                     error.message);
        note_failure(disassembler, &error, batch->count);
        return;
    }
    for (size_t i = 0; i < batch->count; i++) {
        size_t size_bytes = 0;
        const char *section = wt_listing_find(output, function_of(batch, i)->function.symbol, &size_bytes);
        if (!write_code(disassembler, batch, i, section, size_bytes, &error)) {
            note_failure(disassembler, &error, 1);
            continue;
        }
        wt_cache_put(disassembler->cache_folder, key_of(disassembler, batch, i), section, size_bytes);
        disassembler->cache_has_grown = true;
    }
    free(output);
}

void wt_disassembler_run(wt_disassembler *disassembler, const wt_function_batch *batch)
{
    static const wt_error not_found = {
        "nvdisasm was not found; put it on PATH, or set WARPTRACE_NVDISASM to its path"};
    if (!disassembler->program) {
        note_failure(disassembler, &not_found, batch->count);
        return;
    }
    wt_function_batch missing = {.cubin = batch->cubin};
    for (size_t i = 0; i < batch->count; i++) {
        char *cached = wt_cache_get(disassembler->cache_folder, key_of(disassembler, batch, i));
        if (!cached || !write_code(disassembler, batch, i, cached, strlen(cached), NULL)) {
            missing.indexes[missing.count] = batch->indexes[i];
            missing.ids[missing.count++] = batch->ids[i];
        }
        free(cached);
    }
    if (missing.count) disassemble(disassembler, &missing);
}

static void write_gap(wt_writer *writer, const failure_cause *cause)
{
    wt_error sentence;
    wt_error_set(&sentence, "the SASS and source lines of %s function%s are missing: %s",
                 wt_thousands(cause->function_count).text, wt_plural(cause->function_count),
                 cause->reason.message);
    const wt_host_event gap = {
        .kind = WT_HOST_GAP, .data = sentence.message, .data_bytes = strlen(sentence.message)};
    wt_writer_add_host_event(writer, &gap, NULL); /* the writer repeats a failure when it is closed */
}

void wt_disassembler_close(wt_disassembler *disassembler)
{
    if (!disassembler) return;
    for (size_t i = 0; i < disassembler->cause_count; i++)
        write_gap(disassembler->writer, &disassembler->causes[i]);
    if (disassembler->cache_has_grown) wt_cache_trim(disassembler->cache_folder, CACHE_LIMIT_BYTES);
    pthread_mutex_destroy(&disassembler->lock);
    wt_map_free(&disassembler->sources.ids);
    free(disassembler->program);
    free(disassembler->cache_folder);
    free(disassembler);
}
