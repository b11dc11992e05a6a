/* What the exports say of a host event. */
#ifndef WT_ANALYZER_EXPORT_HOST_H
#define WT_ANALYZER_EXPORT_HOST_H

#include "analyzer/model/trace.h"

/* A launch's kernel, a copy's direction, a kind of memory, an error's name, or the event's own text. */
const char *wt_event_detail(const wt_trace *trace, const wt_host_event *event);
/* Of a copy, a memset, an allocation or a free, also of a tensor or a named buffer; else 0. */
uint64_t wt_event_bytes(const wt_host_event *event);
/* The same; of a copy, where it went. */
uint64_t wt_event_address(const wt_host_event *event);

#endif
