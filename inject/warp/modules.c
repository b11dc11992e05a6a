#include "inject/warp/modules.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"
#include "inject/elf.h"
#include "inject/filter.h"
#include "inject/warp/choosing.h"
#include "inject/warp/memory.h"

typedef struct {
    wt_patchable code;
    uint64_t id;
    bool launches_kernels;
    WT_ARRAY(uint64_t) variables;
    wt_map kernels; /* CUfunction to wt_kernel */
} module_state;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map modules; /* CUmodule to module_state */
static uint64_t last_id;

/* The function's address, or 0. */
static uint64_t send_place(const module_state *module, const char *name)
{
    wt_place_message place = {.module = module->id};
    if (sanitizerGetFunctionPcAndSize(module->code.handle, name, &place.pc, &place.size_bytes) || !place.pc)
        return 0;
    wt_link_send(WT_MESSAGE_PLACE, &place, sizeof place, name, strlen(name));
    return place.pc;
}

static void add_symbol(void *context, wt_symbol_kind kind, const char *name)
{
    module_state *module = context;
    if (kind == WT_SYMBOL_KERNEL) {
        module->code.has_wanted_kernel = module->code.has_wanted_kernel || wt_filter_takes_kernel(name);
        return;
    }
    if (kind == WT_SYMBOL_DEVICE_FUNCTION) {
        module->launches_kernels |= strstr(name, "CDP") && strstr(name, "LaunchDevice");
        /* Now, though it loads the function: from inside a launch on a created stream that never returns. */
        send_place(module, name);
        return;
    }
    CUdeviceptr address;
    size_t size_bytes;
    if (cuModuleGetGlobal(&address, &size_bytes, module->code.handle, name) != CUDA_SUCCESS)
        wt_send_gap(0, "The driver would not say where the variable %s lies.", name);
    else if (wt_array_push(&module->variables, address))
        wt_add_variable(module->code.context, address, size_bytes, name);
}

void wt_add_module(const Sanitizer_ResourceModuleData *loaded)
{
    module_state *module = calloc(1, sizeof *module);
    if (!module) return;
    module->code.context = loaded->context;
    module->code.handle = loaded->module;
    pthread_mutex_lock(&lock);
    module->id = ++last_id;
    pthread_mutex_unlock(&lock);
    wt_link_send(WT_MESSAGE_MODULE, &(wt_module_message){module->id}, sizeof(wt_module_message),
                 loaded->pCubin, loaded->cubinSize);
    wt_visit_cubin_symbols(loaded->pCubin, loaded->cubinSize, add_symbol, module);
    /* The API shows neither the children nor the memory that their arguments are written to. */
    module->code.cannot_be_patched = module->launches_kernels;
    if (module->launches_kernels)
        wt_send_gap(WT_GAP_LOST, "A module uses dynamic parallelism, so its kernels were not recorded.");
    else if (!wt_filter_is_on() || (module->code.has_wanted_kernel && wt_patches_at_load()))
        wt_patch_at_load(&module->code);
    pthread_mutex_lock(&lock);
    if (!wt_map_set(&modules, (uintptr_t)loaded->module, (uintptr_t)module)) wt_link_refuse("out of memory");
    pthread_mutex_unlock(&lock);
}

void wt_remove_module(const Sanitizer_ResourceModuleData *unloading)
{
    pthread_mutex_lock(&lock);
    module_state *module = wt_map_pointer(&modules, (uintptr_t)unloading->module);
    wt_map_remove(&modules, (uintptr_t)unloading->module);
    pthread_mutex_unlock(&lock);
    if (!module) return;
    wt_link_send(WT_MESSAGE_UNLOAD, &(wt_module_message){module->id}, sizeof(wt_module_message), NULL, 0);
    for (size_t i = 0; i < module->variables.count; i++)
        wt_free_buffer(module->variables.items[i], NULL);
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&module->kernels, entry));)
        free((void *)entry->value);
    wt_map_free(&module->kernels);
    free(module->variables.items);
    free(module);
}

static wt_patchable *next_to_patch(void)
{
    wt_patchable *found = NULL;
    pthread_mutex_lock(&lock);
    for (wt_map_entry *entry = NULL; !found && (entry = wt_map_next(&modules, entry));) {
        module_state *module = (module_state *)entry->value;
        if (module->code.has_wanted_kernel && !module->code.is_patched && !module->code.cannot_be_patched)
            found = &module->code;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

bool wt_has_unpatched_modules(void)
{
    return next_to_patch();
}

void wt_patch_wanted_modules(void)
{
    for (wt_patchable *module; (module = next_to_patch());)
        wt_set_patched(module, true);
}

static wt_kernel describe_kernel(module_state *module, CUfunction function, const char *name)
{
    int local_bytes = 0;
    cuFuncGetAttribute(&local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
    uint64_t pc = send_place(module, name);
    return (wt_kernel){pc ? module->id : 0, pc, (uint64_t)local_bytes, &module->code,
                       wt_filter_takes_kernel(name)};
}

wt_kernel wt_find_kernel(CUmodule handle, CUfunction function, const char *name)
{
    pthread_mutex_lock(&lock);
    module_state *module = wt_map_pointer(&modules, (uintptr_t)handle);
    const wt_kernel *known = module ? wt_map_pointer(&module->kernels, (uintptr_t)function) : NULL;
    pthread_mutex_unlock(&lock);
    if (known) return *known;
    if (!module) return (wt_kernel){0};

    wt_kernel kernel = describe_kernel(module, function, name), *kept = malloc(sizeof *kept);
    if (kept) *kept = kernel;
    pthread_mutex_lock(&lock);
    uint64_t *slot = wt_map_insert(&module->kernels, (uintptr_t)function);
    if (slot && !*slot)
        *slot = (uintptr_t)kept;
    else
        free(kept);
    pthread_mutex_unlock(&lock);
    return kernel;
}
