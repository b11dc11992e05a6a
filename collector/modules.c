#include "collector/modules.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"

typedef struct {
    char *symbol;
    wt_placed_function function;
    bool has_code; /* its disassembly has been asked for */
} place;

typedef struct {
    void *image; /* until it is opened or unloaded */
    size_t size_bytes;
    wt_cubin *cubin;
    WT_ARRAY(place) places;
} module_state;

struct wt_modules {
    pthread_mutex_t lock;
    wt_symbolizer *symbolizer;
    wt_map by_id;
};

wt_modules *wt_modules_new(wt_symbolizer *symbolizer)
{
    wt_modules *modules = calloc(1, sizeof *modules);
    if (!modules) return NULL;
    pthread_mutex_init(&modules->lock, NULL);
    modules->symbolizer = symbolizer;
    return modules;
}

void wt_modules_free(wt_modules *modules)
{
    if (!modules) return;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&modules->by_id, entry));) {
        module_state *module = (module_state *)entry->value;
        for (size_t i = 0; i < module->places.count; i++)
            free(module->places.items[i].symbol);
        free(module->places.items);
        wt_cubin_release(module->cubin);
        free(module->image);
        free(module);
    }
    wt_map_free(&modules->by_id);
    free(modules);
}

bool wt_modules_add(wt_modules *modules, uint64_t module, void *image, size_t size_bytes, wt_error *error)
{
    module_state *added = calloc(1, sizeof *added);
    if (added) *added = (module_state){.image = image, .size_bytes = size_bytes};
    pthread_mutex_lock(&modules->lock);
    bool ok = added && wt_map_set(&modules->by_id, module, (uintptr_t)added);
    pthread_mutex_unlock(&modules->lock);
    if (ok) return true;
    free(added);
    free(image);
    return wt_fail_memory(error);
}

static void drop_image(module_state *module)
{
    free(module->image);
    module->image = NULL;
}

void wt_modules_unload(wt_modules *modules, uint64_t module)
{
    pthread_mutex_lock(&modules->lock);
    module_state *unloaded = wt_map_pointer(&modules->by_id, module);
    if (unloaded) drop_image(unloaded);
    pthread_mutex_unlock(&modules->lock);
}

bool wt_modules_place(wt_modules *modules, const wt_place_message *where, const char *symbol, wt_error *error)
{
    place added = {strdup(symbol),
                   {.id = WT_NONE,
                    .pc = wt_record_pc(where->pc),
                    .length = (uint32_t)(where->size_bytes >> WT_PC_SHIFT)},
                   false};
    pthread_mutex_lock(&modules->lock);
    module_state *module = wt_map_pointer(&modules->by_id, where->module);
    bool ok = module && added.symbol && wt_array_push(&module->places, added);
    pthread_mutex_unlock(&modules->lock);
    if (ok) return true;
    free(added.symbol);
    return module ? wt_fail_memory(error) : wt_fail(error, "%s is in no known module", symbol);
}

static bool write_function(wt_modules *modules, module_state *module, place *where, wt_error *error)
{
    if (!module->cubin) {
        module->cubin = wt_cubin_open(module->image, module->image ? module->size_bytes : 0, error);
        if (!module->cubin)
            return wt_fail(error, "cannot read the module of %s: %s", where->symbol, error->message);
        drop_image(module);
    }
    long index = wt_cubin_find(module->cubin, where->symbol);
    if (index < 0) return true;
    where->function.cubin = module->cubin;
    where->function.index = (size_t)index;
    return (where->has_code ? wt_symbolizer_add_function : wt_symbolizer_add_bare_function)(
        modules->symbolizer, module->cubin, (size_t)index, &where->function.id, error);
}

bool wt_modules_find(wt_modules *modules, uint64_t module, uint32_t pc, bool needs_code,
                     wt_placed_function *found, wt_error *error)
{
    bool ok = true;
    *found = (wt_placed_function){.id = WT_NONE};
    pthread_mutex_lock(&modules->lock);
    module_state *state = wt_map_pointer(&modules->by_id, module);
    for (size_t i = 0; state && ok && found->id == WT_NONE && i < state->places.count; i++) {
        place *where = &state->places.items[i];
        if (wt_distance_in(&where->function, pc) >= where->function.length) continue;
        bool lacks_code = needs_code && !where->has_code;
        where->has_code |= needs_code;
        if (where->function.id == WT_NONE || lacks_code) ok = write_function(modules, state, where, error);
        *found = where->function;
    }
    pthread_mutex_unlock(&modules->lock);
    return ok;
}
