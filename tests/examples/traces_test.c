/* Each shipped trace deserves what its program's header says. WARPTRACE_EXAMPLE_TRACES names another folder
 * of them, as scripts/record-examples writes it. */
#include <glob.h>
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/run.h"
#include "tests/support/test.h"

typedef struct {
    const char *name, *source;
} example;

static const char *trace_of(const example *program, const char *variant)
{
    const char *folder = getenv("WARPTRACE_EXAMPLE_TRACES");
    return format_text("%s/%s%s.wtrace", folder ? folder : WT_SOURCE_DIR "/examples/traces", program->name,
                       variant);
}

static const char *header(const example *program, const char *key)
{
    const char *value = strstr(program->source, format_text(" %s: ", key));
    assert_non_null(value);
    value += strlen(key) + strlen(" : ");
    return format_text("%.*s", (int)strcspn(value, "\n"), value);
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static bool is_fault_line(const example *program, const json_t *place)
{
    if (!strstr(text_at(place, "file"), program->name)) return false;
    const char *line = program->source;
    for (json_int_t i = 1; line && i < json_integer_value(json_object_get(place, "line")); i++)
        line = strchr(line + 1, '\n');
    return line && strstr(format_text("%.*s\n", (int)strcspn(line + 1, "\n"), line + 1), " FAULT\n");
}

static bool points_at_fault(const example *program, const json_t *finding)
{
    bool found = is_fault_line(program, finding);
    size_t i;
    json_t *related;
    json_array_foreach(json_object_get(finding, "related"), i, related) found |=
        is_fault_line(program, related);
    return found && strcmp(text_at(finding, "kind"), header(program, "kind")) == 0;
}

static json_t *report_on(const char *trace, int status)
{
    run_result result = run_warptrace("report", trace, "--format", "json");
    assert_status(result, status);
    json_t *report = json_loads(result.out, 0, NULL);
    assert_true(json_is_true(json_object_get(report, "complete")));
    return report;
}

static void assert_threads(const example *program, const json_t *findings)
{
    const char *union_of = "0", *threads = header(program, "threads"), *first = header(program, "first");
    json_int_t launch = json_integer_value(json_object_get(json_array_get(findings, 0), "launch"));
    bool has_first = strcmp(first, "-") == 0;
    size_t i;
    json_t *finding;
    json_array_foreach(findings, i, finding)
    {
        int id, at[6];
        if (!points_at_fault(program, finding) ||
            json_unpack(finding, "{si s{s[iii] s[iii]}}", "id", &id, "first_thread", "block", at, at + 1,
                        at + 2, "thread", at + 3, at + 4, at + 5))
            continue;
        union_of = format_text("%s || finding(%d)", union_of, id);
        has_first |=
            !strcmp(first, format_text("%d,%d,%d/%d,%d,%d", at[0], at[1], at[2], at[3], at[4], at[5]));
    }
    assert_true(has_first);
    if (strcmp(threads, "-") == 0) return;
    run_result count = run_warptrace("query", trace_of(program, ""), union_of, "--count", "--launch",
                                     format_text("%lld", launch));
    assert_string_equal(count.out, format_text("%s\n", threads));
}

static void judge(void **state)
{
    const example *program = *state;
    size_t i;
    json_t *finding, *report = report_on(trace_of(program, ".fixed"), 0);
    json_array_foreach(json_object_get(report, "findings"), i, finding)
        assert_string_equal(text_at(finding, "severity"), "note");
    json_decref(report);
    if (strcmp(header(program, "kind"), "none") == 0) return;

    report = report_on(trace_of(program, ""), 1);
    const json_t *findings = json_object_get(report, "findings"), *top = json_array_get(findings, 0);
    assert_true(points_at_fault(program, top));
    assert_string_equal(text_at(top, "severity"), "error");
    assert_threads(program, findings);
    json_decref(report);
}

/* A slow program earns its note alone, and nothing once it is fixed. */
static void judge_slow(void **state)
{
    const example *program = *state;
    json_t *fixed = report_on(trace_of(program, ".fixed"), 0), *slow = report_on(trace_of(program, ""), 0);
    assert_int_equal(json_array_size(json_object_get(fixed, "findings")), 0);
    const json_t *findings = json_object_get(slow, "findings");
    assert_int_equal(json_array_size(findings), 1);
    assert_true(points_at_fault(program, json_array_get(findings, 0)));
    assert_string_equal(text_at(json_array_get(findings, 0), "severity"), "note");
    json_decref(fixed);
    json_decref(slow);
}

int main(void)
{
    enum { MOST = 256 };
    static example programs[MOST];
    static struct CMUnitTest tests[MOST];
    glob_t sources;
    if (glob(WT_SOURCE_DIR "/examples/{{faults,synchronisation,correct,slow}/*.cu,frameworks/*.py}",
             GLOB_BRACE, NULL, &sources))
        return 1;
    size_t count = 0;
    for (size_t i = 0; i < sources.gl_pathc && count < MOST; i++) {
        const char *name = strrchr(sources.gl_pathv[i], '/') + 1;
        example *program = &programs[count];
        *program = (example){format_text("%.*s", (int)strcspn(name, "."), name),
                             read_whole_file(sources.gl_pathv[i], NULL)};
        /* The largest traces of correct programs are not shipped, and Python's need their frameworks. */
        bool is_optional = strstr(name, ".py") || strcmp(header(program, "kind"), "none") == 0;
        if (is_optional && access(trace_of(program, ".fixed"), F_OK) != 0) continue;
        tests[count++] = (struct CMUnitTest){
            .name = program->name,
            .test_func = strstr(sources.gl_pathv[i], "/examples/slow/") ? judge_slow : judge,
            .initial_state = program};
    }
    globfree(&sources);
    return _cmocka_run_group_tests("examples", tests, count, NULL, NULL);
}
