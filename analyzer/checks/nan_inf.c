/* Where NaNs are born: a thread stores one without having loaded one. Launches that only pass them on are
 * listed under the birth. Infinities are followed in the same way, as a note or as what led to a NaN. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/checks/tally.h"
#include "analyzer/model/values.h"

enum { SPREAD_LISTED = 4 };

/* How a store came by its value. */
enum {
    BORN,
    BORN_BESIDE, /* another lane of the warp had loaded a NaN, and may have shuffled it over */
    PASSED_ON,
    OVERFLOWED, /* an infinity, without having loaded one */
    ORIGINS
};

typedef struct {
    wt_map loaded; /* warp -> the lanes that have loaded a NaN | those with an infinity << 32 */
    wt_tally tallies[ORIGINS];
    bool nan_reaches_global;
} gathered;

typedef struct {
    wt_checking checking;
    gathered launch;
    wt_finding *first_birth;
    const wt_launch *spread[SPREAD_LISTED];
    uint64_t spread_count;
    /* The first infinity, and the first NaN that came from outside; kept as tallies of their launch. */
    wt_tally infinity, input;
    const wt_launch *infinity_launch, *input_launch;
} check_state;

/* Where the type of a load is unknown, anything that could be a NaN counts as having loaded one. */
static wt_specials loaded_specials(const wt_view *view, const wt_event *event, wt_value_type type)
{
    if (type != WT_TYPE_UNKNOWN) return wt_event_specials(view->batch, event, type);
    bool is_half = wt_view_site(view, event)->size_bytes == wt_float_bytes(WT_TYPE_F16);
    wt_specials specials = wt_event_specials(view->batch, event, is_half ? WT_TYPE_F16 : WT_TYPE_F32);
    wt_specials other = wt_event_specials(view->batch, event, is_half ? WT_TYPE_BF16 : WT_TYPE_F64);
    return (wt_specials){specials.nan | other.nan, specials.inf | other.inf};
}

static bool is_argument(const wt_launch *launch, const uint8_t *element, unsigned size)
{
    const uint8_t *bytes;
    for (uint64_t at = 0; (bytes = wt_launch_bytes(launch, at, size)); at += size)
        if (memcmp(bytes, element, size) == 0) return true;
    return false;
}

/* Whether the launch's kernel puts one of these literals into a register. */
static bool moves_literal(const wt_trace *trace, const wt_launch *launch, const char *const *literals,
                          size_t count)
{
    const wt_code *code = &trace->contents->code[launch->function->id];
    for (size_t i = 0; i < code->instruction_count; i++) {
        const char *text = code->instructions[i].text;
        for (size_t k = 0; k < count && (strstr(text, "MOV") || strstr(text, "SEL")); k++)
            if (strstr(text, literals[k])) return true;
    }
    return false;
}

/* Single-precision arithmetic makes one NaN only, which the code may then negate; any other is a marker that
 * the program chose. Where only the signature calls it a float, the negated one is the integer -1. */
static bool is_computed_nan(const uint8_t *element, wt_value_type type, bool is_typed_by_code)
{
    if (type != WT_TYPE_F32) return true;
    uint32_t bits;
    memcpy(&bits, element, sizeof bits);
    return bits == INT32_MAX || (bits == UINT32_MAX && is_typed_by_code);
}

/* Of the lanes that store a NaN or an infinity, those whose value the kernel was not simply given. */
static wt_specials computed_specials(const wt_view *view, const wt_event *event, wt_value_type type,
                                     wt_specials stored)
{
    wt_specials computed = {0};
    unsigned size = wt_float_bytes(type);
    WT_EACH_LANE (lane, stored.nan | stored.inf) {
        const uint8_t *value = wt_lane_value(view->batch, event, lane);
        for (unsigned at = 0; at + size <= wt_view_site(view, event)->size_bytes; at += size) {
            wt_float_class class = wt_classify_float(value + at, type);
            if (class == WT_FINITE || is_argument(view->launch, value + at, size)) continue;
            if (class == WT_INFINITE) computed.inf |= 1U << lane;
            if (class == WT_NAN &&
                is_computed_nan(value + at, type, view->instructions[event->site]->type == type))
                computed.nan |= 1U << lane;
        }
    }
    return (wt_specials){computed.nan & stored.nan, computed.inf & stored.inf};
}

static bool note_store(gathered *strand, const wt_view *view, uint64_t block, const wt_event *event,
                       wt_value_type type)
{
    const wt_instruction *instruction = view->instructions[event->site];
    wt_specials stored = wt_event_specials(view->batch, event, type);
    if (!(stored.nan | stored.inf) || !instruction || instruction->flags & WT_STORES_CONSTANT) return true;
    uint64_t loaded = wt_map_get(&strand->loaded, block * WT_BLOCK_WARPS + event->warp);
    uint32_t had_nan = (uint32_t)loaded, had_inf = (uint32_t)(loaded >> 32);
    bool is_global = wt_view_site(view, event)->space == WT_GLOBAL;
    wt_specials born = computed_specials(
        view, event, type, (wt_specials){stored.nan & ~had_nan, had_inf || !is_global ? 0 : stored.inf});
    uint32_t lanes[ORIGINS] = {[PASSED_ON] = is_global ? stored.nan & had_nan : 0, [OVERFLOWED] = born.inf};
    lanes[had_nan ? BORN_BESIDE : BORN] = born.nan;
    strand->nan_reaches_global |= is_global && (born.nan || lanes[PASSED_ON]);
    for (size_t origin = 0; origin < ORIGINS; origin++) {
        uint32_t counted = lanes[origin];
        bool is_birth = origin == BORN || origin == BORN_BESIDE;
        wt_fault fault = {WT_FINDING_NAN_INF, is_birth ? WT_ERROR : WT_NOTE, .lanes = counted,
                          .note = counted && had_inf >> wt_first_lane(counted) & 1};
        if (!wt_tally_add(&strand->tallies[origin], view, block, event, fault)) return false;
    }
    return true;
}

/* An atomic has no value in the trace, but one of floats by a lane that has loaded a NaN is taken to add it.
 */
static void note_atomic(gathered *strand, const wt_view *view, uint64_t block, const wt_event *event)
{
    if (strand->loaded.count == 0 || wt_view_site(view, event)->space != WT_GLOBAL ||
        !wt_float_bytes(wt_site_type(view, event->site)))
        return;
    strand->nan_reaches_global |=
        (wt_map_get(&strand->loaded, block * WT_BLOCK_WARPS + event->warp) & event->mask) != 0;
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    (void)context;
    gathered *strand = state;
    WT_EACH_EVENT (run, event, view->batch) {
        if (wt_view_site(view, event)->kind == WT_ATOMIC) note_atomic(strand, view, run->block, event);
        if (event->values == WT_NONE) continue;
        wt_value_type type = wt_site_type(view, event->site);
        if (wt_view_site(view, event)->kind == WT_STORE) {
            if (!note_store(strand, view, run->block, event, type)) return wt_fail_memory(error);
            continue;
        }
        wt_specials specials = loaded_specials(view, event, type);
        if (!(specials.nan | specials.inf)) continue;
        uint64_t *loaded = wt_map_insert(&strand->loaded, run->block * WT_BLOCK_WARPS + event->warp);
        if (!loaded) return wt_fail_memory(error);
        *loaded |= (uint64_t)specials.inf << 32 | specials.nan;
    }
    return true;
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    gathered *sum = &((check_state *)context)->launch;
    const gathered *strand = state;
    sum->nan_reaches_global |= strand->nan_reaches_global;
    for (size_t origin = 0; origin < ORIGINS; origin++)
        if (!wt_tally_merge(&sum->tallies[origin], &strand->tallies[origin])) return wt_fail_memory(error);
    return true;
}

static void free_gathered(void *context, void *state)
{
    (void)context;
    gathered *strand = state;
    wt_map_free(&strand->loaded);
    for (size_t origin = 0; origin < ORIGINS; origin++)
        wt_tally_free(&strand->tallies[origin]);
    strand->nan_reaches_global = false;
}

static void describe_destination(const wt_launch *launch, const wt_tally_entry *entry, wt_finding *finding)
{
    const wt_witness *first = &entry->first;
    if (!first->target.buffer) return;
    wt_finding_detail(finding, "stored", "first at offset %s of %s",
                      wt_thousands(first->address - first->target.span.start).text,
                      wt_target_label(launch, &first->target).text);
    finding->has_address = true;
    finding->address = first->address;
}

static void doubt_origin(const wt_checking *checking, const wt_launch *launch, wt_finding *finding)
{
    if (checking->trace->first_unseen <= launch->index)
        wt_finding_detail(finding, "origin", "may lie in a launch or a block that the trace leaves out");
}

/* Tensor cores and textures read without leaving values. */
static bool has_blind_loads(const wt_launch *launch)
{
    return launch->flags & (WT_MATRIX | WT_WARPGROUP) || launch->code_flags & WT_READS_UNSEEN;
}

static void describe_birth(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                           wt_finding *finding)
{
    check_state *check = (check_state *)checking;
    wt_finding_say(finding, "%s a NaN without having loaded one",
                   wt_threads_do(launch, wt_threads_count(&entry->threads), "store").text);
    describe_destination(launch, entry, finding);
    if (entry->first.note && check->infinity_launch) {
        const wt_site *site = &check->infinity.entries.items[0].first.site;
        wt_place place = wt_place_at(checking->trace, site->function, site->offset);
        wt_finding_detail(finding, "before",
                          "they had loaded an infinity; the first was stored at %s in launch %" PRIu64,
                          wt_place_label(&place).text, check->infinity_launch->number);
    } else if (entry->first.note) {
        wt_finding_detail(finding, "before", "they had loaded an infinity");
    }
    if (has_blind_loads(launch)) doubt_origin(checking, launch, finding);
    if (!check->first_birth) check->first_birth = finding;
}

static void describe_infinity(const wt_checking *checking, const wt_launch *launch,
                              const wt_tally_entry *entry, wt_finding *finding)
{
    (void)checking;
    wt_finding_say(finding, "%s an infinity without having loaded one",
                   wt_threads_do(launch, wt_threads_count(&entry->threads), "store").text);
    describe_destination(launch, entry, finding);
}

static void describe_input(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                           wt_finding *finding)
{
    wt_finding_say(finding, "%s a NaN after loading one that no recorded store computed",
                   wt_threads_do(launch, wt_threads_count(&entry->threads), "store").text);
    describe_destination(launch, entry, finding);
    doubt_origin(checking, launch, finding);
}

/* A kernel that moves an infinite literal into a register uses it as a mask or a starting value. */
static bool names_infinity(const wt_trace *trace, const wt_launch *launch)
{
    static const char *const literals[] = {"INF",        "0x7f800000", "0xff800000", "-0x800000",
                                           "0x7ff00000", "0xfff00000", "0xfc00",     "0xff80"};
    return moves_literal(trace, launch, literals, WT_COUNT(literals));
}

/* A kernel that names INT_MAX may pack it among floats. That a store's value comes from no arithmetic shows
 * this, unless it comes out of a call. */
static void drop_packed_integers(const wt_trace *trace, const wt_launch *launch, wt_tally *born)
{
    static const char *const int_max[] = {"0x7fffffff"};
    if (born->entries.count == 0 || !moves_literal(trace, launch, int_max, WT_COUNT(int_max))) return;
    const wt_code *code = &trace->contents->code[launch->function->id];
    for (size_t i = 0; i < code->instruction_count; i++)
        if (strstr(code->instructions[i].text, "CALL")) return;
    for (size_t i = 0; i < born->entries.count; i++) {
        const wt_site *site = &born->entries.items[i].first.site;
        if (wt_instruction_at(trace, site->function, site->offset)->type == WT_TYPE_UNKNOWN)
            wt_threads_free(&born->entries.items[i].threads);
    }
}

/* A lane beside one that had loaded a NaN counts only where the same instruction also gives birth alone. */
static bool adopt_births_beside(gathered *sum)
{
    wt_tally *beside = &sum->tallies[BORN_BESIDE], *born = &sum->tallies[BORN];
    for (size_t i = 0; i < beside->entries.count; i++) {
        bool is_known = false;
        for (size_t k = 0; k < born->entries.count; k++)
            is_known |= wt_site_key(&born->entries.items[k].first.site) ==
                        wt_site_key(&beside->entries.items[i].first.site);
        if (!is_known) wt_threads_free(&beside->entries.items[i].threads);
    }
    return wt_tally_merge(born, beside);
}

static void keep_first(wt_tally *kept, const wt_launch **kept_launch, wt_tally *tally,
                       const wt_launch *launch)
{
    if (*kept_launch || tally->entries.count == 0) return;
    *kept = *tally;
    *kept_launch = launch;
    *tally = (wt_tally){0};
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    check_state *check = context;
    gathered *sum = &check->launch;
    if (sum->tallies[OVERFLOWED].entries.count > 0 && !check->infinity_launch &&
        !names_infinity(check->checking.trace, launch))
        keep_first(&check->infinity, &check->infinity_launch, &sum->tallies[OVERFLOWED], launch);
    bool ok = true, came_before = check->first_birth || check->input_launch;
    if (sum->nan_reaches_global) {
        bool passes_on = sum->tallies[PASSED_ON].entries.count > 0 ||
                         sum->tallies[BORN_BESIDE].entries.count > 0 || has_blind_loads(launch);
        if (check->first_birth && passes_on && check->spread_count++ < SPREAD_LISTED)
            check->spread[check->spread_count - 1] = launch;
        ok = adopt_births_beside(sum) || wt_fail_memory(error);
        drop_packed_integers(check->checking.trace, launch, &sum->tallies[BORN]);
        if (ok && (!came_before || !has_blind_loads(launch)))
            ok = wt_tally_report(&sum->tallies[BORN], &check->checking, launch, describe_birth, error);
        if (!check->first_birth)
            keep_first(&check->input, &check->input_launch, &sum->tallies[PASSED_ON], launch);
    }
    free_gathered(NULL, sum);
    return ok;
}

static void describe_spread(const check_state *check)
{
    wt_label list = {""};
    size_t listed = WT_MIN(check->spread_count, SPREAD_LISTED);
    for (size_t i = 0; i < listed; i++)
        list = wt_phrase("%s%s%" PRIu64 " (%.40s)", list.text, i ? ", " : "", check->spread[i]->number,
                         check->spread[i]->signature->short_name);
    if (check->spread_count > listed)
        list = wt_phrase("%s and %s more", list.text, wt_thousands(check->spread_count - listed).text);
    wt_finding_detail(check->first_birth, "spreads", "through launch%s %s",
                      check->spread_count > 1 ? "es" : "", list.text);
}

static bool finish(void *context, wt_error *error)
{
    check_state *check = context;
    const wt_checking *checking = &check->checking;
    if (checking->trace->contents->process.values == WT_VALUES_NONE)
        wt_findings_not_checked(checking->findings, "nan-inf, as the trace was recorded with --values none");
    if (check->first_birth && check->spread_count) describe_spread(check);
    if (check->first_birth) return true;
    if (check->input_launch)
        return wt_tally_report(&check->input, checking, check->input_launch, describe_input, error);
    return !check->infinity_launch ||
           wt_tally_report(&check->infinity, checking, check->infinity_launch, describe_infinity, error);
}

static bool wants_chunk(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    (void)context, (void)launch;
    return chunk->has_values || chunk->kinds & 1U << WT_ATOMIC;
}

static void free_state(void *context)
{
    check_state *check = context;
    free_gathered(NULL, &check->launch);
    wt_tally_free(&check->infinity);
    wt_tally_free(&check->input);
}

const wt_check wt_check_nan_inf = {
    .kinds = WT_KIND_BIT(WT_FINDING_NAN_INF),
    .state_bytes = sizeof(check_state),
    .visitor = {.strand_bytes = sizeof(gathered),
                .wants_chunk = wants_chunk,
                .visit = visit,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_gathered},
    .finish = finish,
    .free_state = free_state,
};
