#include "tui/terminal.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "base/array.h"

enum { ESCAPE_DELAY_MS = 25, MOST_WAITING_KEYS = 256, DELETE = 0x7f };

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT, SIGSEGV, SIGBUS,
                                    SIGFPE, SIGILL, SIGPIPE, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};

static struct {
    SCREEN *screen;
    struct termios modes;
    char farewell[256]; /* what undoes curses' settings, ready for a signal handler */
    struct sigaction handlers[WT_COUNT(fatal_signals)];
    wt_key waiting[MOST_WAITING_KEYS];
    size_t waiting_count;
} terminal;

static void restore_and_die(int number)
{
    int saved = errno;
    ssize_t written = write(STDOUT_FILENO, terminal.farewell, strlen(terminal.farewell));
    (void)written;
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.modes);
    for (size_t i = 0; i < WT_COUNT(fatal_signals); i++)
        if (fatal_signals[i] == number) sigaction(number, &terminal.handlers[i], NULL);
    raise(number);
    errno = saved;
}

static void catch_signals(void)
{
    for (size_t i = 0; i < WT_COUNT(fatal_signals); i++) {
        sigaction(fatal_signals[i], NULL, &terminal.handlers[i]);
        if (terminal.handlers[i].sa_handler != SIG_IGN)
            sigaction(fatal_signals[i], &(struct sigaction){.sa_handler = restore_and_die}, NULL);
    }
}

static void add_farewell(const char *text)
{
    size_t used = strlen(terminal.farewell);
    if (text)
        snprintf(terminal.farewell + used, sizeof terminal.farewell - used, "%.*s", (int)strcspn(text, "$"),
                 text);
}

/* A static build knows only the folders of the distribution that made it. An empty entry stands for those. */
static void widen_terminfo_search(void)
{
    const char *own = getenv("TERMINFO_DIRS");
    char *folders;
    if (asprintf(&folders,
                 "%s:/etc/terminfo:/lib/terminfo:/usr/share/terminfo:/usr/lib/terminfo:/usr/lib64/terminfo:"
                 "/usr/local/share/terminfo:/opt/conda/share/terminfo:/run/current-system/sw/share/terminfo",
                 own ? own : "") < 0)
        return;
    setenv("TERMINFO_DIRS", folders, true);
    free(folders);
}

/* Over SSH, a host often lacks the description of a newer terminal. All of those speak xterm's language. */
static SCREEN *open_screen(const char *name)
{
    const char *const names[] = {name, "xterm-256color", "xterm", "vt100"};
    for (size_t i = 0; i < WT_COUNT(names); i++) {
        int outcome;
        if (setupterm(names[i], STDOUT_FILENO, &outcome) != OK) continue; /* a newterm that fails leaks */
        del_curterm(cur_term);
        return newterm(names[i], stdout, stdin);
    }
    return NULL;
}

bool wt_terminal_open(wt_error *error)
{
    if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &terminal.modes) != 0)
        return wt_fail(
            error, "browse needs a terminal (over SSH, use ssh -t); `warptrace report` prints the findings");
    const char *name = getenv("TERM");
    if (!name || !*name) return wt_fail(error, "browse needs a terminal, and TERM is not set");
    setlocale(LC_CTYPE, "");
    widen_terminfo_search();
    catch_signals(); /* first, so that curses sets no handlers of its own for them */
    terminal.screen = open_screen(name);
    if (!terminal.screen || !tigetstr("cup")) {
        bool is_known = terminal.screen;
        wt_terminal_close();
        return is_known
                   ? wt_fail(error, "browse needs a terminal that can move its cursor, and TERM is %s", name)
                   : wt_fail(
                         error,
                         "no description of the terminal %s was found; install ncurses-base, or set TERMINFO",
                         name);
    }
    if (tigetstr("kmous")) add_farewell("\033[?1006;1000l");
    static const char *const undoing[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t i = 0; i < WT_COUNT(undoing); i++)
        add_farewell(tigetstr(undoing[i]));
    cbreak();
    noecho();
    keypad(stdscr, true);
    typeahead(-1);
    set_escdelay(ESCAPE_DELAY_MS);
    mousemask(BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
    mouseinterval(0);
    curs_set(0);
    return true;
}

void wt_terminal_close(void)
{
    if (terminal.screen) {
        endwin();
        delscreen(terminal.screen);
    }
    terminal.screen = NULL;
    for (size_t i = 0; i < WT_COUNT(fatal_signals); i++)
        sigaction(fatal_signals[i], &terminal.handlers[i], NULL);
}

static wt_key mouse_key(void)
{
    MEVENT event;
    if (getmouse(&event) != OK) return (wt_key){.code = WT_NO_KEY};
    int code = event.bstate & BUTTON1_PRESSED   ? WT_KEY_CLICK
               : event.bstate & BUTTON4_PRESSED ? WT_KEY_WHEEL_UP
               : event.bstate & BUTTON5_PRESSED ? WT_KEY_WHEEL_DOWN
                                                : WT_NO_KEY;
    return (wt_key){code, event.x, event.y};
}

/* After an Esc: whether it began a key that the terminal's description lacks, which is then passed over. */
static bool skip_unknown_sequence(void)
{
    timeout(0);
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR) ungetch(next);
        return false;
    }
    do
        next = getch();
    while (next >= ' ' && next < '@');
    return true;
}

static wt_key read_key(int timeout_ms)
{
    timeout(timeout_ms);
    int code = getch();
    if (code == KEY_MOUSE) return mouse_key();
    if (code == WT_ESCAPE && skip_unknown_sequence()) return (wt_key){.code = WT_NO_KEY};
    if (code == ERR && !isatty(STDIN_FILENO)) code = WT_KEY_HANGUP;
    if (code == '\r' || code == KEY_ENTER) code = '\n';
    if (code == DELETE || code == '\b') code = KEY_BACKSPACE;
    return (wt_key){.code = code};
}

static void drop_keys(size_t count)
{
    terminal.waiting_count -= count;
    memmove(terminal.waiting, terminal.waiting + count, terminal.waiting_count * sizeof *terminal.waiting);
}

wt_key wt_key_take(int timeout_ms)
{
    if (terminal.waiting_count == 0) return read_key(timeout_ms);
    wt_key key = terminal.waiting[0];
    drop_keys(1);
    return key;
}

bool wt_key_waits(void)
{
    for (wt_key key; terminal.waiting_count < MOST_WAITING_KEYS && (key = read_key(0)).code != WT_NO_KEY;)
        terminal.waiting[terminal.waiting_count++] = key;
    return terminal.waiting_count > 0;
}

bool wt_key_take_through(int code)
{
    wt_key_waits();
    for (size_t i = 0; i < terminal.waiting_count; i++) {
        if (terminal.waiting[i].code != code) continue;
        drop_keys(i + 1);
        return true;
    }
    return false;
}
