#include <stdlib.h>

#include "base/array.h"
#include "tests/collector/symbols/cubins.h"

static const wt_cubin_function *entry_of(const wt_cubin *cubin, const char *symbol)
{
    size_t count;
    long index = wt_cubin_find(cubin, symbol);
    assert_true(index >= 0);
    return &wt_cubin_functions(cubin, &count)[index];
}

static const wt_function *function_of(const wt_cubin *cubin, const char *symbol)
{
    return &entry_of(cubin, symbol)->function;
}

static void assert_parameters(const wt_function *function, const wt_parameter *expected, size_t count)
{
    assert_int_equal(function->parameter_count, count);
    assert_memory_equal(function->parameters, expected, count * sizeof *expected);
}

TEST(every_architecture_states_its_kernels_needs)
{
    for (size_t i = 0; i < WT_COUNT(architectures); i++) {
        wt_cubin *cubin = open_cubin(format_text("sm_%u", architectures[i]));
        assert_int_equal(wt_cubin_get_image(cubin)->architecture, architectures[i]);
        assert_int_equal(wt_cubin_find(cubin, "roots"), -1);
        const wt_cubin_function *roots = entry_of(cubin, "_Z5rootsPfcPKfi");
        assert_true(roots->is_kernel);
        assert_in_range(roots->function.registers, 4, 64);
        assert_parameters(&roots->function, (wt_parameter[]){{0, 8}, {8, 1}, {16, 8}, {24, 4}}, 4);
        assert_parameters(function_of(cubin, "large_argument"),
                          (wt_parameter[]){{0, 1}, {4, 8000}, {8008, 8}}, 3);

        assert_int_equal(roots->function.stack_bytes, 0);
        assert_int_equal(function_of(cubin, "local_array")->stack_bytes, 200);
        assert_int_equal(function_of(cubin, "recursive")->stack_bytes, UINT32_MAX);

        assert_int_equal(roots->function.shared_start, architectures[i] >= 90 ? 0x400 : 0);
        assert_int_equal(roots->function.static_shared_bytes, 0);
        assert_int_equal(function_of(cubin, "static_shared")->static_shared_bytes, 256);
        assert_int_equal(function_of(cubin, "both_shared")->static_shared_bytes, 32); /* 20, aligned */
        wt_cubin_release(cubin);
    }
}

TEST(a_debug_build_names_shared_variables_and_device_functions)
{
    wt_cubin *cubin = open_cubin("debug");
    const wt_function *function = function_of(cubin, "both_shared");
    assert_int_equal(function->shared_variable_count, 1);
    assert_string_equal(function->shared_variables[0].name, "head");
    assert_int_equal(function->shared_variables[0].offset, 0x400);
    assert_int_equal(function->shared_variables[0].size_bytes, 20);
    assert_false(entry_of(cubin, "sqrtf")->is_kernel);
    wt_cubin_release(cubin);
}

TEST(what_is_out_of_range_is_no_plain_access)
{
    wt_cubin *cubin = open_cubin("sm_90");
    size_t count;
    const wt_cubin_function *functions = wt_cubin_functions(cubin, &count);
    assert_false(wt_cubin_is_plain_access(cubin, count, 0));
    assert_false(wt_cubin_is_plain_access(cubin, 0, functions[0].function.code_bytes));
    assert_false(wt_cubin_is_plain_access(cubin, 0, UINT32_MAX - 15));
    wt_cubin_release(cubin);
}

static void check_bounds(const wt_cubin *cubin)
{
    const wt_cubin_image *image = wt_cubin_get_image(cubin);
    size_t count;
    const wt_cubin_function *functions = wt_cubin_functions(cubin, &count);
    for (size_t i = 0; i < count; i++) {
        const wt_function *function = &functions[i].function;
        assert_true(functions[i].code >= image->bytes &&
                    functions[i].code + function->code_bytes <= image->bytes + image->size_bytes);
        for (size_t j = 0; j < function->shared_variable_count; j++)
            assert_true(function->shared_variables[j].offset + function->shared_variables[j].size_bytes <=
                        function->shared_start + function->static_shared_bytes);
    }
}

TEST(a_damaged_image_is_refused_or_stays_in_bounds)
{
    enum { ROUNDS = 600, CHANGES = 40 };
    uint64_t seed = 1;
    size_t size_bytes, opened = 0;
    const char *image = read_cubin("debug", &size_bytes);
    char *damaged = malloc(size_bytes);
    assert_non_null(damaged);
    for (unsigned round = 0; round < ROUNDS; round++) {
        memcpy(damaged, image, size_bytes);
        for (unsigned i = 0; i < CHANGES; i++) {
            size_t at = next_random(&seed) % size_bytes;
            damaged[at] = (char)next_random(&seed);
        }
        wt_error error = {""};
        wt_cubin *cubin =
            wt_cubin_open(damaged, round % 8 ? size_bytes : next_random(&seed) % size_bytes, &error);
        if (cubin) check_bounds(cubin);
        if (!cubin) assert_contains(error.message, "cubin");
        opened += cubin != NULL;
        wt_cubin_release(cubin);
    }
    assert_in_range(opened, 1, ROUNDS - 1);
    free(damaged);
}

int main(void)
{
    if (!has_cubins()) return SKIPPED;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_architecture_states_its_kernels_needs),
        cmocka_unit_test(a_debug_build_names_shared_variables_and_device_functions),
        cmocka_unit_test(what_is_out_of_range_is_no_plain_access),
        cmocka_unit_test(a_damaged_image_is_refused_or_stays_in_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
