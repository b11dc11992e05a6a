/* Traces from a real GPU, cut down at random in every way that filters and triggers can: they must raise no
 * alarm that the whole trace does not, and say what they lack. Other traces can be named as arguments. */
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/analysis.h"
#include "analyzer/diff/diff.h"
#include "analyzer/predicate/search.h"
#include "tests/collector/sieve/cut.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

enum { ROUNDS = 6, MOST_RECORDS = 40000, LEAST_CUTS = 100 };

static char **paths;
static size_t path_count;

typedef struct {
    uint64_t seed;
    unsigned match_percent, stop_percent;
} dice;

static bool judge_by_dice(const void *context, const char *path, uint8_t *verdicts, size_t count,
                          wt_error *error)
{
    (void)path, (void)error;
    dice *chance = (dice *)context;
    for (size_t i = 0; i < count; i++) {
        if (next_random(&chance->seed) % 100 < chance->match_percent) verdicts[i] |= WT_VERDICT_WHEN;
        if (next_random(&chance->seed) % 100 < chance->stop_percent) verdicts[i] |= WT_VERDICT_STOP;
    }
    return true;
}

static cut random_cut(const wt_trace *whole, uint64_t *seed, dice *chance)
{
    uint64_t ways = next_random(seed), launches = whole->launch_count;
    assert_true(launches > 0);
    cut how = {.seed = next_random(seed), .triggers.options = "--chance"};
    *chance = (dice){.seed = next_random(seed), .match_percent = 50};
    if (launches > 1 && ways & 1) how.unrecorded_percent = 40;
    if (launches > 1 && ways & 2) how.triggers.last = 1 + next_random(seed) % (launches - 1);
    if (launches > 1 && ways & 4) how.triggers.keeps_only_matches = true;
    if (launches > 1 && ways & 8) chance->stop_percent = (unsigned)(100 / launches + 1);
    if (launches == 1 || !(ways & 15) || (ways & 48) == 0) {
        uint64_t blocks = whole->launches[next_random(seed) % launches].block_count;
        how.first_block = next_random(seed) % blocks / (ways & 64 ? 1 : 4);
        how.end_block = how.first_block + 1 + next_random(seed) % (blocks - how.first_block);
    }
    how.triggers.before = ways >> 8 & 1;
    how.triggers.judge = judge_by_dice;
    how.triggers.judge_context = chance;
    return how;
}

/* The kinds of its errors and warnings. */
static wt_kinds alarms_of(const wt_trace *trace, wt_findings *findings)
{
    wt_error error;
    if (!wt_analyze(trace, &(wt_analysis_options){.threads = 1, .explain = true}, findings, &error))
        fail_msg("%s", error.message);
    wt_kinds kinds = 0;
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i]->severity != WT_NOTE) kinds |= WT_KIND_BIT(findings->list.items[i]->kind);
    return kinds;
}

static bool says(const wt_findings *findings, const char *part)
{
    for (size_t i = 0; i < findings->not_checked.count; i++)
        if (strstr(findings->not_checked.items[i], part)) return true;
    return false;
}

static void assert_says_what_it_lacks(const wt_trace *part, const wt_findings *findings)
{
    assert_true(part->complete);
    assert_int_equal(says(findings, "--chance"), part->has_omissions);
    for (const wt_launch *launch = part->launches; launch < part->launches + part->launch_count; launch++) {
        if (!launch->recorded) assert_true(says(findings, "ran without being recorded"));
        if (wt_launch_is_part(launch)) assert_true(says(findings, "where --block recorded"));
    }
}

static bool refuse_threads(void *context, const wt_launch *launch, wt_threads *threads, wt_error *error)
{
    (void)context, (void)threads;
    return wt_fail(error, "threads of launch %" PRIu64 " seem not to have exited", launch->number);
}

static void assert_agrees(const wt_trace *whole, const wt_trace *part)
{
    wt_error error;
    wt_predicate *predicate = wt_predicate_parse("!exited", &error);
    wt_search search = {.trace = part, .scan.threads = 1, .predicate = predicate};
    if (!wt_search_threads(&search, refuse_threads, NULL, &error))
        fail_msg("%s: %s", whole->path, error.message);
    wt_predicate_free(predicate);

    wt_diff diff;
    bool ok = wt_diff_find(&(wt_diff_request){.trace = {whole, part}}, &diff, &error);
    if (ok ? wt_diff_differs(&diff) : !strstr(error.message, "nothing to compare") && part->launch_count)
        fail_msg("%s: %s", whole->path, ok ? "a part differs from the whole" : error.message);
    wt_diff_free(&diff);
}

static void try_cut(const wt_trace *whole, wt_kinds expected, uint64_t *seed)
{
    dice chance;
    uint64_t first_seed = *seed;
    cut how = random_cut(whole, seed, &chance);
    wt_trace *part = cut_trace(whole, &how);
    wt_findings findings = {0};
    alarms_of(part, &findings);
    for (size_t i = 0; i < findings.list.count; i++) {
        const wt_finding *finding = findings.list.items[i];
        if (finding->severity != WT_NOTE && !(expected & WT_KIND_BIT(finding->kind)))
            fail_msg("%s, seed %" PRIu64 ": %s: %s", whole->path, first_seed,
                     wt_finding_kind_name(finding->kind), finding->message);
    }
    for (size_t i = 0; i < part->launch_count; i++)
        assert_int_equal(part->launches[i].event->time_ns,
                         whole->launches[part->launches[i].number].event->time_ns);
    assert_says_what_it_lacks(part, &findings);
    if (!expected) assert_agrees(whole, part);
    wt_findings_free(&findings);
    wt_trace_close(part);
}

static bool is_suitable(const wt_trace *trace, uint64_t most_records)
{
    uint64_t records = 0;
    for (size_t i = 0; i < trace->contents->chunk_count; i++)
        records += trace->contents->chunks[i].records;
    return trace->complete && wt_trace_has_all_threads(trace) && trace->launch_count &&
           records <= most_records;
}

TEST(a_part_of_a_trace_raises_no_new_alarm)
{
    glob_t shipped;
    assert_int_equal(glob(WT_SOURCE_DIR "/examples/traces/*.wtrace", 0, NULL, &shipped), 0);
    size_t cuts = 0;
    for (size_t i = 0; i < (path_count ? path_count : shipped.gl_pathc); i++) {
        const char *path = path_count ? paths[i] : shipped.gl_pathv[i];
        wt_trace *whole = wt_trace_open(path, NULL);
        assert_non_null(whole);
        if (is_suitable(whole, path_count ? 20 * MOST_RECORDS : MOST_RECORDS)) {
            wt_findings findings = {0};
            wt_kinds expected = alarms_of(whole, &findings);
            wt_findings_free(&findings);
            uint64_t seed = wt_hash_text(0, basename(path));
            for (unsigned round = 0; round < ROUNDS; round++, cuts++)
                try_cut(whole, expected, &seed);
        }
        wt_trace_close(whole);
    }
    assert_true(path_count || cuts >= LEAST_CUTS);
    globfree(&shipped);
}

/* What is quiet about everything would pass the test above. */
TEST(a_fault_in_what_is_kept_is_still_found)
{
    static const struct {
        const char *name;
        wt_finding_kind kind;
        cut how;
    } cases[] = {
        {"missing_tail_guard", WT_FINDING_OOB_GLOBAL, {.triggers.last = 1}},
        {"scratch_freed_before_launch", WT_FINDING_USE_AFTER_FREE, {.triggers.last = 1}},
        {"consumer_on_default_stream", WT_FINDING_RACE_STREAM, {.triggers.last = 2}},
        {"reduce_missing_barrier", WT_FINDING_RACE_SHARED, {.first_block = 1, .end_block = 2}},
        {"block_barrier_as_grid_barrier", WT_FINDING_RACE_GLOBAL, {.first_block = 0, .end_block = 3}},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        wt_trace *whole =
            wt_trace_open(format_text(WT_SOURCE_DIR "/examples/traces/%s.wtrace", cases[i].name), NULL);
        assert_non_null(whole);
        wt_trace *part = cut_trace(whole, &cases[i].how);
        wt_findings findings = {0};
        if (!(alarms_of(part, &findings) & WT_KIND_BIT(cases[i].kind)))
            fail_msg("%s is quiet", cases[i].name);
        wt_findings_free(&findings);
        wt_trace_close(part);
        wt_trace_close(whole);
    }
}

int main(int argc, char **argv)
{
    paths = argv + 1;
    path_count = (size_t)argc - 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_of_a_trace_raises_no_new_alarm),
        cmocka_unit_test(a_fault_in_what_is_kept_is_still_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
