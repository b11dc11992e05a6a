#include "collector/symbols/cubin.h"

#include <elf.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"
#include "collector/symbols/binutils.h"
#include "collector/symbols/encoding.h"
#include "collector/symbols/names.h"
#include "collector/symbols/symbolizer.h"

struct wt_cubin {
    uint32_t callee_flags;
    atomic_uint references;
    wt_cubin_image image;
    WT_ARRAY(wt_cubin_function) functions; /* by symbol */
    WT_ARRAY(wt_cubin_import) imports;
};

enum { HOPPER = 90, RESERVED_SHARED_BYTES = 0x400 };
enum { MAX_PARAMETERS = 32768, MAX_PARAMETER_BYTES = 65536, MAX_SHARED_BYTES = 1 << 24 };

/* An .nv.info section is a run of records: a form, a name and 16 bits, which in this form are the size of the
 * words that follow. */
enum { SIZED_FORM = 4, RECORD_HEAD_BYTES = 4, RECORD_WORDS = 3 };
enum {
    INFO_PARAMETER_BANK = 0x0a,  /* a symbol; base | size << 16 */
    INFO_STACK_BYTES = 0x12,     /* a symbol; bytes */
    INFO_PARAMETER = 0x17,       /* 0; ordinal | offset << 16; size << 18 */
    INFO_REGISTERS = 0x2f,       /* a symbol; count */
    INFO_LARGE_PARAMETER = 0x45, /* 0; ordinal | offset << 16; size */
};

typedef struct {
    const uint8_t *bytes;
    size_t size_bytes;
} span;

typedef struct {
    unsigned name;
    uint32_t words[RECORD_WORDS]; /* 0 past its size */
} info_record;

typedef struct {
    wt_cubin *cubin;
    bfd *object;
    asymbol **symbols;
    size_t symbol_count;
    wt_map function_by_symbol, function_by_shared_section; /* to an index */
    bool out_of_memory;
} loader;

/* Empty if the section is absent or not inside the image. */
static span contents_of(const loader *load, const asection *section)
{
    const wt_cubin_image *image = &load->cubin->image;
    if (!section || !(section->flags & SEC_HAS_CONTENTS) || (uint64_t)section->filepos > image->size_bytes ||
        section->size > image->size_bytes - (size_t)section->filepos)
        return (span){0};
    return (span){image->bytes + section->filepos, section->size};
}

static asection *section_for(loader *load, const char *prefix, const char *symbol)
{
    char *name;
    if (asprintf(&name, "%s%s", prefix, symbol) < 0) {
        load->out_of_memory = true;
        return NULL;
    }
    asection *section = bfd_get_section_by_name(load->object, name);
    free(name);
    return section;
}

static bool next_record(span *rest, info_record *record)
{
    if (rest->size_bytes < RECORD_HEAD_BYTES) return false;
    const uint8_t *head = rest->bytes;
    size_t size_bytes = head[0] == SIZED_FORM ? (size_t)(head[2] | head[3] << 8) : 0;
    if (size_bytes > rest->size_bytes - RECORD_HEAD_BYTES) return false;
    *record = (info_record){.name = head[1]};
    memcpy(record->words, head + RECORD_HEAD_BYTES, WT_MIN(size_bytes, sizeof record->words));
    rest->bytes += RECORD_HEAD_BYTES + size_bytes;
    rest->size_bytes -= RECORD_HEAD_BYTES + size_bytes;
    return true;
}

static bool is_parameter(const info_record *record)
{
    return record->name == INFO_PARAMETER || record->name == INFO_LARGE_PARAMETER;
}

static void read_parameters(loader *load, wt_cubin_function *entry)
{
    const span info = contents_of(load, section_for(load, ".nv.info.", entry->function.symbol));
    info_record record;
    size_t count = 0;
    for (span rest = info; next_record(&rest, &record);) {
        count += is_parameter(&record);
        if (record.name == INFO_PARAMETER_BANK) entry->parameter_base = (uint16_t)record.words[1];
    }
    if (count == 0 || count > MAX_PARAMETERS) return;
    wt_parameter *parameters = calloc(count, sizeof *parameters);
    if (!parameters) {
        load->out_of_memory = true;
        return;
    }
    for (span rest = info; next_record(&rest, &record);) {
        size_t ordinal = (uint16_t)record.words[1];
        if (!is_parameter(&record) || ordinal >= count) continue;
        uint32_t offset = record.words[1] >> 16;
        uint32_t size_bytes =
            record.name == INFO_PARAMETER ? record.words[2] >> 18 : (uint16_t)record.words[2];
        if (offset + size_bytes <= MAX_PARAMETER_BYTES)
            parameters[ordinal] = (wt_parameter){offset, size_bytes};
    }
    entry->function.parameters = parameters;
    entry->function.parameter_count = count;
}

/* From sm_90 the window begins with the system's bytes, and the section's size counts them. Where dynamic
 * shared memory is used, the size is already rounded up to its alignment. */
static void read_shared_size(loader *load, size_t index)
{
    wt_function *function = &load->cubin->functions.items[index].function;
    function->shared_start = load->cubin->image.architecture >= HOPPER ? RESERVED_SHARED_BYTES : 0;
    const asection *section = section_for(load, ".nv.shared.", function->symbol);
    if (!section || section->size > MAX_SHARED_BYTES) return;
    uint32_t size_bytes = (uint32_t)section->size;
    function->static_shared_bytes =
        size_bytes - (size_bytes >= function->shared_start ? function->shared_start : 0);
    load->out_of_memory |= !wt_map_set(&load->function_by_shared_section, section->index, index);
}

/* Functions that were not inlined can also lie inside their caller's section; those have no entry. */
static bool owns_code_section(const asymbol *symbol)
{
    static const char prefix[] = ".text.";
    const char *section = symbol->section->name;
    return symbol->flags & BSF_FUNCTION && wt_starts_with(section, prefix) &&
           strcmp(section + strlen(prefix), symbol->name) == 0;
}

static int compare_symbols(const void *left, const void *right)
{
    return strcmp(((const wt_cubin_function *)left)->function.symbol,
                  ((const wt_cubin_function *)right)->function.symbol);
}

static bool list_functions(loader *load)
{
    wt_cubin *cubin = load->cubin;
    for (size_t i = 0; i < load->symbol_count; i++) {
        const asymbol *symbol = load->symbols[i];
        if (!owns_code_section(symbol)) continue;
        span code = contents_of(load, symbol->section);
        if (code.size_bytes == 0 || code.size_bytes > UINT32_MAX) continue;
        if (!wt_array_reserve(&cubin->functions, 1)) return false;
        char *name = strdup(symbol->name);
        if (!name) return false;
        cubin->functions.items[cubin->functions.count++] = (wt_cubin_function){
            .function = {.symbol = name, .code_bytes = (uint32_t)code.size_bytes, .stack_bytes = UINT32_MAX},
            .is_kernel = section_for(load, ".nv.constant0.", name) != NULL,
            .symbol_index = (uint32_t)i + 1,
            .code = code.bytes,
        };
    }
    if (cubin->functions.count)
        qsort(cubin->functions.items, cubin->functions.count, sizeof *cubin->functions.items,
              compare_symbols);
    return true;
}

static void read_resources(loader *load)
{
    span rest = contents_of(load, bfd_get_section_by_name(load->object, ".nv.info"));
    for (info_record record; next_record(&rest, &record);) {
        const uint64_t *index = wt_map_find(&load->function_by_symbol, record.words[0]);
        if (!index) continue;
        wt_cubin_function *entry = &load->cubin->functions.items[*index];
        if (record.name == INFO_REGISTERS) entry->function.registers = record.words[1];
        if (record.name == INFO_STACK_BYTES &&
            !wt_encodes_growing_stack(entry->code, entry->function.code_bytes))
            entry->function.stack_bytes = record.words[1];
    }
}

/* "tile", of the symbol for "scale(float*)::tile". */
static char *variable_name(const char *symbol)
{
    char *name = wt_demangle(symbol);
    const char *colon = name ? strrchr(name, ':') : NULL;
    if (colon) memmove(name, colon + 1, strlen(colon + 1) + 1);
    return name;
}

static bool add_shared_variable(const loader *load, wt_function *function, asymbol *symbol)
{
    uint64_t end = function->shared_start + function->static_shared_bytes;
    uint64_t size_bytes = wt_bfd_symbol_bytes(load->object, symbol);
    if (symbol->value < function->shared_start || symbol->value > end || size_bytes == 0 ||
        size_bytes > end - symbol->value)
        return true;
    size_t count = function->shared_variable_count;
    wt_shared_variable *variables =
        reallocarray((void *)function->shared_variables, count + 1, sizeof *variables);
    if (!variables) return false;
    function->shared_variables = variables;
    variables[count] =
        (wt_shared_variable){variable_name(symbol->name), (uint32_t)symbol->value, (uint32_t)size_bytes};
    if (!variables[count].name) return false;
    function->shared_variable_count++;
    return true;
}

static bool read_functions(loader *load)
{
    if (!list_functions(load)) return false;
    wt_cubin_function *entries = load->cubin->functions.items;
    for (size_t i = 0; i < load->cubin->functions.count; i++) {
        if (!wt_map_set(&load->function_by_symbol, entries[i].symbol_index, i)) return false;
        read_parameters(load, &entries[i]);
        read_shared_size(load, i);
    }
    read_resources(load);
    for (size_t i = 0; i < load->symbol_count; i++) {
        asymbol *symbol = load->symbols[i];
        if (!(symbol->flags & BSF_OBJECT) || bfd_is_const_section(symbol->section)) continue;
        const uint64_t *index = wt_map_find(&load->function_by_shared_section, symbol->section->index);
        if (index && !add_shared_variable(load, &entries[*index].function, symbol)) return false;
    }
    return !load->out_of_memory;
}

static bool read_imports(const loader *load)
{
    asection *table = bfd_get_section_by_name(load->object, ".nv.constant4");
    long size_bytes = table && load->symbols ? bfd_get_reloc_upper_bound(load->object, table) : 0;
    if (size_bytes <= 0) return true;
    arelent **relocations = malloc((size_t)size_bytes);
    bool ok = relocations != NULL;
    long count = ok ? bfd_canonicalize_reloc(load->object, table, relocations, load->symbols) : 0;
    for (long i = 0; ok && i < count; i++) {
        const asymbol *symbol = *relocations[i]->sym_ptr_ptr;
        if (!bfd_is_und_section(symbol->section)) continue;
        char *name = strdup(symbol->name);
        ok = name &&
             wt_array_push(&load->cubin->imports, (wt_cubin_import){name, (uint32_t)relocations[i]->address});
        if (!ok) free(name);
    }
    free(relocations);
    return ok;
}

static bool read_object(wt_cubin *cubin, wt_error *error)
{
    loader load = {.cubin = cubin};
    bool ok;
    wt_bfd_lock();
    load.object = wt_bfd_open_memory(cubin->image.bytes, cubin->image.size_bytes);
    if (load.object) {
        load.symbols = wt_bfd_read_symbols(load.object, false, &load.symbol_count);
        ok = (read_functions(&load) && read_imports(&load)) || wt_fail_memory(error);
        bfd_close(load.object);
    } else {
        ok = wt_fail(error, "damaged cubin: %s", bfd_errmsg(bfd_get_error()));
    }
    wt_bfd_unlock();
    free(load.symbols);
    wt_map_free(&load.function_by_symbol);
    wt_map_free(&load.function_by_shared_section);
    return ok;
}

/* False if the header is not a cubin's. */
static bool read_architecture(const void *image, size_t size_bytes, unsigned *architecture)
{
    enum { SHIFTED_FLAGS_VERSION = 8 };
    Elf64_Ehdr header;
    if (size_bytes < sizeof header) return false;
    memcpy(&header, image, sizeof header);
    *architecture =
        (uint8_t)(header.e_flags >> (header.e_ident[EI_ABIVERSION] >= SHIFTED_FLAGS_VERSION ? 8 : 0));
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_CUDA;
}

wt_cubin *wt_cubin_open(const void *image, size_t size_bytes, wt_error *error)
{
    unsigned architecture;
    if (!read_architecture(image, size_bytes, &architecture)) {
        wt_error_set(error, "the module's image is not a cubin");
        return NULL;
    }
    wt_cubin *cubin = malloc(sizeof *cubin + size_bytes);
    if (!cubin) {
        (void)wt_fail_memory(error);
        return NULL;
    }
    *cubin = (wt_cubin){.references = 1, .image = {.size_bytes = size_bytes, .architecture = architecture}};
    cubin->image.bytes = memcpy(cubin + 1, image, size_bytes);
    for (size_t i = 0; i < WT_COUNT(cubin->image.hash); i++)
        cubin->image.hash[i] = wt_hash_bytes(i, image, size_bytes);
    if (!read_object(cubin, error)) {
        wt_cubin_release(cubin);
        return NULL;
    }
    for (size_t i = 0; i < cubin->functions.count; i++) {
        const wt_cubin_function *entry = &cubin->functions.items[i];
        if (!entry->is_kernel)
            cubin->callee_flags |= wt_encoded_tensor_copies(entry->code, entry->function.code_bytes);
    }
    return cubin;
}

wt_cubin *wt_cubin_keep(wt_cubin *cubin)
{
    atomic_fetch_add(&cubin->references, 1);
    return cubin;
}

void wt_cubin_release(wt_cubin *cubin)
{
    if (!cubin || atomic_fetch_sub(&cubin->references, 1) > 1) return;
    for (size_t i = 0; i < cubin->functions.count; i++) {
        const wt_function *function = &cubin->functions.items[i].function;
        for (size_t j = 0; j < function->shared_variable_count; j++)
            free((void *)function->shared_variables[j].name);
        free((void *)function->shared_variables);
        free((void *)function->parameters);
        free((void *)function->symbol);
    }
    for (size_t i = 0; i < cubin->imports.count; i++)
        free((void *)cubin->imports.items[i].symbol);
    free(cubin->imports.items);
    free(cubin->functions.items);
    free(cubin);
}

const wt_cubin_image *wt_cubin_get_image(const wt_cubin *cubin)
{
    return &cubin->image;
}

const wt_cubin_function *wt_cubin_functions(const wt_cubin *cubin, size_t *count)
{
    *count = cubin->functions.count;
    return cubin->functions.items;
}

const wt_cubin_import *wt_cubin_imports(const wt_cubin *cubin, size_t *count)
{
    *count = cubin->imports.count;
    return cubin->imports.items;
}

long wt_cubin_find(const wt_cubin *cubin, const char *symbol)
{
    if (cubin->functions.count == 0) return -1;
    const wt_cubin_function key = {.function.symbol = symbol};
    const wt_cubin_function *found =
        bsearch(&key, cubin->functions.items, cubin->functions.count, sizeof key, compare_symbols);
    return found ? found - cubin->functions.items : -1;
}

bool wt_cubin_is_plain_access(const wt_cubin *cubin, size_t index, uint32_t offset)
{
    if (index >= cubin->functions.count || offset % WT_INSTRUCTION_BYTES) return false;
    const wt_cubin_function *entry = &cubin->functions.items[index];
    return (uint64_t)offset + WT_INSTRUCTION_BYTES <= entry->function.code_bytes &&
           wt_encodes_plain_access(entry->code + offset, cubin->image.architecture);
}

uint32_t wt_cubin_callee_flags(const wt_cubin *cubin)
{
    return cubin->callee_flags;
}
