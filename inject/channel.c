#include "inject/channel.h"

#include <sys/mman.h>
#include <unistd.h>

#include "collector/shared_memory.h"

bool wt_outlet_open(wt_outlet *outlet, uint64_t context)
{
    int fd;
    size_t size_bytes = wt_channel_bytes(wt_link_settings()->shape);
    void *memory = wt_shared_memory_create("warptrace", size_bytes, &fd);
    if (!memory) return false;
    madvise(memory, size_bytes, MADV_DONTFORK);
    *outlet = (wt_outlet){.channel = memory, .size_bytes = size_bytes};
    wt_link_send_channel(context, fd);
    close(fd);
    return true;
}

void wt_outlet_close(wt_outlet *outlet)
{
    if (outlet->channel) munmap(outlet->channel, outlet->size_bytes);
    *outlet = (wt_outlet){0};
}

uint32_t wt_outlet_next_tag(wt_outlet *outlet)
{
    for (uint32_t tries = 1; tries < WT_LAUNCH_TAGS; tries++) {
        uint32_t tag = outlet->last_tag = outlet->last_tag % (WT_LAUNCH_TAGS - 1) + 1;
        if (!__atomic_load_n(&outlet->channel->tag_users[tag], __ATOMIC_ACQUIRE)) return tag;
    }
    return 0;
}

void wt_outlet_announce(wt_outlet *outlet, const wt_launch_message *launch, const void *arguments,
                        size_t argument_bytes)
{
    uint32_t tag = wt_key_tag((uint32_t)launch->key);
    if (tag) __atomic_add_fetch(&outlet->channel->tag_users[tag], 1, __ATOMIC_RELAXED);
    wt_link_send(WT_MESSAGE_LAUNCH, launch, sizeof *launch, arguments, argument_bytes);
    if (tag) __atomic_add_fetch(&outlet->channel->announced, 1, __ATOMIC_RELEASE);
}

void wt_outlet_mark_page(wt_outlet *outlet, uint64_t page, bool is_mapped)
{
    uint32_t *word = &outlet->channel->mapped[page % WT_MAPPED_PAGES / 32], bit = 1U << page % 32;
    __atomic_store_n(word, is_mapped ? *word | bit : *word & ~bit, __ATOMIC_RELEASE);
}

void wt_outlet_abandon(wt_outlet *outlet)
{
    __atomic_store_n(&outlet->channel->abandoned, 1, __ATOMIC_RELEASE);
}
