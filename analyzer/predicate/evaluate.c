#include "analyzer/predicate/evaluate.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_OPCODE = 128 };

static const wt_term *term_at(const wt_evaluation *at, uint32_t index)
{
    return &at->program->terms.items[index];
}

static bool text_matches(bool is_glob, const char *text, const char *pattern)
{
    return is_glob ? fnmatch(pattern, text, 0) == 0 : strcmp(text, pattern) == 0;
}

static bool kernel_matches(bool is_glob, const wt_signature *signature, const char *pattern)
{
    if (is_glob) return wt_signature_matches(signature, pattern);
    return strcmp(signature->templated_name, pattern) == 0 ||
           strcmp(signature->qualified_name, pattern) == 0 || strcmp(signature->short_name, pattern) == 0;
}

/* Whether the text matches, whole or in one of the shorter forms that its rule allows. */
static bool name_matches(const wt_evaluation *at, const wt_term *term, const char *text, const char *pattern)
{
    bool is_glob = term->op == WT_OP_MATCH;
    if (text_matches(is_glob, text, pattern)) return true;
    if (term->detail == WT_TEXT_KERNEL)
        return kernel_matches(is_glob, at->program->launch->signature, pattern);
    if (term->detail == WT_TEXT_FILE) {
        for (const char *slash = strchr(text, '/'); slash; slash = strchr(slash + 1, '/'))
            if (text_matches(is_glob, slash + 1, pattern)) return true;
    }
    if (term->detail != WT_TEXT_OPCODE) return false;
    char stem[LONGEST_OPCODE];
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(text, "."), text);
    return text_matches(is_glob, stem, pattern);
}

static bool strings_compare(const wt_evaluation *at, const wt_term *term, const char *left, const char *right)
{
    switch (term->op) {
    case WT_OP_LESS:
        return strcmp(left, right) < 0;
    case WT_OP_LESS_EQUAL:
        return strcmp(left, right) <= 0;
    case WT_OP_GREATER:
        return strcmp(left, right) > 0;
    case WT_OP_GREATER_EQUAL:
        return strcmp(left, right) >= 0;
    default:
        return name_matches(at, term, left, right) != (term->op == WT_OP_NOT_EQUAL);
    }
}

/* A whole warp mostly lies on one side of a constant. Returns that side, -1 or 1; or 0 if it may not. */
static int side_of_warp(const wt_evaluation *at, const wt_term *name, const wt_term *limit)
{
    int64_t low, high;
    if (name->op != WT_OP_FIELD || name->type != WT_SIGNED || limit->op != WT_OP_CONSTANT ||
        limit->is_missing || !wt_field_range(at, name->detail, &low, &high))
        return 0;
    return (low > limit->value.integer) - (high < limit->value.integer);
}

static uint32_t compare(const wt_evaluation *at, const wt_term *term, uint32_t mask)
{
    int side = side_of_warp(at, term_at(at, term->operands[0]), term_at(at, term->operands[1]));
    if (side) {
        bool wants_less = term->op == WT_OP_LESS || term->op == WT_OP_LESS_EQUAL;
        bool holds = term->op == WT_OP_NOT_EQUAL || (term->op != WT_OP_EQUAL && wants_less == (side < 0));
        return holds ? mask : 0;
    }
    wt_lanes left, right;
    wt_compute(at, term->operands[0], mask, &left);
    if (!left.defined) return 0;
    wt_compute(at, term->operands[1], left.defined, &right);
    wt_type type = term_at(at, term->operands[0])->type;
    if (!right.defined) return 0;
    if (type != WT_STRING) return wt_lanes_compare(term->op, type, &left, &right);

    if (left.uniform && right.uniform)
        return strings_compare(at, term, left.lanes[0].string, right.lanes[0].string) ? right.defined : 0;
    uint32_t holds = 0;
    WT_EACH_LANE (lane, right.defined) {
        if (strings_compare(at, term, wt_lanes_get(&left, lane).string, wt_lanes_get(&right, lane).string))
            holds |= 1U << lane;
    }
    return holds;
}

static uint32_t classify(const wt_evaluation *at, const wt_term *term, uint32_t mask)
{
    wt_lanes value;
    wt_compute(at, term->operands[0], mask, &value);
    uint32_t holds = 0;
    WT_EACH_LANE (lane, value.defined) {
        double real = wt_lanes_get(&value, lane).real;
        if (term->op == WT_OP_IS_NAN ? isnan(real) : isinf(real)) holds |= 1U << lane;
    }
    return holds;
}

static uint32_t test_term(const wt_evaluation *at, const wt_term *term, uint32_t mask)
{
    const uint32_t *operands = term->operands;
    switch (term->op) {
    case WT_OP_CONSTANT:
        return term->value.integer ? mask : 0;
    case WT_OP_FIELD:
        return wt_field_test(at, term->detail, mask);
    case WT_OP_FINDING:
        return mask & wt_threads_mask(term->threads, at->block, at->warp);
    case WT_OP_ANY:
        return mask & at->state->gathered[term->detail];
    case WT_OP_NOT:
        return mask & ~wt_test(at, operands[0], mask);
    case WT_OP_AND:
        return wt_test(at, operands[1], wt_test(at, operands[0], mask));
    case WT_OP_OR: {
        uint32_t first = wt_test(at, operands[0], mask);
        return first | wt_test(at, operands[1], mask & ~first);
    }
    case WT_OP_IS_NAN:
    case WT_OP_IS_INF:
        return classify(at, term, mask);
    default:
        return compare(at, term, mask);
    }
}

static void compute_test(uint32_t holds, uint32_t mask, wt_lanes *value)
{
    wt_lanes_set_uniform(value, mask, (wt_scalar){.integer = holds != 0});
    if (holds == 0 || holds == mask) return;
    value->uniform = false;
    for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
        value->lanes[lane].integer = holds >> lane & 1;
}

static void choose(const wt_evaluation *at, const wt_term *term, uint32_t mask, wt_lanes *value)
{
    uint32_t holds = wt_test(at, term->operands[0], mask);
    wt_compute(at, term->operands[holds ? 1 : 2], holds ? holds : mask, value);
    if (holds == 0 || holds == mask) return;
    wt_lanes other;
    wt_compute(at, term->operands[2], mask & ~holds, &other);
    wt_lanes_spread(value);
    WT_EACH_LANE (lane, other.defined) {
        value->lanes[lane] = wt_lanes_get(&other, lane);
    }
    value->defined |= other.defined;
}

static void operate(const wt_evaluation *at, const wt_term *term, uint32_t mask, wt_lanes *value)
{
    wt_compute(at, term->operands[0], mask, value);
    if (!value->defined) return;
    if (term->op == WT_OP_CAST) {
        wt_lanes_cast(term_at(at, term->operands[0])->type, term->detail, value);
    } else if (term->operands[1] == WT_NO_NODE) {
        wt_lanes_unary(term->op, term->type, value);
    } else {
        wt_lanes right;
        wt_compute(at, term->operands[1], value->defined, &right);
        wt_lanes_binary(term->op, term->type, value, &right);
    }
}

static void compute_term(const wt_evaluation *at, const wt_term *term, uint32_t mask, wt_lanes *value)
{
    if (term->op == WT_OP_CONSTANT) {
        wt_lanes_set_uniform(value, term->is_missing ? 0 : mask, term->value);
    } else if (term->is_test) {
        compute_test(test_term(at, term, mask), mask, value);
    } else if (term->op == WT_OP_FIELD) {
        wt_field_compute(at, term->detail, mask, value);
    } else if (term->op == WT_OP_BITS) {
        wt_bits_compute(at, term->detail, mask, value);
    } else if (term->op == WT_OP_CHOOSE) {
        choose(at, term, mask, value);
    } else if (wt_op_is_aggregate(term->op)) {
        wt_aggregate_compute(at, term->detail, mask, value);
    } else {
        operate(at, term, mask, value);
    }
}

/* Lines are looked up and globs are matched once for a site, not once for each of its events. */
static const wt_site_memo_entry *recall(const wt_evaluation *at, uint32_t index)
{
    enum { SPREAD = 37 };
    uint32_t site = at->event->site;
    wt_site_memo_entry *entry = &at->memo->entries[(site * SPREAD + index) % WT_SITE_MEMO_ENTRIES];
    uint64_t key = (uint64_t)site << 32 | index;
    if (entry->key == key) return entry;

    wt_evaluation afresh = *at;
    afresh.memo = NULL;
    wt_lanes value;
    compute_term(&afresh, term_at(at, index), 1, &value);
    *entry = (wt_site_memo_entry){key, value.lanes[0], value.defined != 0};
    return entry;
}

uint32_t wt_test(const wt_evaluation *at, uint32_t index, uint32_t mask)
{
    if (!mask) return 0;
    const wt_term *term = term_at(at, index);
    if (term->varies == WT_VARIES_BY_SITE && at->memo) return recall(at, index)->value.integer ? mask : 0;
    return test_term(at, term, mask);
}

void wt_compute(const wt_evaluation *at, uint32_t index, uint32_t mask, wt_lanes *value)
{
    const wt_term *term = term_at(at, index);
    if (term->varies == WT_VARIES_BY_SITE && at->memo) {
        const wt_site_memo_entry *entry = recall(at, index);
        wt_lanes_set_uniform(value, entry->defined ? mask : 0, entry->value);
    } else {
        compute_term(at, term, mask, value);
    }
}
