#include "collector/symbols/symbolizer.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "collector/symbols/names.h"
#include "collector/symbols/nvdisasm.h"
#include "tests/collector/symbols/cubins.h"
#include "tests/collector/symbols/traces.h"

static const char roots_symbol[] = "_Z5rootsPfcPKfi";
static char *real_nvdisasm;

/* A trace with every function of the cubin, whose ids are therefore their indexes. */
typedef struct {
    wt_cubin *cubin;
    wt_reader *reader;
    const wt_contents *contents;
} named_cubin;

static named_cubin symbolize(const char *name)
{
    wt_writer *writer = begin_trace();
    wt_symbolizer *symbolizer = wt_symbolizer_open(writer, NULL);
    wt_cubin *copies[] = {open_cubin(name), open_cubin(name)};
    size_t count;
    wt_cubin_functions(copies[0], &count);
    for (size_t i = 0; i < 2 * count; i++) {
        uint32_t id;
        assert_true(wt_symbolizer_add_function(symbolizer, copies[i / count], i % count, &id, NULL));
        assert_int_equal(id, i % count);
    }
    wt_cubin_release(copies[0]);
    wt_symbolizer_close(symbolizer);
    wt_reader *reader = read_back(writer);
    assert_int_equal(wt_reader_contents(reader)->function_count, count);
    return (named_cubin){copies[1], reader, wt_reader_contents(reader)};
}

static void release(named_cubin *named)
{
    wt_reader_close(named->reader);
    wt_cubin_release(named->cubin);
}

static const wt_code *code_of(const named_cubin *named, const char *symbol)
{
    long index = wt_cubin_find(named->cubin, symbol);
    assert_true(index >= 0);
    return &named->contents->code[index];
}

/* By the text that the trace holds. */
static bool is_marked(const named_cubin *named, const wt_location *place, const char *word)
{
    const char *line = named->contents->sources[place->source].text;
    for (uint32_t number = 1; number < place->line && *line; number++)
        line += strcspn(line, "\n") + 1;
    const char *comment = format_text("// %s\n", word), *end = strchr(line, '\n');
    return end && memmem(line, (size_t)(end + 1 - line), comment, strlen(comment));
}

/* The first instruction with that text whose innermost line is marked with the word. */
static const wt_instruction *find(const named_cubin *named, const char *symbol, const char *text,
                                  const char *word)
{
    const wt_code *code = code_of(named, symbol);
    for (const wt_instruction *at = code->instructions; at < code->instructions + code->instruction_count;
         at++)
        if (strstr(at->text, text) && at->location != WT_NONE &&
            is_marked(named, &code->locations[at->location], word))
            return at;
    fail_msg("%s has no %s on the line that %s", symbol, text, word);
    abort();
}

static void check_roots(const named_cubin *named)
{
    const wt_code *code = code_of(named, roots_symbol);
    assert_string_equal(named->contents->functions[code->function].name,
                        "roots(float*, char, float const*, int)");
    const wt_instruction *load = find(named, roots_symbol, "LDG", "fetches"),
                         *store = find(named, roots_symbol, "STG", "calls");
    assert_true(load->type == WT_TYPE_F32 && store->type == WT_TYPE_F32);
    assert_true(load->address_arguments == 1 << 2 && store->address_arguments == 1 << 0);
    const wt_location *caller = &code->locations[code->locations[load->location].inlined_at];
    assert_true(is_marked(named, caller, "forwards") &&
                is_marked(named, &code->locations[caller->inlined_at], "calls"));
}

static void check_publish(const named_cubin *named)
{
    const wt_instruction *data = find(named, "publish", "STG", "produces");
    assert_true(data->scope == WT_SCOPE_NONE && data->fence_after == WT_SCOPE_GPU &&
                data->type == WT_TYPE_INTEGER);
    const wt_instruction *flag = find(named, "publish", "STG", "signals");
    assert_true(flag->scope == WT_SCOPE_SYSTEM && flag->fence_before == WT_SCOPE_GPU);
    assert_int_equal(flag->flags, WT_STORES_CONSTANT);
    const wt_instruction *acquire = find(named, "publish", "LDG", "acquires");
    assert_true(acquire->scope == WT_SCOPE_GPU && acquire->fence_after == WT_SCOPE_GPU &&
                !acquire->fence_before);
    assert_int_equal(find(named, "publish", "ST", "follows")->address_arguments, 0);
    assert_int_equal(find(named, "publish", "CALL", "asserts")->flags, WT_FAILS_ASSERT);
}

static void check_encodings_agree(const named_cubin *named)
{
    static const char *const accesses[] = {"LD.*", "LDG.*", "ST.*", "STG.*"};
    for (size_t i = 0; i < named->contents->function_count; i++) {
        const wt_code *code = &named->contents->code[i];
        assert_int_equal(code->instruction_count * WT_INSTRUCTION_BYTES,
                         named->contents->functions[i].code_bytes);
        for (const wt_instruction *at = code->instructions; at < code->instructions + code->instruction_count;
             at++) {
            const char *operation = *at->text == '@' ? strchr(at->text, ' ') + 1 : at->text;
            bool is_plain =
                wt_matches_any(operation, accesses, WT_COUNT(accesses)) && at->scope == WT_SCOPE_NONE;
            if (wt_cubin_is_plain_access(named->cubin, i, at->offset) != is_plain) fail_msg("%s", at->text);
        }
    }
}

TEST(every_architecture_gives_the_same_facts)
{
    for (size_t i = 0; i < WT_COUNT(architectures); i++) {
        named_cubin named = symbolize(format_text("sm_%u", architectures[i]));
        assert_int_equal(named.contents->host_event_count, 0);
        check_roots(&named);
        check_publish(&named);
        check_encodings_agree(&named);
        release(&named);
    }
}

TEST(a_debug_build_has_lines_and_errs_towards_fences)
{
    named_cubin named = symbolize("debug");
    assert_int_equal(find(&named, roots_symbol, "LD.", "fetches")->address_arguments, 1 << 2);
    assert_true(find(&named, "publish", "ST.", "signals")->fence_before >= WT_SCOPE_GPU);
    assert_int_equal(find(&named, "publish", "CALL", "asserts")->flags, WT_FAILS_ASSERT);
    check_encodings_agree(&named);
    release(&named);
}

TEST(code_without_line_information_has_no_places)
{
    named_cubin named = symbolize("bare");
    assert_int_equal(named.contents->source_count, 0);
    assert_int_equal(code_of(&named, roots_symbol)->location_count, 0);
    check_encodings_agree(&named);
    release(&named);
}

/* A host function with a kernel's name. */
int launches_roots(void) __asm__("_Z5rootsPfcPKfi");
int launches_roots(void)
{
    return 1;
}

/* As debug information names one that was inlined. */
int launches_roots_inlined(void) __asm__("roots");
int launches_roots_inlined(void)
{
    return 2;
}

TEST(the_host_function_that_launches_a_kernel_is_glue)
{
    const wt_frame whole = frame_at((char *)launches_roots + 1),
                   inlined = frame_at((char *)launches_roots_inlined + 1);
    const wt_frame frames[] = {whole, inlined, {.function = "__device_stub__Z5rootsPfcPKfi"}, inlined};
    wt_writer *writer = begin_trace();
    wt_symbolizer *symbolizer = wt_symbolizer_open(writer, NULL);
    wt_cubin *cubin = open_cubin("sm_90");
    uint32_t id;
    assert_true(
        wt_symbolizer_add_function(symbolizer, cubin, (size_t)wt_cubin_find(cubin, roots_symbol), &id, NULL));
    assert_true(wt_symbolizer_add_stack(symbolizer, &(wt_stack){1, frames, WT_COUNT(frames)}, NULL));
    wt_cubin_release(cubin);
    wt_symbolizer_close(symbolizer);
    wt_reader *reader = read_back(writer);
    const wt_frame *named = wt_reader_contents(reader)->stacks[1].frames;
    assert_true(named[0].is_library && !named[1].is_library && named[3].is_library);
    wt_reader_close(reader);
}

static void use_script(const char *name, const char *commands)
{
    const char *script = format_text("#!/bin/sh\n%s\n", commands),
               *path = scratch_file(name, script, strlen(script));
    assert_int_equal(chmod(path, S_IRWXU), 0);
    setenv("WARPTRACE_NVDISASM", path, 1);
}

TEST(nvdisasm_runs_apart_from_the_injector_and_only_once)
{
    const char *log = scratch_path("runs");
    /* The fifth field is the process group. */
    use_script("logging", format_text("test \"$(cut -d' ' -f5 /proc/$$/stat)\" = $$ || exit 1\n"
                                      "echo \"run${CUDA_INJECTION64_PATH}\" >>'%s'\nexec '%s' \"$@\"",
                                      log, real_nvdisasm));
    setenv("CUDA_INJECTION64_PATH", "injector.so", 1);
    for (int round = 0; round < 2; round++) {
        named_cubin named = symbolize("sm_90");
        check_roots(&named);
        release(&named);
        if (round == 0) assert_true(wt_starts_with(read_whole_file(log, NULL), "run\n"));
        assert_int_equal(unlink(log), round == 0 ? 0 : -1);
    }
    unsetenv("CUDA_INJECTION64_PATH");
}

TEST(a_call_that_starves_at_idle_priority_is_made_again)
{
    const char *script =
        "#!/bin/sh\nsleep 0.2\nchrt -p $$ | grep -q SCHED_IDLE && exec sleep 1000\necho listed\n";
    const char *path = scratch_file("starving", script, strlen(script));
    assert_int_equal(chmod(path, S_IRWXU), 0);
    wt_cubin *cubin = open_cubin("sm_90");
    char *output = wt_run_nvdisasm(path, cubin, &(size_t){0}, 1, NULL);
    assert_string_equal(output, "listed\n");
    free(output);
    wt_cubin_release(cubin);
}

TEST(a_kernel_that_ran_unrecorded_is_named_but_not_disassembled)
{
    wt_writer *writer = begin_trace();
    wt_symbolizer *symbolizer = wt_symbolizer_open(writer, NULL);
    wt_cubin *cubin = open_cubin("sm_90");
    uint32_t id;
    for (size_t i = 0; i < 2; i++)
        assert_true(wt_symbolizer_add_bare_function(symbolizer, cubin, i, &id, NULL));
    assert_true(wt_symbolizer_add_function(symbolizer, cubin, 1, &id, NULL));
    wt_symbolizer_close(symbolizer);
    named_cubin named = {.cubin = cubin, .reader = read_back(writer)};
    const wt_contents *contents = wt_reader_contents(named.reader);
    assert_int_equal(contents->function_count, 2);
    assert_int_equal(contents->code[0].instruction_count, 0);
    assert_int_not_equal(contents->code[1].instruction_count, 0);
    release(&named);
}

static void assert_one_gap(const char *cause)
{
    named_cubin named = symbolize("sm_90");
    assert_int_equal(code_of(&named, roots_symbol)->instruction_count, 0);
    assert_int_equal(named.contents->host_event_count, 1);
    const wt_host_event *gap = &named.contents->host_events[0];
    assert_true(gap->kind == WT_HOST_GAP && !(gap->flags & WT_GAP_LOST));
    assert_contains((const char *)gap->data, format_text("of %zu functions", named.contents->function_count));
    assert_contains((const char *)gap->data, cause);
    release(&named);
}

TEST(trouble_with_nvdisasm_is_one_gap_that_names_it)
{
    setenv("WARPTRACE_NVDISASM", scratch_path("absent"), 1);
    assert_one_gap("nvdisasm was not found");
    use_script("old", "echo 'nvdisasm fatal : Unsupported ELF' >&2; exit 1");
    assert_one_gap("Unsupported ELF");
    use_script("killed", "kill -TERM $$");
    assert_one_gap("signal 15");
    use_script("cut", format_text("'%s' \"$@\" | grep -v EXIT", real_nvdisasm));
    assert_one_gap("did not list every instruction");
}

static int use_real_nvdisasm(void **state __attribute__((unused)))
{
    return setenv("WARPTRACE_NVDISASM", real_nvdisasm, 1);
}

int main(void)
{
    if (!has_cubins()) return SKIPPED;
    if (!(real_nvdisasm = wt_find_nvdisasm())) {
        print_message("skipped: nvdisasm was not found\n");
        return SKIPPED;
    }
    setenv("XDG_CACHE_HOME", scratch_path("cache"), 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(every_architecture_gives_the_same_facts, use_real_nvdisasm),
        cmocka_unit_test_setup(a_debug_build_has_lines_and_errs_towards_fences, use_real_nvdisasm),
        cmocka_unit_test_setup(code_without_line_information_has_no_places, use_real_nvdisasm),
        cmocka_unit_test_setup(the_host_function_that_launches_a_kernel_is_glue, use_real_nvdisasm),
        cmocka_unit_test(nvdisasm_runs_apart_from_the_injector_and_only_once),
        cmocka_unit_test(trouble_with_nvdisasm_is_one_gap_that_names_it),
        cmocka_unit_test_setup(a_call_that_starves_at_idle_priority_is_made_again, use_real_nvdisasm),
        cmocka_unit_test_setup(a_kernel_that_ran_unrecorded_is_named_but_not_disassembled, use_real_nvdisasm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
