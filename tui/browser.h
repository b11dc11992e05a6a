/* What the browser's parts and views share. All of it belongs to the main thread, and to a job that the main
 * thread is waiting for. */
#ifndef WT_TUI_BROWSER_H
#define WT_TUI_BROWSER_H

#include "analyzer/inspect/matches.h"
#include "analyzer/inspect/snapshot.h"
#include "analyzer/model/words.h"
#include "tui/browse.h"
#include "tui/list.h"
#include "tui/prompt.h"
#include "tui/terminal.h"

/* A view is a file in views/ with one of these, a row in browse.c, and its keys in keymap.c. Its state is a
 * struct whose first member is a pointer to the browser; the rest starts zeroed. Only the first two callbacks
 * are required, and none but `prepare` is called unless that has just succeeded. */
typedef struct {
    const char *name;
    size_t state_bytes;
    /* Loads what the view needs to fill the area. The message of a failure is shown instead. */
    bool (*prepare)(void *state, wt_area area, wt_error *error);
    void (*draw)(void *state, wt_area area);
    /* False leaves the action to the browser, which moves and searches in the view's list. */
    bool (*act)(void *state, wt_ui_action action);
    wt_list *(*list)(void *state, wt_rows *rows);
    void (*moved)(void *state); /* after the browser has moved the list's cursor */
    /* For a click outside the list. True if it was on what was already chosen, which opens that. */
    bool (*click)(void *state, int x, int y);
    /* Prints command lines that ask what the view shows. */
    void (*command)(void *state, FILE *out);
    void (*free_state)(void *state);
} wt_tui_view;

extern const wt_tui_view wt_findings_view, wt_launches_view, wt_map_view, wt_timeline_view, wt_source_view,
    wt_memory_view, wt_race_view, wt_warps_view, wt_help_view;
extern const wt_tui_view *const wt_tui_views[WT_VIEW_COUNT];

/* What all views are about. */
typedef struct {
    const wt_launch *launch; /* NULL only if none is selected in the trace */
    wt_thread thread;
    uint64_t order;      /* of the step, as in wt_moment; 0 asks for the most telling one */
    uint64_t filter_for; /* the filter's version when the thread was chosen, or 0 if none was */
} wt_focus;

typedef struct {
    char text[WT_PROMPT_BYTES];
    wt_predicate *predicate; /* NULL for none */
    uint64_t version;        /* from 1; rises with each change */
    wt_threads threads;      /* of the focus's launch */
    wt_match_counts counts;
    wt_slot threads_slot, counts_slot;
    /* From before the prompt was opened. */
    char old_text[WT_PROMPT_BYTES];
    wt_focus old_focus;
} wt_filter;

/* The steps of the focus's warp. */
typedef struct {
    wt_walk walk;
    size_t index;    /* of the focus's step */
    bool one_thread; /* steps without the focus's lane are left out */
    uint64_t centre; /* the order around which the walk was read; 0 for the most telling step */
    uint64_t first_match;
    wt_slot walk_slot, marks_slot;
    WT_ARRAY(wt_focus) trail; /* where values were followed from */
} wt_course;

struct wt_browser {
    const wt_browse_options *options;
    const wt_trace *trace;
    void *states[WT_VIEW_COUNT];
    wt_view_id open[WT_VIEW_COUNT]; /* the last is shown */
    size_t open_count;
    bool is_ready;    /* the shown view's `prepare` succeeded */
    wt_error trouble; /* or else why not */

    wt_task checks; /* while it runs, `findings` is its own */
    wt_findings findings;
    bool checks_reported;      /* their end has been acted on */
    const wt_finding *finding; /* the chosen one, or NULL */
    const wt_host_event *call; /* for the launches view to go to, or NULL */

    wt_focus focus;
    wt_filter filter;
    wt_course course;
    wt_prompt prompt;
    char search[WT_PROMPT_BYTES];
    struct {
        const char *title;
        char *text;    /* NULL while it is closed */
        char *offered; /* a filter that Enter takes, or NULL */
    } panel;
    wt_error message; /* shown until the next key */
    wt_style message_style;
    uint64_t attempt; /* rises when failed work is to be tried again */
    bool touched;     /* a key has been pressed */
    bool quitting;
};

/* ---- browse.c ---- */

static inline wt_view_id wt_shown_view(const wt_browser *browser)
{
    return browser->open[browser->open_count - 1];
}

/* Opens it over the shown view, or if it is open closes those over it. */
void wt_show(wt_browser *browser, wt_view_id view);
void wt_tell(wt_browser *browser, wt_style style, const char *format, ...) WT_PRINTF(3, 4);

/* ---- opening.c ---- */

/* If the user gives up, it succeeds without a trace. */
bool wt_open_watched(const wt_browse_options *options, wt_trace **trace, wt_error *error);

/* ---- frame.c: all around the view ---- */

enum { WT_LEAST_COLUMNS = 60, WT_LEAST_ROWS = 16 };

/* Empty if the terminal is too small. */
wt_area wt_view_area(void);
void wt_frame_draw(wt_browser *browser);
/* In the middle of the area. */
void wt_draw_notice(wt_area area, const char *text);
/* The key that a click on a tab or on the key bar stands for, or WT_NO_KEY. */
int wt_frame_key_at(const wt_browser *browser, int x, int y);
/* A pen for a view's first row, on which the launch has been named. */
wt_pen wt_draw_heading(const wt_browser *browser, wt_area *area);

/* ---- checking.c: the findings, which are found while the user looks around ---- */

void wt_checks_start(wt_browser *browser);
/* NULL unless the checks have ended well. */
const wt_findings *wt_known_findings(const wt_browser *browser);
/* Waits for the checks. */
bool wt_checks_await(wt_browser *browser, wt_error *error);
/* For a view of findings: fails while the checks run, and loads the filter's counts. */
bool wt_checks_prepare(wt_browser *browser, wt_error *error);
/* Acts on their end, if it has just come. */
void wt_checks_poll(wt_browser *browser);
void wt_open_finding(wt_browser *browser, const wt_finding *finding);
wt_style wt_severity_style(wt_severity severity);

/* ---- filter.c ---- */

void wt_filter_start(wt_browser *browser);
/* An empty text clears it. A failure leaves it as it was. */
bool wt_filter_set(wt_browser *browser, const char *text, wt_error *error);
void wt_filter_edit(wt_browser *browser);
wt_search wt_filter_search(const wt_browser *browser);
/* The filter that opening a finding sets hides neither the other findings nor the warps that wait in a hang.
 */
static inline bool wt_filter_hides(const wt_filter *filter)
{
    return filter->predicate && !wt_predicate_sole_finding(filter->predicate);
}

/* Loads `counts`, which are empty without a filter. */
bool wt_filter_count(wt_browser *browser, wt_error *error);
/* Fails unless the focus's launch has warp events. Loads `threads`, and moves the focus to one of them unless
 * its thread was chosen under this filter. */
bool wt_filter_prepare(wt_browser *browser, wt_error *error);
/* "320 threads match in launch 0", as far as that has been loaded. */
wt_label wt_filter_summary(const wt_browser *browser);
void wt_filter_free(wt_filter *filter);

void wt_focus_launch(wt_browser *browser, const wt_launch *launch);
void wt_focus_thread(wt_browser *browser, const wt_launch *launch, wt_thread thread, uint64_t order);
void wt_focus_other_launch(wt_browser *browser, int direction);

/* ---- course.c ---- */

/* Loads the steps, and puts the focus on one. The next four need it to have succeeded. */
bool wt_course_prepare(wt_browser *browser, wt_error *error);
const wt_walk_step *wt_course_step(const wt_browser *browser);
/* The focus's lane if it takes part in the step, or else the first that does. */
unsigned wt_course_lane(const wt_browser *browser, const wt_walk_step *step);
wt_viewpoint wt_course_viewpoint(const wt_browser *browser);
/* Takes the actions that step and follow. */
bool wt_course_act(wt_browser *browser, wt_ui_action action);
/* Goes to a thread's write, or says who else made it. */
void wt_course_go_to_write(wt_browser *browser, const wt_snapshot_byte *byte);
/* The heading, and a row about the step unless the view lists steps itself. */
void wt_course_draw_heading(const wt_browser *browser, wt_area *area, bool with_step);
void wt_course_free(wt_course *course);

/* ---- answers.c: the panel ---- */

void wt_answer_explain(wt_browser *browser);
void wt_answer_command(wt_browser *browser);
void wt_answer_close(wt_browser *browser);
/* "warptrace VERB TRACE", then the word quoted unless it is NULL. */
void wt_print_command(const wt_browser *browser, FILE *out, const char *verb, const char *word);
/* Ends a command's line with the options that number findings. */
void wt_print_check_options(const wt_browser *browser, FILE *out);
/* A `query` of the filter in the focus's launch, with these further options. */
void wt_print_query(const wt_browser *browser, FILE *out, const char *options);

#endif
