#include "tui/keymap.h"

#include "analyzer/model/words.h"
#include "tui/paint.h"
#include "tui/terminal.h"

enum {
    FINDINGS = 1 << WT_FINDINGS,
    LAUNCHES = 1 << WT_LAUNCHES,
    MAP = 1 << WT_MAP,
    TIMELINE = 1 << WT_TIMELINE,
    SOURCE = 1 << WT_SOURCE,
    MEMORY = 1 << WT_MEMORY,
    RACE = 1 << WT_RACE,
    WARPS = 1 << WT_WARPS,
    PROMPT = 1 << WT_PROMPT,
    COURSE = TIMELINE | SOURCE | MEMORY,
    ALL = WT_EVERY_VIEW,
};

/* clang-format off */
const wt_binding wt_keymap[] = {
    {FINDINGS, {'\n'}, WT_DO_OPEN, "open", "show the finding's threads, its race or its hang"},
    {LAUNCHES, {'\n'}, WT_DO_OPEN, "thread map", "show the launch's threads"},
    {LAUNCHES, {'o', KEY_F(6)}, WT_DO_MODE, "order", "order by call, by stream, or longest first"},
    {FINDINGS | LAUNCHES, {'J'}, WT_DO_DETAIL_DOWN, "", "scroll the details down"},
    {FINDINGS | LAUNCHES, {'K'}, WT_DO_DETAIL_UP, "scroll details", "scroll the details up"},

    {MAP, {'\n'}, WT_DO_OPEN, "zoom in, open", "zoom from blocks to warps to lanes, then open the thread"},
    {MAP, {'+', '='}, WT_DO_ZOOM_IN, NULL, "zoom in"},
    {MAP, {'-', KEY_BACKSPACE}, WT_DO_ZOOM_OUT, "out", "zoom out"},
    {MAP, {'m'}, WT_DO_MODE, "colours", "colour by matching threads, accesses or divergence"},
    {MAP, {'n'}, WT_DO_NEXT, "next match", "go to the next cell with a matching thread"},
    {MAP, {'r'}, WT_DO_ROW_LENGTH, "row", "set how many blocks make a row"},
    {MAP, {'/'}, WT_DO_SEARCH, NULL, "go to a thread, as BLOCK/THREAD or a gid"},

    {TIMELINE, {'\n'}, WT_DO_OPEN, "source", "show the step's source line and SASS"},
    {SOURCE, {'\n'}, WT_DO_OPEN, "who ran it", "map the threads that made an event at this line"},
    {SOURCE | MEMORY, {','}, WT_DO_STEP_BACK, "", "step back"},
    {SOURCE | MEMORY, {'.'}, WT_DO_STEP, "step", "step forward"},
    {TIMELINE, {','}, WT_DO_STEP_BACK, NULL, "step back"},
    {TIMELINE, {'.'}, WT_DO_STEP, NULL, "step forward"},
    {COURSE, {'['}, WT_DO_PREVIOUS_BARRIER, "", "step back to a barrier"},
    {COURSE, {']'}, WT_DO_NEXT_BARRIER, "barrier", "step forward to a barrier"},
    {TIMELINE | SOURCE, {'w'}, WT_DO_FOLLOW, "who wrote it", "from a load to its write; from a store to the load behind it"},
    {MEMORY, {'w', '\n'}, WT_DO_OPEN, "writer", "go to the write that left this cell"},
    {COURSE, {'b', KEY_BACKSPACE}, WT_DO_RETURN, "back", "go back to where w was pressed"},
    {TIMELINE, {KEY_LEFT}, WT_DO_LEFT, "", "choose the lane before"},
    {TIMELINE, {KEY_RIGHT}, WT_DO_RIGHT, "lane", "choose the next lane"},
    {TIMELINE, {'t'}, WT_DO_MODE, "thread", "show the whole warp's steps, or this thread's alone"},
    {TIMELINE, {'n'}, WT_DO_NEXT, NULL, "go to the next search hit, or else match or fault"},
    {SOURCE, {KEY_LEFT}, WT_DO_LEFT, "", "move in the source"},
    {SOURCE, {KEY_RIGHT}, WT_DO_RIGHT, "pane", "move in the SASS"},
    {MEMORY, {'t'}, WT_DO_MODE, "type", "read the bytes as another type"},
    {MEMORY, {'r'}, WT_DO_ROW_LENGTH, "row", "set how many elements make a row"},
    {MEMORY, {'a'}, WT_DO_NEXT_BUFFER, "buffer", "show the next argument's buffer, or shared memory"},
    {MEMORY, {'/'}, WT_DO_SEARCH, NULL, "go to an address, such as arg0+128 or shared+64"},

    {RACE, {'\n'}, WT_DO_OPEN, "timeline", "show this side's access in its timeline"},
    {RACE, {KEY_LEFT}, WT_DO_LEFT, "", "choose the left side"},
    {RACE, {KEY_RIGHT}, WT_DO_RIGHT, "side", "choose the right side"},
    {RACE, {KEY_UP, 'k'}, WT_DO_UP, "", "show the race before"},
    {RACE, {KEY_DOWN, 'j'}, WT_DO_DOWN, "other races", "show the next race"},
    {WARPS, {'\n'}, WT_DO_OPEN, "timeline", "show the warp's last step"},
    {WARPS, {KEY_LEFT}, WT_DO_LEFT, "", "choose the warp before"},
    {WARPS, {KEY_RIGHT}, WT_DO_RIGHT, "warp", "choose the next warp"},
    {MAP | WARPS, {'<'}, WT_DO_PREVIOUS_LAUNCH, "", "go to the launch before; with a filter, one that matches"},
    {MAP | WARPS, {'>'}, WT_DO_NEXT_LAUNCH, "launch", "go to the next launch; with a filter, one that matches"},

    {ALL, {'f', KEY_F(4)}, WT_DO_FILTER, "filter", "filter every view by a predicate"},
    {ALL, {'e'}, WT_DO_EXPLAIN, "explain", "say what the matching threads have in common"},
    {ALL, {'c'}, WT_DO_COMMAND, "command", "show this question as a command line"},
    {ALL, {'/'}, WT_DO_SEARCH, "search", "search the rows"},
    {ALL, {'n'}, WT_DO_NEXT, NULL, "go to the next hit"},
    {ALL, {'N'}, WT_DO_PREVIOUS, NULL, "go to the hit before"},
    {ALL, {'\t'}, WT_DO_NEXT_TAB, "view", "show the next view"},
    {ALL, {KEY_BTAB}, WT_DO_PREVIOUS_TAB, NULL, "show the view before"},
    {ALL, {'1', '2', '3', '4', '5', '6', '7', '8'}, WT_DO_SHOW_TAB, NULL, "show that view"},
    {ALL, {'?', 'h', KEY_F(1)}, WT_DO_HELP, "help", "list the keys"},
    {ALL, {'q'}, WT_DO_CLOSE, "close", "close the view; quit if it is the last"},
    {ALL, {'Q'}, WT_DO_QUIT, "quit", "quit"},
    {ALL, {WT_ESCAPE}, WT_DO_CANCEL, NULL, "cancel long work; or else clear the search or the filter"},
    {ALL, {WT_CONTROL('L')}, WT_DO_REDRAW, NULL, "redraw, and try again what was cancelled"},
    {ALL, {KEY_UP, 'k'}, WT_DO_UP, NULL, "move up"},
    {ALL, {KEY_DOWN, 'j'}, WT_DO_DOWN, NULL, "move down"},
    {ALL, {KEY_LEFT}, WT_DO_LEFT, NULL, "move left"},
    {ALL, {KEY_RIGHT}, WT_DO_RIGHT, NULL, "move right"},
    {ALL, {KEY_PPAGE}, WT_DO_PAGE_UP, NULL, "move a page up"},
    {ALL, {KEY_NPAGE, ' '}, WT_DO_PAGE_DOWN, NULL, "move a page down"},
    {ALL, {WT_CONTROL('U')}, WT_DO_HALF_UP, NULL, "move half a page up"},
    {ALL, {WT_CONTROL('D')}, WT_DO_HALF_DOWN, NULL, "move half a page down"},
    {ALL, {KEY_HOME, 'g'}, WT_DO_FIRST, NULL, "move to the first row"},
    {ALL, {KEY_END, 'G'}, WT_DO_LAST, NULL, "move to the last row"},

    {PROMPT, {'\n'}, WT_DO_OPEN, "accept", "accept"},
    {PROMPT, {WT_ESCAPE}, WT_DO_CANCEL, "cancel", "leave things as they were"},
    {PROMPT, {'\t'}, WT_DO_COMPLETE, "complete", "complete a predicate's name"},
    {PROMPT, {KEY_UP}, WT_DO_UP, "", "recall an earlier entry"},
    {PROMPT, {KEY_DOWN}, WT_DO_DOWN, "history", "recall a later entry"},
    {PROMPT, {WT_CONTROL('U')}, WT_DO_ERASE_LINE, "erase", "erase to the start"},
    {PROMPT, {WT_CONTROL('W')}, WT_DO_ERASE_WORD, NULL, "erase a word"},
    {PROMPT, {KEY_BACKSPACE}, WT_DO_ERASE, NULL, "erase a character"},
    {PROMPT, {KEY_DC}, WT_DO_DELETE, NULL, "erase the character at the cursor"},
    {PROMPT, {KEY_LEFT}, WT_DO_LEFT, NULL, "move left"},
    {PROMPT, {KEY_RIGHT}, WT_DO_RIGHT, NULL, "move right"},
    {PROMPT, {KEY_HOME, WT_CONTROL('A')}, WT_DO_FIRST, NULL, "move to the start"},
    {PROMPT, {KEY_END, WT_CONTROL('E')}, WT_DO_LAST, NULL, "move to the end"},
};
/* clang-format on */

const size_t wt_keymap_count = WT_COUNT(wt_keymap);

static const struct {
    int key;
    const char *name, *sign;
} key_names[] = {
    {'\n', "Enter", NULL},     {'\t', "Tab", NULL},       {KEY_BTAB, "Shift-Tab", NULL},
    {' ', "Space", NULL},      {WT_ESCAPE, "Esc", NULL},  {KEY_BACKSPACE, "Backspace", NULL},
    {KEY_DC, "Delete", NULL},  {KEY_HOME, "Home", NULL},  {KEY_END, "End", NULL},
    {KEY_PPAGE, "PgUp", NULL}, {KEY_NPAGE, "PgDn", NULL}, {KEY_UP, "Up", "↑"},
    {KEY_DOWN, "Down", "↓"},   {KEY_LEFT, "Left", "←"},   {KEY_RIGHT, "Right", "→"},
};

wt_ui_action wt_key_action(wt_view_id view, int key)
{
    for (const wt_binding *binding = wt_keymap; binding < wt_keymap + wt_keymap_count; binding++)
        for (size_t i = 0; binding->views >> view & 1 && i < WT_BINDING_KEYS && binding->keys[i]; i++)
            if (binding->keys[i] == key) return binding->action;
    return WT_DO_NOTHING;
}

wt_label wt_key_name(int key)
{
    for (size_t i = 0; i < WT_COUNT(key_names); i++)
        if (key_names[i].key == key)
            return wt_phrase("%s",
                             key_names[i].sign && wt_has_unicode() ? key_names[i].sign : key_names[i].name);
    if (key > KEY_F0) return wt_phrase("F%d", key - KEY_F0);
    return key < ' ' ? wt_phrase("Ctrl-%c", key + '@') : wt_phrase("%c", key);
}

wt_label wt_binding_keys(const wt_binding *binding)
{
    wt_label all = wt_key_name(binding->keys[0]);
    for (size_t i = 1; i < WT_BINDING_KEYS && binding->keys[i]; i++)
        all = wt_phrase("%s %s", all.text, wt_key_name(binding->keys[i]).text);
    return all;
}
