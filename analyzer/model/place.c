#include "analyzer/model/place.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/model/signature.h"
#include "base/map.h"
#include "base/text.h"

enum { HOST_NAME_BYTES = 60, CHAIN_LIMIT = 32 };

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

wt_place wt_nowhere(void)
{
    return (wt_place){.file = "", .function = ""};
}

bool wt_place_is_known(const wt_place *place)
{
    return place->line || *place->function || (place->object && *place->object);
}

const wt_instruction *wt_instruction_at(const wt_trace *trace, uint32_t function, uint32_t offset)
{
    if (function >= trace->contents->function_count) return NULL;
    const wt_code *code = &trace->contents->code[function];
    for (size_t low = 0, high = code->instruction_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (code->instructions[middle].offset == offset) return &code->instructions[middle];
        if (code->instructions[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* Moves the place to a location of its code. False if that has no line. */
static bool locate(const wt_trace *trace, wt_place *place, const wt_location *location)
{
    if (location->line == 0 || location->source >= trace->contents->source_count) return false;
    place->source = &trace->contents->sources[location->source];
    place->file = place->source->path;
    place->line = location->line;
    place->is_library = place->source->is_library;
    return true;
}

wt_place wt_place_at(const wt_trace *trace, uint32_t function, uint32_t offset)
{
    wt_place place = wt_nowhere();
    if (function >= trace->contents->function_count) return place;
    place.function = trace->signatures[function].short_name;
    place.offset = offset;
    place.instruction = wt_instruction_at(trace, function, offset);
    if (!place.instruction) return place;
    place.code = &trace->contents->code[function];
    for (uint32_t at = place.instruction->location; at != WT_NONE; at = place.code->locations[at].inlined_at)
        if (locate(trace, &place, &place.code->locations[at]) && !place.is_library) break;
    return place;
}

size_t wt_place_chain(const wt_trace *trace, const wt_place *place, wt_place *chain, size_t capacity)
{
    size_t count = 0;
    uint32_t at = place->instruction ? place->instruction->location : WT_NONE;
    for (; at != WT_NONE && count < capacity; at = place->code->locations[at].inlined_at) {
        chain[count] = *place;
        count += locate(trace, &chain[count], &place->code->locations[at]);
    }
    return count;
}

static wt_place frame_place(const wt_frame *frame)
{
    return (wt_place){
        .file = frame->line ? frame->file : "",
        .line = frame->line,
        .function = frame->function,
        .object = frame->object,
        .offset = frame->offset,
        .is_library = frame->is_library,
    };
}

static bool has_own_python_frame(const wt_stack *stack)
{
    for (size_t i = 0; i < stack->frame_count; i++)
        if (!*stack->frames[i].object && !stack->frames[i].is_library) return true;
    return false;
}

size_t wt_stack_places(const wt_trace *trace, uint64_t stack, wt_place *places, size_t capacity)
{
    if (stack >= trace->contents->stack_count) return 0;
    const wt_stack *found = &trace->contents->stacks[stack];
    /* Below a line of Python, native code without lines is some compiler's launcher. */
    bool needs_line = has_own_python_frame(found);
    size_t count = 0;
    for (size_t i = 0; i < found->frame_count && count < capacity; i++)
        if (!found->frames[i].is_library && (found->frames[i].line || !needs_line))
            places[count++] = frame_place(&found->frames[i]);
    if (count == 0 && capacity > 0 && found->frame_count > 0) places[count++] = frame_place(found->frames);
    return count;
}

wt_place wt_stack_place(const wt_trace *trace, uint64_t stack)
{
    wt_place place = wt_nowhere();
    wt_stack_places(trace, stack, &place, 1);
    return place;
}

static bool contains_any(const char *text, const char *const *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(text, parts[i])) return true;
    return false;
}

bool wt_stack_is_librarys(const wt_trace *trace, uint64_t id)
{
    const wt_stack *stack = &trace->contents->stacks[id];
    for (size_t i = 0; i < stack->frame_count && stack->frames[i].is_library; i++) {
        const char *object = base_name(stack->frames[i].object);
        if (wt_starts_with(object, "lib") && !wt_starts_with(object, "libcuda")) return true;
    }
    return false;
}

bool wt_launch_is_from_library(const wt_trace *trace, const wt_launch *launch)
{
    static const char *const namespaces[] = {"cub::", "thrust::", "cutlass::"};
    for (size_t i = 0; i < WT_COUNT(namespaces); i++)
        if (wt_starts_with(launch->signature->qualified_name, namespaces[i])) return true;
    return wt_stack_is_librarys(trace, launch->event->stack);
}

bool wt_place_is_in_library(const wt_trace *trace, const wt_launch *launch, const wt_place *place)
{
    static const char *const folders[] = {"/cub/", "/thrust/", "/cutlass/", "/cute/"};
    if (!place->line) return wt_launch_is_from_library(trace, launch);
    wt_place chain[CHAIN_LIMIT];
    size_t count = wt_place_chain(trace, place, chain, CHAIN_LIMIT);
    for (size_t i = 0; i < count && chain[i].is_library; i++)
        if (contains_any(chain[i].file, folders, WT_COUNT(folders))) return true;
    return place->is_library;
}

int wt_place_compare(const wt_place *a, const wt_place *b)
{
    if (!a->line != !b->line) return a->line ? -1 : 1;
    int order = a->line ? strcmp(a->file, b->file) : strcmp(a->function, b->function);
    if (order) return order;
    return a->line ? WT_COMPARE(a->line, b->line) : WT_COMPARE(a->offset, b->offset);
}

bool wt_place_equal(const wt_place *a, const wt_place *b)
{
    return wt_place_compare(a, b) == 0;
}

uint64_t wt_place_hash(const wt_place *place)
{
    return place->line ? wt_hash_text(place->line, place->file)
                       : wt_hash_text(place->offset, place->function);
}

wt_label wt_place_label(const wt_place *place)
{
    wt_label label = {"an unknown place"};
    size_t name_bytes;
    const char *name = wt_name_proper(place->function, &name_bytes);
    if (place->line)
        snprintf(label.text, sizeof label.text, "%.200s:%" PRIu32, base_name(place->file), place->line);
    else if (place->object && *place->function)
        snprintf(label.text, sizeof label.text, "%.*s (%.60s+0x%" PRIx64 ")",
                 (int)WT_MIN(name_bytes, HOST_NAME_BYTES), name, base_name(place->object), place->offset);
    else if (place->object && *place->object)
        snprintf(label.text, sizeof label.text, "%.200s+0x%" PRIx64, base_name(place->object), place->offset);
    else if (*place->function)
        snprintf(label.text, sizeof label.text, "%.200s+0x%" PRIx64, place->function, place->offset);
    return label;
}

const char *wt_place_text(const wt_place *place, size_t *length)
{
    *length = 0;
    if (!place->source || !place->line) return "";
    const char *start = place->source->text, *end = start + place->source->text_bytes;
    start += wt_byte_order_mark(start, place->source->text_bytes);
    for (uint32_t line = 1; line < place->line; line++) {
        start = memchr(start, '\n', (size_t)(end - start));
        if (!start) return "";
        start++;
    }
    const char *line_end = memchr(start, '\n', (size_t)(end - start));
    if (line_end) end = line_end;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    *length = (size_t)(end - start);
    return start;
}
