#include "tests/collector/symbols/expect.h"

/* clang-format off */
TEST(only_strong_accesses_have_a_scope)
{
    expect_kernel(
        "LDG.E R0, desc[UR4][R2.64]               # scope=none",
        "LDG.E.SYS R0, [R2]                       # scope=none",
        "LDG.E.CONSTANT.SYS R0, [R2]              # scope=none",
        "LDG.E.STRONG.CTA R0, [R2]                # scope=block",
        "ST.E.STRONG.SM desc[UR4][R2.64], R0      # scope=block",
        "LD.E.STRONG.GPU R0, desc[UR4][R2.64]     # scope=gpu",
        "STG.E.64.STRONG.SYS desc[UR4][R2.64], R4 # scope=system",
        "LDG.E.MMIO.SYS R0, [R2]                  # scope=system",
        "ATOMS.ADD R5, [UR4], R5                  # scope=block",
        "RED.E.ADD.STRONG.GPU [UR6], R0           # scope=gpu",
        "MEMBAR.SC.CTA                            # scope=block",
        "MEMBAR.ALL.SYS                           # scope=system");
}

TEST(a_fence_belongs_to_the_accesses_beside_it)
{
    expect_kernel(
        "STG.E [R2.64], R0            # before=none after=none",
        "STG.E [R4.64], R0            # before=none after=gpu",
        "MEMBAR.ALL.CTA",
        "MEMBAR.SC.GPU",
        "CCTL.IVALL",
        "STG.E.STRONG.SYS [R6.64], R0 # before=gpu after=block",
        "MEMBAR.SC.CTA",
        "BAR.SYNC 0x0                 # before=block after=none",
        "LDG.E R0, [R2.64]            # before=none");
}

TEST(accesses_that_may_leave_no_event_hide_no_fence)
{
    expect_kernel(
        "MEMBAR.ALL.GPU",
        "@!PT LDS RZ, [RZ]",
        "@P0 STG.E [R2.64], R0        # before=gpu",
        "LDL R0, [R1]",
        "LDG.E.CONSTANT R7, [R8.64]",
        "BAR.ARV 0x1, 0x40",
        "STG.E.STRONG.GPU [R4.64], R0 # before=gpu");
}

TEST(a_fence_is_found_past_a_polling_loop)
{
    expect_kernel(
        ".L_x_0:",
        "LDG.E.STRONG.SYS R5, [R6.64] # before=none after=gpu",
        "ISETP.NE.AND P1, PT, R5, R0, PT",
        "@P1 BRA `(.L_x_0)",
        "@P2 BRA `(.L_x_1)",
        "MEMBAR.SC.GPU",
        "CCTL.IVALL",
        ".L_x_1:",
        "LDG.E R5, [R8.64]            # before=gpu after=none");
}

TEST(a_fence_that_control_cannot_pass_does_not_count)
{
    expect_kernel(
        "STG.E [R2.64], R0            # after=none",
        "BRA `(.L_x_1)",
        ".L_x_0:",
        "MEMBAR.SC.GPU",
        "EXIT",
        ".L_x_1:",
        "STG.E.STRONG.GPU [R4.64], R0 # before=none after=gpu",
        "BRA.DIV UR4, `(.L_x_0)",
        "STG.E [R4.64], R0            # before=none after=none");
}

TEST(an_acquire_is_a_fence_after_but_never_a_release)
{
    expect_kernel(
        "LD.E.STRONG.GPU R7, [R4.64] # after=gpu",
        "CCTL.IVALL",
        "LD.E.STRONG.SYS R7, [R4.64] # before=none after=system",
        "CCTL.IVALL",
        "LD.E.STRONG.SM R7, [R4.64]  # after=block",
        "LD.E.STRONG.GPU R7, [R4.64] # after=none",
        "ST.E.STRONG.SM [R4.64], R7  # after=none");
}

TEST(an_acquire_finds_its_invalidation_past_other_accesses)
{
    expect_kernel(
        "LDG.E.STRONG.GPU R4, [R2.64] # after=none",
        "LDG.E.STRONG.GPU R5, [R2.64] # after=gpu",
        "LDS R6, [R0]",
        "LDG.E.CONSTANT R7, [R8.64]",
        "CCTL.IVALL",
        "LDG.E.STRONG.GPU R5, [R2.64] # after=none",
        "LDG.E R6, [R8.64]            # after=gpu",
        "MEMBAR.SC.GPU",
        "CCTL.IVALL");
}

TEST(code_out_of_sight_may_hold_a_fence)
{
    expect_kernel(
        "STG.E [R2.64], R0 # before=none after=system",
        "CALL.ABS.NOINC `(__threadfence)",
        "STG.E [R2.64], R0 # before=system after=none",
        "CALL.ABS.NOINC `(vprintf)",
        "STG.E [R2.64], R0 # before=none after=none",
        "EXIT");
    expect_device_function(
        "ATOM.E.ADD.STRONG.GPU PT, R4, [R4.64], R6 # before=system after=system",
        "RET.ABS.NODEC R20 0x0");
}

TEST(a_subroutine_is_looked_into)
{
    expect_kernel(
        "STG.E [R2.64], R0 # after=none",
        "CALL.REL.NOINC `($k$divide)",
        "STG.E [R2.64], R0 # before=none after=gpu",
        "CALL.REL.NOINC `($k$fence)",
        "STG.E [R2.64], R0 # before=gpu",
        "EXIT",
        "$k$divide:",
        "RET.REL.NODEC R20 `(k)",
        "$k$fence:",
        "MEMBAR.SC.GPU",
        "RET.REL.NODEC R20 `(k)");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_strong_accesses_have_a_scope),
        cmocka_unit_test(a_fence_belongs_to_the_accesses_beside_it),
        cmocka_unit_test(accesses_that_may_leave_no_event_hide_no_fence),
        cmocka_unit_test(a_fence_is_found_past_a_polling_loop),
        cmocka_unit_test(a_fence_that_control_cannot_pass_does_not_count),
        cmocka_unit_test(an_acquire_is_a_fence_after_but_never_a_release),
        cmocka_unit_test(an_acquire_finds_its_invalidation_past_other_accesses),
        cmocka_unit_test(code_out_of_sight_may_hold_a_fence),
        cmocka_unit_test(a_subroutine_is_looked_into),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
