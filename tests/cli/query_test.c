#include <jansson.h>

#include "tests/cli/sample_trace.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

static const char *trace;

static int set_up(void **state)
{
    (void)state;
    trace = SAMPLE_TRACE(.values = WT_VALUES_ALL);
    return 0;
}

static const char *output_of(run_result result)
{
    assert_status(result, 0);
    return result.out;
}

#define QUERY(...) output_of(run_warptrace("query", trace, __VA_ARGS__))

static void assert_refused(run_result result, const char *reason)
{
    assert_status(result, 2);
    assert_string_equal(result.out, "");
    assert_contains(result.err, reason);
}

static size_t line_count(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

TEST(counts_a_thread_once_in_each_launch)
{
    assert_string_equal(QUERY("store && oob", "--count"), "160\n");
    assert_string_equal(QUERY("global", "--count", "--launch", "0-1"), "1281\n");
    assert_string_equal(QUERY("true", "--count", "--kernel", "tile"), "768\n");
    assert_string_equal(QUERY("finding(1) && gid >= arg2", "--count", "--launch", "2"), "80\n");
    assert_string_equal(QUERY("shared", "--count"), "0\n");
}

TEST(lists_threads_by_launch)
{
    assert_string_equal(QUERY("store && oob"), "launch 0, scale_rows<<<10, 128>>>: 80 of 1,280 threads\n"
                                               "  block 9, threads 48-127\n"
                                               "launch 2, scale_rows<<<10, 128>>>: 80 of 1,280 threads\n"
                                               "  block 9, threads 48-127\n"
                                               "160 threads in 2 launches\n");
    assert_string_equal(QUERY("shared"), "no thread matches\n");
    assert_string_equal(QUERY("tid == bid", "--launch", "0", "--limit", "2"),
                        "launch 0, scale_rows<<<10, 128>>>: 10 of 1,280 threads\n"
                        "  block 0, thread 0\n"
                        "  block 1, thread 1\n"
                        "... and 8 more lines; --limit 0 shows all\n");
}

TEST(ranges_read_as_a_person_would_say_them)
{
    static const char *const cases[][3] = {
        {"0", "bid >= 3 && lane < 16", "blocks 3-9, lanes 0-15"},
        {"0", "true", "all blocks, all threads"},
        {"0", "bid % 3 == 0 && warp > 0 && lane == 0", "blocks 0-9 step 3, warps 1-3, lane 0"},
        {"0", "(bid < 2 || bid == 7) && warp % 2", "blocks 0-1,7, warps 1,3"},
        {"0", "tid % 5 == 1", "all blocks, threads 1-126 step 5"},
        {"0", "bid == 0 && tid * tid % 41 < 6", "block 0, threads 0-2,13,17,24,28,39-43,54,58 and 16 more"},
        {"1", "blockIdx.y == 2 && threadIdx.y == 7", "blocks (0-3, 2), threads (0-7, 7)"},
        {"1", "bid > 2 && bid < 6 && tid < 11", "bids 3-5, tids 0-10"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++)
        assert_string_equal(strchr(QUERY(cases[i][1], "--launch", cases[i][0]), '\n'),
                            format_text("\n  %s\n", cases[i][2]));
}

TEST(programs_get_runs_of_gids)
{
    assert_string_equal(QUERY("gid >= 100 && gid < 300 || gid == 302", "--launch", "1", "--format", "csv"),
                        "launch,kernel,threads,first_gid,last_gid,first_bid,first_tid,last_bid,last_tid\n"
                        "1,ns::tile(float*),200,100,299,1,36,4,43\n"
                        "1,ns::tile(float*),1,302,302,4,46,4,46\n");
    json_t *answer = json_loads(QUERY("lane == 0", "--format", "json", "--limit", "3"), 0, NULL);
    assert_non_null(answer);
    assert_int_equal(json_array_size(json_object_get(answer, "rows")), 3);
    assert_int_equal(json_integer_value(json_object_get(answer, "row_count")), 104);
    assert_int_equal(json_integer_value(json_object_get(answer, "thread_count")), 104);
    assert_true(json_is_true(json_object_get(answer, "complete")));
    json_decref(answer);
}

TEST(lists_events)
{
    assert_string_equal(
        QUERY("store && offset >= 4796", "--events", "--limit", "2"),
        "launch  thread              place         event                   addr  size  offset   value\n"
        "     0  block 9, thread 47  kernel.cu:31  store global      0x100012bc     4    4796  1196.5\n"
        "     0  block 9, thread 48  kernel.cu:31  store global oob  0x100012c0     4    4800  1197.5\n"
        "... and 160 more lines; --limit 0 shows all\n"
        "162 events of 162 threads in 2 launches\n");
    assert_string_equal(
        QUERY("store && gid == 1", "--events", "--launch", "2", "--format", "csv"),
        "launch,kernel,bid,tid,gid,event,space,addr,size,buffer,offset,oob,value,file,line,pc,opcode,epoch,"
        "repeat\n"
        "2,\"scale_rows(float const*, float*, int)\",0,1,1,store,global,268435460,4,268435456,4,0,-1.5,"
        "/src/kernel.cu,31,32,STG.E,0,1\n");
    const char *timeline = QUERY("gid == 0", "--events", "--launch", "1");
    assert_contains(timeline, "atomic global x500");
    assert_true(strstr(timeline, "barrier") < strstr(timeline, "atomic"));
    assert_contains(timeline, "501 events of 1 thread in 1 launch");
}

TEST(events_come_in_one_order_however_the_trace_is_laid_out)
{
    const char *all = QUERY("true", "--events", "--format", "jsonl");
    assert_int_equal(line_count(all), 4 * SAMPLE_THREADS + 768 + 1);
    const char *plain = sample_trace((trace_spec){.values = WT_VALUES_ALL});
    assert_string_equal(all,
                        output_of(run_warptrace("query", plain, "true", "--events", "--format", "jsonl")));
    const char *some = QUERY("true", "--events", "--format", "jsonl", "--limit", "700");
    assert_int_equal(line_count(some), 700);
    assert_memory_equal(all, some, strlen(some));
}

TEST(many_launches_keep_their_order)
{
    enum { LAUNCHES = 2500 };
    trace_builder *t = trace_begin();
    uint32_t f = trace_function(t, "k()");
    wt_site barrier = trace_site(t, f, .kind = WT_BARRIER);
    const char *path, *expected = "launch,threads\n";
    for (int launch = 0; launch < LAUNCHES; launch++) {
        trace_launch(t, f);
        if (launch % 300 == 0) trace_block_event(t, barrier, 0);
        if (launch % 300 == 0) expected = format_text("%s%d,32\n", expected, launch);
    }
    path = trace_end(t);
    /* This takes two passes in odd launches, and one in the others. */
    const char *predicate = "launch % 2 && any(pc < max(pc)) || any(barrier)";
    assert_string_equal(
        output_of(run_warptrace("query", path, predicate, "--group-by", "launch", "--format", "csv")),
        expected);
}

TEST(groups_count_threads_and_events)
{
    assert_string_equal(QUERY("true", "--group-by", "launch, event", "--launch", "0-1"),
                        "launch  event    threads  events\n"
                        "     0  load        1280    1280\n"
                        "     0  store       1280    1280\n"
                        "     1  atomic         1     500\n"
                        "     1  barrier      768     768\n"
                        "3,828 events of 2,048 threads in 2 launches\n");
    assert_string_equal(QUERY("global", "--group-by", "launch", "--format", "csv"),
                        "launch,threads,events\n0,1280,2560\n1,1,500\n2,1280,2560\n");
    assert_string_equal(QUERY("true", "--group-by", "count(true)", "--sort", "count", "--format", "csv"),
                        "count(true),threads\n2,2560\n1,767\n501,1\n");
    assert_string_equal(
        QUERY("gid < 2 && launch < 2", "--group-by", "1 / min(f32 + 1.5, load)", "--format", "jsonl"),
        "{\"1 / min(f32 + 1.5, load)\": null, \"threads\": 2}\n"
        "{\"1 / min(f32 + 1.5, load)\": -1, \"threads\": 1}\n"
        "{\"1 / min(f32 + 1.5, load)\": \"inf\", \"threads\": 1}\n");
}

TEST(a_traces_text_stays_text)
{
    trace_builder *t = trace_begin();
    trace_launch(t, trace_function(t, "=cmd\x1b[2J\xff\"x\""));
    const char *path = trace_end(t);
    assert_contains(output_of(run_warptrace("query", path, "true", "--format", "csv")),
                    "\n0,\"'=cmd\\x1b[2J\\xff\"\"x\"\"\",32,");
    assert_null(strchr(output_of(run_warptrace("query", path, "true")), '\x1b'));
    assert_null(strchr(output_of(run_warptrace("query", path, "true", "--group-by", "kernel")), '\x1b'));
    json_t *answer = json_loads(output_of(run_warptrace("query", path, "true", "--format", "json")), 0, NULL);
    assert_non_null(answer);
    json_decref(answer);
}

TEST(refuses_what_the_trace_cannot_answer)
{
    const char *suspect = SAMPLE_TRACE(), *none = SAMPLE_TRACE(.values = WT_VALUES_NONE);
    assert_refused(run_warptrace("query", suspect, "store && f32 < 0", "--format", "json"),
                   "`--values all`\n  store && f32 < 0\n           ^~~");
    assert_refused(run_warptrace("query", suspect, "store", "--group-by", "i32"), "--values all");
    assert_refused(run_warptrace("query", none, "nan", "--count"), "--values all");
    assert_string_equal(output_of(run_warptrace("query", suspect, "nan || inf", "--count")), "0\n");
    assert_refused(run_warptrace("query", trace, "finding(9)"), "there is no finding 9");
    assert_refused(run_warptrace("query", trace, "gid < arg3"), "scale_rows takes 3");
    assert_refused(run_warptrace("query", trace, "arg2.u32[1]"), "past the argument's end");
    assert_refused(run_warptrace("query", trace, "true", "--kernel", "nothing"), "nothing");

    trace_builder *t = trace_begin();
    trace_launch(t, trace_function(t, "k()"), .flags = WT_LAUNCH_UNRECORDED, .bare = true);
    assert_refused(run_warptrace("query", trace_end(t), "true", "--count"), "no warp events");
}

TEST(says_what_may_be_missing)
{
    run_result result =
        run_warptrace("query", SAMPLE_TRACE(.cut_off = true), "!exited", "--count", "--launch", "1");
    assert_string_equal(output_of(result), "768\n");
    assert_contains(result.err, "the trace is incomplete");
    assert_contains(result.err, "1 launch did not finish");
}

TEST(a_finding_without_threads_says_so)
{
    const char *slow = WT_SOURCE_DIR "/examples/traces/unpadded_tile.wtrace";
    assert_contains(run_warptrace("query", slow, "finding(1)").err,
                    "finding 1 (bank-conflict) is not about particular threads");
    assert_string_equal(run_warptrace("query", trace, "finding(1)").err, "");
}

TEST(bad_usage)
{
    assert_refused(run_warptrace("query", trace), "the predicate is missing");
    assert_refused(run_warptrace("query", "store", trace), "the trace comes before the predicate");
    assert_refused(run_warptrace("query", trace, "gid", "==", "3"), "in quotes");
    assert_refused(run_warptrace("query", trace, "true", "--count", "--events"), "only one of");
    assert_refused(run_warptrace("query", trace, "true", "--group-by", "lnae"), "did you mean `lane`?");
    assert_refused(run_warptrace("query", "missing.wtrace", "true"), "missing.wtrace");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_a_thread_once_in_each_launch),
        cmocka_unit_test(lists_threads_by_launch),
        cmocka_unit_test(ranges_read_as_a_person_would_say_them),
        cmocka_unit_test(programs_get_runs_of_gids),
        cmocka_unit_test(lists_events),
        cmocka_unit_test(events_come_in_one_order_however_the_trace_is_laid_out),
        cmocka_unit_test(many_launches_keep_their_order),
        cmocka_unit_test(groups_count_threads_and_events),
        cmocka_unit_test(a_traces_text_stays_text),
        cmocka_unit_test(refuses_what_the_trace_cannot_answer),
        cmocka_unit_test(says_what_may_be_missing),
        cmocka_unit_test(a_finding_without_threads_says_so),
        cmocka_unit_test(bad_usage),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
