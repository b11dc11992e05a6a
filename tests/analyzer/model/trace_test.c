#include "analyzer/model/place.h"
#include "analyzer/model/selection.h"
#include "analyzer/model/signature.h"
#include "analyzer/model/words.h"
#include "tests/analyzer/model/opened.h"

#define SCALE                                                                                                \
    "void ns::(anonymous namespace)::scale<float, (4>2)>(float4 const* restrict, int, ns::Pair<int, int>, "  \
    "double)"

TEST(a_signature_types_the_arguments_and_shortens_the_name)
{
    trace_builder *t = trace_begin();
    trace_launch(t, trace_function(t, SCALE, PARAMETERS(8, 4, 8, 8)), .block = {40},
                 ARGUMENTS(0x1000, (uint32_t)-3));
    trace_launch(t, trace_function(t, "plain_c", PARAMETERS(8)), .flags = WT_LAUNCH_NO_ARGUMENTS);
    wt_trace *trace = open_built(t);
    const wt_signature *signature = trace->launches[0].signature;
    assert_string_equal(signature->templated_name, "ns::(anonymous namespace)::scale<float, (4>2)>");
    assert_string_equal(signature->short_name, "scale");
    const wt_argument_kind kinds[] = {WT_ARGUMENT_POINTER, WT_ARGUMENT_SIGNED, WT_ARGUMENT_BYTES,
                                      WT_ARGUMENT_FLOAT};
    for (size_t i = 0; i < WT_COUNT(kinds); i++)
        assert_int_equal(signature->arguments[i].kind, kinds[i]);
    assert_int_equal(signature->arguments[0].pointee, WT_TYPE_F32);
    assert_string_equal(signature->arguments[2].type, "ns::Pair<int, int>");
    uint64_t bits;
    assert_true(wt_launch_argument(&trace->launches[0], 1, &bits));
    assert_int_equal(bits, (uint64_t)-3);
    assert_int_equal(wt_launch_lanes(&trace->launches[0], 1), 0xff);
    assert_int_equal(trace->launches[1].signature->arguments[0].kind, WT_ARGUMENT_BYTES);
    assert_false(wt_launch_argument(&trace->launches[1], 0, &bits));
    wt_trace_close(trace);
}

TEST(any_name_can_be_taken_apart)
{
    static const char letters[] = "()<>,: *a[]";
    trace_builder *t = trace_begin();
    uint64_t seed = 3;
    for (int i = 0; i < 2000; i++) {
        char name[12] = {0};
        for (size_t k = next_random(&seed) % (sizeof name - 1) + 1; k-- > 0;)
            name[k] = letters[next_random(&seed) % strlen(letters)];
        trace_function(t, name, PARAMETERS(8, 4));
    }
    wt_trace *trace = open_built(t);
    for (size_t i = 0; i < trace->contents->function_count; i++) {
        assert_true(wt_signature_matches(&trace->signatures[i], trace->signatures[i].name));
        assert_int_equal(trace->signatures[i].argument_count, 2);
    }
    wt_trace_close(trace);
}

TEST(a_glob_matches_with_or_without_namespace_templates_and_parameters)
{
    trace_builder *t = trace_begin();
    trace_launch(t, trace_function(t, "void a::b::scale<4>(float*, c::d)", PARAMETERS(8, 4)), .flags = 0);
    wt_trace *trace = open_built(t);
    const char *matching[] = {"scale",    "sc*",         "b::scale", "a::b::scale",
                              "scale<4>", "scale<4>(*)", "void a::*"};
    for (size_t i = 0; i < WT_COUNT(matching); i++)
        assert_true(wt_signature_matches(trace->signatures, matching[i]));
    const char *others[] = {"scal", "a", "a::scale", "scale<5>", "d)"};
    for (size_t i = 0; i < WT_COUNT(others); i++)
        assert_false(wt_signature_matches(trace->signatures, others[i]));
    wt_error error;
    assert_false(wt_selection_check(&(wt_selection){.kernel = "shift"}, trace, &error));
    assert_contains(error.message, "matches 'shift'; it has scale");
    wt_trace_close(trace);
}

TEST(only_lost_records_and_damage_make_a_trace_incomplete)
{
    for (int trouble = 0; trouble < 3; trouble++) {
        trace_builder *t = trace_begin(.cut_off = trouble == 1);
        trace_launch(t, trace_function(t, "spin()", .registers = 8), .unfinished = true);
        trace_host(t, WT_HOST_GAP, .flags = trouble == 2 ? WT_GAP_LOST : 0, .data = "something");
        wt_trace *trace = open_built(t);
        assert_int_equal(trace->complete, trouble == 0);
        assert_false(trace->launches[0].finished);
        wt_trace_close(trace);
    }
}

TEST(a_host_frame_without_a_line_is_named_briefly_and_by_its_object)
{
    trace_builder *t = trace_begin();
    const wt_frame frames[] = {
        {"/lib/libcudart.so", 0x10, "cudaMalloc", "", 0, true},
        {"/src/train", 0x20, "float* upload<float>(std::vector<float> const&) [clone .isra.0]", "", 0, false},
        {"/src/train", 0x30, "", "", 0, false}};
    uint64_t stack = trace_stack(t, frames, WT_COUNT(frames));
    wt_trace *trace = open_built(t);
    assert_string_equal(wt_stack_label(trace, stack).text, "upload<float> (train+0x20), from train+0x30");
    wt_trace_close(trace);
}

TEST(a_place_is_the_users_innermost_line)
{
    trace_builder *t = trace_begin();
    trace_source(t, TRACE_SOURCE,
                 "\xef\xbb\xbf"
                 "first\r\n\t second(); \r\n",
                 false);
    trace_source(t, "/cuda/atomic.h", "", true);
    uint32_t kernel = trace_function(t, "count()", .registers = 8);
    wt_site inlined =
        trace_site(t, kernel, .kind = WT_ATOMIC, .file = "/cuda/atomic.h", .line = 90, .caller_line = 2);
    wt_site own = trace_site(t, kernel, .kind = WT_LOAD, .line = 1, .caller_line = 2),
            bare = trace_site(t, kernel, .kind = WT_LOAD);
    wt_trace *trace = open_built(t);
    wt_place place = wt_place_at(trace, kernel, inlined.offset), chain[4];
    size_t length;
    const char *text = wt_place_text(&place, &length);
    assert_string_equal(wt_place_label(&place).text, "kernel.cu:2");
    assert_int_equal(length, strlen("second();"));
    assert_memory_equal(text, "second();", length);
    assert_int_equal(wt_place_chain(trace, &place, chain, WT_COUNT(chain)), 2);
    assert_int_equal(chain[0].line, 90);
    place = wt_place_at(trace, kernel, own.offset);
    assert_memory_equal(wt_place_text(&place, &length), "first", strlen("first"));
    place = wt_place_at(trace, kernel, bare.offset);
    assert_contains(wt_place_label(&place).text, "count+0x");
    wt_trace_close(trace);
}

TEST(a_return_type_and_an_operator_may_have_several_words)
{
    static const char *const names[][2] = {
        {"unsigned int* zeros<unsigned int>(unsigned long)", "zeros<unsigned int>"},
        {"Pool::operator new(unsigned long)", "Pool::operator new"},
    };
    for (size_t i = 0; i < WT_COUNT(names); i++) {
        size_t length;
        const char *proper = wt_name_proper(names[i][0], &length);
        assert_int_equal(length, strlen(names[i][1]));
        assert_memory_equal(proper, names[i][1], length);
    }
}

TEST(a_launch_is_in_every_range_around_it)
{
    trace_builder *t = trace_begin();
    uint32_t kernel = trace_function(t, "step()");
    trace_host(t, WT_HOST_RANGE_BEGIN, .flags = WT_RANGE_TEST, .named_range = {7}, .data = "test_a[x]");
    trace_host(t, WT_HOST_RANGE_BEGIN, .range = 7, .named_range = {8}, .data = "forward");
    trace_launch(t, kernel, .range = 8);
    trace_host(t, WT_HOST_RANGE_END, .named_range = {8});
    trace_launch(t, kernel, .range = 7);
    trace_launch(t, kernel, .range = 99);
    wt_trace *trace = open_built(t);
    const wt_launch *launches = trace->launches;
    assert_string_equal(launches[0].range->name, "forward");
    assert_ptr_equal(launches[0].range->parent, launches[1].range);
    assert_true(launches[0].range->end && launches[1].range->is_test && !launches[1].range->end);
    assert_null(launches[2].range);
    wt_selection test = {.range = "test_a[x]"}, inner = {.range = "for*"}, none = {.range = "backward"};
    assert_true(wt_selection_has(&test, &launches[0]) && wt_selection_has(&test, &launches[1]));
    assert_true(wt_selection_has(&inner, &launches[0]) && !wt_selection_has(&inner, &launches[1]));
    wt_error error;
    assert_false(wt_selection_check(&none, trace, &error));
    assert_non_null(strstr(error.message, "no launch is in a range that matches 'backward'"));
    wt_trace_close(trace);
}

TEST(ranges_are_found_whatever_the_order_of_their_ids)
{
    static const uint64_t ids[] = {5, 7, 6, 8, 1, UINT64_MAX, 11};
    trace_builder *t = trace_begin();
    uint32_t kernel = trace_function(t, "step()");
    for (size_t i = 0; i < WT_COUNT(ids); i++)
        trace_host(t, WT_HOST_RANGE_BEGIN, .named_range = {ids[i]}, .data = "step");
    for (size_t i = 0; i < WT_COUNT(ids); i++)
        trace_launch(t, kernel, .range = ids[i]);
    trace_launch(t, kernel, .range = 9);
    wt_trace *trace = open_built(t);
    for (size_t i = 0; i < WT_COUNT(ids); i++)
        assert_ptr_equal(trace->launches[i].range, &trace->ranges[i]);
    assert_null(trace->launches[WT_COUNT(ids)].range);
    wt_trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_signature_types_the_arguments_and_shortens_the_name),
        cmocka_unit_test(a_launch_is_in_every_range_around_it),
        cmocka_unit_test(ranges_are_found_whatever_the_order_of_their_ids),
        cmocka_unit_test(any_name_can_be_taken_apart),
        cmocka_unit_test(a_glob_matches_with_or_without_namespace_templates_and_parameters),
        cmocka_unit_test(only_lost_records_and_damage_make_a_trace_incomplete),
        cmocka_unit_test(a_host_frame_without_a_line_is_named_briefly_and_by_its_object),
        cmocka_unit_test(a_place_is_the_users_innermost_line),
        cmocka_unit_test(a_return_type_and_an_operator_may_have_several_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
