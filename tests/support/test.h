/* cmocka, with the headers that it needs before it, and seeded random numbers. */
#ifndef WT_TESTS_SUPPORT_TEST_H
#define WT_TESTS_SUPPORT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/map.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka's assertions end a test by longjmp, which static analysis cannot see. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_abort())
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#endif

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr(text, part)) fail_msg("\"%s\" is not in:\n%s", part, text);                              \
    } while (0)

static inline uint64_t next_random(uint64_t *seed)
{
    return wt_hash_mix(0x5eed, ++*seed);
}

#endif
