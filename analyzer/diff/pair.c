#include "analyzer/diff/pair.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/values.h"

enum { POINTER_BYTES = 8 };

/* The bases of names. Those of other buffers are hashes. */
enum { BASE_UNKNOWN = 1, BASE_HEAP, BASE_SHARED, BASE_CLUSTER, BASE_FIRST_ANCHOR };

enum { LIKENESS_KNOWN = 1, SAME_CODE = 2, SAME_SOURCE = 4 };

/* Where Linux puts a process's executable, heap, mappings and stack, and CUDA the generic windows. */
#define LOWEST_MAPPING UINT64_C(0x550000000000)
#define MAPPINGS_END UINT64_C(0x800000000000)

/* A variable goes by its name, and another buffer by how many of its kind and size came before it, if both
 * traces can tell that. */
static uint64_t *name_buffers(const wt_trace *trace, bool can_count)
{
    size_t count;
    const wt_buffer *buffers = wt_buffers_all(trace, &count);
    uint64_t *names = calloc(count + 1, sizeof *names);
    wt_map earlier = {0};
    for (size_t i = 0; names && i < count; i++) {
        uint64_t sort = wt_hash_text(wt_hash_mix(wt_hash_mix(0, buffers[i].kind), buffers[i].size_bytes),
                                     buffers[i].name);
        uint64_t *seen = wt_map_insert(&earlier, sort);
        if (seen) {
            names[i] =
                buffers[i].kind == WT_MEMORY_HEAP ? BASE_HEAP : wt_hash_mix(sort, can_count ? (*seen)++ : 0);
        } else {
            free(names);
            names = NULL;
        }
    }
    wt_map_free(&earlier);
    return names;
}

bool wt_pair_init(wt_pair *pair, const wt_diff_request *request)
{
    pair->request = request;
    bool can_count = !request->trace[WT_GOOD]->has_omissions && !request->trace[WT_BAD]->has_omissions;
    for (wt_side side = 0; side < WT_SIDES; side++)
        if (!(pair->buffer_names[side] = name_buffers(request->trace[side], can_count))) return false;
    return true;
}

void wt_pair_free(wt_pair *pair)
{
    free(pair->anchors.items);
    free(pair->buffer_names[WT_GOOD]);
    free(pair->buffer_names[WT_BAD]);
    wt_map_free(&pair->likeness);
}

static const wt_code *code_of(const wt_pair *pair, wt_side side)
{
    return &pair->request->trace[side]->contents->code[pair->launch[side]->function->id];
}

static bool have_same_code(const wt_pair *pair)
{
    const wt_function *good = pair->launch[WT_GOOD]->function, *bad = pair->launch[WT_BAD]->function;
    if (strcmp(good->symbol, bad->symbol) != 0 || good->code_bytes != bad->code_bytes) return false;
    const wt_code *a = code_of(pair, WT_GOOD), *b = code_of(pair, WT_BAD);
    if (!a->instruction_count || !b->instruction_count) return true;
    if (a->instruction_count != b->instruction_count) return false;
    for (size_t i = 0; i < a->instruction_count; i++)
        if (strcmp(a->instructions[i].text, b->instructions[i].text) != 0) return false;
    return true;
}

/* The file in which the kernel begins, or NULL. */
static const wt_source *source_of(const wt_pair *pair, wt_side side)
{
    const wt_code *code = code_of(pair, side);
    for (size_t i = 0; i < code->instruction_count; i++) {
        wt_place place =
            wt_place_at(pair->request->trace[side], code->function, code->instructions[i].offset);
        if (place.source) return place.source;
    }
    return NULL;
}

static bool have_same_source(const wt_pair *pair)
{
    const wt_source *good = source_of(pair, WT_GOOD), *bad = source_of(pair, WT_BAD);
    return good && bad && good->text_bytes && good->text_bytes == bad->text_bytes &&
           memcmp(good->text, bad->text, good->text_bytes) == 0;
}

static bool have_same_parameters(const wt_pair *pair)
{
    const wt_function *good = pair->launch[WT_GOOD]->function, *bad = pair->launch[WT_BAD]->function;
    if (good->parameter_count != bad->parameter_count) return false;
    for (size_t i = 0; i < good->parameter_count; i++)
        if (good->parameters[i].offset != bad->parameters[i].offset) return false;
    return true;
}

/* Moves `*offset` on to the next word of the arguments that points into a buffer. */
static bool next_pointer(const wt_pair *pair, wt_side side, uint64_t *offset, wt_anchor *anchor)
{
    const wt_launch *launch = pair->launch[side];
    for (const uint8_t *bytes; (bytes = wt_launch_bytes(launch, *offset, POINTER_BYTES));
         *offset += POINTER_BYTES) {
        memcpy(&anchor->address[side], bytes, POINTER_BYTES);
        anchor->buffer[side] =
            wt_buffer_at(pair->request->trace[side], anchor->address[side], launch->position);
        if (anchor->buffer[side]) return true;
    }
    return false;
}

/* Pointers pair by their place among the arguments, or by their order if the parameters changed. */
static bool find_anchors(wt_pair *pair)
{
    bool by_place = have_same_parameters(pair);
    pair->anchors.count = 0;
    wt_anchor anchor;
    for (uint64_t good = 0, bad = 0;
         next_pointer(pair, WT_GOOD, &good, &anchor) && next_pointer(pair, WT_BAD, &bad, &anchor);) {
        if (by_place && good != bad) {
            good = bad = WT_MAX(good, bad);
            continue;
        }
        if (!wt_array_push(&pair->anchors, anchor)) return false;
        good += POINTER_BYTES;
        bad += POINTER_BYTES;
    }
    return true;
}

bool wt_pair_select(wt_pair *pair, const wt_launch *good, const wt_launch *bad)
{
    pair->launch[WT_GOOD] = good;
    pair->launch[WT_BAD] = bad;
    uint64_t *likeness =
        wt_map_insert(&pair->likeness, (uint64_t)good->function->id << 32 | bad->function->id);
    if (!likeness) return false;
    if (!*likeness)
        *likeness = LIKENESS_KNOWN | (have_same_code(pair) ? SAME_CODE : 0) |
                    (have_same_source(pair) ? SAME_SOURCE : 0);
    pair->same_code = *likeness & SAME_CODE;
    pair->same_source = *likeness & SAME_SOURCE;
    return find_anchors(pair);
}

/* From the nearest pointer argument below it, since a caching allocator puts many tensors in one buffer. As
 * an unsigned distance, a pointer above it comes last. */
static wt_name name_global(const wt_pair *pair, wt_side side, const wt_buffer *buffer, uint64_t address)
{
    wt_name name = {pair->buffer_names[side][buffer->id], address - buffer->address};
    bool anchored = false;
    for (size_t i = 0; i < pair->anchors.count; i++) {
        const wt_anchor *anchor = &pair->anchors.items[i];
        uint64_t offset = address - anchor->address[side];
        if (anchor->buffer[side] != buffer || (anchored && offset >= name.offset)) continue;
        name = (wt_name){BASE_FIRST_ANCHOR + i, offset};
        anchored = true;
    }
    return name;
}

/* A trace that lacks threads may lack the allocation of a heap block that the other trace has. */
static bool is_known_to_both(const wt_pair *pair, const wt_buffer *buffer)
{
    const wt_trace *const *traces = pair->request->trace;
    return buffer && (buffer->kind != WT_MEMORY_HEAP || (wt_trace_has_all_threads(traces[WT_GOOD]) &&
                                                         wt_trace_has_all_threads(traces[WT_BAD])));
}

wt_name wt_name_address(const wt_pair *pair, wt_side side, wt_space space, const wt_buffer *buffer,
                        uint64_t address)
{
    uint64_t in_window = address - pair->launch[side]->function->shared_start;
    if (space == WT_SHARED) return (wt_name){BASE_SHARED, in_window};
    if (space == WT_CLUSTER) return (wt_name){BASE_CLUSTER, in_window};
    return is_known_to_both(pair, buffer) ? name_global(pair, side, buffer, address)
                                          : (wt_name){BASE_UNKNOWN, 0};
}

/* A word can point into a buffer or just past one, and both at once where two adjoin. */
static bool same_pointer(const wt_pair *pair, const uint8_t *good, const uint8_t *bad)
{
    uint64_t word[WT_SIDES];
    memcpy(&word[WT_GOOD], good, POINTER_BYTES);
    memcpy(&word[WT_BAD], bad, POINTER_BYTES);
    bool both_foreign = true;
    for (uint64_t back = 0; back <= 1; back++) {
        wt_name name[WT_SIDES];
        for (wt_side side = 0; side < WT_SIDES; side++) {
            const wt_buffer *buffer =
                wt_buffer_at(pair->request->trace[side], word[side] - back, pair->launch[side]->position);
            name[side] = wt_name_address(pair, side, WT_GLOBAL, buffer, word[side]);
            both_foreign &=
                !is_known_to_both(pair, buffer) && word[side] >= LOWEST_MAPPING && word[side] < MAPPINGS_END;
        }
        if (name[WT_GOOD].base != BASE_UNKNOWN && wt_same_name(name[WT_GOOD], name[WT_BAD])) return true;
    }
    return both_foreign;
}

static bool same_numbers(const wt_pair *pair, const uint8_t *good, const uint8_t *bad, size_t size_bytes,
                         wt_value_type type)
{
    size_t width = wt_float_bytes(type);
    if (!width || size_bytes % width) return memcmp(good, bad, size_bytes) == 0;
    for (size_t at = 0; at < size_bytes; at += width)
        if (!wt_is_close(&pair->request->tolerance, wt_float_at(good + at, type),
                         wt_float_at(bad + at, type)))
            return false;
    return true;
}

bool wt_same_value(const wt_pair *pair, const uint8_t *good, const uint8_t *bad, size_t size_bytes,
                   wt_value_type good_type, wt_value_type bad_type)
{
    if (memcmp(good, bad, size_bytes) == 0) return true;
    wt_value_type type = bad_type ? bad_type : good_type ? good_type : pair->request->assumed_type;
    if (size_bytes % POINTER_BYTES) return same_numbers(pair, good, bad, size_bytes, type);
    for (size_t at = 0; at < size_bytes; at += POINTER_BYTES)
        if (!same_numbers(pair, good + at, bad + at, POINTER_BYTES, type) &&
            !same_pointer(pair, good + at, bad + at))
            return false;
    return true;
}
