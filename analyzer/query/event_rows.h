/* One lane's event as a row of a table. */
#ifndef WT_ANALYZER_QUERY_EVENT_ROWS_H
#define WT_ANALYZER_QUERY_EVENT_ROWS_H

#include "analyzer/predicate/opcodes.h"
#include "analyzer/predicate/search.h"
#include "analyzer/query/table.h"

/* The columns that a search must evaluate for wt_event_row_of. */
#define WT_EVENT_ROW_COLUMNS "addr, buffer, oob, epoch"

/* It outlives the chunk that it came from. */
typedef struct {
    wt_thread thread;
    uint64_t sequence;
    wt_site site;
    uint64_t address, buffer, epoch;
    uint32_t repeat;
    bool has_address, has_buffer, has_value, is_oob;
    wt_value_type type;
    uint8_t value[WT_MAX_VALUE_BYTES];
} wt_event_row;

wt_event_row wt_event_row_of(const wt_match *match, unsigned lane);

/* A table, not yet begun, for such rows. */
wt_table wt_event_table(FILE *out, wt_table_format format);
bool wt_event_table_add(wt_table *table, const wt_trace *trace, const wt_launch *launch,
                        const wt_event_row *row, wt_opcodes *opcodes, wt_error *error);

#endif
