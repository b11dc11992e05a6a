/* Follows large copies to the GPU until something reads them, to find those that nothing does. Time is the
 * order of the host's calls. Where a reader may have gone unseen, an upload counts as read. */
#ifndef WT_ANALYZER_SPEED_UPLOADS_H
#define WT_ANALYZER_SPEED_UPLOADS_H

#include "analyzer/model/bytes.h"
#include "analyzer/model/view.h"

/* At a time; each is a bit of a word. A further one replaces the smallest, if it is larger. */
enum { WT_UPLOADS_FOLLOWED = 64 };

typedef struct {
    const wt_host_event *copy;
    const wt_buffer *buffer;
    wt_span span;
    /* What overwrote the last of it: a copy, a memset or a launch. NULL if it was freed, or lasted. */
    const wt_host_event *overwriter;
} wt_upload;

/* Starts zeroed. */
typedef struct {
    wt_upload followed[WT_UPLOADS_FOLLOWED];
    uint64_t slots;       /* that are in use */
    uint64_t read;        /* slots that the current launch has read */
    wt_bytes overwritten; /* of those followed */
    size_t position;      /* of the next host event to be taken */
    WT_ARRAY(wt_upload) unread;
} wt_uploads;

/* What some chunks of a launch did to the uploads. Starts zeroed; free `written`. */
typedef struct {
    uint64_t read; /* slots */
    wt_bytes written;
} wt_upload_use;

/* All these return false if memory ran out. For each launch in order: take the host events before it; watch
 * its chunks, with their outlines, on any thread; add up the uses; end it. */
bool wt_uploads_advance(wt_uploads *uploads, const wt_trace *trace, size_t position);
bool wt_uploads_watch(const wt_uploads *uploads, wt_upload_use *use, const wt_view *view);
bool wt_uploads_add_use(wt_uploads *uploads, const wt_upload_use *use);
bool wt_uploads_end_launch(wt_uploads *uploads, const wt_launch *launch);
/* Takes the remaining host events, after which `unread` is whole. */
bool wt_uploads_finish(wt_uploads *uploads, const wt_trace *trace);
void wt_uploads_free(wt_uploads *uploads);

#endif
