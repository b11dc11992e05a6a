/* One thing that one thread did, kept apart from its chunk, and the words for it. */
#ifndef WT_ANALYZER_HISTORY_ACTION_H
#define WT_ANALYZER_HISTORY_ACTION_H

#include <jansson.h>

#include "analyzer/model/access.h"

typedef struct {
    wt_site site;
    uint64_t address, operand;
    const wt_buffer *buffer; /* that a global access meant, or NULL */
    uint32_t repeat;
    uint8_t type;        /* wt_value_type */
    uint8_t value_bytes; /* 0 if no value was kept */
    bool is_left_out;    /* by a sparse event, so the value was finite in every type */
    uint8_t value[WT_MAX_VALUE_BYTES];
} wt_action;

static inline bool wt_site_writes(const wt_site *site)
{
    return site->kind == WT_STORE || site->kind == WT_ATOMIC;
}

static inline bool wt_site_writes_global(const wt_site *site)
{
    return site->space == WT_GLOBAL && wt_site_writes(site);
}

/* Whether the lanes meet their whole block here, which starts their next epoch. */
static inline bool wt_event_joins_block(const wt_view *view, const wt_event *event)
{
    uint8_t kind = wt_view_site(view, event)->kind;
    uint64_t expected = event->operand >> 32;
    return kind == WT_CLUSTER_RELEASE ||
           (kind == WT_BARRIER && (!expected || expected >= view->launch->block_threads));
}

/* In these two `lane` must be active. A batch alone tells neither the buffer nor the type. */
void wt_action_read(wt_action *action, const wt_batch *batch, const wt_event *event, unsigned lane);
wt_action wt_lane_action(const wt_view *view, const wt_event *event, unsigned lane);

/* `type` must be a floating-point one. */
double wt_float_at(const uint8_t *bytes, wt_value_type type);

/* "load", "barrier" */
const char *wt_action_name(const wt_action *action);
/* In the form that `history` takes: "arg0+128", "g_table+4", "shared+64", or failing those "0x7f2a00000080".
 */
wt_label wt_address_label(const wt_launch *launch, wt_space space, const wt_buffer *buffer, uint64_t address);
/* "0.25", "-3", "0x3e800000", "{1, 2, 3, 4}". The action must have a value. */
wt_label wt_value_label(const wt_action *action);
/* "load arg2+64 = 0.25", "store shared+8, 4 bytes", "barrier 0". May hold the trace's untrusted bytes. */
wt_label wt_action_label(const wt_launch *launch, const wt_action *action);

/* With its place, source and SASS. NULL if memory ran out. */
json_t *wt_action_json(const wt_trace *trace, const wt_launch *launch, const wt_action *action);

#endif
