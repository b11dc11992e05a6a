/* The terminal itself: taking it over, giving it back, and its keys. For the main thread alone. */
#ifndef WT_TUI_TERMINAL_H
#define WT_TUI_TERMINAL_H

#include <curses.h>

#include "base/error.h"

#define WT_CONTROL(letter) ((letter)&0x1f)

/* Beside the bytes and curses' KEY_ codes. Enter is always '\n', and Backspace KEY_BACKSPACE. */
enum {
    WT_NO_KEY = ERR,
    WT_ESCAPE = 0x1b,
    WT_KEY_CLICK = 0x10000,
    WT_KEY_WHEEL_UP,
    WT_KEY_WHEEL_DOWN,
    WT_KEY_HANGUP, /* the terminal is gone */
};

typedef struct {
    int code;
    int x, y; /* of a click */
} wt_key;

bool wt_terminal_open(wt_error *error);
void wt_terminal_close(void);

/* The next key, or WT_NO_KEY after so long. */
wt_key wt_key_take(int timeout_ms);
/* Reads what has been typed, for wt_key_take to give later, and says whether any key waits. */
bool wt_key_waits(void);
/* If this key waits, drops it and those before it. */
bool wt_key_take_through(int code);

#endif
