#include "collector/mailbox.h"

#include <string.h>
#include <sys/mman.h>

#include "base/array.h"
#include "collector/shared_memory.h"

wt_mailbox *wt_mailbox_create(int *fd)
{
    wt_mailbox *mailbox = wt_shared_memory_create("warptrace-mailbox", sizeof *mailbox, fd);
    if (mailbox)
        memset(mailbox, 0, sizeof *mailbox); /* takes the page faults now, and not between launches */
    return mailbox;
}

wt_mailbox *wt_mailbox_map(int fd)
{
    return wt_shared_memory_map(fd, sizeof(wt_mailbox));
}

void wt_mailbox_unmap(wt_mailbox *mailbox)
{
    if (mailbox) munmap(mailbox, sizeof *mailbox);
}

size_t wt_mailbox_write(wt_mailbox *mailbox, const void *bytes, size_t size_bytes)
{
    uint64_t written = mailbox->written_bytes, at = written % WT_MAILBOX_BYTES;
    size_t room = WT_MAILBOX_BYTES - (written - mailbox->read_bytes);
    size_t count = WT_MIN(WT_MIN(size_bytes, room), WT_MAILBOX_BYTES - at);
    memcpy(mailbox->ring + at, bytes, count);
    atomic_store_explicit(&mailbox->written_bytes, written + count, memory_order_release);
    return count;
}

size_t wt_mailbox_read(wt_mailbox *mailbox, void *bytes, size_t size_bytes)
{
    uint64_t taken = mailbox->read_bytes, at = taken % WT_MAILBOX_BYTES;
    size_t unread = mailbox->written_bytes - taken;
    size_t count = WT_MIN(WT_MIN(size_bytes, unread), WT_MAILBOX_BYTES - at);
    memcpy(bytes, mailbox->ring + at, count);
    atomic_store_explicit(&mailbox->read_bytes, taken + count, memory_order_release);
    return count;
}
