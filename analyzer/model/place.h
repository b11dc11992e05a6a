/* From an instruction or a host stack to the line that a person should look at. Strings are the trace's:
 * never NULL, untrusted, and alive until it is closed. */
#ifndef WT_ANALYZER_MODEL_PLACE_H
#define WT_ANALYZER_MODEL_PLACE_H

#include "analyzer/model/trace.h"

typedef struct {
    const char *file;                  /* empty if unknown */
    uint32_t line;                     /* 0 if unknown */
    bool is_library;                   /* no line of the user's own leads here */
    const char *function;              /* empty if unknown */
    const char *object;                /* a host frame's executable or library, else NULL */
    uint64_t offset;                   /* in a device function, or in a host frame's object */
    const wt_source *source;           /* NULL without a line, and on the host */
    const wt_instruction *instruction; /* NULL without disassembly, and on the host */
    const wt_code *code;               /* that holds `instruction` */
} wt_place;

/* Room for a label of any reasonable place; a longer one is cut. */
typedef struct {
    char text[256];
} wt_label;

wt_place wt_nowhere(void);
bool wt_place_is_known(const wt_place *place);

/* NULL without disassembly. `function` may be WT_NONE. */
const wt_instruction *wt_instruction_at(const wt_trace *trace, uint32_t function, uint32_t offset);

/* The innermost line of the user's own; failing that the outermost of a library's; failing that no line. */
wt_place wt_place_at(const wt_trace *trace, uint32_t function, uint32_t offset);

/* Fills in every line of a device place's inline chain, innermost first, and returns how many. */
size_t wt_place_chain(const wt_trace *trace, const wt_place *place, wt_place *chain, size_t capacity);

/* Fills in the user's own frames of a host stack, innermost first, and returns how many. If it has none, its
 * innermost frame stands in. */
size_t wt_stack_places(const wt_trace *trace, uint64_t stack, wt_place *places, size_t capacity);
/* The first of those, or nowhere. */
wt_place wt_stack_place(const wt_trace *trace, uint64_t stack);

/* Whether a library wrote the code at this place of a launch: a kernel without a line of the user's, or the
 * inside of a template library such as CUB. Intrinsics such as atomicAdd count as their caller's. */
bool wt_place_is_in_library(const wt_trace *trace, const wt_launch *launch, const wt_place *place);
/* Whether the call to CUDA was made by a shared library, such as cuBLAS, that the user's code had called. */
bool wt_stack_is_librarys(const wt_trace *trace, uint64_t id);
/* Whether a library brought the launch's kernel, as far as its name and the host's stack tell. */
bool wt_launch_is_from_library(const wt_trace *trace, const wt_launch *launch);

/* The same line; without lines, the same function and offset. */
bool wt_place_equal(const wt_place *a, const wt_place *b);
/* By file and line, then by function and offset. 0 exactly where they are equal. */
int wt_place_compare(const wt_place *a, const wt_place *b);
/* The same for equal places. */
uint64_t wt_place_hash(const wt_place *place);

/* "scale.cu:31", "scale_rows+0x1a0", "main (scale+0x8d3d)" or "an unknown place". Not yet made safe for a
 * terminal. */
wt_label wt_place_label(const wt_place *place);

/* The line's text without the space around it; not terminated. Its length is 0 if the trace lacks it. */
const char *wt_place_text(const wt_place *place, size_t *length);

#endif
