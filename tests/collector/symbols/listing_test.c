#include "collector/symbols/listing.h"

#include <stdio.h>
#include <stdlib.h>

#include "format/batch.h"
#include "tests/support/test.h"

static const char output[] =
    "\t.target\tsm_90\n"
    "//--------------------- .text.scale_all --------------------------\n"
    "\t.section\t.text.scale_all,\"ax\",@progbits\n"
    "        /*0000*/                   EXIT ;\n"
    "//--------------------- .text.scale --------------------------\n"
    "\t.section\t.text.scale,\"ax\",@progbits\n"
    "        .global         scale\n"
    "scale:\n"
    "        /*0000*/                   LDC R1, c[0x0][0x28] ;\n"
    "\t//## File \"/src/a b.cuh\", line 11 inlined at \"/src/k.cu\", line 12\n"
    "\t//## File \"/src/k.cu\", line 12 inlined at \"/src/k.cu\", line 14\n"
    "\t//## File \"/src/k.cu\", line 14\n"
    "        /*0010*/                   FSEL R3, R3.reuse, -INF , P0 ;\r\n"
    ".L_x_7:\n"
    "        /*0020*/              @!P0 BRA `(.L_x_7) ;\n"
    "\t//## File \"/src/k.cu\", line 99\n"
    "\t//## File \"/src/k.cu\", line 14\n"
    "        /*0030*/                   BRX R4 -0x40      (*\"BRANCH_TARGETS .L_x_7,.L_x_8\"*);\n"
    ".L_x_8:\n"
    "        /*0040*/                   CALL.REL.NOINC `($scale$divide) ;\n"
    "$scale$divide:\n"
    "        /*0050*/                   NOP;\n"
    ".L_x_9:\n";

static wt_listing parse(const char *symbol)
{
    size_t size_bytes;
    const char *section = wt_listing_find(output, symbol, &size_bytes);
    assert_non_null(section);
    wt_listing listing = {0};
    assert_true(wt_listing_parse(&listing, section, size_bytes));
    return listing;
}

TEST(a_section_is_found_by_its_whole_name)
{
    size_t size_bytes;
    assert_null(wt_listing_find(output, "scal", &size_bytes));
    wt_listing listing = parse("scale_all");
    assert_int_equal(listing.instructions.count, 1);
    wt_listing_free(&listing);
}

TEST(text_is_tidied_and_labels_become_offsets)
{
    static const char *const expected[] = {
        "LDC R1, c[0x0][0x28]", "FSEL R3, R3, -INF, P0",           "@!P0 BRA 0x20",
        "BRX R4 -0x40",         "CALL.REL.NOINC `($scale$divide)", "NOP"};
    wt_listing listing = parse("scale");
    assert_int_equal(listing.instructions.count, WT_COUNT(expected));
    for (size_t i = 0; i < WT_COUNT(expected); i++) {
        assert_string_equal(listing.instructions.items[i].text, expected[i]);
        assert_int_equal(listing.instructions.items[i].offset, 16 * i);
    }
    const wt_listing_links *branch = &listing.links.items[3];
    assert_int_equal(branch->target_count, 2);
    assert_memory_equal(&listing.targets.items[branch->first_target], ((uint32_t[]){2, 4}),
                        2 * sizeof(uint32_t));
    wt_listing_free(&listing);
}

TEST(inline_chains_lead_from_the_innermost_line_outwards)
{
    wt_listing listing = parse("scale");
    const wt_instruction *instructions = listing.instructions.items;
    assert_int_equal(instructions[0].location, WT_NONE);
    const wt_location *inner = &listing.locations.items[instructions[1].location];
    assert_string_equal(listing.paths.items[inner->source], "/src/a b.cuh");
    assert_int_equal(inner->line, 11);
    const wt_location *middle = &listing.locations.items[inner->inlined_at];
    assert_int_equal(middle->line, 12);
    const wt_location *outer = &listing.locations.items[middle->inlined_at];
    assert_string_equal(listing.paths.items[outer->source], "/src/k.cu");
    assert_int_equal(outer->line, 14);
    assert_int_equal(outer->inlined_at, WT_NONE);
    assert_int_equal(instructions[2].location, instructions[1].location);
    assert_int_equal(instructions[3].location, middle->inlined_at);
    assert_int_equal(instructions[5].location, WT_NONE);
    wt_listing_free(&listing);
}

TEST(a_chain_that_is_too_deep_keeps_both_ends)
{
    enum { DEPTH = 1000 };
    char *text;
    size_t size_bytes;
    FILE *stream = open_memstream(&text, &size_bytes);
    for (int line = 1; line < DEPTH; line++)
        fprintf(stream, "\t//## File \"k.cu\", line %d inlined at \"k.cu\", line %d\n", line, line + 1);
    fputs("  /*0000*/ EXIT ;\n", stream);
    fclose(stream);
    wt_listing listing = {0};
    assert_true(wt_listing_parse(&listing, text, size_bytes));
    const wt_location *place = &listing.locations.items[listing.instructions.items[0].location];
    assert_int_equal(place->line, 1);
    while (place->inlined_at != WT_NONE)
        place = &listing.locations.items[place->inlined_at];
    assert_int_equal(place->line, DEPTH);
    wt_listing_free(&listing);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_section_is_found_by_its_whole_name),
        cmocka_unit_test(text_is_tidied_and_labels_become_offsets),
        cmocka_unit_test(inline_chains_lead_from_the_innermost_line_outwards),
        cmocka_unit_test(a_chain_that_is_too_deep_keeps_both_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
