#include "tests/collector/symbols/expect.h"

/* clang-format off */
TEST(arithmetic_gives_the_type)
{
    expect_kernel(
        "LDG.E R0, [R2.64]    # type=f32",
        "FMUL R0, R0, 3",
        "STG.E [R2.64], R0    # type=f32",
        "LDG.E R0, [R2.64]    # type=integer",
        "VIMNMX R0, R0, 0x7fffffff, PT",
        "STG.E [R2.64], R0    # type=integer",
        "LDG.E.64 R4, [R2.64] # type=f64",
        "DADD R4, R4, 1",
        "STG.E.64 [R2.64], R4 # type=f64",
        "STL [R1], R5         # type=unknown",
        "LDG.E R0, [R2.64]    # type=f16",
        "HMUL2 R0, R0, R0",
        "STG.E [R2.64], R0    # type=f16",
        "LDG.E R0, [R2.64]    # type=bf16",
        "HFMA2.BF16_V2 R0, R0, R0, -RZ",
        "STG.E [R2.64], R0    # type=bf16");
}

TEST(copies_and_literals_have_no_type)
{
    expect_kernel(
        "LDG.E R0, [R2.64] # type=unknown",
        "STG.E [R4.64], R0 # type=unknown",
        "MOV R0, 0x7fffffff",
        "STG.E [R4.64], R0 # type=unknown",
        "HFMA2.MMA R0, -RZ, RZ, 1.875, 0",
        "STG.E [R4.64], R0 # type=unknown",
        "LDG.E R0, [R2.64] # type=unknown",
        "FSEL R0, R0, RZ, P0",
        "LOP3.LUT R0, R0, R7, RZ, 0x3c, !PT",
        "STG.E [R4.64], R0 # type=unknown");
}

TEST(types_pass_through_moves_selects_and_shuffles)
{
    expect_kernel(
        "LDG.E R0, [R2.64] # type=f32",
        "STS [R9], R0      # type=f32",
        "SHFL.BFLY PT, R5, R0, 0x10, 0x1f",
        "IMAD.MOV.U32 R6, RZ, RZ, R5",
        "FADD R6, R6, 1",
        "FSEL R6, R6, -INF , P0",
        "MOV R7, R6",
        "STG.E [R2.64], R7 # type=f32");
}

TEST(a_float_that_is_taken_apart_stays_a_float)
{
    expect_kernel(
        "LDG.E R0, [R2.64] # type=f32",
        "VIADD R3, R0, 0xc0d55555",
        "FMUL R4, R0, R0",
        "@P0 LOP3.LUT R4, R3, 0x7f800000, RZ, 0xfc, !PT",
        "STG.E [R6.64], R4 # type=f32");
}

TEST(a_double_that_is_tested_as_a_float_stays_a_double)
{
    expect_kernel(
        "LDG.E.64 R4, [R2.64] # type=f64",
        "FSETP.GEU.AND P1, PT, |R5|, 6.5827683646048100446e-37, PT",
        "DMUL R6, R4, R4");
}

TEST(a_float_that_becomes_a_sort_key_has_no_type)
{
    expect_kernel(
        "FMUL R7, R0, 1.5",
        "@!P0 LOP3.LUT R7, R7, 0x80000000, RZ, 0x3c, !PT",
        "STG.E [R4.64], R7 # type=f32",
        "@!P1 LOP3.LUT R7, R7, 0x7fffffff, RZ, 0x3c, !PT",
        "STG.E [R4.64], R7 # type=unknown");
}

TEST(conversions_have_two_types)
{
    expect_kernel(
        "LDG.E R0, [R2.64]     # type=integer",
        "I2FP.F32.S32 R0, R0",
        "STG.E [R2.64], R0     # type=f32",
        "F2I.S64.TRUNC R4, R0",
        "STG.E.64 [R2.64], R4  # type=integer",
        "LDG.E.64 R4, [R2.64]  # type=f64",
        "F2F.F32.F64 R0, R4",
        "STG.E [R2.64], R0     # type=f32",
        "LDG.E.U16 R8, [R2.64] # type=f16",
        "HADD2.F32 R8, -RZ, R8.H0_H0",
        "STG.E [R2.64], R8     # type=f32",
        "F2FP.BF16.F32.PACK_AB R8, RZ, R8",
        "PRMT R5, R8, 0x7610, R5",
        "STG.E.U16 [R2.64], R5 # type=bf16",
        "F2FP.SATFINITE.E4M3.F32.PACK_AB_MERGE_C R8, R0, R0, RZ",
        "STG.E.U16 [R2.64], R8 # type=unknown");
}

TEST(a_half_that_is_shifted_into_a_float_is_a_bfloat)
{
    expect_kernel(
        "LDG.E.U16 R4, [R2.64] # type=bf16",
        "LDG.E.U16 R5, [R2.64] # type=bf16",
        "LDG.E R6, [R2.64]     # type=bf16",
        "LDG.E.U16 R7, [R2.64] # type=unknown",
        "SHF.L.U32 R4, R4, 0x10, RZ",
        "PRMT R5, RZ, 0x5410, R5",
        "IMAD.U32 R8, R6, 0x10000, RZ",
        "LOP3.LUT R9, R6, 0xffff0000, RZ, 0xc0, !PT",
        "SHF.L.U32 R7, R7, 0x10, RZ",
        "FFMA R4, R4, R5, R8",
        "FADD R4, R4, R9");
}

TEST(a_pair_of_a_float_and_an_index_has_no_type)
{
    expect_kernel(
        "FMNMX R4, R0, R9, !PT",
        "IADD3 R5, R8, 0x1, RZ",
        "STG.E.64 [R2.64], R4 # type=unknown",
        "MOV R5, 0x7fffffff",
        "STG.E.64 [R2.64], R4 # type=unknown",
        "LDG.E R5, [R2.64]",
        "STG.E.64 [R2.64], R4 # type=unknown",
        "MOV R5, RZ",
        "STG.E.64 [R2.64], R4 # type=f32",
        "LDG.E.64 R4, [R2.64] # type=unknown",
        "FSETP.GT.AND P0, PT, R4, R0, PT",
        "ISETP.LT.AND P1, PT, R5, R8, PT");
}

TEST(matrices_have_the_types_of_their_fragments)
{
    expect_kernel(
        "LDSM.16.M88.4 R4, [R0] # type=bf16",
        "LDS.64 R12, [R0]       # type=bf16",
        "LDG.E.128 R16, [R2.64] # type=f32",
        "HMMA.16816.F32.BF16 R16, R4, R12, R16",
        "STG.E.64 [R2.64], R18  # type=f32",
        "HGMMA.64x64x16.F32 R24, gdesc[UR4], R24",
        "STG.E [R2.64], R55     # type=f32",
        "STG.E [R2.64], R56     # type=unknown");
}

TEST(atomics_name_their_type)
{
    expect_kernel(
        "REDG.E.ADD.F32.FTZ.RN.STRONG.GPU [R2.64], R4 # type=f32",
        "REDG.E.ADD.F64.RN.STRONG.GPU [R2.64], R4     # type=f64",
        "ATOMG.E.ADD.STRONG.GPU PT, R0, [R2.64], R4   # type=integer",
        "ATOMG.E.CAS.STRONG.GPU PT, R0, [R2], R4, R5  # type=unknown");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arithmetic_gives_the_type),
        cmocka_unit_test(copies_and_literals_have_no_type),
        cmocka_unit_test(types_pass_through_moves_selects_and_shuffles),
        cmocka_unit_test(a_float_that_is_taken_apart_stays_a_float),
        cmocka_unit_test(a_double_that_is_tested_as_a_float_stays_a_double),
        cmocka_unit_test(a_float_that_becomes_a_sort_key_has_no_type),
        cmocka_unit_test(conversions_have_two_types),
        cmocka_unit_test(a_half_that_is_shifted_into_a_float_is_a_bfloat),
        cmocka_unit_test(a_pair_of_a_float_and_an_index_has_no_type),
        cmocka_unit_test(matrices_have_the_types_of_their_fragments),
        cmocka_unit_test(atomics_name_their_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
