/* The line that is typed at: a filter, a search, or a number. */
#ifndef WT_TUI_PROMPT_H
#define WT_TUI_PROMPT_H

#include "tui/work.h"

enum { WT_PROMPT_BYTES = 1024, WT_PROMPT_HISTORY = 100 };

typedef struct {
    const char *label;
    const char *hint; /* shown while there is nothing else to say */
    /* A failure keeps the prompt open, with the message under it. */
    bool (*accept)(wt_browser *browser, const char *text, wt_error *error);
    /* Set for a predicate, which gets completion, and is accepted on trial at each pause. This undoes that.
     */
    void (*undo)(wt_browser *browser);
} wt_prompt_kind;

typedef struct {
    const wt_prompt_kind *kind;
    char *text;
} wt_prompt_entry;

/* Starts zeroed. */
typedef struct {
    const wt_prompt_kind *kind; /* NULL while it is closed */
    char text[WT_PROMPT_BYTES], draft[WT_PROMPT_BYTES];
    size_t cursor;
    bool untried; /* the text has changed since its last trial */
    bool refused; /* Enter was the last key */
    wt_error error;
    WT_ARRAY(wt_prompt_entry) history;
    size_t recalled; /* an index into the history, or its count for the draft */
} wt_prompt;

void wt_prompt_open(wt_browser *browser, const wt_prompt_kind *kind, const char *text);
void wt_prompt_key(wt_browser *browser, int key);
/* Call it when the typing pauses. */
void wt_prompt_try(wt_browser *browser);
void wt_prompt_remember(wt_prompt *prompt, const wt_prompt_kind *kind, const char *text);
/* At the bottom of the area, leaving the cursor in place. `summary` is what the trial found, or empty. */
void wt_prompt_draw(const wt_browser *browser, wt_area area, const char *summary);
void wt_prompt_free(wt_prompt *prompt);

#endif
