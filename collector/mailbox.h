/* A stream of bytes through memory that the injector and the collector share. It stands in for the socket
 * where a system call for each message costs too much, and like the socket it outlives a killed writer. One
 * thread may write at a time, and one may read. */
#ifndef WT_COLLECTOR_MAILBOX_H
#define WT_COLLECTOR_MAILBOX_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum { WT_MAILBOX_BYTES = 8 << 20, WT_CACHE_LINE_BYTES = 64 };

typedef struct {
    _Alignas(WT_CACHE_LINE_BYTES) _Atomic uint64_t written_bytes;
    _Alignas(WT_CACHE_LINE_BYTES) _Atomic uint64_t read_bytes;
    _Alignas(WT_CACHE_LINE_BYTES) char ring[WT_MAILBOX_BYTES];
} wt_mailbox;

/* An empty one, and in `fd` its file, which the caller closes. NULL, with errno set, on failure. */
wt_mailbox *wt_mailbox_create(int *fd);
/* NULL if `fd` is not a mailbox's. */
wt_mailbox *wt_mailbox_map(int fd);
/* Accepts NULL. */
void wt_mailbox_unmap(wt_mailbox *mailbox);

/* Neither waits. They return how many bytes there was room for, or how many were there. */
size_t wt_mailbox_write(wt_mailbox *mailbox, const void *bytes, size_t size_bytes);
size_t wt_mailbox_read(wt_mailbox *mailbox, void *bytes, size_t size_bytes);

static inline size_t wt_mailbox_unread_bytes(const wt_mailbox *mailbox)
{
    return mailbox->written_bytes - mailbox->read_bytes;
}

#endif
