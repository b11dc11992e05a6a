/* Records failed device asserts. No patch sees one: the only witness is what the driver prints. */
#ifndef WT_INJECT_ASSERTS_H
#define WT_INJECT_ASSERTS_H

#include <stdbool.h>
#include <stdio.h>

/* A stream that passes everything on to stderr, and sends a WT_HOST_ASSERT for each line that reports one.
 * NULL if memory ran out. */
FILE *wt_open_assert_stream(void);

/* Makes `stream` the stderr of the loaded library whose path contains `library`, and of that alone. False if
 * it has no such reference. */
bool wt_redirect_stderr_of(const char *library, FILE *stream);

#endif
