/* UTF-8 from code points, whatever the locale. */
#ifndef WT_BASE_UTF8_H
#define WT_BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

enum { WT_MAX_UTF8_BYTES = 4 };

/* Returns the number of bytes written. */
static inline size_t wt_encode_utf8(uint32_t point, char bytes[WT_MAX_UTF8_BYTES])
{
    static const unsigned char FIRST_MARKS[] = {0x00, 0xc0, 0xe0, 0xf0};
    size_t more = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    for (size_t i = more; i; i--, point >>= 6)
        bytes[i] = (char)(0x80 | (point & 0x3f));
    bytes[0] = (char)(FIRST_MARKS[more] | point);
    return more + 1;
}

#endif
