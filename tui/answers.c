/* The two questions that can be asked in any view, and are answered in a panel over it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/explain/explain.h"
#include "analyzer/query/explanation.h"
#include "tui/browser.h"

void wt_answer_close(wt_browser *browser)
{
    free(browser->panel.text);
    free(browser->panel.offered);
    browser->panel.text = browser->panel.offered = NULL;
}

static FILE *open_panel(wt_browser *browser, const char *title, size_t *length)
{
    browser->panel.title = title;
    return open_memstream(&browser->panel.text, length);
}

typedef struct {
    wt_explain_request request;
    wt_finding_explanation explanation;
} explaining;

static bool explain(void *context, wt_error *error)
{
    explaining *it = context;
    return wt_explain(&it->request, &it->explanation, error);
}

static void show_explanation(wt_browser *browser, const explaining *it)
{
    const wt_launch *launch = wt_trace_launch(browser->trace, it->request.launch);
    size_t length;
    FILE *out = open_panel(browser, "What these threads have in common", &length);
    if (!out) return;
    wt_print_explanation(out, browser->trace, launch, it->request.threads, &it->explanation);
    fclose(out);
    if (it->explanation.predicate) browser->panel.offered = strdup(it->explanation.predicate);
}

/* The chosen finding's threads where findings are shown, and the filter's elsewhere. */
static bool choose_threads(wt_browser *browser, wt_explain_request *request, wt_error *error)
{
    wt_view_id view = wt_shown_view(browser);
    const wt_finding *finding = view == WT_FINDINGS || view == WT_RACE ? browser->finding : NULL;
    if (finding) {
        const wt_occurrence *first = finding->occurrences.items;
        if (finding->occurrences.count == 0 || first->threads.count == 0)
            return wt_fail(error, "This finding is not about particular threads.");
        *request =
            (wt_explain_request){browser->trace, first->launch, &first->threads, .fault = &finding->place};
        return true;
    }
    if (!browser->filter.predicate) return wt_fail(error, "Choose some threads first: f sets a filter.");
    if (!wt_filter_prepare(browser, error)) return false;
    if (browser->filter.threads.count == 0)
        return wt_fail(error, "No thread of this launch matches the filter.");
    wt_search search = wt_filter_search(browser);
    finding = wt_search_sole_finding(&search);
    *request = (wt_explain_request){browser->trace, browser->focus.launch->number, &browser->filter.threads,
                                    .fault = finding ? &finding->place : NULL};
    return true;
}

void wt_answer_explain(wt_browser *browser)
{
    explaining it = {0};
    wt_error error;
    if (choose_threads(browser, &it.request, &error) && wt_work(browser, "Explaining", explain, &it, &error))
        show_explanation(browser, &it);
    else
        wt_tell(browser, WT_DOUBTFUL, "%s", error.message);
    wt_explanation_free(&it.explanation);
}

static void print_word(FILE *out, const char *before, const char *word)
{
    char *quoted = word ? wt_shell_quote(word) : NULL;
    if (quoted) fprintf(out, "%s%s", before, quoted);
    free(quoted);
}

void wt_print_command(const wt_browser *browser, FILE *out, const char *verb, const char *word)
{
    fprintf(out, "warptrace %s", verb);
    print_word(out, *browser->trace->path == '-' ? " ./" : " ", browser->trace->path);
    if (word && *word == '-') {
        char spaced[WT_PROMPT_BYTES + 1]; /* so that it is no option */
        snprintf(spaced, sizeof spaced, " %s", word);
        print_word(out, " ", spaced);
    } else {
        print_word(out, " ", word);
    }
}

void wt_print_check_options(const wt_browser *browser, FILE *out)
{
    print_word(out, " --checks ", browser->options->checks);
    print_word(out, " --rules ", browser->options->rules);
    fputc('\n', out);
}

void wt_print_query(const wt_browser *browser, FILE *out, const char *options)
{
    wt_print_command(browser, out, "query", browser->filter.predicate ? browser->filter.text : "true");
    fprintf(out, " --launch %" PRIu64 "%s", browser->focus.launch->number, options);
    wt_print_check_options(browser, out);
}

/* The length of the shell word at the start of the text. */
static size_t word_length(const char *text)
{
    size_t length = 0;
    for (bool is_quoted = false; text[length] && text[length] != '\n' && (is_quoted || text[length] != ' ');
         length++) {
        if (text[length] == '\\' && text[length + 1] == '\'')
            length++;
        else
            is_quoted ^= text[length] == '\'';
    }
    return length;
}

/* Long commands are continued with backslashes, so that they can be copied off the screen. */
static void print_folded(FILE *out, const char *commands, int width)
{
    enum { MARGIN_COLUMNS = 5 };
    for (int column = 0; *commands; commands += *commands != '\0') {
        int length = (int)word_length(commands);
        if (column && column + length + MARGIN_COLUMNS > width) column = fprintf(out, "\\\n  ") - 2;
        column += fprintf(out, "%.*s%c", length, commands, commands[length] == ' ' ? ' ' : '\n');
        commands += length;
        if (*commands != ' ') column = 0;
    }
}

void wt_answer_command(wt_browser *browser)
{
    wt_view_id view = wt_shown_view(browser);
    char *commands = NULL;
    size_t length;
    FILE *out = open_memstream(&commands, &length);
    if (!out) return;
    if (browser->is_ready && wt_tui_views[view]->command)
        wt_tui_views[view]->command(browser->states[view], out);
    else
        wt_print_command(browser, out, "info", NULL);
    if (fclose(out) == 0 && (out = open_panel(browser, "The same question as a command line", &length))) {
        print_folded(out, commands, wt_whole_screen().width);
        fclose(out);
    }
    free(commands);
}
