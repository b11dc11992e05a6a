/* Another nvdisasm may print anything, and the analyses must stay within what a trace can hold. */
#include <stdio.h>
#include <stdlib.h>

#include "collector/symbols/sass/attributes.h"
#include "tests/support/test.h"

enum { ROUNDS = 2000, INSTRUCTIONS = 24, MAX_OPERANDS = 10 };

#define pick(choices, seed) (choices)[next_random(seed) % WT_COUNT(choices)]

static void print_instruction(FILE *stream, unsigned index, uint64_t *seed)
{
    static const char *const labels[] = {"",          "",          "",        "",
                                         ".L_x_0:\n", ".L_x_1:\n", "$k$f:\n", "\t//## File \"\n"};
    static const char *const guards[] = {"", "", "", "@P0 ", "@!P0 ", "@!PT ", "@UP6 ", "@", "@P9 "};
    static const char *const operations[] = {"LDG.E.256",
                                             "STG.E.128",
                                             "LDC.64",
                                             "MOV",
                                             "SEL",
                                             "PRMT",
                                             "IMAD.WIDE",
                                             "IADD3.X",
                                             "LEA",
                                             "F2F.F64",
                                             "I2F",
                                             "TEX",
                                             "HGMMA.64x99999x16",
                                             "HMMA",
                                             "LDTM.x255.16dp256bit",
                                             "HFMA2",
                                             "ATOMG.EXCH",
                                             "UBLKCP",
                                             "BRA",
                                             "BRX",
                                             "CALL.REL",
                                             "RET",
                                             "EXIT",
                                             "MEMBAR",
                                             "SHF.L",
                                             "LOP3",
                                             "DADD",
                                             "",
                                             "U",
                                             "AN_OPERATION_WITH_A_VERY_LONG_NAME"};
    static const char *const operands[] = {"R0",
                                           "R2",
                                           "R4",
                                           "R254",
                                           "UR255",
                                           "R99999999999",
                                           "RZ",
                                           "-R2",
                                           "P0",
                                           "PR",
                                           "P",
                                           "U",
                                           "0x10",
                                           "0x7610",
                                           "1e999",
                                           "[R2.64]",
                                           "[UR4+R255+",
                                           "[",
                                           "desc[",
                                           "c[0x0][R2+0x210]",
                                           "c[0x",
                                           "c[0x4][R0]",
                                           "`(.L_x_0)",
                                           "`(.L_x_1)",
                                           "`($k$f)",
                                           "`(",
                                           "(*\"BRANCH_TARGETS .L_x_1,",
                                           ""};
    fputs(pick(labels, seed), stream);
    fprintf(stream, " /*%04x*/ %s", index * WT_INSTRUCTION_BYTES, pick(guards, seed));
    fputs(pick(operations, seed), stream);
    for (uint64_t i = 0, count = next_random(seed) % MAX_OPERANDS; i < count; i++)
        fprintf(stream, "%s %s", i ? "," : "", pick(operands, seed));
    fputs(" ;\n", stream);
}

TEST(nonsense_gives_attributes_in_range)
{
    uint64_t seed = 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        char *text;
        size_t size_bytes;
        FILE *stream = open_memstream(&text, &size_bytes);
        unsigned count = round % INSTRUCTIONS;
        for (unsigned i = 0; i < count; i++)
            print_instruction(stream, i, &seed);
        fclose(stream);
        wt_listing listing = {0};
        assert_true(wt_listing_parse(&listing, text, size_bytes));
        assert_int_equal(listing.instructions.count, count);
        assert_true(wt_derive_attributes(&listing, &(wt_section_facts){true, 0x210, 16, NULL, 0, 0}));
        for (unsigned i = 0; i < count; i++) {
            const wt_instruction *instruction = &listing.instructions.items[i];
            assert_true(instruction->type <= WT_TYPE_F64 && instruction->address_arguments <= 3);
            assert_true(instruction->fence_before <= WT_SCOPE_SYSTEM &&
                        instruction->fence_after <= WT_SCOPE_SYSTEM);
        }
        wt_listing_free(&listing);
        free(text);
    }
}

TEST(what_is_no_cubin_is_refused)
{
    static const char host_object[128] = "\177ELF\2\1\1";
    wt_error error;
    assert_null(wt_cubin_open("", 0, &error));
    assert_null(wt_cubin_open(host_object, sizeof host_object, &error));
    assert_contains(error.message, "not a cubin");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nonsense_gives_attributes_in_range),
        cmocka_unit_test(what_is_no_cubin_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
