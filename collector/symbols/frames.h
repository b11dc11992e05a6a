/* Names host frames. It keeps each executable and library open once read. Not thread-safe. */
#ifndef WT_COLLECTOR_SYMBOLS_FRAMES_H
#define WT_COLLECTOR_SYMBOLS_FRAMES_H

#include "format/symbols.h"

typedef struct wt_frame_namer wt_frame_namer;

wt_frame_namer *wt_frame_namer_new(void);
void wt_frame_namer_free(wt_frame_namer *namer);

/* The calls at a return address, innermost first: at least one, without a function if none is known. Their
 * strings live as long as the namer, the array until the next call. NULL if memory ran out. */
const wt_frame *wt_name_frame(wt_frame_namer *namer, const char *object, uint64_t offset, size_t *count);

#endif
