#include "collector/symbols/encoding.h"
#include "format/symbols.h"
#include "tests/support/test.h"

static uint32_t flags_after_a_nop(uint64_t instruction)
{
    const uint64_t code[] = {0x7918, 0, instruction, 0};
    return wt_encoded_tensor_copies((const uint8_t *)code, sizeof code);
}

TEST(tensor_copies_are_found_with_their_direction)
{
    assert_int_equal(flags_after_a_nop(0x4080075b4), WT_READS_UNSEEN | WT_WRITES_SHARED_UNSEEN); /* UTMALDG */
    assert_int_equal(flags_after_a_nop(0x4080073b5), WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN); /* UTMASTG */
    assert_int_equal(flags_after_a_nop(0x4080073b6),
                     WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN); /* UTMAREDG */
    assert_int_equal(flags_after_a_nop(0x902007986), 0);         /* STG */
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(tensor_copies_are_found_with_their_direction)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
