/* Scopes and fences. Where the code leaves doubt, the answer is the one that excuses the program. */
#include <stdlib.h>

#include "collector/symbols/sass/analyses.h"

/* The fences that control can pass are a set: a bit for each scope, and one for a bare cache invalidation. */
enum { INVALIDATES = 1 << (WT_SCOPE_SYSTEM + 1) };

static wt_scope named_scope(const wt_decoded *decoded)
{
    if (wt_has_modifier(decoded, "SYS")) return WT_SCOPE_SYSTEM;
    if (wt_has_modifier(decoded, "CTA") || wt_has_modifier(decoded, "SM")) return WT_SCOPE_BLOCK;
    return wt_has_modifier(decoded, "CLUSTER") ? WT_SCOPE_CLUSTER : WT_SCOPE_GPU;
}

static wt_scope scope_of(const wt_decoded *decoded)
{
    switch (decoded->opcode->role) {
    case WT_OP_FENCE:
        return named_scope(decoded);
    case WT_OP_ATOMIC:
        if (decoded->opcode->traits & WT_OP_GLOBAL) return named_scope(decoded);
        return decoded->opcode->name[0] == 'R' ? WT_SCOPE_CLUSTER : WT_SCOPE_BLOCK; /* REDAS, or ATOMS */
    case WT_OP_LOAD:
    case WT_OP_STORE: /* on sm_75 a plain access names a scope too */
        return wt_has_modifier(decoded, "STRONG") || wt_has_modifier(decoded, "MMIO") ? named_scope(decoded)
                                                                                      : WT_SCOPE_NONE;
    default:
        return WT_SCOPE_NONE;
    }
}

static bool is_event(const wt_decoded *decoded)
{
    wt_op_role role = decoded->opcode->role;
    return role == WT_OP_LOAD || role == WT_OP_STORE || role == WT_OP_ATOMIC || role == WT_OP_COPY ||
           role == WT_OP_BARRIER;
}

/* A guarded access may not happen, no other thread sees a local one, the compiler moves a load of read-only
 * data across fences, and bar.arrive leaves no event. */
static bool hides_fences(const wt_decoded *decoded)
{
    return is_event(decoded) && decoded->guard == WT_ALWAYS && !(decoded->opcode->traits & WT_OP_LOCAL) &&
           !wt_has_modifier(decoded, "CONSTANT") && !wt_has_modifier(decoded, "ARV");
}

/* The fences that lie behind control, or ahead of it, once it has passed the step. */
static unsigned pass(const wt_sass *sass, const bool *may_fence, uint32_t step, unsigned fences,
                     bool is_ahead)
{
    const wt_decoded *decoded = &sass->steps[step].decoded;
    if (decoded->guard == WT_NEVER) return fences;
    if (may_fence[step]) return fences | 1U << WT_SCOPE_SYSTEM;
    if (decoded->opcode->role == WT_OP_FENCE) {
        wt_scope scope = sass->instructions[step].scope;
        /* The invalidation that follows a wide fence is part of it. */
        return (scope >= WT_SCOPE_GPU ? fences & ~(unsigned)INVALIDATES : fences) | 1U << scope;
    }
    if (decoded->opcode->role == WT_OP_CACHE && is_ahead && wt_has_modifier(decoded, "IVALL"))
        return fences | INVALIDATES;
    if (!hides_fences(decoded)) return fences;
    /* Unrelated accesses can be scheduled between an acquire and its invalidation. */
    bool may_acquire =
        decoded->opcode->role == WT_OP_BARRIER ||
        (sass->instructions[step].scope >= WT_SCOPE_GPU && decoded->opcode->role != WT_OP_STORE);
    return may_acquire ? 0 : fences & INVALIDATES;
}

static void spread(const wt_sass *sass, const bool *may_fence, uint8_t *fences, bool is_ahead)
{
    const wt_control *control = sass->flow->control;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < control->edges.count; i++) {
            wt_edge edge = control->edges.items[is_ahead ? control->edges.count - 1 - i : i];
            uint32_t from = is_ahead ? edge.to : edge.from, to = is_ahead ? edge.from : edge.to;
            unsigned found = pass(sass, may_fence, from, fences[from], is_ahead);
            changed |= (found & ~fences[to]) != 0;
            fences[to] |= found;
        }
    }
}

static wt_scope widest(unsigned fences)
{
    wt_scope scope = WT_SCOPE_SYSTEM;
    while (scope != WT_SCOPE_NONE && !(fences >> scope & 1))
        scope--;
    return scope;
}

static wt_scope fence_after(const wt_decoded *decoded, wt_scope own, unsigned fences)
{
    if (fences & INVALIDATES) fences |= 1U << WT_MAX(own, WT_SCOPE_GPU);
    /* Acquiring within a block takes no instruction, so any strong read of that scope may do it. */
    if (own == WT_SCOPE_BLOCK && decoded->opcode->role != WT_OP_STORE) fences |= 1U << WT_SCOPE_BLOCK;
    return widest(fences);
}

bool wt_derive_ordering(const wt_sass *sass, const bool *may_fence)
{
    uint8_t *behind = calloc(2 * sass->count + 1, sizeof *behind);
    if (!behind) return false;
    uint8_t *ahead = behind + sass->count;
    for (size_t i = 0; i < sass->count; i++) {
        sass->instructions[i].scope = scope_of(&sass->steps[i].decoded);
        if (sass->steps[i].is_entry && (i > 0 || !sass->section->is_kernel))
            behind[i] = 1U << WT_SCOPE_SYSTEM;
    }
    spread(sass, may_fence, behind, false);
    spread(sass, may_fence, ahead, true);
    for (size_t i = 0; i < sass->count; i++) {
        const wt_decoded *decoded = &sass->steps[i].decoded;
        if (!is_event(decoded)) continue;
        wt_instruction *instruction = &sass->instructions[i];
        instruction->fence_before = widest(behind[i]);
        instruction->fence_after = fence_after(decoded, instruction->scope, ahead[i]);
    }
    free(behind);
    return true;
}
