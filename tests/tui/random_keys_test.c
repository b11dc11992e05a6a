/* Seeded keys, clicks and resizes. The sanitizers' build makes the most of it. Arguments name other traces to
 * try, at greater length. */
#include "base/array.h"
#include "tests/tui/screen.h"

enum { STROKES_IN_A_ROUND = 60, MOST_KEYS_IN_A_STROKE = 5, ROUNDS = 5, LONGER_ROUNDS = 12 };

/* Two question marks leave the help open whatever was before, so the q after them never quits. */
static const char *const strokes[][MOST_KEYS_IN_A_STROKE] = {
    {"1"},
    {"2"},
    {"3"},
    {"3"},
    {"4"},
    {"4"},
    {"5"},
    {"6"},
    {"6"},
    {"7"},
    {"8"},
    {"Tab"},
    {"BTab"},
    {"?", "?", "q"},
    {"Enter"},
    {"Enter"},
    {"Enter"},
    {"Enter"},
    {"Up"},
    {"Down"},
    {"Down"},
    {"Left"},
    {"Right"},
    {"Right"},
    {"PPage"},
    {"NPage"},
    {"C-u"},
    {"C-d"},
    {"g"},
    {"G"},
    {"n"},
    {"N"},
    {"+"},
    {"-"},
    {"BSpace"},
    {"m"},
    {"o"},
    {"t"},
    {"a"},
    {"w"},
    {"w"},
    {"b"},
    {"."},
    {"."},
    {","},
    {"x", "["},
    {"]"},
    {"<"},
    {">"},
    {"J"},
    {"K"},
    {"e"},
    {"c"},
    {"C-l"},
    {"Escape"},
    {"Escape"},
    {"f", "C-u", "oob || nan", "Enter"},
    {"f", "C-u", "lane % 3 == 1 && store", "Enter"},
    {"f", "C-u", "finding(1)", "Enter"},
    {"f", "C-u", "shared", "Enter"},
    {"f", "Up", "Up", "Enter"},
    {"f", "é(l", "Tab", "C-w", "Escape"},
    {"f", "Home", "DC", "Enter", "Escape"},
    {"r", "1", "Enter", "Escape"},
    {"r", "16777216", "Enter", "Escape"},
    {"r", "37", "Enter", "Escape"},
    {"/", "ld", "Enter", "Escape"},
    {"/", "arg0-64", "Enter", "Escape"},
    {"/", "0xffffffffffffffff", "Enter", "Escape"},
    {"/", "shared+8", "Enter", "Escape"},
};

static void play_round(uint64_t *seed, unsigned round)
{
    const char *keys[STROKES_IN_A_ROUND * MOST_KEYS_IN_A_STROKE + 1];
    size_t count = 0;
    for (size_t i = 0; i < STROKES_IN_A_ROUND; i++) {
        const char *const *stroke = strokes[next_random(seed) % WT_COUNT(strokes)];
        for (size_t k = 0; k < MOST_KEYS_IN_A_STROKE && stroke[k]; k++)
            keys[count++] = stroke[k];
    }
    keys[count] = NULL;
    int columns = 60 + (int)(next_random(seed) % 140), rows = 16 + (int)(next_random(seed) % 50);
    press_keys(keys);
    if (round % 2) resize_screen(1 + (int)(next_random(seed) % 70), 1 + (int)(next_random(seed) % 20));
    resize_screen(columns, rows);
    for (int i = 0; i < 2; i++)
        click_at((int)(next_random(seed) % 90), (int)(next_random(seed) % (unsigned)(rows - 1)));
    const char *mark = format_text("round%u", round);
    press("Escape", "Escape", "f", "C-u", mark);
    see(mark);
    press("Escape");
}

static void play(const char *trace, uint64_t seed, unsigned rounds)
{
    static const char *const environments[] = {"", "NO_COLOR=1", "", "LC_ALL=C TERM=screen"};
    browse(trace, .environment = environments[seed % WT_COUNT(environments)]);
    see("Q quit");
    seed <<= 32;
    for (unsigned round = 0; round < rounds; round++)
        play_round(&seed, round);
    quit_browser();
}

static char **other_traces;

TEST(random_keys_clicks_and_resizes_do_no_harm)
{
    static const char *const traces[] = {
        EXAMPLE("stencil_halo_off_by_one"),
        EXAMPLE("reduce_missing_barrier"),
        EXAMPLE("skipped_split_never_signals"),
        EXAMPLE("wild_index_from_table"),
        EXAMPLE("cluster_exchange"),
        EXAMPLE("streams_with_events"),
    };
    for (size_t i = 0; !*other_traces && i < WT_COUNT(traces); i++)
        play(traces[i], i, ROUNDS);
    for (size_t i = 0; other_traces[i]; i++) {
        print_message("%s\n", other_traces[i]);
        play(other_traces[i], WT_COUNT(traces) + i, LONGER_ROUNDS);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    other_traces = argv + 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_keys_clicks_and_resizes_do_no_harm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
