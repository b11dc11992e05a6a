#include "base/parse.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* These return what follows the number and its spaces, or NULL if there is no number that fits. */

static const char *take_number(const char *text, uint64_t *number)
{
    text = skip_spaces(text);
    if (!isdigit((unsigned char)*text)) return NULL;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno ? NULL : skip_spaces(end);
}

static const char *take_real(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end == text || !isfinite(*number) || *number < 0 ? NULL : skip_spaces(end);
}

bool wt_parse_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number, wt_error *error)
{
    const char *rest = take_number(text, number);
    if (rest && !*rest && *number >= lowest && *number <= highest) return true;
    if (highest == UINT64_MAX)
        return wt_fail(error, "'%s' is not a whole number of %" PRIu64 " or more, below 2^64", text, lowest);
    return wt_fail(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text, lowest, highest);
}

bool wt_parse_size(const char *text, uint64_t *size_bytes, wt_error *error)
{
    static const char units[] = "KMGT";
    double size;
    const char *rest = take_real(text, &size);
    if (rest && *rest) {
        const char *unit = strchr(units, toupper((unsigned char)*rest));
        if (unit) {
            size *= (double)(UINT64_C(1) << 10 * (unit - units + 1));
            rest += strncasecmp(rest + 1, "iB", 2) == 0 ? 2 : 1;
        }
        rest = skip_spaces(rest + (toupper((unsigned char)*rest) == 'B'));
    }
    if (!rest || *rest) return wt_fail(error, "'%s' is not a size, such as 4096, 64K, 500M or 1.5G", text);
    if (size >= 0x1p63) return wt_fail(error, "'%s' is too large a size", text);
    *size_bytes = (uint64_t)size;
    return true;
}

bool wt_parse_range(const char *text, uint64_t *first, uint64_t *last, wt_error *error)
{
    const char *rest = take_number(text, first);
    if (rest) *last = *first;
    if (rest && *rest == '-') {
        *last = UINT64_MAX;
        rest = skip_spaces(rest + 1);
        if (*rest) rest = take_number(rest, last);
    }
    if (!rest || *rest) return wt_fail(error, "'%s' is not a number or a range, such as 3 or 3-9", text);
    return *first <= *last || wt_fail(error, "the range '%s' ends before it starts", text);
}

bool wt_parse_real(const char *text, double *number, wt_error *error)
{
    const char *rest = take_real(text, number);
    return (rest && !*rest) || wt_fail(error, "'%s' is not a number of 0 or more, such as 2 or 0.5", text);
}
