#include "collector/timeline/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "collector/symbols/symbolizer.h"

const char *wt_kernels_symbol(wt_kernels *kernels, const char *text)
{
    char *kept = wt_map_object(&kernels->symbols, wt_hash_text(0, text), strlen(text) + 1);
    return kept && !*kept ? memcpy(kept, text, strlen(text) + 1) : kept;
}

static bool write_function(wt_kernels *kernels, wt_function function, uint64_t key, wt_error *error)
{
    char *name = wt_demangle(function.symbol);
    function.name = name;
    function.id = (uint32_t)kernels->function_ids.count;
    bool ok = name && wt_map_set(&kernels->function_ids, key, function.id) &&
              wt_map_set(&kernels->latest_ids, (uintptr_t)function.symbol, function.id);
    ok = (ok || wt_fail_memory(error)) && wt_writer_add_function(kernels->writer, &function, error);
    free(name);
    return ok;
}

bool wt_kernels_function(wt_kernels *kernels, const wt_function *like, uint64_t *id, wt_error *error)
{
    uint64_t key = wt_hash_mix(wt_hash_mix(0, (uintptr_t)like->symbol),
                               (uint64_t)like->registers << 32 | like->static_shared_bytes);
    const uint64_t *known = like->registers ? wt_map_find(&kernels->function_ids, key)
                                            : wt_map_find(&kernels->latest_ids, (uintptr_t)like->symbol);
    *id = known ? *known : kernels->function_ids.count;
    return known || write_function(kernels, *like, key, error);
}

void wt_kernels_free(wt_kernels *kernels)
{
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&kernels->symbols, entry));)
        free(wt_map_pointer(&kernels->symbols, entry->key));
    wt_map_free(&kernels->symbols);
    wt_map_free(&kernels->function_ids);
    wt_map_free(&kernels->latest_ids);
}
