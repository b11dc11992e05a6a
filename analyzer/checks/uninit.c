#include "analyzer/checks/uninit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/values.h"
#include "base/text.h"

enum { REGISTER_BYTES = 4, INSTRUCTIONS_FOLLOWED = 64 };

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

/* A bit for each of the `count` registers from `first` that the text names. */
static uint32_t registers_in(const char *text, unsigned long first, unsigned count)
{
    uint32_t named = 0;
    for (const char *at = text; (at = strchr(at, 'R')); at++) {
        if (!isdigit((unsigned char)at[1]) || (at > text && isalpha((unsigned char)at[-1]))) continue;
        unsigned long index = strtoul(at + 1, NULL, 10) - first;
        if (index < count) named |= 1U << index;
    }
    return named;
}

static const char *opcode_of(const char *text)
{
    const char *space = strchr(text, ' ');
    return *text == '@' && space ? space + 1 : text;
}

static bool is_arithmetic(const char *opcode)
{
    static const char *const starts[] = {"FADD",  "FMUL",  "FFMA",  "FMNMX", "FSETP",     "MUFU",
                                         "DADD",  "DMUL",  "DFMA",  "DSETP", "HADD2",     "HMUL2",
                                         "IADD3", "VIADD", "ISETP", "IMAD ", "IMAD.WIDE", "I2F"};
    for (size_t i = 0; i < WT_COUNT(starts); i++)
        if (wt_starts_with(opcode, starts[i])) return true;
    return false;
}

/* The bytes of a vector load whose registers go into arithmetic, and so are a struct's fields and not its
 * padding. The search ends at a store of any of them, which may take the others along unnamed. */
static uint32_t computed_bytes(const wt_code *code, const wt_instruction *load, uint32_t size_bytes)
{
    const char *result = strstr(opcode_of(load->text), " R");
    if (!result || !isdigit((unsigned char)result[2])) return 0;
    unsigned long first = strtoul(result + 2, NULL, 10);
    unsigned count = size_bytes / REGISTER_BYTES;
    uint32_t open = low_bits(count), bytes = 0;
    size_t left =
        WT_MIN((size_t)(code->instructions + code->instruction_count - load - 1), INSTRUCTIONS_FOLLOWED);
    for (const wt_instruction *next = load + 1; open && left-- > 0; next++) {
        const char *opcode = opcode_of(next->text), *sources = strchr(opcode, ',');
        uint32_t named = registers_in(opcode, first, count);
        if (named && wt_starts_with(opcode, "ST")) break;
        uint32_t inputs = sources && is_arithmetic(opcode) ? registers_in(sources, first, count) & open : 0;
        WT_EACH_LANE (index, inputs)
            bytes |= low_bits(REGISTER_BYTES) << index * REGISTER_BYTES;
        open &= ~named;
    }
    return bytes;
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
    if (computed == WT_TYPE_UNKNOWN || site->kind != WT_LOAD) return rule;
    if (holds_numbers || site->space != WT_GLOBAL) {
        rule.element_bytes = WT_MAX(wt_float_bytes(computed), REGISTER_BYTES);
        rule.computed = UINT32_MAX;
    } else if (rule.size_bytes > REGISTER_BYTES) {
        rule.element_bytes = REGISTER_BYTES;
        rule.computed =
            computed_bytes(&view->trace->contents->code[site->function], instruction, rule.size_bytes);
    }
    return rule;
}

uint32_t wt_faulty_bytes(const wt_read_rule *rule, uint32_t unwritten)
{
    unwritten &= rule->used;
    if (unwritten == rule->used) return unwritten;
    uint32_t faulty = 0;
    for (uint32_t at = 0; rule->element_bytes && at < rule->size_bytes; at += rule->element_bytes) {
        uint32_t element = low_bits(rule->element_bytes) << at & rule->used & rule->computed;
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
