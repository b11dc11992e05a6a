#include "inject/asserts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "inject/events.h"
#include "inject/loaded.h"

enum { MAX_LINE_BYTES = 1 << 14 };

static char line[MAX_LINE_BYTES]; /* guarded by the stream's lock */
static size_t line_bytes;
static FILE *redirected;

/* "FILE:LINE: FUNCTION: block: [X,Y,Z], thread: [X,Y,Z] Assertion `EXPRESSION` failed." */
static void send_assert(char *text)
{
    wt_host_event event = {.kind = WT_HOST_ASSERT};
    uint64_t *block = event.failed_assert.block, *thread = event.failed_assert.thread;
    char *place = strstr(text, ": block: ["), *end = strrchr(text, '`');
    int expression = 0;
    if (!place) return;
    /* NOLINTNEXTLINE(cert-err34-c): `expression` is set only after all has matched */
    sscanf(place,
           ": block: [%" SCNu64 ",%" SCNu64 ",%" SCNu64 "], thread: [%" SCNu64 ",%" SCNu64 ",%" SCNu64
           "] Assertion `%n",
           block, block + 1, block + 2, thread, thread + 1, thread + 2, &expression);
    if (!expression || end < place + expression) return;
    *place = *end = '\0';
    char *colon = text, *function = NULL;
    for (; (colon = strchr(colon, ':')); colon++) {
        event.failed_assert.line = strtoull(colon + 1, &function, 10);
        if (function > colon + 1 && (*function == ':' || !*function)) break;
    }
    if (!colon) return;
    *colon = '\0';
    char *data;
    int size =
        asprintf(&data, "%s%c%s%c%s", text, 0, function + strspn(function, ": "), 0, place + expression);
    if (size < 0) return;
    event.data = data;
    event.data_bytes = (uint64_t)size;
    wt_send_event(&event);
    free(data);
}

static ssize_t pass_on(void *cookie, const char *bytes, size_t size_bytes)
{
    (void)cookie;
    for (size_t i = 0; i < size_bytes; i++) {
        if (bytes[i] != '\n') {
            if (line_bytes < sizeof line - 1) line[line_bytes++] = bytes[i];
            continue;
        }
        line[line_bytes] = '\0';
        line_bytes = 0;
        send_assert(line);
    }
    return (ssize_t)fwrite(bytes, 1, size_bytes, stderr);
}

FILE *wt_open_assert_stream(void)
{
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = pass_on});
    if (stream) setvbuf(stream, NULL, _IONBF, 0);
    return stream;
}

bool wt_redirect_stderr_of(const char *library, FILE *stream)
{
    wt_loaded found;
    redirected = stream;
    return wt_find_loaded(library, &found) &&
           wt_overwrite_slot(&found, wt_variable_slot(&found, (void *)&stderr), (void *)&redirected);
}
