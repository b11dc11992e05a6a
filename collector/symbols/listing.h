/* Reads what `nvdisasm -c -gi` prints. */
#ifndef WT_COLLECTOR_SYMBOLS_LISTING_H
#define WT_COLLECTOR_SYMBOLS_LISTING_H

#include "base/array.h"
#include "format/symbols.h"

/* Where an instruction can lead, as far as its text says. */
typedef struct {
    uint32_t first_target, target_count; /* in wt_listing.targets: the labels that it names */
    bool is_labelled;
    bool starts_subroutine; /* a function that lies in its caller's section */
} wt_listing_links;

/* One code section. */
typedef struct {
    WT_ARRAY(wt_instruction) instructions; /* with only an offset, a location and a text */
    WT_ARRAY(wt_listing_links) links;      /* by instruction */
    WT_ARRAY(uint32_t) targets;            /* indexes of instructions */
    WT_ARRAY(wt_location) locations;       /* whose sources index `paths` */
    WT_ARRAY(char *) paths;
} wt_listing;

/* The part of nvdisasm's output that is the function's section, or NULL. */
const char *wt_listing_find(const char *output, const char *symbol, size_t *size_bytes);

/* Fills a zeroed listing from one section, passing over lines that it does not know. Local labels in the
 * instructions' text become offsets. False if memory ran out; the listing must be freed either way. */
bool wt_listing_parse(wt_listing *listing, const char *section, size_t size_bytes);
void wt_listing_free(wt_listing *listing);

#endif
