#include "tests/collector/symbols/expect.h"

/* clang-format off */
TEST(an_index_does_not_change_the_base)
{
    expect_kernel(
        "LDC.64 R2, c[0x0][0x218]",
        "LDG.E R0, desc[UR4][R2.64+0x10]                      # arguments=0x2",
        "LDC.64 R4, c[0x0][0x210]",
        "ULDC UR6, c[0x0][0x224]",
        "IMAD R0, R0, UR6, RZ",
        "IMAD.WIDE R4, R0, 0x4, R4",
        "LDG.E.64 R6, desc[UR4][R4.64]                        # arguments=0x1",
        "LEA R8, P0, R6, c[0x0][0x228], 0x2",
        "LEA.HI.X R9, R6, c[0x0][0x22c], R7, 0x2, P0",
        "STG.E desc[UR4][R8.64], R0                           # arguments=0x8",
        "SHF.R.S32.HI R11, RZ, 0x1f, R0",
        "IADD3 R10, P0, R2, R0, RZ",
        "IADD3.X R11, R3, R11, RZ, P0, !PT",
        "ATOMG.E.ADD.STRONG.GPU PT, RZ, desc[UR4][R10.64], R0 # arguments=0x2",
        "LDS R0, [R2]                                         # arguments=0");
}

TEST(every_form_of_address_is_read)
{
    expect_kernel(
        "ULDC.64 UR6, c[0x0][0x218]",
        "LDG.E.SYS R0, [UR6+0xc]              # arguments=0x2",
        "LDG.E R0, [R0.U32+UR6]               # arguments=0x2",
        "IMAD.WIDE R4, R0, R5, c[0x0][0x210]",
        "STG.E.SYS [R4+-0x8], R0              # arguments=0x1",
        "LDGSTS.E.128 [R7], desc[UR10][R4.64] # arguments=0x1",
        "LDCU.128 UR16, c[0x0][0x220]",
        "MOV.64 R8, UR18",
        "IADD.64 R8, R8, 0xc",
        "LD.E R0, desc[UR4][R8.64]            # arguments=0x8",
        "UBLKCP.G.S [UR6], [UR16], UR5        # arguments=0x2",
        "UBLKCP.S.G [UR6], [UR16], UR5        # arguments=0x4",
        "MOV R2, 0x8",
        "LDC.64 R2, c[0x0][R2+0x210]",
        "ST.E [R2.64], R0                     # arguments=0x2");
}

TEST(a_pointer_from_elsewhere_has_no_argument)
{
    expect_kernel(
        "LDC.64 R2, c[0x0][0x210]",
        "LDG.E.64 R4, [R2.64] # arguments=0x1",
        "STG.E [R4.64], R0    # arguments=0",
        "IADD3 R6, P0, R4, c[0x0][0x218], RZ",
        "IMAD.X R7, R5, 0x1, c[0x0][0x21c], P0",
        "STG.E [R6.64], R0    # arguments=0",
        "LDC.64 R8, c[0x4][0x0]",
        "STG.E [R8.64], R0    # arguments=0",
        "SEL R8, R2, R8, P0",
        "SEL R9, R3, R9, P0",
        "STG.E [R8.64], R0    # arguments=0",
        "LDC.64 R8, c[0x0][R0+0x210]",
        "STG.E [R8.64], R0    # arguments=0",
        "LDC.64 R8, c[0x0][0x208]",
        "STG.E [R8.64], R0    # arguments=0",
        "S2R R9, SR_SWINHI",
        "@P0 MOV R9, R3",
        "ST.E [R8.64], R0     # arguments=0");
    expect_device_function(
        "LDC.64 R2, c[0x0][0x210]",
        "STG.E [R2.64], R0 # arguments=0",
        "STG.E [R4.64], R0 # arguments=0");
}

TEST(buffers_that_swap_in_a_loop_give_both)
{
    expect_kernel(
        "LDC.64 R2, c[0x0][0x210]",
        "LDC.64 R4, c[0x0][0x218]",
        "LDC.64 R8, c[0x0][0x220]",
        ".L_x_0:",
        "LDG.E R0, [R2.64] # arguments=0x3",
        "STG.E [R8.64], R0 # arguments=0x4",
        "IADD3 R8, P1, R8, 0x4, RZ",
        "IMAD.X R9, RZ, RZ, R9, P1",
        "MOV R7, R3",
        "MOV R3, R5",
        "MOV R5, R7",
        "@P0 BRA `(.L_x_0)");
}

TEST(walking_a_list_loses_the_argument)
{
    expect_kernel(
        "LDC.64 R2, c[0x0][0x210]",
        ".L_x_0:",
        "LDG.E.64 R2, [R2.64] # arguments=0",
        "@P0 BRA `(.L_x_0)");
}

TEST(pointers_survive_calls_that_leave_them_alone)
{
    expect_kernel(
        "LDC.64 R2, c[0x0][0x210]",
        "CALL.REL.NOINC `($k$divide)",
        "STG.E [R2.64], R0  # arguments=0x1",
        "LDC.64 R2, c[0x0][0x218]",
        "CALL.REL.NOINC `($k$divide)",
        "STG.E [R2.64], R0  # arguments=0x2",
        "LDC.64 R4, c[0x0][0x210]",
        "LDC.64 R16, c[0x0][0x218]",
        "CALL.ABS.NOINC `(malloc)",
        "STG.E [R4.64], R0  # arguments=0",
        "STG.E [R16.64], R0 # arguments=0x2",
        "EXIT",
        "$k$divide:",
        "LDG.E R0, [R2.64]  # arguments=0x3",
        "RET.REL.NODEC R20 `(k)");
}

TEST(a_wide_result_overwrites_a_pointer)
{
    expect_kernel(
        "LDC.64 R6, c[0x0][0x210]",
        "HMMA.16816.F32 R4, R12, R16, RZ",
        "STG.E [R6.64], R0 # arguments=0",
        "LDC.64 R6, c[0x0][0x210]",
        "LDS.128 R4, [R0]",
        "STG.E [R6.64], R0 # arguments=0");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_does_not_change_the_base),
        cmocka_unit_test(every_form_of_address_is_read),
        cmocka_unit_test(a_pointer_from_elsewhere_has_no_argument),
        cmocka_unit_test(buffers_that_swap_in_a_loop_give_both),
        cmocka_unit_test(walking_a_list_loses_the_argument),
        cmocka_unit_test(pointers_survive_calls_that_leave_them_alone),
        cmocka_unit_test(a_wide_result_overwrites_a_pointer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
