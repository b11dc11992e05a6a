#include "collector/symbols/frames.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/array.h"
#include "collector/symbols/binutils.h"
#include "collector/symbols/names.h"
#include "collector/symbols/sources.h"
#include "collector/symbols/symbolizer.h"

/* libbfd reads debug information whole, while it holds the lock that opening a cubin needs. */
enum { MAX_DEBUG_BYTES = 256 << 20, MAX_INLINE_DEPTH = 64 };

typedef struct {
    uint64_t address;
    asymbol *symbol;
} code_symbol;

typedef struct {
    char *path;
    bool is_library, has_lines;
    bfd *file; /* NULL if it cannot be read */
    asymbol **symbols;
    WT_ARRAY(code_symbol) functions; /* by rising address */
} host_object;

struct wt_frame_namer {
    WT_ARRAY(host_object) objects;
    WT_ARRAY(wt_frame) frames; /* which own their functions and files */
    wt_map named;              /* from an object and an offset to the first frame << 32 | their count */
};

static bool is_library_object(const char *path)
{
    static const char *const globs[] = {
        "libwarptrace*", "libsanitizer-*", "libcuda.so*", "libcudart*",   "libcublas*",   "libcudnn*",
        "libcufft*",     "libcupti*",      "libcurand*",  "libcusolver*", "libcusparse*", "libnccl*",
        "libnvidia-*",   "libtorch*",      "libc10*",     "libpython*",   "python",       "python[0-9]*",
        "libc.so*",      "libpthread*",    "libstdc++*",  "libgomp*",     "libffi*",      "ld-linux*",
    };
    return wt_is_library_path(path) || wt_matches_any(basename(path), globs, WT_COUNT(globs));
}

/* For code that is linked or inlined into the user's own. */
static bool is_library_frame(const wt_frame *frame)
{
    static const char *const glue[] = {"*__device_stub_*", "__cuda*", "libcudart_static_*", "cudart::*",
                                       "__sti____cuda*",   "__nv_*",  "__libc_*",           "_start"};
    static const char *const libraries[] = {
        "cuda[A-Z]*",  "cudaError cuda[A-Z]*", "std::*",           "thrust::*",          "cub::*",
        "void std::*", "void thrust::*",       "cudaError cub::*", "cudaError thrust::*"};
    if (wt_matches_any(frame->function, glue, WT_COUNT(glue))) return true;
    return frame->line ? wt_is_library_path(frame->file)
                       : wt_matches_any(frame->function, libraries, WT_COUNT(libraries));
}

static int compare_addresses(const void *left, const void *right)
{
    const code_symbol *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

/* Returns the number of symbols. */
static size_t open_file(host_object *object)
{
    struct stat status;
    if (stat(object->path, &status) != 0 || !S_ISREG(status.st_mode)) return 0;
    if (!(object->file = bfd_openr(object->path, NULL))) return 0;
    object->file->flags |= BFD_DECOMPRESS;
    if (!bfd_check_format(object->file, bfd_object)) {
        bfd_close(object->file);
        object->file = NULL;
        return 0;
    }
    const asection *debug = bfd_get_section_by_name(object->file, ".debug_info");
    object->has_lines = !object->is_library && (!debug || debug->size <= MAX_DEBUG_BYTES);
    size_t count = 0;
    /* PyTorch's full symbol tables alone are 150 MB, and what a library exports says enough. */
    if (!object->is_library) object->symbols = wt_bfd_read_symbols(object->file, false, &count);
    if (!object->symbols) object->symbols = wt_bfd_read_symbols(object->file, true, &count);
    return count;
}

static host_object *find_object(wt_frame_namer *namer, const char *path)
{
    for (size_t i = 0; i < namer->objects.count; i++)
        if (strcmp(namer->objects.items[i].path, path) == 0) return &namer->objects.items[i];
    if (!wt_array_reserve(&namer->objects, 1)) return NULL;
    host_object *object = &namer->objects.items[namer->objects.count];
    *object = (host_object){.path = strdup(path), .is_library = is_library_object(path)};
    if (!object->path) return NULL;
    namer->objects.count++;
    wt_bfd_lock();
    size_t count = open_file(object);
    wt_bfd_unlock();
    for (size_t i = 0; i < count; i++) {
        asymbol *symbol = object->symbols[i];
        if (symbol->flags & BSF_FUNCTION && symbol->section->flags & SEC_CODE &&
            !wt_array_push(&object->functions, (code_symbol){bfd_asymbol_value(symbol), symbol}))
            return NULL;
    }
    if (object->functions.count)
        qsort(object->functions.items, object->functions.count, sizeof(code_symbol), compare_addresses);
    return object;
}

/* In a stripped library the nearest symbol is mostly another function's, so its size must reach. */
static const char *symbol_at(const host_object *object, uint64_t address)
{
    size_t low = 0, high = object->functions.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (object->functions.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0) return "";
    const code_symbol *found = &object->functions.items[low - 1];
    return address - found->address < wt_bfd_symbol_bytes(object->file, found->symbol) ? found->symbol->name
                                                                                       : "";
}

static bool add_frame(wt_frame_namer *namer, const host_object *object, uint64_t offset, const char *symbol,
                      const char *file, unsigned line)
{
    if (!wt_array_reserve(&namer->frames, 1)) return false;
    wt_frame *frame = &namer->frames.items[namer->frames.count++];
    *frame = (wt_frame){
        object->path,    offset, wt_demangle(symbol ? symbol : ""), strdup(file && line ? file : ""),
        file ? line : 0, false};
    if (!frame->function || !frame->file) return false;
    frame->is_library = object->is_library || is_library_frame(frame);
    return true;
}

static bool add_frames(wt_frame_namer *namer, const host_object *object, uint64_t offset)
{
    uint64_t address = offset - 1; /* inside the call */
    const char *file = NULL, *function = NULL;
    unsigned line = 0;
    asection *section = object->file && object->has_lines ? object->file->sections : NULL;
    while (section && !(section->flags & SEC_CODE && address - section->vma < section->size))
        section = section->next;
    /* Given the symbols, libbfd would name an inlined function after the one that it lies in. */
    if (!section ||
        !bfd_find_nearest_line(object->file, section, NULL, address - section->vma, &file, &function, &line))
        line = 0;
    for (unsigned depth = 0; line && depth < MAX_INLINE_DEPTH; depth++) {
        const char *caller_file, *caller;
        unsigned caller_line;
        if (!bfd_find_inliner_info(object->file, &caller_file, &caller, &caller_line)) break;
        if (!add_frame(namer, object, offset, function, file, line)) return false;
        file = caller_file;
        function = caller;
        line = caller_line;
    }
    const char *symbol = symbol_at(object, address);
    return add_frame(namer, object, offset, *symbol || !line ? symbol : function, file, line);
}

const wt_frame *wt_name_frame(wt_frame_namer *namer, const char *object, uint64_t offset, size_t *count)
{
    uint64_t *named = wt_map_insert(&namer->named, wt_hash_mix(wt_hash_text(0, object), offset));
    if (!named) return NULL;
    if (!*named) {
        const host_object *found = find_object(namer, object);
        if (!found) return NULL;
        uint64_t first = namer->frames.count;
        wt_bfd_lock();
        bool ok = add_frames(namer, found, offset);
        wt_bfd_unlock();
        if (!ok) return NULL;
        *named = first << 32 | (namer->frames.count - first);
    }
    *count = (uint32_t)*named;
    return &namer->frames.items[*named >> 32];
}

wt_frame_namer *wt_frame_namer_new(void)
{
    return calloc(1, sizeof(wt_frame_namer));
}

void wt_frame_namer_free(wt_frame_namer *namer)
{
    if (!namer) return;
    for (size_t i = 0; i < namer->frames.count; i++) {
        free((void *)namer->frames.items[i].function);
        free((void *)namer->frames.items[i].file);
    }
    for (size_t i = 0; i < namer->objects.count; i++) {
        host_object *object = &namer->objects.items[i];
        wt_bfd_lock();
        if (object->file) bfd_close(object->file);
        wt_bfd_unlock();
        free(object->functions.items);
        free(object->symbols);
        free(object->path);
    }
    free(namer->frames.items);
    free(namer->objects.items);
    wt_map_free(&namer->named);
    free(namer);
}
