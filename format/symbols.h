/* What makes a trace self-contained: the run, functions, code, sources and host stacks. Strings are never
 * NULL in what a reader returns; they are untrusted bytes, and may be empty. */
#ifndef WT_FORMAT_SYMBOLS_H
#define WT_FORMAT_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { WT_ENGINE_WARP = 0, WT_ENGINE_TIMELINE = 1 } wt_engine;

/* Opens a trace. */
typedef struct {
    uint64_t run_id; /* the same for all processes of one command */
    uint64_t pid, start_unix_ns;
    uint32_t engine; /* wt_engine */
    uint32_t values; /* wt_values_mode */
    const char *version, *host_name;
    const char *const *arguments;
    size_t argument_count;
    bool has_rank; /* a launcher such as torchrun or mpirun gave the process one */
    uint32_t rank;
} wt_process;

typedef enum { WT_ENDED_UNKNOWN = 0, WT_ENDED_EXIT = 1, WT_ENDED_SIGNAL = 2 } wt_ended;

/* Closes a trace. */
typedef struct {
    uint32_t how;    /* wt_ended */
    uint32_t status; /* the exit status, or the signal */
} wt_ending;

typedef struct {
    uint32_t offset, size_bytes;
} wt_parameter;

/* A statically sized __shared__ variable. */
typedef struct {
    const char *name;
    uint32_t offset, size_bytes; /* in the block's window */
} wt_shared_variable;

/* A kernel, or a device function with code of its own. Ids count from 0 in the order written. */
typedef struct {
    uint32_t id;
    const char *symbol, *name; /* as in the cubin, and demangled */
    uint32_t code_bytes, registers;
    uint32_t
        stack_bytes; /* the local memory that it and its callees need; UINT32_MAX if unbounded or unknown */
    /* The window below shared_start is the system's, and library code uses it. The program's static
     * variables come next, and dynamic shared memory begins at shared_start + static_shared_bytes. */
    uint32_t shared_start, static_shared_bytes;
    const wt_parameter *parameters;
    size_t parameter_count;
    const wt_shared_variable *shared_variables; /* where the cubin names them */
    size_t shared_variable_count;
} wt_function;

/* A source file. Ids count from 0 in the order written. */
typedef struct {
    uint32_t id;
    const char *path;
    bool is_library;  /* a header of the toolkit, the system or a framework */
    const char *text; /* empty where it could not be read, or is a library's */
    size_t text_bytes;
} wt_source;

typedef struct {
    uint32_t source, line;
    uint32_t inlined_at; /* an earlier location of the same code, or WT_NONE */
} wt_location;

typedef enum {
    WT_SCOPE_NONE = 0,
    WT_SCOPE_BLOCK = 1,
    WT_SCOPE_CLUSTER = 2,
    WT_SCOPE_GPU = 3,
    WT_SCOPE_SYSTEM = 4,
} wt_scope;

typedef enum {
    WT_TYPE_UNKNOWN = 0,
    WT_TYPE_INTEGER = 1,
    WT_TYPE_F16 = 2,
    WT_TYPE_BF16 = 3,
    WT_TYPE_F32 = 4,
    WT_TYPE_F64 = 5,
} wt_value_type;

typedef enum {
    WT_READS_UNSEEN = 1 << 0, /* reads memory without an event: a texture, a surface, a tensor copy */
    WT_WRITES_GLOBAL_UNSEEN = 1 << 1,
    WT_WRITES_SHARED_UNSEEN = 1 << 2,
    WT_STORES_CONSTANT = 1 << 3, /* the value stored is a literal */
    WT_ONLY_ARRIVES = 1 << 4,    /* a barrier instruction that does not wait */
    WT_FAILS_ASSERT = 1 << 5,    /* the call that a failed assert makes */
    WT_TRAPS = 1 << 6,
    WT_RESULT_UNUSED = 1 << 7, /* an atomic whose old value the program never sees */
} wt_instruction_flag;

typedef struct {
    uint32_t offset;
    uint32_t location; /* the innermost, or WT_NONE */
    const char *text;  /* "@P0 STG.E [R4.64], R7" */
    uint32_t flags;    /* wt_instruction_flag */
    uint8_t scope;     /* wt_scope of a strong access or a fence; WT_SCOPE_NONE for a plain access */
    /* wt_scope of the widest fence that control can pass on the way here from the previous access or barrier,
     * and on the way from here to the next one; an acquire's cache invalidation counts as a fence after. */
    uint8_t fence_before, fence_after;
    uint8_t type; /* wt_value_type of the elements loaded or stored */
    /* Of a global access: bit N is set if its address derives from the 8 bytes at offset 8 * N of the
     * kernel's arguments. 0 if that is not known, as when a pointer was loaded from memory. */
    uint64_t address_arguments;
} wt_instruction;

/* A function's disassembly. It is written when ready, after the function, and may be absent. */
typedef struct {
    uint32_t function;
    const wt_instruction *instructions; /* by rising offset */
    size_t instruction_count;
    const wt_location *locations;
    size_t location_count;
} wt_code;

typedef struct {
    const char *object; /* the executable or library; empty for an interpreter's frame */
    uint64_t offset;    /* of the return address, from the object's load address */
    const char *function, *file;
    uint32_t line;   /* 0 if unknown */
    bool is_library; /* CUDA's, a framework's or the system's, or compiler-made launch glue */
} wt_frame;

/* A host call stack, innermost first; an inlined call is a frame of its own. Ids count from 1. A stack is
 * written bare before its first use, and again with names; the last one stands. */
typedef struct {
    uint32_t id;
    const wt_frame *frames;
    size_t frame_count;
} wt_stack;

#endif
