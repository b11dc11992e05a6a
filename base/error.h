/* A failure's message, filled by the callee and printed by cli/. */
#ifndef WT_BASE_ERROR_H
#define WT_BASE_ERROR_H

#include <stdbool.h>

typedef struct {
    char message[1024];
} wt_error;

/* Sets the message; `error` may be NULL. The arguments may include the old message. */
void wt_error_set(wt_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* `return wt_fail(error, ...)` sets the message and returns false. */
#define wt_fail(...) (wt_error_set(__VA_ARGS__), false)
#define wt_fail_memory(error) wt_fail(error, "out of memory")

#endif
