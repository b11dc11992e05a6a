#include "collector/mailbox.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"

wt_mailbox *wt_mailbox_create(int *fd)
{
    *fd = memfd_create("warptrace-mailbox", MFD_CLOEXEC);
    if (*fd < 0) return NULL;
    wt_mailbox *mailbox = ftruncate(*fd, sizeof *mailbox) == 0 ? wt_mailbox_map(*fd) : NULL;
    if (mailbox)
        memset(mailbox, 0, sizeof *mailbox); /* takes the page faults now, and not between launches */
    else
        close(*fd);
    return mailbox;
}

wt_mailbox *wt_mailbox_map(int fd)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || file.st_size != sizeof(wt_mailbox)) return NULL;
    void *mapped = mmap(NULL, sizeof(wt_mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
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
