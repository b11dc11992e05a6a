#include "tui/keymap.h"

#include "tests/support/test.h"

/* A view may take over a key that every view has, but no binding may be out of reach. */
TEST(each_key_of_each_binding_does_what_its_help_says)
{
    for (const wt_binding *binding = wt_keymap; binding < wt_keymap + wt_keymap_count; binding++) {
        for (size_t i = 0; i < WT_BINDING_KEYS && binding->keys[i]; i++) {
            unsigned reached = 0;
            for (wt_view_id view = 0; view <= WT_PROMPT; view++)
                reached |= (unsigned)(wt_key_action(view, binding->keys[i]) == binding->action) << view;
            if ((reached & binding->views) != binding->views)
                fail_msg("%s does not %s", wt_key_name(binding->keys[i]).text, binding->help);
        }
    }
}

TEST(a_shared_hint_has_a_partner_in_the_same_views)
{
    for (size_t i = 0; i < wt_keymap_count; i++) {
        if (!wt_keymap[i].hint || *wt_keymap[i].hint) continue;
        assert_true(i + 1 < wt_keymap_count && wt_keymap[i + 1].hint && *wt_keymap[i + 1].hint);
        assert_int_equal(wt_keymap[i].views, wt_keymap[i + 1].views);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_key_of_each_binding_does_what_its_help_says),
        cmocka_unit_test(a_shared_hint_has_a_partner_in_the_same_views),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
