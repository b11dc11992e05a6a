#include "tests/collector/symbols/expect.h"

#include <inttypes.h>

#include "collector/symbols/sass/attributes.h"
#include "tests/support/run.h"

static bool is_label(const char *line)
{
    return line[strlen(line) - 1] == ':';
}

static const char *describe(const wt_instruction *instruction)
{
    static const char *const types[] = {"unknown", "integer", "f16", "bf16", "f32", "f64"};
    static const char *const scopes[] = {"none", "block", "cluster", "gpu", "system"};
    static const char *const names[] = {"reads",   "writes-global", "writes-shared", "constant",
                                        "arrives", "assert",        "trap",          "unused"};
    const char *flags = "";
    for (size_t i = 0; i < WT_COUNT(names); i++)
        if (instruction->flags >> i & 1) flags = format_text("%s%s%s", flags, *flags ? "," : "", names[i]);
    return format_text(" type=%s arguments=%#" PRIx64 " scope=%s before=%s after=%s flags=%s ",
                       types[instruction->type], instruction->address_arguments, scopes[instruction->scope],
                       scopes[instruction->fence_before], scopes[instruction->fence_after],
                       *flags ? flags : "none");
}

/* Returns how many things it checked. */
static size_t check_line(const char *line, const wt_instruction *instruction)
{
    size_t count = 0;
    for (const char *at = strchr(line, '#'); at && (at = strchr(at, ' ')); count++) {
        int length = (int)strcspn(++at, " ");
        if (!strstr(describe(instruction), format_text(" %.*s ", length, at)))
            fail_msg("%s\nhas%s", line, describe(instruction));
    }
    return count;
}

void expect_attributes(bool is_kernel, const char *const *lines)
{
    static const wt_cubin_import imports[] = {{"__assertfail", 0x38}, {"vprintf", 0x30}};
    const char *text = "";
    size_t count = 0, checked = 0;
    for (const char *const *line = lines; *line; line++)
        text = is_label(*line) ? format_text("%s%s\n", text, *line)
                               : format_text("%s  /*%04zx*/  %.*s ;\n", text, count++ * WT_INSTRUCTION_BYTES,
                                             (int)strcspn(*line, "#"), *line);
    wt_listing listing = {0};
    assert_true(wt_listing_parse(&listing, text, strlen(text)));
    assert_int_equal(listing.instructions.count, count);
    assert_true(wt_derive_attributes(
        &listing, &(wt_section_facts){is_kernel, 0x210, 64, imports, WT_COUNT(imports), 0}));
    const wt_instruction *instruction = listing.instructions.items;
    for (const char *const *line = lines; *line; line++)
        if (!is_label(*line)) checked += check_line(*line, instruction++);
    assert_true(checked > 0);
    wt_listing_free(&listing);
}
