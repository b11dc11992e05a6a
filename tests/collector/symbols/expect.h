/* Checks the attributes that are derived from a few lines of SASS.
 *
 * A line is a label that ends in ':', or an instruction. After a '#' it lists what must hold of it, such as
 * "type=f32 arguments=0x2 scope=gpu before=none after=block flags=constant,unused". Arguments begin at
 * c[0x0][0x210] and take 64 bytes; __assertfail is imported at c[0x4][0x38] and vprintf at c[0x4][0x30]. */
#ifndef WT_TESTS_COLLECTOR_SYMBOLS_EXPECT_H
#define WT_TESTS_COLLECTOR_SYMBOLS_EXPECT_H

#include "tests/support/test.h"

void expect_attributes(bool is_kernel, const char *const *lines);

#define expect_kernel(...) expect_attributes(true, (const char *const[]){__VA_ARGS__, NULL})
#define expect_device_function(...) expect_attributes(false, (const char *const[]){__VA_ARGS__, NULL})

#endif
