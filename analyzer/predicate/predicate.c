/* What can be said of a parsed predicate without a trace. */
#include <stdlib.h>

#include "analyzer/predicate/syntax.h"

void wt_predicate_free(wt_predicate *predicate)
{
    if (!predicate) return;
    free(predicate->text);
    free(predicate->strings);
    free(predicate->nodes.items);
    free(predicate->roots.items);
    free(predicate);
}

size_t wt_predicate_column_count(const wt_predicate *columns)
{
    return columns->roots.count;
}

const char *wt_predicate_column_text(const wt_predicate *columns, size_t column, size_t *length)
{
    wt_text_span span = columns->nodes.items[columns->roots.items[column]].span;
    *length = span.length;
    return columns->text + span.start;
}

bool wt_predicate_is_about_events(const wt_predicate *predicate)
{
    for (size_t i = 0; i < predicate->roots.count; i++)
        if (predicate->nodes.items[predicate->roots.items[i]].varies & WT_VARIES_WITHIN_THREAD) return true;
    return false;
}

bool wt_predicate_uses_findings(const wt_predicate *predicate)
{
    for (size_t i = 0; i < predicate->nodes.count; i++)
        if (predicate->nodes.items[i].op == WT_OP_FINDING) return true;
    return false;
}

uint64_t wt_predicate_sole_finding(const wt_predicate *predicate)
{
    const wt_node *root = &predicate->nodes.items[predicate->roots.items[0]];
    return root->op == WT_OP_FINDING ? root->value.bits : 0;
}

bool wt_predicate_needs_whole_threads(const wt_predicate *predicate)
{
    for (size_t i = 0; i < predicate->nodes.count; i++)
        if (wt_op_is_aggregate(predicate->nodes.items[i].op)) return true;
    return false;
}

bool wt_predicate_names(const wt_predicate *predicate, wt_field field)
{
    for (size_t i = 0; predicate && i < predicate->nodes.count; i++)
        if (predicate->nodes.items[i].op == WT_OP_FIELD && predicate->nodes.items[i].detail == field)
            return true;
    return false;
}

/* A value that was not kept is neither a NaN nor infinite, so isnan(f32) needs only the suspect ones. A lone
 * operand is the node before its operator. */
static bool is_only_classified(const wt_predicate *predicate, size_t index)
{
    if (index + 1 == predicate->nodes.count) return false;
    const wt_node *node = &predicate->nodes.items[index], *next = node + 1;
    return (next->op == WT_OP_IS_NAN || next->op == WT_OP_IS_INF) && next->operands[0] == index &&
           wt_bits_table[node->detail].type == WT_REAL;
}

const wt_node *wt_predicate_lacks_values(const wt_predicate *predicate, wt_values_mode kept)
{
    for (size_t i = 0; kept != WT_VALUES_ALL && i < predicate->nodes.count; i++) {
        const wt_node *node = &predicate->nodes.items[i];
        bool classifies =
            node->op == WT_OP_FIELD && (node->detail == WT_FIELD_NAN || node->detail == WT_FIELD_INF);
        if (kept != WT_VALUES_SUSPECT && (classifies || node->op == WT_OP_BITS)) return node;
        if (node->op == WT_OP_BITS && !is_only_classified(predicate, i)) return node;
    }
    return NULL;
}

wt_values_mode wt_predicate_values_needed(const wt_predicate *predicate)
{
    if (wt_predicate_lacks_values(predicate, WT_VALUES_SUSPECT)) return WT_VALUES_ALL;
    return wt_predicate_lacks_values(predicate, WT_VALUES_NONE) ? WT_VALUES_SUSPECT : WT_VALUES_NONE;
}
