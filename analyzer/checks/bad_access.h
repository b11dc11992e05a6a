/* The faults that one look at an access shows. bad_access.c finds them all in one pass, and a file for each
 * kind puts them into words. */
#ifndef WT_ANALYZER_CHECKS_BAD_ACCESS_H
#define WT_ANALYZER_CHECKS_BAD_ACCESS_H

#include "analyzer/checks/tally.h"

wt_describe wt_describe_oob_global, wt_describe_oob_shared, wt_describe_oob_local, wt_describe_misaligned,
    wt_describe_use_after_free;

/* "past the end of", "before the start of" or "outside", for the entry's accesses and its target. */
const char *wt_overrun_side(const wt_tally_entry *entry);
/* "the writes land 0..764 bytes past its end" */
wt_label wt_overrun_distance(const wt_tally_entry *entry);

#endif
