/* Stands in for a CUDA program under the injector: producer SCENE [NUMBER]. */
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/system.h"
#include "inject/asserts.h"
#include "inject/events.h"
#include "tests/collector/producer/gpu.h"

enum { SMS = 3, COPY_WARPS = 8, COPY_THREADS = COPY_WARPS * WT_WARP_LANES };

/* Long enough for the collector to run out of work. */
static const uint64_t PAUSE_NS = 100 * WT_MILLISECOND_NS;

static uint64_t number;

static void write_plain(uint32_t key, uint64_t block, unsigned warp, wt_kind kind, uint32_t offset)
{
    step what;
    plain_step(&what, warp, kind, offset);
    gpu_write(key, block, &what);
}

static void write_access(uint32_t key, uint64_t block, unsigned warp, wt_kind kind, uint32_t offset,
                         uint64_t address)
{
    step what;
    access_step(&what, warp, kind, offset, address, offset == AT_POLL ? 0 : 4);
    gpu_write(key, block, &what);
}

/* The warps of each block take their turns in another order. */
static void copy_block(uint32_t key, uint64_t block, unsigned warps)
{
    for (unsigned phase = 0; phase < 2; phase++)
        for (unsigned turn = 0; turn < warps; turn++) {
            unsigned warp = (turn + (unsigned)wt_hash_mix(block, phase)) % warps;
            uint64_t offset = (block * warps + warp) * WT_WARP_LANES * 4;
            if (!phase) write_plain(key, block, warp, WT_ENTER, AT_ENTRY);
            write_access(key, block, warp, phase ? WT_STORE : WT_LOAD, phase ? AT_STORE : AT_LOAD,
                         (phase ? OUTPUT : INPUT) + offset);
            write_plain(key, block, warp, phase ? WT_EXIT : WT_BARRIER, phase ? AT_EXIT : AT_BARRIER);
        }
}

static uint32_t begin_copy(uint64_t blocks, uint64_t output_items)
{
    gpu_open();
    gpu_allocate(INPUT, blocks * COPY_THREADS * 4);
    gpu_allocate(OUTPUT, output_items * 4);
    return gpu_launch(blocks, COPY_THREADS, 0, 1);
}

static void copy(void)
{
    uint32_t key = begin_copy(number, number * COPY_THREADS);
    for (uint64_t block = 0; block < number; block++)
        copy_block(key, block, COPY_WARPS);
}

static void overrun(void)
{
    copy_block(begin_copy(1, COPY_THREADS - number), 0, COPY_WARPS);
}

static void *run_random_blocks(void *key)
{
    static atomic_uint next_block;
    for (uint64_t block; (block = next_block++) < RANDOM_BLOCKS;) {
        unsigned done[RANDOM_WARPS] = {0}, left = RANDOM_WARPS * RANDOM_STEPS;
        for (uint64_t turn = 0; left; turn++) {
            unsigned warp = wt_hash_mix(block, turn) % RANDOM_WARPS, index = done[warp];
            bool is_held = index == RANDOM_STEPS;
            for (unsigned other = 0; index > 1 && index % BARRIER_PERIOD == 1 && other < RANDOM_WARPS;
                 other++)
                is_held |= done[other] < index;
            if (is_held) continue;
            step what;
            random_step(&what, block, warp, done[warp]++);
            gpu_write(*(uint32_t *)key, block, &what);
            left--;
        }
    }
    return NULL;
}

static void random_kernel(void)
{
    gpu_open();
    uint32_t key = gpu_launch(RANDOM_BLOCKS, RANDOM_WARPS * WT_WARP_LANES, 0, 1);
    pthread_t sms[SMS];
    for (int i = 0; i < SMS; i++)
        pthread_create(&sms[i], NULL, run_random_blocks, &key);
    for (int i = 0; i < SMS; i++)
        pthread_join(sms[i], NULL);
}

static void many(void)
{
    gpu_open();
    for (uint64_t i = 0; i < number; i++)
        copy_block(gpu_launch(1, WT_WARP_LANES, 0, 1), 0, 1);
}

/* So many launches of two blocks. No second block comes before the last first one, as when a ring is late. */
static void staggered(void)
{
    gpu_open();
    uint32_t *keys = calloc(number, sizeof *keys);
    for (uint64_t i = 0; keys && i < number; i++)
        copy_block(keys[i] = gpu_launch(2, WT_WARP_LANES, 0, 1), 0, 1);
    wt_sleep_ns(PAUSE_NS);
    for (uint64_t i = 0; keys && i < number; i++)
        copy_block(keys[i], 1, 1);
    free(keys);
}

static void send_on_stream(wt_host_kind kind, uint64_t first_field, uint64_t second_field)
{
    wt_send_event(
        &(wt_host_event){.kind = kind, .context = 1, .stream = 1, .fields = {first_field, second_field}});
}

/* Each step has a range, a buffer and a wait of its own. Every hundredth launch has a second warp, which
 * stores past the output's end. */
static void take_steps(uint64_t count)
{
    const uint64_t scratch = 0x7f0300000000, scratch_bytes = 512;
    gpu_allocate(INPUT, 2 * WT_WARP_LANES * 4);
    gpu_allocate(OUTPUT, WT_WARP_LANES * 4);
    for (uint64_t i = 0; i < count && wt_link_is_open(); i++) {
        unsigned warps = i % 100 == 99 ? 2 : 1;
        send_on_stream(WT_HOST_RANGE_BEGIN, i + 1, 0);
        send_on_stream(WT_HOST_ALLOCATE, scratch + i * scratch_bytes, scratch_bytes);
        copy_block(gpu_launch(1, warps * WT_WARP_LANES, 0, 1), 0, warps);
        send_on_stream(WT_HOST_STREAM_SYNCED, 0, 0);
        send_on_stream(WT_HOST_FREE, scratch + i * scratch_bytes, 0);
        send_on_stream(WT_HOST_RANGE_END, i + 1, 0);
    }
}

/* So many steps, or with 0 until the recording ends. */
static void steps(void)
{
    gpu_open();
    take_steps(number ? number : UINT64_MAX);
    puts("ran to its end");
}

static void crash_after_steps(void)
{
    gpu_open();
    take_steps(number);
    for (int queued = 0; queued < 20; queued++)
        gpu_launch(1, WT_WARP_LANES, 0, 1);
    raise(SIGKILL);
}

/* Three replays of two nodes, of one and of two blocks, which run in the other order. */
static void graph(void)
{
    gpu_open();
    for (int replay = 0; replay < 3; replay++) {
        uint32_t first = gpu_launch(1, WT_WARP_LANES, 0, 1),
                 second = gpu_launch(2, WT_WARP_LANES, wt_key_tag(first), 3);
        copy_block(second, 1, 1);
        copy_block(first, 0, 1);
        copy_block(second, 0, 1);
    }
}

/* Of two blocks, one runs behind a hole; then the process dies of the signal, or with 0 calls _exit. */
static void die(void)
{
    uint32_t key = begin_copy(2, 2 * COPY_THREADS);
    gpu_leave_hole(key, 0);
    copy_block(key, 0, COPY_WARPS);
    if (number) raise((int)number);
    _exit(7);
}

/* If the variable is set, SIGKILL comes after so many nanoseconds. */
static bool arrange_kill(const char *variable)
{
    const char *delay_ns = getenv(variable);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    timer_t timer;
    return delay_ns && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
           timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = atol(delay_ns)}, NULL) == 0;
}

/* Launches so many times, or with 0 for as long as it is recorded. It keeps the number of blocks that are
 * wholly written in the file PRODUCER_TALLY. */
static void steady(void)
{
    const char *path = getenv("PRODUCER_TALLY");
    volatile uint64_t *tally =
        mmap(NULL, sizeof *tally, PROT_WRITE, MAP_SHARED, open(path ? path : "", O_RDWR), 0);
    bool is_doomed = arrange_kill("KILL_FROM_START");
    gpu_open();
    is_doomed |= arrange_kill("KILL_FROM_LAUNCH");
    for (uint64_t launch = 0; number ? launch < number : wt_link_is_open(); launch++) {
        uint32_t key = gpu_launch(STEADY_BLOCKS, WT_WARP_LANES, 0, 1);
        for (uint64_t block = 0; block < STEADY_BLOCKS; block++, ++*tally)
            copy_block(key, block, 1);
        if (!number && !is_doomed) wt_sleep_ns(WT_MILLISECOND_NS);
    }
}

static void interrupted(void)
{
    copy_block(begin_copy(1, COPY_THREADS), 0, COPY_WARPS);
    kill(getppid(), SIGTERM);
    for (;;)
        pause();
}

static uint32_t begin_polling(void)
{
    gpu_open();
    gpu_allocate(FLAG, 4);
    uint32_t key = gpu_launch(1, 2 * WT_WARP_LANES, 0, 1);
    for (unsigned warp = 0; warp < 2; warp++)
        write_plain(key, 0, warp, WT_ENTER, AT_ENTRY);
    return key;
}

/* Two warps poll in turn so many times, or with 0 for ever. */
static void poll_flag(void)
{
    uint32_t key = begin_polling();
    for (uint64_t i = 0; !number || i < 2 * number; i++) {
        write_access(key, 0, i % 2, WT_LOAD, AT_POLL, FLAG);
        if (!number) wt_sleep_ns(WT_MILLISECOND_NS);
    }
    for (unsigned warp = 0; warp < 2; warp++)
        write_plain(key, 0, warp, WT_EXIT, AT_EXIT);
}

static void steps_beside_a_persistent_kernel(void)
{
    begin_polling();
    gpu_use_context(1);
    take_steps(number);
}

static void stall(void)
{
    uint32_t key = begin_polling();
    step wild;
    access_step(&wild, 0, WT_LOAD, AT_LOAD, 0, 4);
    wild.site.flags = WT_WITHHELD;
    gpu_write(key, 0, &wild);
    while (!__atomic_load_n(&gpu_channel()->stalled, __ATOMIC_ACQUIRE)) {
        write_access(key, 0, 1, WT_LOAD, AT_POLL, FLAG);
        wt_sleep_ns(WT_MILLISECOND_NS);
    }
    puts("stalled");
}

static void print_answer(uint32_t key, uint64_t address)
{
    step question;
    plain_step(&question, 0, (wt_kind)WT_ASK_PAGE, AT_LOAD);
    uint64_t page = question.event.operand = address >> WT_PAGE_SHIFT;
    gpu_await(key, 0, gpu_write(key, 0, &question));
    printf("%" PRIu64 " ", gpu_channel()->answers[page % WT_ANSWERS] - (page << 1));
}

/* About a variable, memory that is mapped while the launch runs, and nothing. */
static void ask(void)
{
    static char ordinary;
    const size_t late_bytes = 64 << 20;
    uint32_t key = begin_polling();
    print_answer(key, (uintptr_t)&ordinary);
    char *late = mmap(NULL, late_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    print_answer(key, (uintptr_t)late + late_bytes / 2);
    print_answer(key, UINT64_C(1) << (WT_ADDRESS_BITS - 1));
    printf("%p\n", (void *)&ordinary);
}

/* A good block, then records of no launch, or with 1 of no block. */
static void stray(void)
{
    uint32_t key = begin_copy(1, COPY_THREADS);
    write_plain(number ? key : key + 1, number * WT_MAX_RINGS, 0, WT_ENTER, AT_ENTRY);
    copy_block(key, 0, COPY_WARPS);
}

/* A grid that the GPU launched by itself starts after its parent has ended, and writes so many records. */
static void child_grid(void)
{
    uint32_t key = begin_copy(1, COPY_THREADS);
    copy_block(key, 0, COPY_WARPS);
    wt_sleep_ns(PAUSE_NS);
    for (uint64_t i = 0; i < number; i++)
        write_plain(key + 1, 0, 0, WT_ENTER, AT_ENTRY);
}

static void *run_late_block(void *key)
{
    wt_sleep_ns(PAUSE_NS);
    copy_block(*(uint32_t *)key, 0, COPY_WARPS);
    return NULL;
}

static void exit_without_waiting(void)
{
    static uint32_t key;
    pthread_t sm;
    key = begin_copy(1, COPY_THREADS);
    pthread_create(&sm, NULL, run_late_block, &key);
    pthread_detach(sm);
}

/* One context polls while another works through so many blocks. */
static void wait_for_peer(void)
{
    uint32_t waiting = begin_polling();
    gpu_use_context(1);
    uint32_t working = gpu_launch(number, WT_WARP_LANES, 0, 1);
    for (uint64_t block = 0; block < number; block++) {
        gpu_use_context(1);
        copy_block(working, block, 1);
        gpu_use_context(0);
        write_access(waiting, 0, 0, WT_LOAD, AT_POLL, FLAG);
        wt_sleep_ns(WT_MILLISECOND_NS);
    }
    for (unsigned warp = 0; warp < 2; warp++)
        write_plain(waiting, 0, warp, WT_EXIT, AT_EXIT);
}

/* Once the program is gone, interrupts the recorder with this id. */
static void outlive_program(void)
{
    copy_block(begin_copy(1, COPY_THREADS), 0, COPY_WARPS);
    pid_t program = getppid();
    kill(program, SIGKILL);
    while (kill(program, 0) == 0)
        wt_sleep_ns(WT_MILLISECOND_NS);
    kill((pid_t)number, SIGTERM);
    while (wt_link_is_open())
        wt_sleep_ns(WT_MILLISECOND_NS);
}

static void fail_asserts(void)
{
    gpu_open();
    FILE *driver = wt_open_assert_stream();
    fputs("other text\n/a:b/k.cu:27: void ns::k(int *): block: [1,2,3], thr", driver);
    fputs("ead: [4,5,6] Assertion `a ? `b` : c` failed.\n", driver);
}

static void ignore_loss(void) {}

static void never_called_back(void)
{
    wt_link_open(WT_BUILD_DIR "/bin/warptrace", ignore_loss);
}

static void refused(void)
{
    never_called_back();
    wt_link_refuse("the API said %d", 39);
    _exit(0);
}

static const struct {
    const char *name;
    void (*play)(void);
} scenes[] = {
    {"copy", copy},
    {"overrun", overrun},
    {"random", random_kernel},
    {"many", many},
    {"staggered", staggered},
    {"steps", steps},
    {"crash", crash_after_steps},
    {"persistent", steps_beside_a_persistent_kernel},
    {"graph", graph},
    {"die", die},
    {"steady", steady},
    {"interrupted", interrupted},
    {"poll", poll_flag},
    {"stall", stall},
    {"ask", ask},
    {"stray", stray},
    {"child", child_grid},
    {"unawaited", exit_without_waiting},
    {"peers", wait_for_peer},
    {"outlive", outlive_program},
    {"assert", fail_asserts},
    {"silent", never_called_back},
    {"refused", refused},
};

int main(int argc, char **argv)
{
    number = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
    for (size_t i = 0; argc > 1 && i < WT_COUNT(scenes); i++) {
        if (strcmp(argv[1], scenes[i].name) != 0) continue;
        scenes[i].play();
        wt_link_close(0);
        return 0;
    }
    return 64;
}
