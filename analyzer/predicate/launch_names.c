/* What the names of a launch stand for. */
#include "analyzer/predicate/program.h"

static bool read_field(const wt_launch *launch, wt_field field, wt_scalar *value)
{
    switch (field) {
    case WT_FIELD_LAUNCH:
        value->bits = launch->number;
        return true;
    case WT_FIELD_KERNEL:
        value->string = launch->signature->name;
        return true;
    case WT_FIELD_RANGE:
        value->string = launch->range ? launch->range->name : "";
        return true;
    case WT_FIELD_STREAM:
        value->bits = launch->event->stream;
        return true;
    case WT_FIELD_DEVICE:
        value->bits = launch->gpu ? launch->gpu->gpu.device : 0;
        return launch->gpu != NULL;
    case WT_FIELD_GRID_X:
    case WT_FIELD_GRID_Y:
    case WT_FIELD_GRID_Z:
        value->bits = launch->grid[field - WT_FIELD_GRID_X];
        return true;
    default:
        value->bits = launch->block[field - WT_FIELD_BLOCK_DIM_X];
        return true;
    }
}

/* An argument of unknown type, as of an extern "C" kernel, reads as a signed integer of its size. */
static bool bits_of_argument(const wt_argument *argument, wt_bits *bits)
{
    if (argument->kind == WT_ARGUMENT_FLOAT) {
        *bits = argument->size_bytes == sizeof(float) ? WT_BITS_F32 : WT_BITS_F64;
        return true;
    }
    for (*bits = WT_BITS_I8; *bits <= WT_BITS_I64; *bits += 2) {
        if (wt_bits_table[*bits].size_bytes != argument->size_bytes) continue;
        *bits += argument->kind == WT_ARGUMENT_UNSIGNED;
        return true;
    }
    return false;
}

static bool read_argument(const wt_launch *launch, const wt_node *node, wt_term *term)
{
    if (node->detail >= launch->signature->argument_count) return false;
    const wt_argument *argument = &launch->signature->arguments[node->detail];
    wt_bits bits = node->element_bits;
    if (node->op == WT_OP_ARGUMENT && !bits_of_argument(argument, &bits)) return false;
    uint64_t size_bytes = wt_bits_table[bits].size_bytes, index = node->value.bits;
    if (index >= argument->size_bytes / size_bytes) return false;
    const uint8_t *bytes = wt_launch_bytes(launch, argument->offset + index * size_bytes, size_bytes);
    if (!bytes) return false;
    term->value = wt_bits_read(bits, bytes);
    /* Like a literal, it is unsigned only where it must be, so that gid - arg1 < 0 means what it seems to. */
    term->type = wt_bits_table[bits].type;
    if (term->type == WT_UNSIGNED && term->value.integer >= 0) term->type = WT_SIGNED;
    return true;
}

wt_term wt_launch_constant(const wt_launch *launch, const wt_node *node)
{
    wt_term term = {
        .op = WT_OP_CONSTANT, .type = node->type, .operands = {WT_NO_NODE, WT_NO_NODE, WT_NO_NODE}};
    term.is_missing = !launch || !(node->op == WT_OP_FIELD ? read_field(launch, node->detail, &term.value)
                                                           : read_argument(launch, node, &term));
    return term;
}

bool wt_argument_value(const wt_launch *launch, size_t index, wt_type *type, wt_scalar *value)
{
    wt_term term = wt_launch_constant(launch, &(wt_node){.op = WT_OP_ARGUMENT, .detail = (uint32_t)index});
    *type = term.type;
    *value = term.value;
    return !term.is_missing;
}
