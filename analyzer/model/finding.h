/* Findings: one for each kind and source place, however many threads and launches.
 *
 * They borrow from their trace, which must outlive them. Text in them may hold the trace's untrusted bytes;
 * reports make it safe. Not thread-safe: in a scan, use them from serial callbacks. Functions that return
 * nothing note a lack of memory, which wt_findings_check then reports. */
#ifndef WT_ANALYZER_MODEL_FINDING_H
#define WT_ANALYZER_MODEL_FINDING_H

#include "analyzer/model/place.h"
#include "analyzer/model/threads.h"
#include "base/map.h"

#define WT_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Within one launch, a kind is more likely to be the cause of those after it than their effect. */
typedef enum {
    WT_FINDING_USE_AFTER_FREE,
    WT_FINDING_OOB_GLOBAL,
    WT_FINDING_OOB_SHARED,
    WT_FINDING_OOB_LOCAL,
    WT_FINDING_MISALIGNED,
    WT_FINDING_BARRIER_DIVERGENCE,
    WT_FINDING_RACE_STREAM,
    WT_FINDING_RACE_SHARED,
    WT_FINDING_RACE_GLOBAL,
    WT_FINDING_UNINIT_GLOBAL,
    WT_FINDING_UNINIT_SHARED,
    WT_FINDING_ASSERT,
    WT_FINDING_HANG,
    WT_FINDING_NAN_INF,
    WT_FINDING_RULE,
    WT_FINDING_CUDA_ERROR,
    WT_FINDING_LEAK,
    WT_FINDING_UNCOALESCED,
    WT_FINDING_BANK_CONFLICT,
    WT_FINDING_DIVERGENCE,
    WT_FINDING_ATOMIC_CONTENTION,
    WT_FINDING_LOW_OCCUPANCY,
    WT_FINDING_TRANSFER,
    WT_FINDING_KIND_COUNT
} wt_finding_kind;

/* A set of kinds. */
typedef uint32_t wt_kinds;
#define WT_KIND_BIT(kind) ((wt_kinds)1 << (kind))
#define WT_ALL_KINDS (WT_KIND_BIT(WT_FINDING_KIND_COUNT) - 1)
/* The notes on speed, whose weights can be compared with each other. */
#define WT_SPEED_KINDS (WT_KIND_BIT(WT_FINDING_TRANSFER + 1) - WT_KIND_BIT(WT_FINDING_UNCOALESCED))

typedef enum { WT_NOTE, WT_WARNING, WT_ERROR } wt_severity;

typedef enum { WT_ROLE_OTHER, WT_ROLE_INLINED, WT_ROLE_LAUNCHED, WT_ROLE_ALLOCATED, WT_ROLE_FREED } wt_role;

/* "oob-global", "error", "allocated". */
const char *wt_finding_kind_name(wt_finding_kind kind);
const char *wt_severity_name(wt_severity severity);
const char *wt_role_name(wt_role role);
/* Parses "oob-global,race-*": names or globs. Fails for one that matches no kind. */
bool wt_kinds_parse(const char *list, wt_kinds *kinds, wt_error *error);

typedef struct {
    uint64_t launch;
    wt_threads threads; /* sealed; empty where the launch as a whole is meant */
    bool borrowed;      /* `threads` belongs to an earlier occurrence with the same set */
} wt_occurrence;

/* A line of the text report: "buffer   160,000 bytes, allocated at scale.cu:52". */
typedef struct {
    const char *label; /* static, at most 8 characters */
    char *text;
} wt_detail;

typedef struct {
    wt_role role;
    wt_place place;
} wt_related;

/* What the threads of the first occurrence have in common. Its strings are malloc'ed; the finding frees them.
 */
typedef struct {
    char *predicate;        /* or NULL */
    char *values;           /* "arg1 = 40000", or NULL */
    uint64_t misses, extra; /* failing threads that it leaves out, and others that it takes in; exact if 0 */
} wt_finding_explanation;

/* An access that a finding gives as its example. */
typedef struct {
    const wt_host_event *call; /* its launch's, or the host's own; NULL if there is none */
    bool is_thread;            /* the rest is set */
    wt_thread thread;
    wt_site site;
    uint64_t address;
} wt_finding_side;

typedef struct wt_finding {
    unsigned id; /* from 1, once the findings are ranked */
    wt_finding_kind kind;
    wt_severity severity;
    wt_place place;
    char *tag; /* tells findings of one kind and place apart, such as a rule's name; may be empty */
    /* One clause without the kernel or launch, which reports add: "192 of 40,192 threads write past the end
     * of `arg0`". NULL until it is set, which tells a check that the finding is new. */
    char *message;
    WT_ARRAY(wt_occurrence) occurrences; /* by rising launch; none for a finding about the host */
    WT_ARRAY(wt_detail) details;
    WT_ARRAY(wt_related) related; /* the analysis adds `inlined` and `launched` */
    wt_finding_explanation explanation;
    size_t position;  /* among the host events, for ranking a finding without occurrences */
    double weight;    /* among notes of one kind, the heavier comes first */
    bool ends_launch; /* the hardware stops a kernel for this, so a CUDA error follows from it */
    bool has_address; /* a global address that `history` would shed light on, in the first launch */
    uint64_t address;
    wt_finding_side sides[2]; /* at its own place; and of a race, the other */
    struct wt_finding *cause; /* the finding that it is folded under, which has no cause itself; or NULL */
    uint64_t fingerprint;     /* survives moved lines; set by the analysis */
    bool out_of_memory;
} wt_finding;

/* The findings that an `ignore` took out, and those from which it took some threads. */
typedef struct {
    uint64_t whole, in_part;
} wt_ignored;

static inline bool wt_finding_has_two_sides(const wt_finding *finding)
{
    return finding->sides[1].call;
}

/* Starts zeroed. */
typedef struct {
    WT_ARRAY(wt_finding *) list;  /* once ranked, by id: causes first, then what is folded under them */
    WT_ARRAY(char *) not_checked; /* sentences without a full stop */
    WT_ARRAY(wt_ignored) ignored; /* by rule of the rules file */
    wt_map index;
    bool out_of_memory;
} wt_findings;

void wt_findings_free(wt_findings *findings);
/* Fails if memory ran out at any time. */
bool wt_findings_check(const wt_findings *findings, wt_error *error);

/* The finding of this kind, place and tag (which may be NULL), made if there is none. Its severity is raised
 * to `severity`. The pointer lives as long as the finding. NULL if memory ran out. */
wt_finding *wt_findings_get(wt_findings *findings, wt_finding_kind kind, wt_severity severity,
                            const wt_place *place, const char *tag);
/* Frees the finding. Those folded under it stand alone again. */
void wt_findings_remove(wt_findings *findings, wt_finding *finding);
/* NULL if there is none. */
const wt_finding *wt_findings_by_id(const wt_findings *findings, uint64_t id);
/* Says what could not be checked, and if possible how to get it. A repeated sentence is kept once. */
void wt_findings_not_checked(wt_findings *findings, const char *format, ...) WT_PRINTF(2, 3);

/* Adds a copy of the threads, which need not be sealed, to those of that launch. NULL adds only the launch.
 */
void wt_finding_add_threads(wt_finding *finding, uint64_t launch, const wt_threads *threads);
/* Takes sealed threads out of that launch, and the launch too if none are left. NULL takes them all. */
void wt_finding_remove_threads(wt_finding *finding, uint64_t launch, const wt_threads *threads);
/* The finding's threads in that launch, or NULL if it doesn't occur there. */
const wt_threads *wt_finding_threads(const wt_finding *finding, uint64_t launch);

/* Replaces the message. */
void wt_finding_say(wt_finding *finding, const char *format, ...) WT_PRINTF(2, 3);
void wt_finding_detail(wt_finding *finding, const char *label, const char *format, ...) WT_PRINTF(3, 4);
/* Passes over nowhere, and a place that it already has in that role. */
void wt_finding_relate(wt_finding *finding, wt_role role, const wt_place *place);

#endif
