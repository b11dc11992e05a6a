#include "tests/collector/symbols/expect.h"

/* clang-format off */
TEST(a_store_of_one_literal_is_constant)
{
    expect_kernel(
        "STG.E [R2.64], RZ     # flags=constant",
        "IMAD.MOV.U32 R5, RZ, RZ, 0x1",
        "STG.E [R2.64], R5     # flags=constant",
        "HFMA2.MMA R6, -RZ, RZ, 0, 5.9604644775390625e-08",
        "SEL R7, R5, R6, P0",
        "STS [R2], R7          # flags=constant",
        "CS2R R8, SRZ",
        "STG.E.64 [R2.64], R8  # flags=constant",
        "PRMT R10, R5, 0x7610, R10",
        "STG.E.U8 [R2.64], R10 # flags=constant",
        "STG.E [R2.64], R10    # flags=none");
}

TEST(a_choice_or_an_argument_is_not_constant)
{
    expect_kernel(
        "SEL R3, RZ, 0x1, P0",
        "STG.E [R8.64], R3    # flags=none",
        "MOV R4, c[0x0][0x218]",
        "STG.E [R8.64], R4    # flags=none",
        "MOV R5, 0x1",
        "STG.E.64 [R8.64], R4 # flags=none",
        "IMAD.X R6, RZ, RZ, R5, P0",
        "STG.E [R8.64], R6    # flags=none",
        "MOV R7, 32@lo(table)",
        "STG.E [R8.64], R7    # flags=none",
        ".L_x_0:",
        "STG.E [R8.64], R5    # flags=none",
        "IADD3 R5, R5, 0x1, RZ",
        "@P0 BRA `(.L_x_0)");
}

TEST(guards_decide_which_write_a_store_sees)
{
    expect_kernel(
        "S2R R5, SR_TID.X",
        "@P0 MOV R5, 0x1",
        "@P0 STG.E [R2.64], R5 # flags=constant",
        "STG.E [R2.64], R5     # flags=none",
        "@!P0 MOV R5, 0x1",
        "STG.E [R2.64], R5     # flags=constant",
        "@P1 MOV R6, 0x1",
        "ISETP.NE.AND P1, PT, R5, RZ, PT",
        "@P1 STG.E [R2.64], R6 # flags=none");
}

TEST(an_indirect_branch_reaches_only_its_targets)
{
    expect_kernel(
        "MOV R5, 0x1",
        "BRX R4 -0x20 (*\"BRANCH_TARGETS .L_x_1,.L_x_2\"*)",
        ".L_x_1:",
        "STG.E [R2.64], R5 # flags=constant",
        "MOV R5, 0x2",
        ".L_x_2:",
        "STG.E [R2.64], R5 # flags=none",
        "EXIT");
}

TEST(an_atomic_may_discard_its_result)
{
    expect_kernel(
        "REDG.E.ADD.STRONG.GPU desc[UR4][R2.64], R5          # flags=unused",
        "ATOMG.E.ADD.STRONG.GPU PT, RZ, desc[UR4][R2.64], R5 # flags=unused",
        "ATOMG.E.ADD.STRONG.GPU PT, R4, desc[UR4][R2.64], R5 # flags=none",
        "ATOMS.CAST.SPIN P0, [R2], R4, R5                    # flags=none",
        "ATOMS.EXCH RZ, [UR4], RZ                            # flags=constant,unused");
}

TEST(some_barriers_only_arrive)
{
    expect_kernel(
        "BAR.ARV 0x1, 0x40           # flags=arrives",
        "BAR.SYNC.DEFER_BLOCKING 0x0 # flags=none",
        "UCGABAR_ARV                 # flags=arrives",
        "UCGABAR_WAIT                # flags=none");
}

TEST(the_call_of_a_failed_assert_is_found)
{
    expect_kernel(
        "MOV R2, 0x38",
        "LDC.64 R2, c[0x4][R2]",
        "CALL.ABS.NOINC R2              # flags=assert",
        "HFMA2 R0, -RZ, RZ, 0, 2.86102294921875e-06",
        "LDC.64 R2, c[0x4][R0]",
        "CALL.ABS.NOINC R2              # flags=none",
        "CALL.ABS.NOINC `(__assertfail) # flags=assert",
        "BPT.TRAP 0x1                   # flags=trap");
}

TEST(some_instructions_reach_memory_unseen)
{
    expect_kernel(
        "TLD.LZ RZ, R5, R5, UR4, 0x0, 1D, 0x1           # flags=reads",
        "SULD.D.BA.1D.STRONG.SM.TRAP R7, [R7], UR4, 0x0 # flags=reads",
        "SUST.D.BA.1D.STRONG.SM.TRAP [R9], R0, UR4, 0x0 # flags=writes-global",
        "UTMALDG.2D [UR4], [UR8]                        # flags=reads,writes-shared",
        "UTMASTG.2D [UR4], [UR8]                        # flags=reads,writes-global",
        "UTMAREDG.1D.ADD [UR4], [UR8]                   # flags=reads,writes-global",
        "UBLKCP.G.S [UR8], [UR4], UR5                   # flags=none");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_of_one_literal_is_constant),
        cmocka_unit_test(a_choice_or_an_argument_is_not_constant),
        cmocka_unit_test(guards_decide_which_write_a_store_sees),
        cmocka_unit_test(an_indirect_branch_reaches_only_its_targets),
        cmocka_unit_test(an_atomic_may_discard_its_result),
        cmocka_unit_test(some_barriers_only_arrive),
        cmocka_unit_test(the_call_of_a_failed_assert_is_found),
        cmocka_unit_test(some_instructions_reach_memory_unseen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
