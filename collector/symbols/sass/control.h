/* A section's control flow, between single instructions. */
#ifndef WT_COLLECTOR_SYMBOLS_SASS_CONTROL_H
#define WT_COLLECTOR_SYMBOLS_SASS_CONTROL_H

#include "collector/symbols/listing.h"
#include "collector/symbols/sass/decode.h"

typedef struct {
    uint32_t from, to;
} wt_edge;

typedef struct {
    wt_decoded decoded;
    uint32_t first_edge, edge_count; /* those that lead here */
    uint32_t callee;                 /* of a call within the section: where it goes; otherwise WT_NONE */
    bool is_entry;                   /* control can come here from where the section does not show */
    bool leaves;                     /* a call or a return to code that the section does not show */
} wt_step;

/* A call within the section leads to the callee, whose returns lead to the instruction after every such call.
 */
typedef struct {
    const wt_listing *listing;
    wt_step *steps; /* by instruction */
    size_t count;
    WT_ARRAY(wt_edge) edges; /* by rising `to` */
} wt_control;

/* The listing must outlive the result. False if memory ran out or the graph is absurdly large; it must be
 * freed either way. */
bool wt_control_build(wt_control *control, const wt_listing *listing);
void wt_control_free(wt_control *control);

/* One past the last instruction of the subroutine that begins at `start`. */
uint32_t wt_subroutine_end(const wt_control *control, uint32_t start);

#endif
