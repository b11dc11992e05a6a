/* A module's ELF image, as the driver loaded it. An open cubin never changes, so any thread may use it. */
#ifndef WT_COLLECTOR_SYMBOLS_CUBIN_H
#define WT_COLLECTOR_SYMBOLS_CUBIN_H

#include "base/error.h"
#include "format/symbols.h"

typedef struct wt_cubin wt_cubin;

/* A kernel or device function that has a code section of its own. */
typedef struct {
    wt_function function; /* without its id and demangled name */
    bool is_kernel;
    uint32_t symbol_index;   /* in the ELF symbol table */
    uint32_t parameter_base; /* where a kernel's arguments begin in constant bank 0 */
    const uint8_t *code;     /* function.code_bytes of it */
} wt_cubin_function;

/* A function that the module calls and the driver supplies: its address is at this offset of a constant bank.
 */
typedef struct {
    const char *symbol;
    uint32_t offset;
} wt_cubin_import;

typedef struct {
    const uint8_t *bytes;
    size_t size_bytes;
    uint64_t hash[2];      /* of the bytes */
    unsigned architecture; /* 90 for sm_90 */
} wt_cubin_image;

enum { WT_INSTRUCTION_BYTES = 16, WT_IMPORT_BANK = 4 };

/* Copies the image. */
wt_cubin *wt_cubin_open(const void *image, size_t size_bytes, wt_error *error);
/* Cubins are counted: each open and each keep needs a release. Release accepts NULL. */
wt_cubin *wt_cubin_keep(wt_cubin *cubin);
void wt_cubin_release(wt_cubin *cubin);

const wt_cubin_image *wt_cubin_get_image(const wt_cubin *cubin);
const wt_cubin_function *wt_cubin_functions(const wt_cubin *cubin, size_t *count);
const wt_cubin_import *wt_cubin_imports(const wt_cubin *cubin, size_t *count);
/* The function's index, or -1. */
long wt_cubin_find(const wt_cubin *cubin, const char *symbol);

/* The wt_instruction_flags that any call to another section stands for: those of the device functions' tensor
 * copies. A function that holds nothing else gives no event, and so is never in a trace itself. */
uint32_t wt_cubin_callee_flags(const wt_cubin *cubin);

/* True if the instruction's encoding shows a global or generic load or store that is not strong, and so
 * cannot synchronise; false where in doubt. Quick enough for the drain path. */
bool wt_cubin_is_plain_access(const wt_cubin *cubin, size_t index, uint32_t offset);

#endif
