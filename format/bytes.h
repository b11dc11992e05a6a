/* The file's numbers, to and from bytes. Failure is sticky, so that callers check once at the end. */
#ifndef WT_FORMAT_BYTES_H
#define WT_FORMAT_BYTES_H

#include <stdint.h>
#include <string.h>

#include "base/array.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "CUDA hosts and traces are little-endian");

enum { WT_VARINT_MAX_BYTES = 10 };

/* Bytes being written. Starts zeroed; free(items) releases it. */
typedef struct {
    uint8_t *items;
    size_t count, capacity;
    bool failed; /* memory ran out */
} wt_bytes;

/* Bytes being read. Past the end, everything reads as 0. */
typedef struct {
    const uint8_t *at;
    size_t left;
    bool failed;
} wt_cursor;

static inline void wt_bytes_clear(wt_bytes *bytes)
{
    bytes->count = 0;
    bytes->failed = false;
}

/* Makes room past `count`, which stays as it is. */
static inline bool wt_bytes_reserve(wt_bytes *bytes, size_t more)
{
    if (wt_array_reserve(bytes, more)) return true;
    bytes->failed = true;
    return false;
}

static inline void wt_put_bytes(wt_bytes *bytes, const void *data, size_t size)
{
    if (!size || !wt_bytes_reserve(bytes, size)) return;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
}

/* `size` is at most 8. */
static inline void wt_put_fixed(wt_bytes *bytes, uint64_t number, size_t size)
{
    wt_put_bytes(bytes, &number, size);
}

static inline void wt_put_varint(wt_bytes *bytes, uint64_t number)
{
    if (!wt_bytes_reserve(bytes, WT_VARINT_MAX_BYTES)) return;
    uint8_t *out = bytes->items + bytes->count;
    for (; number >= 0x80; number >>= 7)
        *out++ = (uint8_t)(number | 0x80);
    *out++ = (uint8_t)number;
    bytes->count = (size_t)(out - bytes->items);
}

/* A difference modulo 2^64, short if it is near 0 on either side. */
static inline void wt_put_signed(wt_bytes *bytes, uint64_t difference)
{
    wt_put_varint(bytes, difference << 1 ^ -(difference >> 63));
}

/* A length, then that many bytes. */
static inline void wt_put_sized(wt_bytes *bytes, const void *data, size_t size)
{
    wt_put_varint(bytes, size);
    wt_put_bytes(bytes, data, size);
}

static inline wt_cursor wt_cursor_over(const void *data, size_t size)
{
    return (wt_cursor){data, size, false};
}

static inline void wt_cursor_fail(wt_cursor *cursor)
{
    cursor->left = 0;
    cursor->failed = true;
}

/* The next `size` bytes as a cursor of their own; both fail if there are fewer. */
static inline wt_cursor wt_take_bytes(wt_cursor *cursor, uint64_t size)
{
    if (size > cursor->left) wt_cursor_fail(cursor);
    if (cursor->failed || !size) return (wt_cursor){cursor->at, 0, cursor->failed};
    wt_cursor part = wt_cursor_over(cursor->at, size);
    cursor->at += size;
    cursor->left -= size;
    return part;
}

static inline uint64_t wt_take_fixed(wt_cursor *cursor, size_t size)
{
    uint64_t number = 0;
    wt_cursor part = wt_take_bytes(cursor, size);
    if (part.left) memcpy(&number, part.at, size);
    return number;
}

static inline uint64_t wt_take_varint(wt_cursor *cursor)
{
    uint64_t number = 0;
    for (unsigned shift = 0; cursor->left && shift < 64; shift += 7) {
        uint8_t byte = *cursor->at++;
        cursor->left--;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
    wt_cursor_fail(cursor);
    return 0;
}

/* A varint that fails the cursor if it is above `highest`. */
static inline uint64_t wt_take_at_most(wt_cursor *cursor, uint64_t highest)
{
    uint64_t number = wt_take_varint(cursor);
    if (number <= highest) return number;
    wt_cursor_fail(cursor);
    return 0;
}

static inline uint64_t wt_take_signed(wt_cursor *cursor)
{
    uint64_t number = wt_take_varint(cursor);
    return number >> 1 ^ -(number & 1);
}

static inline wt_cursor wt_take_sized(wt_cursor *cursor)
{
    return wt_take_bytes(cursor, wt_take_varint(cursor));
}

#endif
