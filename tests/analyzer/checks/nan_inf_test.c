#include "tests/analyzer/analyzed.h"

static const uint32_t computed_nan = 0x7fffffff, chosen_nan = 0x7fc00000, infinity = 0x7f800000;

typedef struct {
    trace_builder *t;
    uint64_t buffer;
    uint32_t kernel;
    wt_site load, store;
} program;

static program begin(void)
{
    trace_builder *t = trace_begin();
    return (program){.t = t, .buffer = trace_allocate(t, 128)};
}

/* Launches a new kernel of one warp, whose store is on that line. */
static void launch(program *p, const char *name, uint32_t line, uint32_t argument)
{
    p->kernel = trace_function(p->t, name, PARAMETERS(8, 4));
    p->load = trace_site(p->t, p->kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = line - 1,
                         .type = WT_TYPE_F32);
    p->store =
        trace_site(p->t, p->kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = line, .type = WT_TYPE_F32);
    trace_launch(p->t, p->kernel, ARGUMENTS(p->buffer, argument));
}

/* Those lanes have the value, and the others 0. */
static void access(const program *p, wt_site site, uint32_t mask, uint32_t bits)
{
    uint32_t values[WT_WARP_LANES];
    for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
        values[lane] = mask >> lane & 1 ? bits : 0;
    trace_event(p->t, site, .address = site.space == WT_GLOBAL ? p->buffer : TRACE_SHARED_START,
                .values = values);
}

static const wt_finding *finding_of(const program *p)
{
    return only_finding(analyze(p->t, KIND(NAN_INF)), WT_FINDING_NAN_INF);
}

TEST(the_birth_is_one_finding_with_what_led_to_it_and_where_it_spread)
{
    program p = begin();
    launch(&p, "exponentiate", 10, 0);
    access(&p, p.store, 0x30, infinity);
    launch(&p, "normalise", 20, 0);
    access(&p, p.load, 0x30, infinity);
    access(&p, p.store, 0x30, computed_nan);
    launch(&p, "reduce", 30, 0);
    access(&p, p.load, 0x30, computed_nan);
    access(&p, p.store, 0x1, computed_nan); /* by a shuffle */
    launch(&p, "normalise", 20, 0);         /* born again, which is not spreading */
    access(&p, p.store, 0x30, computed_nan);
    const wt_finding *finding = finding_of(&p);
    assert_int_equal(finding->severity, WT_ERROR);
    assert_int_equal(finding->place.line, 20);
    assert_string_equal(finding->message, "2 of 32 threads store a NaN without having loaded one");
    assert_contains(detail(finding, "before"), "the first was stored at kernel.cu:10 in launch 0");
    assert_string_equal(detail(finding, "spreads"), "through launch 2 (reduce)");
}

TEST(integers_markers_and_given_values_are_quiet)
{
    program p = begin();
    launch(&p, "reset(int*, int)", 10, 0);
    access(&p, trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .address_arguments = 1), 1,
           computed_nan);
    access(&p, p.store, 1, chosen_nan);
    launch(&p, "fill(float*, float)", 20, computed_nan);
    access(&p, p.store, 1, computed_nan);
    launch(&p, "pack(float*, int)", 25, 0);
    trace_site(p.t, p.kernel, .sass = "SEL R9, R10, 0x7fffffff, !P1");
    access(&p, trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .address_arguments = 1), 1,
           computed_nan);
    launch(&p, "mask(float*, int)", 30, 0);
    trace_site(p.t, p.kernel, .sass = "FSEL R5, R4, +INF , P0");
    access(&p, p.store, 1, infinity);
    access(&p,
           trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .address_arguments = 1,
                      .instruction_flags = WT_STORES_CONSTANT),
           1, computed_nan);
    assert_quiet(analyze(p.t, KIND(NAN_INF)));
}

TEST(the_signature_gives_the_type_where_the_code_does_not)
{
    program p = begin();
    launch(&p, "divide(float*, int)", 10, 0);
    access(&p, trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .address_arguments = 1), 0x7,
           computed_nan);
    assert_int_equal(thread_count(finding_of(&p)), 3);
}

TEST(a_negated_nan_counts_unless_it_could_be_minus_one)
{
    program p = begin();
    launch(&p, "entropy(float*, int)", 10, 0);
    access(&p, p.store, 0x3, UINT32_MAX);
    access(&p, trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_GLOBAL, .address_arguments = 1), 0x4,
           UINT32_MAX);
    assert_int_equal(thread_count(finding_of(&p)), 2);
}

TEST(a_nan_in_shared_memory_counts_only_if_one_reaches_global_memory)
{
    enum { STAYS, STORED, ADDED, VARIANTS };
    for (int escapes = STAYS; escapes < VARIANTS; escapes++) {
        program p = begin();
        launch(&p, "tiled", 10, 0);
        access(
            &p,
            trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_SHARED, .line = 5, .type = WT_TYPE_F32),
            1, computed_nan);
        access(&p, trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_SHARED, .line = 6), 2,
               computed_nan);
        if (escapes == STORED) access(&p, p.store, 2, computed_nan);
        trace_event(p.t,
                    trace_site(p.t, p.kernel, .kind = WT_ATOMIC, .space = WT_GLOBAL, .type = WT_TYPE_F32),
                    .address = p.buffer, .mask = escapes == ADDED ? 2 : 4);
        const wt_findings *findings = analyze(p.t, KIND(NAN_INF));
        assert_finding_count(findings, escapes != STAYS);
        if (escapes) assert_int_equal(findings->list.items[0]->place.line, 5);
    }
}

TEST(a_lone_infinity_and_a_nan_in_the_input_are_notes)
{
    program p = begin();
    launch(&p, "exponentiate", 10, 0);
    access(&p, p.store, 1, infinity);
    const wt_finding *finding = finding_of(&p);
    assert_int_equal(finding->severity, WT_NOTE);
    assert_contains(finding->message, "stores an infinity");

    p = begin();
    launch(&p, "scale", 10, 0);
    access(&p, p.load, 1, chosen_nan);
    access(&p, p.store, 1, computed_nan);
    finding = finding_of(&p);
    assert_int_equal(finding->severity, WT_NOTE);
    assert_contains(finding->message, "after loading one");
}

TEST(without_values_it_says_so)
{
    assert_true(
        says_not_checked(analyze(trace_begin(.values = WT_VALUES_NONE), KIND(NAN_INF)), "--values none"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_birth_is_one_finding_with_what_led_to_it_and_where_it_spread),
        cmocka_unit_test(integers_markers_and_given_values_are_quiet),
        cmocka_unit_test(the_signature_gives_the_type_where_the_code_does_not),
        cmocka_unit_test(a_negated_nan_counts_unless_it_could_be_minus_one),
        cmocka_unit_test(a_nan_in_shared_memory_counts_only_if_one_reaches_global_memory),
        cmocka_unit_test(a_lone_infinity_and_a_nan_in_the_input_are_notes),
        cmocka_unit_test(without_values_it_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
