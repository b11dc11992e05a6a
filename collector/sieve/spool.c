/* Offsets count all bytes ever put in. That stream is cut into pages, which take any free slot of the file.
 */
#include "collector/sieve/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"

enum { PAGE_BYTES = 1 << 16 };

typedef struct {
    uint64_t slot;
    uint32_t live_bytes;
} page;

struct wt_spool {
    pthread_mutex_t lock; /* of all below */
    int fd;
    uint64_t end; /* the next offset; its page is in `newest`, and has no slot yet */
    wt_map pages;
    uint64_t slot_count;
    WT_ARRAY(uint64_t) free_slots;
    uint64_t cached_page; /* plus one */
    uint8_t newest[PAGE_BYTES], cached[PAGE_BYTES];
};

static int open_unnamed(const char *prefix, const char *suffix)
{
    char *path;
    if (asprintf(&path, "%s%s.XXXXXX", prefix, suffix) < 0) return -1;
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd >= 0) unlink(path);
    free(path);
    return fd;
}

int wt_open_scratch_file(const char *trace_path, wt_error *error)
{
    struct stat trace;
    const char *folder = getenv("TMPDIR");
    int fd = stat(trace_path, &trace) == 0 && S_ISREG(trace.st_mode) ? open_unnamed(trace_path, "") : -1;
    if (fd < 0) fd = open_unnamed(folder && *folder ? folder : P_tmpdir, "/warptrace");
    if (fd < 0) wt_error_set(error, "cannot make a scratch file beside %s: %s", trace_path, strerror(errno));
    return fd;
}

wt_spool *wt_spool_open(const char *trace_path, wt_error *error)
{
    wt_spool *spool = calloc(1, sizeof *spool);
    if (!spool) {
        (void)wt_fail_memory(error);
        return NULL;
    }
    pthread_mutex_init(&spool->lock, NULL);
    spool->fd = wt_open_scratch_file(trace_path, error);
    if (spool->fd >= 0) return spool;
    free(spool);
    return NULL;
}

void wt_spool_close(wt_spool *spool)
{
    if (!spool) return;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&spool->pages, entry));)
        free((page *)entry->value);
    wt_map_free(&spool->pages);
    free(spool->free_slots.items);
    close(spool->fd);
    free(spool);
}

/* How much of that lies in its first page. */
static size_t first_part(wt_spooled spooled)
{
    return WT_MIN(spooled.size_bytes, PAGE_BYTES - spooled.offset % PAGE_BYTES);
}

static void advance(wt_spooled *spooled, size_t size_bytes)
{
    spooled->offset += size_bytes;
    spooled->size_bytes -= size_bytes;
}

static bool store_newest(wt_spool *spool, page *full, wt_error *error)
{
    full->slot =
        spool->free_slots.count ? spool->free_slots.items[--spool->free_slots.count] : spool->slot_count++;
    for (size_t done = 0; done < PAGE_BYTES;) {
        ssize_t written = pwrite(spool->fd, spool->newest + done, PAGE_BYTES - done,
                                 (off_t)(full->slot * PAGE_BYTES + done));
        if (written <= 0) return wt_fail(error, "cannot write the trace's scratch file: %s", strerror(errno));
        done += (size_t)written;
    }
    return true;
}

bool wt_spool_put(wt_spool *spool, wt_cursor bytes, wt_spooled *spooled, wt_error *error)
{
    bool ok = true;
    pthread_mutex_lock(&spool->lock);
    *spooled = (wt_spooled){spool->end, 0};
    while (ok && bytes.left) {
        page *current = wt_map_object(&spool->pages, spool->end / PAGE_BYTES, sizeof *current);
        ok = current || wt_fail_memory(error);
        if (!ok) break;
        wt_cursor part = wt_take_bytes(&bytes, first_part((wt_spooled){spool->end, bytes.left}));
        memcpy(spool->newest + spool->end % PAGE_BYTES, part.at, part.left);
        ok = (spool->end + part.left) % PAGE_BYTES || store_newest(spool, current, error);
        if (!ok) break;
        current->live_bytes += (uint32_t)part.left;
        spool->end += part.left;
        spooled->size_bytes += part.left;
    }
    pthread_mutex_unlock(&spool->lock);
    return ok;
}

static const uint8_t *load_page(wt_spool *spool, uint64_t number, wt_error *error)
{
    if (number == spool->end / PAGE_BYTES) return spool->newest;
    if (spool->cached_page == number + 1) return spool->cached;
    const page *stored = wt_map_pointer(&spool->pages, number);
    ssize_t got = pread(spool->fd, spool->cached, PAGE_BYTES, (off_t)(stored->slot * PAGE_BYTES));
    spool->cached_page = got == PAGE_BYTES ? number + 1 : 0;
    if (spool->cached_page) return spool->cached;
    wt_error_set(error, "cannot read the trace's scratch file: %s", strerror(got < 0 ? errno : EIO));
    return NULL;
}

bool wt_spool_get(wt_spool *spool, wt_spooled spooled, wt_bytes *out, wt_error *error)
{
    bool ok = true;
    wt_bytes_clear(out);
    pthread_mutex_lock(&spool->lock);
    for (; ok && spooled.size_bytes; advance(&spooled, first_part(spooled))) {
        const uint8_t *bytes = load_page(spool, spooled.offset / PAGE_BYTES, error);
        if (bytes) wt_put_bytes(out, bytes + spooled.offset % PAGE_BYTES, first_part(spooled));
        ok = bytes && (!out->failed || wt_fail_memory(error));
    }
    pthread_mutex_unlock(&spool->lock);
    return ok;
}

void wt_spool_drop(wt_spool *spool, wt_spooled spooled)
{
    pthread_mutex_lock(&spool->lock);
    for (; spooled.size_bytes; advance(&spooled, first_part(spooled))) {
        uint64_t number = spooled.offset / PAGE_BYTES;
        page *holder = wt_map_pointer(&spool->pages, number);
        holder->live_bytes -= (uint32_t)first_part(spooled);
        if (holder->live_bytes || number == spool->end / PAGE_BYTES) continue;
        (void)wt_array_push(&spool->free_slots, holder->slot); /* else it stays unused */
        wt_map_remove(&spool->pages, number);
        free(holder);
    }
    pthread_mutex_unlock(&spool->lock);
}
