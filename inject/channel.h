/* The injector's end of a channel. It knows nothing of CUDA. Calls on one outlet must not overlap. */
#ifndef WT_INJECT_CHANNEL_H
#define WT_INJECT_CHANNEL_H

#include "inject/link.h"

typedef struct {
    wt_channel *channel;
    size_t size_bytes;
    uint32_t last_tag;
} wt_outlet;

/* Makes a context's channel and hands it to the collector. False, with errno set, if it cannot. */
bool wt_outlet_open(wt_outlet *outlet, uint64_t context);
void wt_outlet_close(wt_outlet *outlet);

/* A tag that no undrained launch has, or 0 if there is none. */
uint32_t wt_outlet_next_tag(wt_outlet *outlet);
/* Announces a launch. `outlet` may be NULL if its key is 0. */
void wt_outlet_announce(wt_outlet *outlet, const wt_launch_message *launch, const void *arguments,
                        size_t argument_bytes);

void wt_outlet_mark_page(wt_outlet *outlet, uint64_t page, bool is_mapped);
/* Tells the warps that nobody will make room for them. */
void wt_outlet_abandon(wt_outlet *outlet);

#endif
