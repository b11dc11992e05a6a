#include <stdlib.h>

#include "collector/symbols/symbolizer.h"
#include "tests/collector/symbols/traces.h"

static __attribute__((noinline)) wt_frame callers_frame(void)
{
    return frame_at(__builtin_return_address(0));
}

static inline __attribute__((always_inline)) wt_frame inlined_call(unsigned *line)
{
    return *line = __LINE__, callers_frame();
}

/* The names that a C++ function and the compiler's launch glue would have. */
wt_frame mangled_caller(void) __asm__("_ZN3app6launchEPfi");
wt_frame glue_caller(void) __asm__("_Z26__device_stub__Z5scalePfiPfi");

__attribute__((noinline)) wt_frame mangled_caller(void)
{
    return callers_frame();
}

__attribute__((noinline)) wt_frame glue_caller(void)
{
    wt_frame frame = callers_frame();
    frame.line = 1; /* keeps the compiler from merging the two */
    return frame;
}

/* The stack lives as long as `*reader`. */
static const wt_stack *name_frames(const wt_frame *frames, size_t count, wt_reader **reader)
{
    wt_writer *writer = begin_trace();
    wt_symbolizer *symbolizer = wt_symbolizer_open(writer, NULL);
    assert_true(wt_symbolizer_add_stack(symbolizer, &(wt_stack){1, frames, count}, NULL));
    wt_symbolizer_close(symbolizer);
    *reader = read_back(writer);
    assert_int_equal(wt_reader_contents(*reader)->stack_count, 2);
    return &wt_reader_contents(*reader)->stacks[1];
}

TEST(an_inlined_call_is_a_frame_of_its_own)
{
    unsigned inner_line, outer_line;
    const wt_frame bare = (outer_line = __LINE__, inlined_call(&inner_line));
    wt_reader *reader;
    const wt_stack *stack = name_frames((wt_frame[]){bare, bare}, 2, &reader);
    assert_int_equal(stack->frame_count, 4);
    for (size_t i = 0; i < stack->frame_count; i++) {
        const wt_frame *frame = &stack->frames[i];
        assert_string_equal(frame->function, i % 2 ? __func__ : "inlined_call");
        assert_int_equal(frame->line, i % 2 ? outer_line : inner_line);
        assert_contains(frame->file, "stacks_test.c");
        assert_int_equal(frame->offset, bare.offset);
        assert_false(frame->is_library);
    }
    wt_reader_close(reader);
}

TEST(libraries_and_launch_glue_are_marked)
{
    const wt_frame frames[] = {frame_at((char *)dlsym(RTLD_NEXT, "qsort_r") + 1), glue_caller(),
                               mangled_caller()};
    wt_reader *reader;
    const wt_stack *stack = name_frames(frames, 3, &reader);
    assert_int_equal(stack->frame_count, 3);
    assert_contains(stack->frames[0].function, "qsort_r");
    assert_true(stack->frames[0].is_library && stack->frames[1].is_library);
    assert_string_equal(stack->frames[2].function, "app::launch(float*, int)");
    assert_false(stack->frames[2].is_library);
    wt_reader_close(reader);
}

TEST(what_cannot_be_named_stays_as_it_came)
{
    const wt_frame frames[] = {
        {.object = scratch_path("absent.so"), .offset = 0x1234},
        {.object = scratch_file("text.so", "INPUT(-lc)\n", 11), .offset = 0x1234},
        {.object = "/proc/self/exe", .offset = UINT64_C(1) << 40},
        {.object = "", .function = "train", .file = "train.py", .line = 12},
    };
    wt_reader *reader;
    const wt_stack *stack = name_frames(frames, 4, &reader);
    assert_int_equal(stack->frame_count, 4);
    for (size_t i = 0; i < stack->frame_count; i++) {
        assert_string_equal(stack->frames[i].object, frames[i].object);
        assert_int_equal(stack->frames[i].offset, frames[i].offset);
        assert_string_equal(stack->frames[i].function, i == 3 ? "train" : "");
        assert_int_equal(stack->frames[i].line, frames[i].line);
    }
    wt_reader_close(reader);
}

static void assert_demangles(const char *symbol, const char *expected)
{
    char *name = wt_demangle(symbol);
    assert_string_equal(name, expected);
    free(name);
}

TEST(only_mangled_names_change)
{
    assert_demangles("_Z5scalePfi", "scale(float*, int)");
    assert_demangles("__nv_static_27__5f2a_8_scale_cu_main__Z5scalePfi", "scale(float*, int)");
    assert_demangles("f", "f");
    assert_demangles("", "");
    assert_demangles(format_text("_Z2000k%01999dv", 0), format_text("k%01999d()", 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inlined_call_is_a_frame_of_its_own),
        cmocka_unit_test(libraries_and_launch_glue_are_marked),
        cmocka_unit_test(what_cannot_be_named_stays_as_it_came),
        cmocka_unit_test(only_mangled_names_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
