/* What uninit-global and uninit-shared share: which reads of bytes that nothing wrote are faults. */
#ifndef WT_ANALYZER_CHECKS_UNINIT_H
#define WT_ANALYZER_CHECKS_UNINIT_H

#include "analyzer/checks/tally.h"

/* The stretch around an access in which a written byte suggests that the rest is a struct's padding. */
enum { WT_PADDING_BYTES = 16 };

typedef enum { WT_IGNORES_MEMORY, WT_READS, WT_WRITES, WT_UPDATES } wt_effect;

/* An exchange counts as a write, as does an atomic that was not disassembled. */
wt_effect wt_effect_of(const wt_view *view, const wt_event *event);

/* How one instruction's reads are judged. */
typedef struct {
    uint32_t size_bytes; /* at most 32 are judged */
    uint32_t used;       /* a bit for each byte that matters */
    /* If not 0, it computes with elements of this size, and one that is unwritten is a fault by itself. */
    uint32_t element_bytes;
    uint32_t computed; /* a bit for each byte of the elements that this holds for */
    bool may_copy_padding;
} wt_read_rule;

wt_read_rule wt_read_rule_of(const wt_view *view, const wt_event *event);

/* Of the bytes of a read that are `unwritten`, those that make it a fault. */
uint32_t wt_faulty_bytes(const wt_read_rule *rule, uint32_t unwritten);

/* The aligned stretch that decides, for an instruction that may copy padding, whether it does. */
static inline wt_span wt_padding_span(uint64_t address)
{
    return wt_span_at(address / WT_PADDING_BYTES * WT_PADDING_BYTES, WT_PADDING_BYTES);
}

/* Libraries read ahead, and past the end of a tile, and throw the values away. */
bool wt_is_read_by_library(const wt_trace *trace, const wt_launch *launch, const wt_tally_entry *entry);

/* "offsets 76..119,860" or "offset 76", of the entry's accesses in its target. */
wt_label wt_offsets_label(const wt_tally_entry *entry);

#endif
