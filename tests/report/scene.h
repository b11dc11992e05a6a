/* A small program's run, with the variations that reports must tell apart. */
#ifndef WT_TESTS_REPORT_SCENE_H
#define WT_TESTS_REPORT_SCENE_H

#include <jansson.h>

#include "base/array.h"
#include "tests/support/builder.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

/* `scale` has the first three, on lines 2 to 4, and `shift` the last, on line 5. The threads of ECHO are
 * those of STORE, so it is folded under that. */
enum { STORE = 1 << 0, LOAD = 1 << 1, ECHO = 1 << 2, SHIFT = 1 << 3 };

typedef struct {
    trace_spec trace;
    unsigned faults;
    const char *file;     /* default: TRACE_SOURCE */
    const char *scale;    /* that kernel's name */
    const char *comment;  /* at the end of line 2 */
    unsigned moved;       /* empty lines above the code */
    unsigned repeats;     /* more launches of `scale` */
    unsigned flood;       /* more faults of `shift`, each on its own line */
    uint64_t shift_flags; /* of its launch */
    bool without_shift, without_sources, without_lines, leaks, has_refused_launch;
} scene_spec;

/* Returns the trace's path. */
#define scene(...) scene_trace((scene_spec){__VA_ARGS__})
const char *scene_trace(scene_spec spec);

/* The value at a path such as "findings.0.ranks" in the JSON that the run printed, without spaces. */
const char *json_at(run_result result, const char *path);

#endif
