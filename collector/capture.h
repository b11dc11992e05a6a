/* What the user asked to have recorded, and what became of it. */
#ifndef WT_COLLECTOR_CAPTURE_H
#define WT_COLLECTOR_CAPTURE_H

#include <stdatomic.h>
#include <stdint.h>

#include "base/error.h"
#include "collector/filter.h"
#include "collector/triggers.h"
#include "format/kinds.h"
#include "format/symbols.h"

typedef struct wt_recording wt_recording;

typedef struct {
    const char *output; /* a pattern; see output.h */
    wt_engine engine;
    const char *needs_warp_engine; /* why, if an option was given that does; else NULL */
    wt_filter filter;
    wt_values_mode values;
    uint64_t channel_bytes;
    uint64_t hang_timeout_ns; /* 0: none */
    uint64_t run_id;
    uint64_t
        start_unix_ns; /* of this run; a trace written since then is another's, and is kept. 0: unknown */
    bool omits_sources;
    wt_triggers triggers;
    /* Unless NULL, called once a trace is closed whose triggers have been applied; the program may still run.
     */
    void (*on_sifted)(const wt_recording *recording);
} wt_capture;

/* Of one process that attached. The owner ends it with wt_output_release. */
struct wt_recording {
    char *path;                  /* its trace; NULL if it never made a CUDA context */
    int lock_fd;                 /* if not 0, keeps other runs from replacing the trace */
    uint64_t launches, left_out; /* all, and those that ran unrecorded */
    atomic_bool has_enough;      /* once any thread sets this, further launches run unpatched */
    bool was_hung;               /* and ended for it */
    wt_engine engine;
    bool was_sifted, was_killed; /* by triggers */
    wt_sifting sifting;
    bool has_loss, has_failed; /* a recording goes on after a loss */
    wt_error loss, error;
};

#endif
