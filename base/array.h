/* Growable arrays. One starts zeroed, and free(array.items) releases it. The macros evaluate `array` more
 * than once; on failure they leave it as it was. */
#ifndef WT_BASE_ARRAY_H
#define WT_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define WT_ARRAY(type)                                                                                       \
    struct {                                                                                                 \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                        \
        size_t count, capacity;                                                                              \
    }

#define WT_COUNT(fixed) (sizeof(fixed) / sizeof *(fixed))
#define WT_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WT_MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, as qsort wants. */
#define WT_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Returns the items with room for `count + more`, or as they were, with `capacity` unchanged. */
void *wt_array_grow(void *items, size_t *capacity, size_t count, size_t more, size_t item_bytes);

#define wt_array_has_room(array, more) ((array)->capacity - (array)->count >= (more))

/* Makes room for `more` items past `count`. False if memory ran out. */
#define wt_array_reserve(array, more)                                                                        \
    (wt_array_has_room(array, more) ||                                                                       \
     ((array)->items =                                                                                       \
          wt_array_grow((array)->items, &(array)->capacity, (array)->count, more, sizeof *(array)->items),   \
      wt_array_has_room(array, more)))

/* Appends a value. False if memory ran out. */
#define wt_array_push(array, ...)                                                                            \
    (wt_array_reserve(array, 1) && ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

#endif
