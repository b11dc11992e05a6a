#include "format/records.h"

#include "format/kinds.h"

/* After text: one ends it, and the rest make a split into a few strings safe whatever it holds. */
enum { TEXT_PADDING = 4 };

typedef enum {
    FIELD_END,
    FIELD_NUMBER,
    FIELD_CHOICE, /* an enumerator; one from a newer writer reads as 0 */
    FIELD_INDEX,  /* stored plus one, so that WT_NONE is 0 */
    FIELD_RISING, /* stored less the same field of the list's previous item */
    FIELD_WORDS,  /* 64-bit numbers, stored without the zeros at their end */
    FIELD_STRING,
    FIELD_BYTES,
    FIELD_LIST,
} field_form;

typedef struct field {
    field_form form;
    size_t offset;
    size_t size; /* of the member; of a list, of an item */
    uint64_t highest;
    size_t count_offset;
    const struct field *item;
} field;

/* clang-format off */
#define MEMBER(type, name) .offset = offsetof(type, name), .size = sizeof(((type *)0)->name)
#define NUMBER(type, name) {FIELD_NUMBER, MEMBER(type, name)}
#define CHOICE(type, name, last) {FIELD_CHOICE, MEMBER(type, name), .highest = (last)}
#define INDEX(type, name) {FIELD_INDEX, MEMBER(type, name)}
#define STRING(type, name) {FIELD_STRING, MEMBER(type, name)}
#define BYTES(type, name, count) {FIELD_BYTES, MEMBER(type, name), .count_offset = offsetof(type, count)}
#define LIST(type, name, count, fields) \
    {FIELD_LIST, offsetof(type, name), sizeof *((type *)0)->name, \
     .count_offset = offsetof(type, count), .item = (fields)}
/* clang-format on */

/* Stored traces depend on these tables: add fields to the end of a record's, and never change an item's. */

static const field argument_fields[] = {{FIELD_STRING, .size = sizeof(char *)}, {0}};

static const field process_fields[] = {
    NUMBER(wt_process, pid),
    NUMBER(wt_process, start_unix_ns),
    CHOICE(wt_process, engine, WT_ENGINE_TIMELINE),
    CHOICE(wt_process, values, WT_VALUES_NONE),
    STRING(wt_process, version),
    STRING(wt_process, host_name),
    LIST(wt_process, arguments, argument_count, argument_fields),
    CHOICE(wt_process, has_rank, true),
    NUMBER(wt_process, rank),
    {0},
};

static const field ending_fields[] = {
    CHOICE(wt_ending, how, WT_ENDED_SIGNAL),
    NUMBER(wt_ending, status),
    {0},
};

_Static_assert(offsetof(wt_host_event, data) ==
                   offsetof(wt_host_event, fields) + sizeof(uint64_t[WT_HOST_FIELDS]),
               "a kind's fields past WT_HOST_FIELDS would not be stored");

static const field host_event_fields[] = {
    NUMBER(wt_host_event, kind),
    NUMBER(wt_host_event, flags),
    NUMBER(wt_host_event, time_ns),
    NUMBER(wt_host_event, thread),
    NUMBER(wt_host_event, context),
    NUMBER(wt_host_event, stream),
    NUMBER(wt_host_event, stack),
    NUMBER(wt_host_event, replay),
    NUMBER(wt_host_event, node),
    {FIELD_WORDS, MEMBER(wt_host_event, fields)},
    BYTES(wt_host_event, data, data_bytes),
    NUMBER(wt_host_event, range),
    NUMBER(wt_host_event, start_ns),
    NUMBER(wt_host_event, end_ns),
    {0},
};

static const field parameter_fields[] = {
    NUMBER(wt_parameter, offset),
    NUMBER(wt_parameter, size_bytes),
    {0},
};

static const field shared_variable_fields[] = {
    STRING(wt_shared_variable, name),
    NUMBER(wt_shared_variable, offset),
    NUMBER(wt_shared_variable, size_bytes),
    {0},
};

static const field function_fields[] = {
    NUMBER(wt_function, id),
    STRING(wt_function, symbol),
    STRING(wt_function, name),
    NUMBER(wt_function, code_bytes),
    NUMBER(wt_function, registers),
    NUMBER(wt_function, stack_bytes),
    NUMBER(wt_function, shared_start),
    NUMBER(wt_function, static_shared_bytes),
    LIST(wt_function, parameters, parameter_count, parameter_fields),
    LIST(wt_function, shared_variables, shared_variable_count, shared_variable_fields),
    {0},
};

static const field source_fields[] = {
    NUMBER(wt_source, id),
    STRING(wt_source, path),
    CHOICE(wt_source, is_library, true),
    BYTES(wt_source, text, text_bytes),
    {0},
};

static const field instruction_fields[] = {
    {FIELD_RISING, MEMBER(wt_instruction, offset)},
    INDEX(wt_instruction, location),
    STRING(wt_instruction, text),
    NUMBER(wt_instruction, flags),
    CHOICE(wt_instruction, scope, WT_SCOPE_SYSTEM),
    CHOICE(wt_instruction, fence_before, WT_SCOPE_SYSTEM),
    CHOICE(wt_instruction, fence_after, WT_SCOPE_SYSTEM),
    CHOICE(wt_instruction, type, WT_TYPE_F64),
    NUMBER(wt_instruction, address_arguments),
    {0},
};

static const field location_fields[] = {
    NUMBER(wt_location, source),
    NUMBER(wt_location, line),
    INDEX(wt_location, inlined_at),
    {0},
};

static const field code_fields[] = {
    NUMBER(wt_code, function),
    LIST(wt_code, instructions, instruction_count, instruction_fields),
    LIST(wt_code, locations, location_count, location_fields),
    {0},
};

static const field frame_fields[] = {
    STRING(wt_frame, object),
    NUMBER(wt_frame, offset),
    STRING(wt_frame, function),
    STRING(wt_frame, file),
    NUMBER(wt_frame, line),
    CHOICE(wt_frame, is_library, true),
    {0},
};

static const field stack_fields[] = {
    NUMBER(wt_stack, id),
    LIST(wt_stack, frames, frame_count, frame_fields),
    {0},
};

static const field summary_fields[] = {
    NUMBER(wt_chunk, launch),
    NUMBER(wt_chunk, strand),
    NUMBER(wt_chunk, first_block),
    NUMBER(wt_chunk, last_block),
    NUMBER(wt_chunk, records),
    NUMBER(wt_chunk, lane_events),
    NUMBER(wt_chunk, kinds),
    NUMBER(wt_chunk, spaces),
    NUMBER(wt_chunk, flags),
    CHOICE(wt_chunk, has_values, true),
    NUMBER(wt_chunk, lowest_global),
    NUMBER(wt_chunk, highest_global),
    {0},
};

static const field *const record_fields[WT_RECORD_TYPE_COUNT] = {
    [WT_RECORD_PROCESS] = process_fields,       [WT_RECORD_ENDING] = ending_fields,
    [WT_RECORD_HOST_EVENT] = host_event_fields, [WT_RECORD_FUNCTION] = function_fields,
    [WT_RECORD_SOURCE] = source_fields,         [WT_RECORD_CODE] = code_fields,
    [WT_RECORD_STACK] = stack_fields,
};

_Static_assert(sizeof(size_t) == sizeof(uint64_t), "counts of both types are read as one");

static uint64_t load_number(const char *object, size_t offset, size_t size)
{
    uint64_t number = 0;
    if (object) memcpy(&number, object + offset, size);
    return number;
}

static const char *load_pointer(const char *object, size_t offset)
{
    const char *pointer;
    memcpy(&pointer, object + offset, sizeof pointer);
    return pointer;
}

static void put_words(wt_bytes *out, const field *f, const char *object)
{
    const uint64_t *words = (const uint64_t *)(object + f->offset);
    size_t count = f->size / sizeof *words;
    while (count && !words[count - 1])
        count--;
    wt_put_varint(out, count);
    for (size_t i = 0; i < count; i++)
        wt_put_varint(out, words[i]);
}

static void put_fields(wt_bytes *out, const field *fields, const char *object, const char *previous);

static void put_pointed(wt_bytes *out, const field *f, const char *object)
{
    const char *data = load_pointer(object, f->offset);
    size_t count = 0;
    if (data)
        count = f->form == FIELD_STRING ? strlen(data) : load_number(object, f->count_offset, sizeof count);
    if (f->form != FIELD_LIST) {
        wt_put_sized(out, data, count);
        return;
    }
    wt_put_varint(out, count);
    for (size_t i = 0; i < count; i++)
        put_fields(out, f->item, data + i * f->size, i ? data + (i - 1) * f->size : NULL);
}

static void put_fields(wt_bytes *out, const field *fields, const char *object, const char *previous)
{
    for (const field *f = fields; f->form; f++) {
        if (f->form == FIELD_WORDS) {
            put_words(out, f, object);
        } else if (f->form >= FIELD_STRING) {
            put_pointed(out, f, object);
        } else {
            uint64_t number = load_number(object, f->offset, f->size);
            if (f->form == FIELD_INDEX) number = (uint32_t)(number + 1);
            if (f->form == FIELD_RISING) number -= load_number(previous, f->offset, f->size);
            wt_put_varint(out, number);
        }
    }
}

static void take_number(wt_cursor *in, const field *f, char *object, const char *previous)
{
    uint64_t number = wt_take_varint(in);
    if (f->form == FIELD_CHOICE && number > f->highest) number = 0;
    if (f->form == FIELD_RISING) number += load_number(previous, f->offset, f->size);
    if (f->size < sizeof number && number >> 8 * f->size) wt_cursor_fail(in);
    if (f->form == FIELD_INDEX) number--;
    memcpy(object + f->offset, &number, f->size);
}

static void take_words(wt_cursor *in, const field *f, char *object)
{
    uint64_t *words = (uint64_t *)(object + f->offset), count = wt_take_at_most(in, in->left);
    for (size_t i = 0; i < count; i++) {
        uint64_t word = wt_take_varint(in);
        if (i < f->size / sizeof *words) words[i] = word;
    }
}

static void take_field(wt_cursor *in, const field *f, char *object, const char *previous, wt_arena *arena);

static void take_pointed(wt_cursor *in, const field *f, char *object, wt_arena *arena)
{
    /* Each item takes a byte at least. */
    uint64_t count = wt_take_at_most(in, in->left);
    bool is_list = f->form == FIELD_LIST;
    if (!count && !is_list) {
        /* Most host events have no data. Their count is 0 already. */
        static const char padding[TEXT_PADDING], *const empty = padding;
        memcpy(object + f->offset, (const void *)&empty, sizeof empty);
        return;
    }
    char *data = is_list ? wt_arena_allocate(arena, count, f->size)
                         : wt_arena_allocate(arena, count + TEXT_PADDING, 1);
    if (!data) {
        wt_cursor_fail(in);
        return;
    }
    memcpy(object + f->offset, &data, sizeof data);
    if (f->form != FIELD_STRING) memcpy(object + f->count_offset, &count, sizeof count);
    if (!is_list) {
        wt_cursor text = wt_take_bytes(in, count);
        if (text.left) memcpy(data, text.at, text.left);
        return;
    }
    for (size_t i = 0; i < count && !in->failed; i++)
        for (const field *part = f->item; part->form; part++)
            take_field(in, part, data + i * f->size, i ? data + (i - 1) * f->size : NULL, arena);
}

static void take_field(wt_cursor *in, const field *f, char *object, const char *previous, wt_arena *arena)
{
    if (f->form == FIELD_WORDS)
        take_words(in, f, object);
    else if (f->form >= FIELD_STRING)
        take_pointed(in, f, object, arena);
    else
        take_number(in, f, object, previous);
}

/* Fields that an older writer lacked read as a stored 0, and those that a newer one added are left over. */
static bool take_fields(wt_cursor in, const field *fields, void *object, wt_arena *arena)
{
    static const uint8_t zero = 0;
    for (const field *f = fields; f->form && !in.failed; f++) {
        if (!in.left) in = wt_cursor_over(&zero, 1);
        take_field(&in, f, object, NULL, arena);
    }
    return !in.failed;
}

void wt_put_record(wt_bytes *out, wt_record_type type, const void *record)
{
    put_fields(out, record_fields[type], record, NULL);
}

bool wt_take_record(wt_cursor in, wt_record_type type, wt_record *record, wt_arena *arena)
{
    memset(record, 0, sizeof *record);
    return take_fields(in, record_fields[type], record, arena);
}

void wt_put_summary(wt_bytes *out, const wt_chunk *chunk)
{
    put_fields(out, summary_fields, (const char *)chunk, NULL);
}

bool wt_take_summary(wt_cursor in, wt_chunk *chunk)
{
    *chunk = (wt_chunk){0};
    return take_fields(in, summary_fields, chunk, NULL);
}
