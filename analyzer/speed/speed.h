/* The notes on a kernel's speed share one measurement of each launch. A note's weight is the steps that it
 * wastes, in all launches; those that come to little are dropped at the end. */
#ifndef WT_ANALYZER_SPEED_SPEED_H
#define WT_ANALYZER_SPEED_SPEED_H

#include "analyzer/checks/check.h"
#include "analyzer/model/words.h"
#include "analyzer/speed/measure.h"

/* A launch that finished without a fault, is no toy, and is not a library's. */
typedef struct {
    const wt_checking *checking;
    const wt_launch *launch;
    const wt_measures *measures;
} wt_judging;

/* Each is in the file of its kind. They, and the next two, return false if memory ran out. */
bool wt_judge_uncoalesced(const wt_judging *judging);
bool wt_judge_bank_conflict(const wt_judging *judging);
bool wt_judge_divergence(const wt_judging *judging);
bool wt_judge_atomic_contention(const wt_judging *judging);
bool wt_judge_low_occupancy(const wt_judging *judging);

/* The wasteful instructions of one source line, together. */
typedef struct {
    wt_place place;           /* of `worst` */
    const wt_measured *worst; /* the one that wastes most */
    wt_costs costs;
    uint32_t site_kinds; /* 1 << wt_kind */
    double waste;
} wt_wasteful_line;

typedef struct {
    wt_finding_kind kind;
    bool in_requests;                             /* waste counts requests, not steps */
    bool takes_whole_lines;                       /* the figures take in the line's good instructions too */
    double (*waste)(const wt_measured *measured); /* 0 for an instruction that is good enough */
    void (*describe)(const wt_judging *judging, const wt_wasteful_line *line, wt_finding *finding);
} wt_line_judge;

/* If the user's lines together waste a real share of the launch, notes the worst and any that does alone. */
bool wt_judge_lines(const wt_judging *judging, const wt_line_judge *judge);

/* Adds the launch and its waste to the note at that place. A new one has no message yet. NULL if memory ran
 * out. */
wt_finding *wt_note_waste(const wt_judging *judging, wt_finding_kind kind, const wt_place *place,
                          const char *tag, double waste);

/* Whether so much waste matters in work of that size. */
bool wt_is_real_share(double waste, uint64_t work);

/* "32", "5.4" */
wt_label wt_average_label(uint64_t sum, uint64_t count);
/* "loads", "stores" or "loads and stores" */
const char *wt_line_accesses(const wt_wasteful_line *line);

#endif
