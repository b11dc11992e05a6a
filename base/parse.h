/* Numbers as people type them. Spaces around one are ignored. A failure's message quotes the text, and
 * leaves it to the caller to say where it came from. */
#ifndef WT_BASE_PARSE_H
#define WT_BASE_PARSE_H

#include <stdint.h>

#include "base/error.h"

/* A whole number, decimal or after 0x, from `lowest` to `highest`. */
bool wt_parse_number(const char *text, uint64_t lowest, uint64_t highest, uint64_t *number, wt_error *error);
/* "4096", "64K", "1.5G", "10 MiB", "2gb": every unit is a power of 1,024. */
bool wt_parse_size(const char *text, uint64_t *size_bytes, wt_error *error);
/* "N", "A-B" with both included, or "A-", which ends at UINT64_MAX. */
bool wt_parse_range(const char *text, uint64_t *first, uint64_t *last, wt_error *error);
/* A finite number that is not negative, such as "0.5" or "1e-6". */
bool wt_parse_real(const char *text, double *number, wt_error *error);

#endif
