/* Runs `warptrace browse` in a tmux server of the test's own, types at it, and reads its screen. One runs at
 * a time. Trouble fails the test, and shows the screen. */
#ifndef WT_TESTS_TUI_SCREEN_H
#define WT_TESTS_TUI_SCREEN_H

#include "tests/support/run.h"
#include "tests/support/test.h"

#define EXAMPLE(name) (WT_SOURCE_DIR "/examples/traces/" name ".wtrace")

typedef struct {
    const char *trace;
    const char *options;     /* as a shell would take them */
    const char *environment; /* over a UTF-8 locale and a terminal of 256 colours */
    int columns, rows;       /* default: 80x24 */
} browse_spec;

/* browse(TRACE, ...) starts it, and returns at once. */
#define browse(...) start_browser((browse_spec){.trace = __VA_ARGS__})
void start_browser(browse_spec spec);

/* Each is a key's name in tmux, such as "Enter" or "C-u", or else text to type. */
#define press(...) press_keys((const char *const[]){__VA_ARGS__, NULL})
void press_keys(const char *const *keys);
/* Columns and rows count from 0. */
void click_at(int x, int y);
void turn_wheel_down(void);
void resize_screen(int columns, int rows);

/* Waits until the screen has all these texts, and returns it. A text that begins with ! must be absent. */
#define see(...) await_screen((const char *const[]){__VA_ARGS__, NULL})
const char *await_screen(const char *const *texts);
/* With the escape sequences of its colours. */
const char *colored_screen(void);
/* What tmux says for a format, such as "#{cursor_flag}". */
const char *screen_property(const char *format);

pid_t browser_pid(void);
/* Waits for its end, and checks its exit status and that the terminal is as it was before. */
const char *await_exit(int status);
/* Quits, whatever is open, and checks the same. */
void quit_browser(void);
/* As when the connection drops. */
void close_terminal(void);

#endif
