/* Words for an access outside the global buffer that was meant. */
#include <inttypes.h>

#include "analyzer/checks/bad_access.h"

/* From this far on, the exact distance says nothing. */
enum { FAR_BYTES = 1 << 30 };

static bool is_before_start(const wt_tally_entry *entry, uint64_t address)
{
    return (int64_t)(address - entry->first.target.span.start) < 0;
}

const char *wt_overrun_side(const wt_tally_entry *entry)
{
    if (is_before_start(entry, entry->highest)) return "before the start of";
    return is_before_start(entry, entry->lowest) ? "outside" : "past the end of";
}

static wt_label byte_range(uint64_t low, uint64_t high)
{
    if (low >= FAR_BYTES && high - low < low / 16) return wt_phrase("%s", wt_byte_size(low).text);
    if (low == high) return wt_counted(low, "byte");
    return wt_phrase("%s..%s bytes", wt_thousands(low).text, wt_thousands(high).text);
}

static const char *access_noun(uint32_t site_kinds, bool is_one)
{
    if (site_kinds == 1U << WT_LOAD) return is_one ? "read" : "reads";
    if (site_kinds == 1U << WT_STORE) return is_one ? "write" : "writes";
    return is_one ? "access" : "accesses";
}

wt_label wt_overrun_distance(const wt_tally_entry *entry)
{
    wt_span meant = entry->first.target.span;
    bool is_one = entry->accesses == 1;
    wt_label subject = wt_phrase("the %s", access_noun(entry->site_kinds, is_one));
    const char *verb = is_one ? "lands" : "land";
    uint64_t nearest = WT_MAX(entry->lowest, meant.end) - meant.end,
             farthest = WT_MAX(entry->highest, meant.end) - meant.end;
    if (is_before_start(entry, entry->highest))
        return wt_phrase("%s %s %s before its start", subject.text, verb,
                         byte_range(meant.start - entry->highest, meant.start - entry->lowest).text);
    if (is_before_start(entry, entry->lowest))
        return wt_phrase("%s %s from %s before its start to %s past its end", subject.text, verb,
                         wt_counted(meant.start - entry->lowest, "byte").text,
                         wt_counted(farthest, "byte").text);
    if (entry->highest < meant.end)
        return wt_phrase("an access of %s starts %s before its end",
                         wt_counted(entry->first.site.size_bytes, "byte").text,
                         wt_counted(meant.end - entry->highest, "byte").text);
    if (farthest == 0) return wt_phrase("%s %s just past its end", subject.text, verb);
    return wt_phrase("%s %s %s past its end", subject.text, verb, byte_range(nearest, farthest).text);
}

static void describe_wild(const wt_launch *launch, const wt_tally_entry *entry, wt_finding *finding)
{
    bool is_null = entry->lowest < WT_NULL_REACH_BYTES;
    wt_finding_say(finding, "%s %s", wt_tally_subject(launch, entry).text,
                   is_null ? "through a null pointer" : "outside every buffer");
    if (entry->lowest == entry->highest)
        wt_finding_detail(finding, "address", "0x%" PRIx64, entry->lowest);
    else
        wt_finding_detail(finding, "address", "0x%" PRIx64 "..0x%" PRIx64, entry->lowest, entry->highest);
}

/* Names the live buffer that the first access, or else one of the extremes, lands in. */
static void describe_victim(const wt_trace *trace, const wt_launch *launch, const wt_tally_entry *entry,
                            wt_finding *finding)
{
    const uint64_t addresses[] = {entry->first.address, entry->lowest, entry->highest};
    for (size_t i = 0; i < WT_COUNT(addresses); i++) {
        const wt_buffer *victim = wt_live_buffer_at(trace, addresses[i], launch->position);
        if (!victim || wt_span_distance(entry->first.target.span, addresses[i]) == 0) continue;
        wt_finding_detail(finding, entry->site_kinds == 1U << WT_LOAD ? "lands in" : "damages", "%s: %s",
                          wt_buffer_label(launch, victim).text, wt_buffer_summary(trace, victim).text);
        finding->has_address = true;
        finding->address = addresses[i];
        return;
    }
}

void wt_describe_oob_global(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                            wt_finding *finding)
{
    const wt_target *target = &entry->first.target;
    if (!target->buffer) {
        describe_wild(launch, entry, finding);
        return;
    }
    wt_buffer whole = *target->buffer;
    whole.size_bytes = target->span.end - target->span.start;
    wt_finding_say(finding, "%s %s %s%s", wt_tally_subject(launch, entry).text, wt_overrun_side(entry),
                   wt_target_label(launch, target).text,
                   entry->has_other_targets ? " and other buffers" : "");
    wt_finding_detail(finding, "buffer", "%s; %s", wt_buffer_summary(checking->trace, &whole).text,
                      wt_overrun_distance(entry).text);
    describe_victim(checking->trace, launch, entry, finding);
}
