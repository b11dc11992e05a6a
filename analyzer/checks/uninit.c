#include "analyzer/checks/uninit.h"

#include <string.h>

#include "analyzer/model/values.h"

enum { REGISTER_BYTES = 4 };

wt_effect wt_effect_of(const wt_view *view, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    if (!wt_site_is_access(site) || site->size_bytes == 0) return WT_IGNORES_MEMORY;
    if (site->kind == WT_STORE) return WT_WRITES;
    if (site->flags & WT_WITHHELD) return WT_IGNORES_MEMORY;
    if (site->kind == WT_LOAD) return WT_READS;
    const wt_instruction *instruction = view->instructions[event->site];
    return !instruction || strstr(instruction->text, ".EXCH") ? WT_WRITES : WT_UPDATES;
}

static uint32_t low_bits(uint64_t count)
{
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

wt_read_rule wt_read_rule_of(const wt_view *view, const wt_event *event)
{
    const wt_site *site = wt_view_site(view, event);
    const wt_instruction *instruction = view->instructions[event->site];
    unsigned lane = wt_first_lane(event->mask);
    uint64_t surely_read = wt_used_span(view, event, lane).end - wt_lane_address(view->batch, event, lane);
    wt_read_rule rule = {.size_bytes = WT_MIN(site->size_bytes, WT_MAX_VALUE_BYTES)};
    rule.used = low_bits(WT_MIN(surely_read, rule.size_bytes)) & ~site->unused_bytes;

    /* An array of numbers has no padding. Of shared memory, only the use of the value tells. */
    wt_value_type computed = instruction ? instruction->type : WT_TYPE_UNKNOWN;
    bool holds_numbers = wt_site_declared_type(view, event->site) != WT_TYPE_UNKNOWN;
    rule.may_copy_padding = computed == WT_TYPE_UNKNOWN && !holds_numbers && site->kind == WT_LOAD;
    if (computed != WT_TYPE_UNKNOWN && site->kind == WT_LOAD && (holds_numbers || site->space != WT_GLOBAL))
        rule.element_bytes = WT_MAX(wt_float_bytes(computed), REGISTER_BYTES);
    return rule;
}

uint32_t wt_faulty_bytes(const wt_read_rule *rule, uint32_t unwritten)
{
    unwritten &= rule->used;
    if (unwritten == rule->used) return unwritten;
    uint32_t faulty = 0;
    for (uint32_t at = 0; rule->element_bytes && at < rule->size_bytes; at += rule->element_bytes) {
        uint32_t element = low_bits(rule->element_bytes) << at & rule->used;
        if ((unwritten & element) == element) faulty |= element;
    }
    return faulty;
}

bool wt_is_read_by_library(const wt_trace *trace, const wt_launch *launch, const wt_tally_entry *entry)
{
    wt_place place = wt_place_at(trace, entry->first.site.function, entry->first.site.offset);
    return wt_place_is_in_library(trace, launch, &place);
}

wt_label wt_offsets_label(const wt_tally_entry *entry)
{
    uint64_t start = entry->first.target.span.start;
    if (entry->lowest == entry->highest)
        return wt_phrase("offset %s", wt_thousands(entry->lowest - start).text);
    return wt_phrase("offsets %s..%s", wt_thousands(entry->lowest - start).text,
                     wt_thousands(entry->highest - start).text);
}
