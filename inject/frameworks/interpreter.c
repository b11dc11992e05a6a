#include "inject/frameworks/interpreter.h"

#include <dlfcn.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"
#include "base/text.h"
#include "base/utf8.h"

/* Offsets in bytes, on 64-bit machines. */
typedef struct {
    const char *version;
    /* From the thread's state to its innermost frame; through a C frame, unless that is 0. */
    uint8_t c_frame, current_frame;
    /* In a frame. Without an `owner`, `instruction` is an index, not a pointer. */
    uint8_t previous, code, instruction, owner;
    uint8_t file, name, first_line, bytecode; /* in a code object */
    uint8_t ascii_text, wide_text;            /* in a string */
} layout;

static const layout LAYOUTS[] = {
    {"3.10.", 0, 24, 24, 32, 96, 0, 104, 112, 40, 0, 48, 72},
    {"3.11.", 56, 8, 48, 32, 56, 69, 112, 120, 72, 184, 48, 72},
    {"3.12.", 56, 0, 8, 0, 56, 70, 112, 120, 68, 192, 40, 56},
    {"3.13.", 0, 72, 8, 0, 56, 70, 112, 120, 68, 200, 40, 56},
    {"3.14.", 0, 72, 8, 0, 56, 74, 112, 120, 68, 208, 40, 56},
};

/* The same in all those versions. */
enum {
    OBJECT_TYPE = 8,
    STRING_LENGTH = 16,
    STRING_STATE = 32,
    STATE_WIDTH_SHIFT = 2,
    STATE_WIDTH_MASK = 7,
    STATE_COMPACT = 1 << 5,
    STATE_ASCII = 1 << 6,
    FIRST_INTERNAL_OWNER = 3, /* of the frames that only mark an entry into the interpreter */
    REFERENCE_TAG_MASK = 3,
    INSTRUCTION_BYTES = 2,
    MAX_TEXT_LENGTH = 4096,
};

/* None of these functions takes a lock or allocates. */
static struct {
    const layout *at;
    const char *(*thread_state)(void);
    int (*is_finalizing)(void);
    int (*line_at)(const char *code, int offset_bytes);
    const char *code_type;
} python;

static const char *pointer_at(const char *object, size_t offset)
{
    const char *pointer;
    memcpy((void *)&pointer, object + offset, sizeof pointer);
    return pointer;
}

static int int_at(const char *object, size_t offset)
{
    int value;
    memcpy(&value, object + offset, sizeof value);
    return value;
}

static void *find(const char *symbol)
{
    return dlsym(RTLD_DEFAULT, symbol);
}

const void *wt_find_interpreter(void)
{
    const char *(*get_version)(void) = find("Py_GetVersion");
    python.thread_state = find("PyGILState_GetThisThreadState");
    python.is_finalizing = find("Py_IsFinalizing");
    if (!python.is_finalizing) python.is_finalizing = find("_Py_IsFinalizing");
    python.line_at = find("PyCode_Addr2Line");
    python.code_type = find("PyCode_Type");
    if (!get_version || !python.thread_state || !python.is_finalizing || !python.line_at || !python.code_type)
        return NULL;
    const char *version = get_version();
    /* These two builds have longer heads on their objects. */
    if (strstr(version, "free-threading") || find("PyModule_Create2TraceRefs")) return NULL;
    for (size_t i = 0; i < WT_COUNT(LAYOUTS); i++)
        if (wt_starts_with(version, LAYOUTS[i].version)) python.at = &LAYOUTS[i];
    return python.at ? (const void *)python.line_at : NULL;
}

static const char *innermost_frame(void)
{
    const char *holder = python.at && !python.is_finalizing() ? python.thread_state() : NULL;
    if (holder && python.at->c_frame) holder = pointer_at(holder, python.at->c_frame);
    return holder ? pointer_at(holder, python.at->current_frame) : NULL;
}

size_t wt_interpreter_frames(wt_interpreter_frame *frames, size_t capacity, uint64_t *hash)
{
    const layout *at = python.at;
    size_t count = 0;
    *hash = 0;
    for (const char *frame = innermost_frame(); frame && count < capacity;
         frame = pointer_at(frame, at->previous)) {
        if (at->owner && frame[at->owner] >= FIRST_INTERNAL_OWNER) continue;
        const char *code = pointer_at(frame, at->code);
        code -= (uintptr_t)code & REFERENCE_TAG_MASK;
        if (!code || pointer_at(code, OBJECT_TYPE) != python.code_type) continue;
        int offset_bytes = at->owner ? (int)(pointer_at(frame, at->instruction) - (code + at->bytecode))
                                     : int_at(frame, at->instruction) * INSTRUCTION_BYTES;
        frames[count++] = (wt_interpreter_frame){code, offset_bytes};
        /* A code object's address alone could be that of an earlier one, since freed. */
        uint64_t place = (uint64_t)int_at(code, at->first_line) << 32 | (uint32_t)offset_bytes;
        uint64_t names = (uintptr_t)pointer_at(code, at->file) << 16 ^ (uintptr_t)pointer_at(code, at->name);
        *hash = wt_hash_mix(*hash, wt_hash_mix(wt_hash_mix(place, (uintptr_t)code), names));
    }
    return count;
}

static void write_string(const char *string, FILE *out)
{
    unsigned state = (unsigned)int_at(string, STRING_STATE);
    size_t width = state >> STATE_WIDTH_SHIFT & STATE_WIDTH_MASK;
    size_t length = state & STATE_COMPACT ? (size_t)pointer_at(string, STRING_LENGTH) : 0;
    const char *text = string + (state & STATE_ASCII ? python.at->ascii_text : python.at->wide_text);
    for (size_t i = 0; i < WT_MIN(length, MAX_TEXT_LENGTH); i++) {
        uint32_t point = 0;
        char bytes[WT_MAX_UTF8_BYTES];
        memcpy(&point, text + i * width, WT_MIN(width, sizeof point));
        if (point) fwrite(bytes, 1, wt_encode_utf8(point, bytes), out);
    }
    fputc('\0', out);
}

uint32_t wt_describe_interpreter_frame(const wt_interpreter_frame *frame, FILE *out)
{
    write_string(pointer_at(frame->code, python.at->file), out);
    write_string(pointer_at(frame->code, python.at->name), out);
    int line = python.line_at(frame->code, frame->offset_bytes);
    return (uint32_t)WT_MAX(line, 0);
}
