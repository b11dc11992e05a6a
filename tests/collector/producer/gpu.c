#include "tests/collector/producer/gpu.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/system.h"
#include "inject/events.h"
#include "inject/filter.h"

enum { CONTEXTS = 2, MODULE = 1, TROUBLE = 99, NAP_NS = 20000 };

static struct {
    struct {
        _Alignas(64) atomic_uint_fast64_t words;
    } heads[WT_MAX_RINGS];
    wt_outlet outlet;
    uint64_t id; /* also that of its stream */
} contexts[CONTEXTS], *current;
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER; /* the link's own thread abandons the outlets */

static void abandon(void)
{
    pthread_mutex_lock(&opening);
    for (int i = 0; i < CONTEXTS; i++)
        if (contexts[i].outlet.channel) wt_outlet_abandon(&contexts[i].outlet);
    pthread_mutex_unlock(&opening);
}

static void load_module(void)
{
    static char image[1 << 16];
    FILE *file = fopen(KERNEL_CUBIN, "rb");
    if (!file) exit(TROUBLE);
    size_t size_bytes = fread(image, 1, sizeof image, file);
    fclose(file);
    wt_link_send(WT_MESSAGE_MODULE, &(wt_module_message){MODULE}, sizeof(wt_module_message), image,
                 size_bytes);
    wt_link_send(WT_MESSAGE_PLACE, &(wt_place_message){MODULE, CODE, CODE_BYTES}, sizeof(wt_place_message),
                 "relay", 5);
}

void gpu_use_context(unsigned index)
{
    current = &contexts[index];
    if (current->id) return;
    current->id = index + 1;
    wt_send_event(&(wt_host_event){
        .kind = WT_HOST_CONTEXT_CREATE, .context = current->id, .gpu = {.major = 9, .sm_count = 4}});
    wt_send_event(&(wt_host_event){.kind = WT_HOST_STREAM_CREATE,
                                   .flags = WT_STREAM_LEGACY,
                                   .context = current->id,
                                   .stream = current->id});
    pthread_mutex_lock(&opening);
    if (!wt_outlet_open(&current->outlet, current->id)) exit(TROUBLE);
    pthread_mutex_unlock(&opening);
    if (!wt_link_is_open()) abandon();
}

void gpu_open(void)
{
    if (!wt_link_open(WT_BUILD_DIR "/bin/warptrace", abandon) || !wt_link_open_mailbox()) exit(TROUBLE);
    wt_link_send(WT_MESSAGE_ALIVE, NULL, 0, NULL, 0);
    gpu_use_context(0);
    load_module();
}

wt_channel *gpu_channel(void)
{
    return current->outlet.channel;
}

void gpu_allocate(uint64_t address, uint64_t size_bytes)
{
    wt_host_event event = {.kind = WT_HOST_ALLOCATE, .context = current->id, .stack = wt_current_stack()};
    event.memory.address = address;
    event.memory.size_bytes = size_bytes;
    event.memory.kind = WT_MEMORY_VARIABLE;
    wt_send_event(&event);
}

uint32_t gpu_launch(uint64_t blocks, uint32_t block_threads, uint32_t tag, uint64_t grid_id)
{
    while (!tag)
        tag = wt_outlet_next_tag(&current->outlet);
    wt_launch_message launch = {.module = MODULE, .pc = CODE, .key = wt_launch_key(tag, grid_id)};
    launch.event = (wt_host_event){.kind = WT_HOST_LAUNCH, .context = current->id, .stream = current->id};
    launch.event.launch.grid[0] = blocks;
    launch.event.launch.block[0] = block_threads;
    for (int axis = 1; axis < 3; axis++)
        launch.event.launch.grid[axis] = launch.event.launch.block[axis] = 1;
    static uint64_t number;
    if (wt_filter_takes_call() && wt_filter_takes_any_of(number, 1) && wt_filter_takes_grid(blocks) &&
        wt_filter_takes_kernel("_ZN5steps5relayILi2EEEvPi")) {
        wt_filter_mark_blocks(&launch.event);
    } else {
        launch.key = 0;
        launch.event.flags = WT_LAUNCH_UNRECORDED;
    }
    number++;
    wt_stamp_event(&launch.event);
    const uint64_t arguments[] = {INPUT, OUTPUT, FLAG};
    wt_outlet_announce(&current->outlet, &launch, arguments, sizeof arguments);
    return (uint32_t)launch.key;
}

static bool await_tail(uint32_t ring, uint64_t words)
{
    while (__atomic_load_n(&current->outlet.channel->tails[ring].words, __ATOMIC_ACQUIRE) < words) {
        if (__atomic_load_n(&current->outlet.channel->abandoned, __ATOMIC_ACQUIRE)) return false;
        wt_sleep_ns(NAP_NS);
    }
    return true;
}

static unsigned add_plane(uint64_t *words, uint32_t mask, const step *what, unsigned plane,
                          const wt_record_header *header)
{
    unsigned count = 0, lists = (header->has_list && !header->strides) + header->is_wide;
    for (; mask; mask &= mask - 1) {
        unsigned lane = wt_first_lane(mask);
        uint64_t payload = 0;
        if (plane < lists)
            payload = wt_low_bits(what->addresses[lane] >> plane * WT_ADDRESS_BITS, WT_ADDRESS_BITS);
        for (unsigned byte = 0; plane >= lists && byte < WT_MIN(4, what->site.size_bytes); byte++)
            payload |= (uint64_t)step_value(what, lane, 4 * (plane - lists) + byte) << 8 * byte;
        words[count++] = wt_payload_word(payload);
    }
    return count;
}

/* Makes the list one of steps, if it can be. Returns how many words they take, or 0. */
static unsigned fit_steps(const step *what, wt_record_fields *fields, uint16_t *steps)
{
    unsigned shift = (unsigned)__builtin_ctz(what->site.size_bytes | WT_MAX_VALUE_BYTES), count = 0;
    uint64_t first = what->addresses[wt_first_lane(what->event.mask)];
    for (uint32_t mask = what->event.mask; mask; mask &= mask - 1, count++) {
        steps[count] = wt_step_over(what->addresses[wt_first_lane(mask)] - first, shift);
        if (!steps[count]) return 0;
    }
    fields->address = first;
    fields->lane_stride = 1 << shift;
    return wt_step_words(count);
}

unsigned gpu_encode(uint32_t key, uint64_t block, const step *what, uint64_t *words)
{
    const wt_site *site = &what->site;
    const wt_event *event = &what->event;
    wt_record_header header = {
        .pc = (CODE + site->offset) >> WT_PC_SHIFT,
        .mask = event->mask,
        .stamp = wt_now_ns() >> WT_STAMP_SHIFT,
        .launch_key = key,
        .kind = site->kind,
        .space = site->space,
        .warp = event->warp,
        .row_shift = event->row_shift,
        .flags = site->flags,
        .has_list = event->list != WT_NONE,
        .has_values = event->values != WT_NONE,
    };
    wt_record_fields fields = {0,
                               site->unused_bytes | event->operand,
                               block,
                               site->size_bytes,
                               event->lane_stride,
                               event->row_stride};
    if (site->space == WT_NO_SPACE) {
        fields.address = site->kind == WT_ENTER ? event->operand << 32 | event->address : event->operand;
        fields.operand = 0;
    } else if (!header.has_list) {
        fields.address = step_address(what, wt_first_lane(event->mask));
    }
    uint16_t steps[WT_WARP_LANES] = {0};
    unsigned step_words = header.has_list ? fit_steps(what, &fields, steps) : 0;
    bool has_full_list = header.has_list && !step_words;
    for (unsigned lane = 0; has_full_list && lane < WT_WARP_LANES; lane++)
        header.is_wide |= what->addresses[lane] >> WT_ADDRESS_BITS != 0;
    wt_pack_header(&header, &fields);
    wt_record_extra extra;
    wt_pack_extra(&extra, &fields);
    memcpy(words, header.words, sizeof header);
    memcpy(words + WT_CELL_WORDS, extra.words, sizeof extra);
    unsigned count = WT_CELL_WORDS << header.has_extra;
    memcpy(words + count, steps, step_words * sizeof *words);
    count += step_words;
    unsigned planes =
        has_full_list + header.is_wide + (header.has_values ? wt_value_planes(site->size_bytes) : 0);
    for (unsigned plane = 0; plane < planes; plane++)
        count += add_plane(words + count, event->mask, what, plane, &header);
    return count;
}

uint64_t gpu_write(uint32_t key, uint64_t block, const step *what)
{
    if (!key || !wt_interval_has(wt_link_settings()->filter.blocks, block)) return 0;
    wt_channel_shape shape = wt_link_settings()->shape;
    uint64_t words[WT_MIN_RING_WORDS];
    uint32_t count = gpu_encode(key, block, what, words), ring = wt_ring_of(shape, key, block);
    uint64_t place = atomic_fetch_add(&current->heads[ring].words, wt_whole_cells(count)),
             end = place + wt_whole_cells(count);
    if (end > shape.ring_words && !await_tail(ring, end - shape.ring_words)) return 0;
    /* The header goes first, so that the collector meets unfinished records; a pair's tag goes last. */
    uint64_t *memory = wt_ring_words(current->outlet.channel, shape, ring);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (i ^ 1) < count ? i ^ 1 : i;
        __atomic_store_n(&memory[(place + index) & (shape.ring_words - 1)], words[index], __ATOMIC_RELEASE);
    }
    return end;
}

void gpu_leave_hole(uint32_t key, uint64_t block)
{
    current->heads[wt_ring_of(wt_link_settings()->shape, key, block)].words += WT_CELL_WORDS;
}

void gpu_await(uint32_t key, uint64_t block, uint64_t place)
{
    await_tail(wt_ring_of(wt_link_settings()->shape, key, block), place);
}
