/* The working memory behind access.h, and the parts of the classifier. For the model's own files. */
#ifndef WT_ANALYZER_MODEL_CLASSIFIER_H
#define WT_ANALYZER_MODEL_CLASSIFIER_H

#include "analyzer/model/access.h"

enum {
    WT_POINTER_SLOTS = 64, /* the bits of wt_instruction.address_arguments */
    WT_RECENT_REGIONS = 8,
};

/* A buffer with its extent. Of adjoining mappings, the first stands for all. */
typedef struct {
    const wt_buffer *buffer;
    wt_span span;
} wt_region;

struct wt_classifier {
    /* Worked out when first needed, and kept while the launch stays the same. */
    const wt_launch *launch;
    uint64_t resolved_slots;
    uint64_t doubtful_slots; /* pointers into nothing known, so the code's buffer may be any */
    wt_region pointers[WT_POINTER_SLOTS];
    bool knows_stack;
    uint64_t stack_top;
    /* The rest is kept for one chunk, so that answers can't depend on which worker read what before. */
    wt_region recent[WT_RECENT_REGIONS];
    unsigned next_recent;
    /* By the batch's site: where its last global access was wholly in bounds. */
    WT_ARRAY(wt_region) hits;
};

wt_classifier *wt_classifier_new(void);
void wt_classifier_free(wt_classifier *classifier);
/* Readies it for a new chunk. False if memory ran out. */
bool wt_classifier_begin(wt_classifier *classifier, const wt_view *view);

/* All but `misaligned`. */
wt_access wt_classify_global(const wt_view *view, const wt_event *event);
wt_target wt_global_target(const wt_view *view, const wt_event *event, unsigned lane);

#endif
