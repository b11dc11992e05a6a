/* Texts kept between runs, compressed, under $XDG_CACHE_HOME/warptrace. Several threads and processes may
 * share it. Nothing here fails: a cache that cannot be used is one that holds nothing. */
#ifndef WT_COLLECTOR_SYMBOLS_CACHE_H
#define WT_COLLECTOR_SYMBOLS_CACHE_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t words[2];
} wt_cache_key;

/* The cache's folder, which need not exist yet, or NULL. The caller frees it. The functions below accept
 * NULL. */
char *wt_cache_folder(void);

/* The text, which the caller frees, or NULL if it is absent or damaged. */
char *wt_cache_get(const char *folder, wt_cache_key key);
void wt_cache_put(const char *folder, wt_cache_key key, const char *text, size_t size_bytes);

/* Removes the least recently used entries until the rest take at most `limit_bytes`. */
void wt_cache_trim(const char *folder, uint64_t limit_bytes);

#endif
