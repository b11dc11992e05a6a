#include "tui/prompt.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/words.h"
#include "tui/browser.h"

enum { MOST_WORDS = 160, MOST_ARGUMENTS = 32, WORD_BYTES = 24, CARET_INDENT = 2 };

static void set_text(wt_prompt *prompt, const char *text)
{
    snprintf(prompt->text, sizeof prompt->text, "%s", text);
    prompt->cursor = strlen(prompt->text);
    prompt->untried = prompt->kind->undo;
    *prompt->error.message = '\0';
}

void wt_prompt_open(wt_browser *browser, const wt_prompt_kind *kind, const char *text)
{
    wt_prompt *prompt = &browser->prompt;
    prompt->kind = kind;
    prompt->recalled = prompt->history.count;
    set_text(prompt, text);
    prompt->untried = prompt->refused = false;
}

/* Puts the text in place of the bytes from `start` to `end`, if there is room. */
static void replace(wt_prompt *prompt, size_t start, size_t end, const char *text)
{
    char changed[WT_PROMPT_BYTES];
    int length =
        snprintf(changed, sizeof changed, "%.*s%s%s", (int)start, prompt->text, text, prompt->text + end);
    if (length >= WT_PROMPT_BYTES) return;
    set_text(prompt, changed);
    prompt->cursor = start + strlen(text);
}

static bool is_within_character(const wt_prompt *prompt, size_t at)
{
    return (prompt->text[at] & 0xc0) == 0x80;
}

static size_t character_before(const wt_prompt *prompt)
{
    size_t at = prompt->cursor;
    while (at > 0 && is_within_character(prompt, --at))
        continue;
    return at;
}

static size_t character_after(const wt_prompt *prompt)
{
    size_t at = prompt->cursor;
    while (prompt->text[at] && is_within_character(prompt, ++at))
        continue;
    return at;
}

static size_t word_start(const wt_prompt *prompt, size_t at)
{
    while (at > 0 && (isalnum((unsigned char)prompt->text[at - 1]) || strchr("_.", prompt->text[at - 1])))
        at--;
    return at;
}

/* The names that begin with the word before the cursor. */
typedef struct {
    const char *words[MOST_WORDS + MOST_ARGUMENTS];
    char arguments[MOST_ARGUMENTS][WORD_BYTES];
    size_t count, start, typed;
} completions;

static void find_completions(const wt_browser *browser, completions *found)
{
    const wt_prompt *prompt = &browser->prompt;
    const wt_launch *launch = browser->focus.launch;
    size_t all = wt_predicate_words(found->words, MOST_WORDS);
    for (size_t i = 0; launch && i < WT_MIN(launch->signature->argument_count, MOST_ARGUMENTS); i++) {
        snprintf(found->arguments[i], WORD_BYTES, "arg%zu", i);
        found->words[all++] = found->arguments[i];
    }
    found->start = word_start(prompt, prompt->cursor);
    found->typed = prompt->cursor - found->start;
    found->count = 0;
    for (size_t i = 0; prompt->kind->undo && found->typed && i < all; i++)
        if (strncmp(found->words[i], prompt->text + found->start, found->typed) == 0)
            found->words[found->count++] = found->words[i];
}

static void complete(wt_browser *browser)
{
    completions found;
    find_completions(browser, &found);
    if (found.count == 0) return;
    size_t common = strlen(found.words[0]);
    for (size_t i = 1; i < found.count; i++)
        while (strncmp(found.words[0], found.words[i], common) != 0)
            common--;
    bool opens = found.count == 1 && wt_predicate_word_is_function(found.words[0]);
    replace(&browser->prompt, found.start, browser->prompt.cursor,
            wt_phrase("%.*s%s", (int)common, found.words[0], opens ? "(" : "").text);
}

void wt_prompt_remember(wt_prompt *prompt, const wt_prompt_kind *kind, const char *text)
{
    if (!*text) return;
    size_t kept = 0;
    for (size_t i = 0; i < prompt->history.count; i++) {
        wt_prompt_entry entry = prompt->history.items[i];
        bool is_too_old = prompt->history.count - i >= WT_PROMPT_HISTORY;
        if (is_too_old || (entry.kind == kind && strcmp(entry.text, text) == 0))
            free(entry.text);
        else
            prompt->history.items[kept++] = entry;
    }
    prompt->history.count = kept;
    wt_prompt_entry entry = {kind, strdup(text)};
    if (entry.text && !wt_array_push(&prompt->history, entry)) free(entry.text);
}

static void recall(wt_prompt *prompt, int direction)
{
    size_t count = prompt->history.count;
    if (prompt->recalled == count) memcpy(prompt->draft, prompt->text, sizeof prompt->draft);
    for (size_t at = prompt->recalled + (size_t)direction; at <= count; at += (size_t)direction) {
        const wt_prompt_entry *entry = at < count ? &prompt->history.items[at] : NULL;
        if (entry && (entry->kind != prompt->kind || strcmp(entry->text, prompt->text) == 0)) continue;
        set_text(prompt, entry ? entry->text : prompt->draft);
        prompt->recalled = at;
        return;
    }
}

static void accept(wt_browser *browser)
{
    wt_prompt *prompt = &browser->prompt;
    const wt_prompt_kind *kind = prompt->kind;
    prompt->kind = NULL; /* so that keys typed ahead don't interrupt its work */
    prompt->untried = false;
    prompt->refused = !kind->accept(browser, prompt->text, &prompt->error);
    if (prompt->refused)
        prompt->kind = kind;
    else
        wt_prompt_remember(prompt, kind, prompt->text);
}

static void edit(wt_prompt *prompt, wt_ui_action action, int key)
{
    size_t cursor = prompt->cursor;
    if (action == WT_DO_LEFT) prompt->cursor = character_before(prompt);
    if (action == WT_DO_RIGHT) prompt->cursor = character_after(prompt);
    if (action == WT_DO_FIRST) prompt->cursor = 0;
    if (action == WT_DO_LAST) prompt->cursor = strlen(prompt->text);
    if (action == WT_DO_ERASE) replace(prompt, character_before(prompt), cursor, "");
    if (action == WT_DO_DELETE) replace(prompt, cursor, character_after(prompt), "");
    if (action == WT_DO_ERASE_WORD) replace(prompt, word_start(prompt, character_before(prompt)), cursor, "");
    if (action == WT_DO_ERASE_LINE) replace(prompt, 0, cursor, "");
    if (action == WT_DO_UP || action == WT_DO_DOWN) recall(prompt, action == WT_DO_UP ? -1 : 1);
    if (action == WT_DO_NOTHING && key >= ' ' && key <= UINT8_MAX)
        replace(prompt, cursor, cursor, (char[]){(char)key, '\0'});
}

void wt_prompt_key(wt_browser *browser, int key)
{
    wt_prompt *prompt = &browser->prompt;
    wt_ui_action action = wt_key_action(WT_PROMPT, key);
    prompt->refused = false;
    if (action == WT_DO_OPEN) {
        accept(browser);
    } else if (action == WT_DO_COMPLETE) {
        complete(browser);
    } else if (action == WT_DO_CANCEL) {
        const wt_prompt_kind *kind = prompt->kind;
        prompt->kind = NULL;
        prompt->untried = false;
        if (kind->undo) kind->undo(browser);
    } else {
        edit(prompt, action, key);
    }
}

void wt_prompt_try(wt_browser *browser)
{
    wt_prompt *prompt = &browser->prompt;
    if (!prompt->untried) return;
    prompt->untried = false;
    prompt->kind->accept(browser, prompt->text, &prompt->error);
}

/* The bytes under the marks of a message with a caret, if it quotes the text whole. */
static wt_span marked_bytes(const wt_prompt *prompt)
{
    const char *quote = strchr(prompt->error.message, '\n'), *marks = strrchr(prompt->error.message, '\n');
    size_t length = strlen(prompt->text);
    if (quote == marks || strncmp(quote + 1 + CARET_INDENT, prompt->text, length) != 0)
        return (wt_span){0, 0};
    marks += 1 + CARET_INDENT;
    return (wt_span){strspn(marks, " "), strlen(marks)};
}

static void draw_completions(wt_pen *pen, const completions *found)
{
    for (size_t i = 0; i < found->count; i++) {
        wt_draw(pen, WT_KEY, " %.*s", (int)found->typed, found->words[i]);
        wt_draw(pen, WT_PLAIN, "%s ", found->words[i] + found->typed);
    }
}

static void draw_error(wt_area area, const char *sentence, int caret_column)
{
    wt_pen pen = wt_pen_for_prose(area);
    if (caret_column > 0 && caret_column + (int)strlen(sentence) + 1 <= pen.area.width) {
        pen.x = caret_column - 1;
        wt_draw(&pen, WT_BAD, "^ ");
    }
    wt_draw(&pen, WT_BAD, "%s", sentence);
}

/* Returns the cursor's column; `caret_column` gets that of the marks' start. */
static int draw_text(wt_pen *line, const wt_prompt *prompt, wt_span marks, int *caret_column)
{
    size_t room = (size_t)WT_MAX(line->area.width - line->x - 2, 1), length = strlen(prompt->text);
    size_t at = prompt->cursor - WT_MIN(prompt->cursor, room);
    int cursor_column = line->x;
    while (is_within_character(prompt, at))
        at++;
    for (size_t end; at <= length; at = end) {
        for (end = at + 1; at < length && is_within_character(prompt, end);)
            end++;
        if (at == prompt->cursor) cursor_column = line->x;
        if (at == marks.start && marks.end) *caret_column = line->x;
        wt_draw(line, at >= marks.start && at < marks.end ? WT_MISTAKE : WT_STRONG, "%.*s", (int)(end - at),
                prompt->text + at);
    }
    return cursor_column;
}

void wt_prompt_draw(const wt_browser *browser, wt_area area, const char *summary)
{
    const wt_prompt *prompt = &browser->prompt;
    completions found;
    find_completions(browser, &found);
    bool completes = !prompt->refused && found.count > 0 && (found.count > 1 || found.words[0][found.typed]);
    bool is_wrong = *prompt->error.message && !completes;
    wt_error sentence = prompt->error;
    sentence.message[strcspn(sentence.message, "\n")] = '\0';
    wt_pen below = wt_pen_on(wt_cut_bottom(&area, is_wrong ? wt_rows_of_prose(area, sentence.message) : 1),
                             WT_ON_NOTHING);
    wt_pen line = wt_pen_on(wt_cut_bottom(&area, 1), WT_ON_BAR);
    wt_draw(&line, WT_KEY, " %s: ", prompt->kind->label);
    int caret_column = 0;
    int cursor_column =
        draw_text(&line, prompt, is_wrong ? marked_bytes(prompt) : (wt_span){0, 0}, &caret_column);
    if (prompt->kind->undo && !prompt->untried && !*prompt->error.message)
        wt_draw_right(&line, WT_DOUBTFUL, summary);
    if (completes)
        draw_completions(&below, &found);
    else if (is_wrong)
        draw_error(below.area, sentence.message, caret_column);
    else
        wt_draw(&below, WT_FAINT, " %s", prompt->kind->hint);
    move(line.area.y, cursor_column);
}

void wt_prompt_free(wt_prompt *prompt)
{
    for (size_t i = 0; i < prompt->history.count; i++)
        free(prompt->history.items[i].text);
    free(prompt->history.items);
}
