#include <stdlib.h>

#include "inject/channel.h"
#include "tests/support/test.h"

TEST(a_tag_is_reused_only_once_it_is_drained)
{
    wt_outlet outlet = {.channel = calloc(1, sizeof(wt_channel))};
    assert_non_null(outlet.channel);
    for (uint32_t tag = 1; tag < WT_LAUNCH_TAGS; tag++) {
        assert_int_equal(wt_outlet_next_tag(&outlet), tag);
        wt_outlet_announce(&outlet, &(wt_launch_message){.key = wt_launch_key(tag, 1)}, NULL, 0);
    }
    assert_int_equal(wt_outlet_next_tag(&outlet), 0);
    outlet.channel->tag_users[500]--;
    assert_int_equal(wt_outlet_next_tag(&outlet), 500);
    free(outlet.channel);
}

TEST(unmapping_a_page_leaves_its_neighbours)
{
    wt_outlet outlet = {.channel = calloc(1, sizeof(wt_channel))};
    assert_non_null(outlet.channel);
    for (uint64_t page = 64; page < 67; page++)
        wt_outlet_mark_page(&outlet, page, true);
    wt_outlet_mark_page(&outlet, 65, false);
    assert_int_equal(outlet.channel->mapped[2], 5);
    free(outlet.channel);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tag_is_reused_only_once_it_is_drained),
        cmocka_unit_test(unmapping_a_page_leaves_its_neighbours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
