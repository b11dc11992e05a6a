#include "analyzer/order/clock.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/map.h"
#include "format/kinds.h"

enum {
    BRANCH_BITS = 3,
    BRANCHES = 1 << BRANCH_BITS,
    SLAB_BYTES = 1 << 18,
    MAX_SLABS = 1 << 12,
    MAX_FACTS = 1 << 12, /* of one block; its warps and their copies need at most 3 x 1024 */
    REMEMBERED_JOINS = 1 << 14,
};

/* A clock is a tree with a leaf for each block that it knows of. */
typedef struct {
    const wt_clock *branches[BRANCHES];
} fork_node;

typedef struct {
    uint32_t all_before; /* stands for a fact about every warp */
    uint32_t count;
    wt_fact facts[]; /* by rising agent, then falling tick; one agent's have no lane in common */
} leaf_node;

typedef struct {
    const wt_clock *a, *b, *joined;
} remembered_join;

struct wt_clocks {
    WT_ARRAY(char *) slabs;
    size_t slabs_used, used_bytes; /* the bytes are of the last slab in use */
    unsigned depth;
    bool exhausted;
    remembered_join last_leaves;             /* one signal often goes to many objects that know the same */
    remembered_join joins[REMEMBERED_JOINS]; /* of forks; cleared only where there can be any */
};

wt_clocks *wt_clocks_new(void)
{
    wt_clocks *clocks = malloc(sizeof *clocks);
    if (clocks) memset(clocks, 0, offsetof(wt_clocks, joins));
    return clocks;
}

void wt_clocks_free(wt_clocks *clocks)
{
    if (!clocks) return;
    for (size_t i = 0; i < clocks->slabs.count; i++)
        free(clocks->slabs.items[i]);
    free(clocks->slabs.items);
    free(clocks);
}

void wt_clocks_reset(wt_clocks *clocks, uint32_t block_count)
{
    clocks->last_leaves = (remembered_join){0};
    clocks->slabs_used = 0;
    clocks->exhausted = false;
    clocks->depth = 0;
    for (uint64_t covered = 1; covered < block_count; covered *= BRANCHES)
        clocks->depth++;
    if (clocks->depth > 0) memset(clocks->joins, 0, sizeof clocks->joins);
}

bool wt_clocks_exhausted(const wt_clocks *clocks)
{
    return clocks->exhausted;
}

static bool add_slab(wt_clocks *clocks)
{
    if (clocks->slabs.count == MAX_SLABS || !wt_array_reserve(&clocks->slabs, 1)) return false;
    char *slab = malloc(SLAB_BYTES);
    if (slab) clocks->slabs.items[clocks->slabs.count++] = slab;
    return slab != NULL;
}

/* Room for a node, which is the caller's only once it calls `keep`. */
static void *room(wt_clocks *clocks, size_t size_bytes)
{
    if (clocks->slabs_used == 0 || clocks->used_bytes + size_bytes > SLAB_BYTES) {
        if (clocks->slabs_used == clocks->slabs.count && !add_slab(clocks)) {
            clocks->exhausted = true;
            return NULL;
        }
        clocks->slabs_used++;
        clocks->used_bytes = 0;
    }
    return clocks->slabs.items[clocks->slabs_used - 1] + clocks->used_bytes;
}

static void keep(wt_clocks *clocks, size_t size_bytes)
{
    clocks->used_bytes += (size_bytes + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
}

static size_t leaf_bytes(size_t facts)
{
    return sizeof(leaf_node) + facts * sizeof(wt_fact);
}

static bool comes_first(const wt_fact *a, const wt_fact *b)
{
    return a->agent != b->agent ? a->agent < b->agent : a->before > b->before;
}

static bool leaves_equal(const leaf_node *a, const leaf_node *b)
{
    return a->count == b->count && memcmp(a, b, leaf_bytes(a->count)) == 0;
}

/* Returns `a` itself if the others add nothing to it. */
static const wt_clock *add_facts(wt_clocks *clocks, const leaf_node *a, uint32_t all_before, const wt_fact *b,
                                 uint32_t b_count)
{
    if (a->count + b_count > 2 * MAX_FACTS) clocks->exhausted = true;
    leaf_node *joined = clocks->exhausted ? NULL : room(clocks, leaf_bytes(a->count + b_count));
    if (!joined) return NULL;
    *joined = (leaf_node){.all_before = WT_MAX(a->all_before, all_before)};
    uint32_t covered = 0;
    for (uint32_t i = 0, j = 0; i < a->count || j < b_count;) {
        bool from_a = j == b_count || (i < a->count && comes_first(&a->facts[i], &b[j]));
        wt_fact fact = from_a ? a->facts[i++] : b[j++];
        wt_fact *last = joined->count ? &joined->facts[joined->count - 1] : NULL;
        if (!last || last->agent != fact.agent) covered = 0;
        fact.lanes &= ~covered;
        if (!fact.lanes || (fact.agent < WT_BLOCK_WARPS && fact.before <= joined->all_before)) continue;
        covered |= fact.lanes;
        if (last && last->agent == fact.agent && last->before == fact.before)
            last->lanes |= fact.lanes;
        else
            joined->facts[joined->count++] = fact;
    }
    if (leaves_equal(joined, a) && (a->count || a->all_before)) return (const wt_clock *)a;
    keep(clocks, leaf_bytes(joined->count));
    return (const wt_clock *)joined;
}

static const wt_clock *new_fork(wt_clocks *clocks, const fork_node *content)
{
    fork_node *made = room(clocks, sizeof *made);
    if (!made) return NULL;
    *made = *content;
    keep(clocks, sizeof *made);
    return (const wt_clock *)made;
}

static const wt_clock *join_leaves(wt_clocks *clocks, const wt_clock *a, const wt_clock *b)
{
    if (clocks->last_leaves.a == a && clocks->last_leaves.b == b) return clocks->last_leaves.joined;
    const leaf_node *right = (const leaf_node *)b;
    const wt_clock *joined =
        add_facts(clocks, (const leaf_node *)a, right->all_before, right->facts, right->count);
    if (joined && leaves_equal((const leaf_node *)joined, right)) joined = b;
    clocks->last_leaves = (remembered_join){a, b, joined};
    return joined;
}

static const wt_clock *join(wt_clocks *clocks, const wt_clock *a, const wt_clock *b, unsigned depth)
{
    if (!a || a == b) return b;
    if (!b) return a;
    if (depth == 0) return join_leaves(clocks, a, b);
    remembered_join *earlier =
        &clocks->joins[wt_hash_mix((uintptr_t)a << 16, (uintptr_t)b) % REMEMBERED_JOINS];
    if (earlier->a == a && earlier->b == b) return earlier->joined;

    const fork_node *left = (const fork_node *)a, *right = (const fork_node *)b;
    fork_node both;
    bool is_left = true, is_right = true;
    for (unsigned i = 0; i < BRANCHES; i++) {
        both.branches[i] = join(clocks, left->branches[i], right->branches[i], depth - 1);
        is_left &= both.branches[i] == left->branches[i];
        is_right &= both.branches[i] == right->branches[i];
    }
    const wt_clock *joined = is_left ? a : is_right ? b : new_fork(clocks, &both);
    *earlier = (remembered_join){a, b, joined};
    return joined;
}

const wt_clock *wt_clock_join(wt_clocks *clocks, const wt_clock *a, const wt_clock *b)
{
    return join(clocks, a, b, clocks->depth);
}

static unsigned branch_of(uint32_t block, unsigned depth)
{
    return block >> BRANCH_BITS * (depth - 1) & (BRANCHES - 1);
}

/* `fact` may be NULL. */
static const wt_clock *extend(wt_clocks *clocks, const wt_clock *clock, unsigned depth, uint32_t block,
                              uint32_t all_before, const wt_fact *fact)
{
    static const leaf_node empty;
    if (depth == 0)
        return add_facts(clocks, clock ? (const leaf_node *)clock : &empty, all_before, fact, fact != NULL);
    fork_node copy = clock ? *(const fork_node *)clock : (fork_node){0};
    const wt_clock **branch = &copy.branches[branch_of(block, depth)];
    const wt_clock *extended = extend(clocks, *branch, depth - 1, block, all_before, fact);
    if (extended == *branch) return clock;
    *branch = extended;
    return new_fork(clocks, &copy);
}

const wt_clock *wt_clock_with_fact(wt_clocks *clocks, const wt_clock *clock, uint32_t block, wt_fact fact)
{
    return extend(clocks, clock, clocks->depth, block, 0, &fact);
}

const wt_clock *wt_clock_with_block(wt_clocks *clocks, const wt_clock *clock, uint32_t block, uint32_t before)
{
    return before ? extend(clocks, clock, clocks->depth, block, before, NULL) : clock;
}

uint32_t wt_clock_knows(const wt_clocks *clocks, const wt_clock *clock, uint32_t block, uint32_t agent,
                        uint32_t tick)
{
    for (unsigned depth = clocks->depth; clock && depth > 0; depth--)
        clock = ((const fork_node *)clock)->branches[branch_of(block, depth)];
    const leaf_node *leaf = (const leaf_node *)clock;
    if (!leaf) return 0;
    if (agent < WT_BLOCK_WARPS && tick < leaf->all_before) return UINT32_MAX;
    uint32_t lanes = 0;
    for (uint32_t i = 0; i < leaf->count && leaf->facts[i].agent <= agent; i++)
        if (leaf->facts[i].agent == agent && tick < leaf->facts[i].before) lanes |= leaf->facts[i].lanes;
    return lanes;
}
