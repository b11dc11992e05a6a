#include "collector/symbols/sass/control.h"

#include <stdlib.h>

#include "format/batch.h"

enum { MAX_EDGES = 1 << 24 };

static bool add_edge(wt_control *control, uint32_t from, uint32_t to)
{
    return to >= control->count ||
           (control->edges.count < MAX_EDGES && wt_array_push(&control->edges, (wt_edge){from, to}));
}

uint32_t wt_subroutine_end(const wt_control *control, uint32_t start)
{
    uint32_t end = start + 1;
    while (end < control->count && !control->listing->links.items[end].starts_subroutine)
        end++;
    return end;
}

static bool link_branch(wt_control *control, uint32_t from)
{
    const wt_listing *listing = control->listing;
    const wt_listing_links *links = &listing->links.items[from];
    for (uint32_t i = 0; i < links->target_count; i++)
        if (!add_edge(control, from, listing->targets.items[links->first_target + i])) return false;
    /* An indirect branch without a list of targets may go to any label. */
    for (uint32_t to = 0; links->target_count == 0 && to < control->count; to++)
        if (listing->links.items[to].is_labelled && !add_edge(control, from, to)) return false;
    return true;
}

static bool link_subroutine(wt_control *control, uint32_t call, uint32_t callee)
{
    control->steps[call].callee = callee;
    for (uint32_t at = callee, end = wt_subroutine_end(control, callee); at < end; at++)
        if (control->steps[at].decoded.opcode->role == WT_OP_RETURN && !add_edge(control, at, call + 1))
            return false;
    return add_edge(control, call, callee);
}

/* Where a relative call goes, or WT_NONE. One through a register names the section's start as its base. */
static uint32_t target_of_call(const wt_control *control, uint32_t call)
{
    const wt_listing_links *links = &control->listing->links.items[call];
    uint32_t target = links->target_count == 1 ? control->listing->targets.items[links->first_target] : 0;
    return target ? target : WT_NONE;
}

static bool link_step(wt_control *control, uint32_t from)
{
    wt_step *step = &control->steps[from];
    const wt_decoded *decoded = &step->decoded;
    if (decoded->guard == WT_NEVER) return add_edge(control, from, from + 1);
    bool goes_on = decoded->guard != WT_ALWAYS || decoded->named_predicates, ok = true;
    uint32_t target;
    switch (decoded->opcode->role) {
    case WT_OP_BRANCH:
        goes_on |= wt_has_modifier(decoded, "DIV") || wt_has_modifier(decoded, "CONV");
        ok = link_branch(control, from);
        break;
    case WT_OP_CALL:
        target = target_of_call(control, from);
        if (target == WT_NONE)
            goes_on = step->leaves = true;
        else if (control->listing->links.items[target].starts_subroutine)
            ok = link_subroutine(control, from, target);
        else /* the compiler also uses a call as a plain jump */
            ok = add_edge(control, from, target);
        break;
    case WT_OP_RETURN:
    case WT_OP_END:
        break;
    default:
        goes_on = true;
    }
    return ok && (!goes_on || add_edge(control, from, from + 1));
}

static int compare_edges(const void *left, const void *right)
{
    const wt_edge *a = left, *b = right;
    return a->to != b->to ? (a->to > b->to) - (a->to < b->to) : (a->from > b->from) - (a->from < b->from);
}

/* The section's own function is entered from outside, and so are subroutines if any call is by pointer. */
static void mark_entries(wt_control *control)
{
    bool calls_by_pointer = false, is_open = true;
    for (size_t i = 0; i < control->count; i++)
        calls_by_pointer |= control->steps[i].leaves && wt_has_modifier(&control->steps[i].decoded, "REL");
    for (size_t i = 0; i < control->count; i++) {
        wt_step *step = &control->steps[i];
        bool starts = control->listing->links.items[i].starts_subroutine;
        if (starts && i > 0) is_open = calls_by_pointer || step->edge_count == 0;
        step->is_entry = i == 0 || (starts && is_open);
        step->leaves |= is_open && step->decoded.opcode->role == WT_OP_RETURN;
    }
}

bool wt_control_build(wt_control *control, const wt_listing *listing)
{
    *control = (wt_control){.listing = listing, .count = listing->instructions.count};
    control->steps = calloc(control->count + 1, sizeof *control->steps);
    if (!control->steps) return false;
    for (size_t i = 0; i < control->count; i++) {
        wt_decode(listing->instructions.items[i].text, &control->steps[i].decoded);
        control->steps[i].callee = WT_NONE;
    }
    for (uint32_t i = 0; i < control->count; i++)
        if (!link_step(control, i)) return false;
    if (control->edges.count)
        qsort(control->edges.items, control->edges.count, sizeof(wt_edge), compare_edges);
    for (uint32_t i = 0; i < control->edges.count; i++) {
        wt_step *step = &control->steps[control->edges.items[i].to];
        if (step->edge_count++ == 0) step->first_edge = i;
    }
    mark_entries(control);
    return true;
}

void wt_control_free(wt_control *control)
{
    free(control->steps);
    free(control->edges.items);
    *control = (wt_control){0};
}
