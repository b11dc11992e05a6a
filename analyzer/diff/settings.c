/* What differs between two runs apart from their threads: GPUs, kernels, launch shapes and arguments. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/diff/compare.h"

enum { MOST_SETTINGS = 12, MOST_STRUCT_WORDS = 4, WORD_BYTES = 4, POINTER_BYTES = 8 };

typedef struct {
    wt_diff *diff;
    const wt_pair *pair; /* NULL for the whole run */
    bool in_full;
} comparison;

static bool add(const comparison *self, const char *what, const wt_label value[WT_SIDES], bool counts)
{
    if (strcmp(value[WT_GOOD].text, value[WT_BAD].text) == 0) return true;
    wt_diff *diff = self->diff;
    diff->settings_differ |= counts;
    if (diff->settings.count >= MOST_SETTINGS && !self->in_full) {
        diff->omitted_settings++;
        return true;
    }
    const wt_launch *launch = self->pair ? self->pair->launch[WT_BAD] : NULL;
    return wt_array_push(
        &diff->settings,
        (wt_setting){launch, wt_phrase("%s", what), {value[WT_GOOD], value[WT_BAD]}, counts});
}

static wt_label gpu_label(const wt_trace *trace)
{
    const wt_host_event *gpu = trace->launch_count ? trace->launches[0].gpu : NULL;
    if (!gpu) return wt_phrase("unknown");
    return wt_phrase("%.100s (sm_%" PRIu64 "%" PRIu64 ", %" PRIu64 " SMs, driver %" PRIu64 ")",
                     gpu->data_bytes ? (const char *)gpu->data : "unnamed", gpu->gpu.major, gpu->gpu.minor,
                     gpu->gpu.sm_count, gpu->gpu.driver_version);
}

static wt_label ending_label(const wt_trace *trace)
{
    const wt_ending *ending = &trace->contents->ending;
    if (ending->how == WT_ENDED_UNKNOWN) return wt_phrase("unknown");
    return wt_phrase("%s%" PRIu32, ending->how == WT_ENDED_SIGNAL ? "signal " : "", ending->status);
}

bool wt_compare_runs(wt_diff *diff)
{
    const wt_trace *good = diff->request.trace[WT_GOOD], *bad = diff->request.trace[WT_BAD];
    comparison self = {.diff = diff};
    return add(&self, "GPU", (wt_label[]){gpu_label(good), gpu_label(bad)}, false) &&
           add(&self, "exit status", (wt_label[]){ending_label(good), ending_label(bad)}, false);
}

static wt_label shape_label(const uint64_t shape[3])
{
    if (shape[1] <= 1 && shape[2] <= 1) return wt_phrase("%" PRIu64, shape[0]);
    return wt_phrase("(%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", shape[0], shape[1], shape[2]);
}

static bool compare_shapes(const comparison *self)
{
    const wt_host_event *good = self->pair->launch[WT_GOOD]->event, *bad = self->pair->launch[WT_BAD]->event;
    wt_label shared[] = {wt_counted(good->launch.dynamic_shared_bytes, "byte"),
                         wt_counted(bad->launch.dynamic_shared_bytes, "byte")};
    return add(self, "grid", (wt_label[]){shape_label(good->launch.grid), shape_label(bad->launch.grid)},
               true) &&
           add(self, "block", (wt_label[]){shape_label(good->launch.block), shape_label(bad->launch.block)},
               true) &&
           add(self, "cluster",
               (wt_label[]){shape_label(good->launch.cluster), shape_label(bad->launch.cluster)}, true) &&
           add(self, "dynamic shared memory", shared, true);
}

static wt_label pointer_label(const wt_trace *trace, const wt_launch *launch, uint64_t pointer)
{
    const wt_buffer *buffer = wt_buffer_at(trace, pointer, launch->position);
    if (!buffer) return wt_phrase(pointer ? "a pointer into no buffer" : "NULL");
    return wt_phrase("byte %s of a %sbuffer of %s", wt_thousands(pointer - buffer->address).text,
                     wt_buffer_is_live(buffer, launch->position) ? "" : "freed ",
                     wt_counted(buffer->size_bytes, "byte").text);
}

static wt_value_type number_type(const wt_argument *argument)
{
    if (argument->kind != WT_ARGUMENT_FLOAT)
        return argument->kind == WT_ARGUMENT_BYTES ? WT_TYPE_UNKNOWN : WT_TYPE_INTEGER;
    return argument->size_bytes == sizeof(double) ? WT_TYPE_F64 : WT_TYPE_F32;
}

static bool compare_numbers(const comparison *self, const char *what, const uint8_t *const bytes[WT_SIDES],
                            unsigned size_bytes, wt_value_type type, bool counts)
{
    if (wt_same_value(self->pair, bytes[WT_GOOD], bytes[WT_BAD], size_bytes, type, type)) return true;
    wt_label value[WT_SIDES];
    for (wt_side side = 0; side < WT_SIDES; side++) {
        wt_action number = {.type = (uint8_t)type, .value_bytes = (uint8_t)size_bytes};
        memcpy(number.value, bytes[side], size_bytes);
        value[side] = wt_value_label(&number);
    }
    return add(self, what, value, counts);
}

static bool compare_struct(const comparison *self, size_t index, const uint8_t *const bytes[WT_SIDES],
                           unsigned size_bytes)
{
    size_t most = self->diff->settings.count + MOST_STRUCT_WORDS;
    for (unsigned at = 0; at + WORD_BYTES <= size_bytes && self->diff->settings.count < most;
         at += WORD_BYTES) {
        unsigned whole = at - at % POINTER_BYTES;
        if (whole + POINTER_BYTES <= size_bytes &&
            wt_same_value(self->pair, bytes[WT_GOOD] + whole, bytes[WT_BAD] + whole, POINTER_BYTES,
                          WT_TYPE_INTEGER, WT_TYPE_INTEGER))
            continue;
        const uint8_t *word[] = {bytes[WT_GOOD] + at, bytes[WT_BAD] + at};
        if (!compare_numbers(self, wt_phrase("arg%zu.u32[%u]", index, at / WORD_BYTES).text, word, WORD_BYTES,
                             WT_TYPE_UNKNOWN, false))
            return false;
    }
    return true;
}

static bool compare_argument(const comparison *self, size_t index)
{
    const wt_pair *pair = self->pair;
    const wt_argument *argument = &pair->launch[WT_BAD]->signature->arguments[index];
    const uint8_t *bytes[WT_SIDES];
    for (wt_side side = 0; side < WT_SIDES; side++) {
        const wt_argument *own = &pair->launch[side]->signature->arguments[index];
        bytes[side] = wt_launch_bytes(pair->launch[side], own->offset, own->size_bytes);
        if (!bytes[side] || own->size_bytes != argument->size_bytes || own->kind != argument->kind)
            return true;
    }
    wt_label name = wt_phrase("arg%zu", index);
    bool is_struct = argument->kind == WT_ARGUMENT_BYTES && *argument->type;
    if (is_struct || argument->size_bytes > POINTER_BYTES)
        return !self->in_full || compare_struct(self, index, bytes, argument->size_bytes);
    if (argument->kind != WT_ARGUMENT_POINTER || argument->size_bytes != POINTER_BYTES)
        return compare_numbers(self, name.text, bytes, argument->size_bytes, number_type(argument), true);

    wt_label value[WT_SIDES];
    for (wt_side side = 0; side < WT_SIDES; side++) {
        uint64_t pointer;
        memcpy(&pointer, bytes[side], POINTER_BYTES);
        value[side] = pointer_label(pair->request->trace[side], pair->launch[side], pointer);
    }
    return !self->in_full || add(self, name.text, value, false);
}

bool wt_compare_settings(wt_diff *diff, const wt_pair *pair, bool in_full)
{
    comparison self = {diff, pair, in_full};
    const wt_signature *good = pair->launch[WT_GOOD]->signature, *bad = pair->launch[WT_BAD]->signature;
    bool same_template = strcmp(good->templated_name, bad->templated_name) == 0;
    wt_label names[] = {wt_phrase("%s", same_template ? good->name : good->templated_name),
                        wt_phrase("%s", same_template ? bad->name : bad->templated_name)};
    if (!add(&self, "kernel", names, false) || !compare_shapes(&self)) return false;
    for (size_t i = 0; good->argument_count == bad->argument_count && i < bad->argument_count; i++)
        if (!compare_argument(&self, i)) return false;
    return true;
}
