/* The words of a channel's ring, which the program can write over. Whatever they are, the recording must go
 * on, and give a trace that can be read. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/system.h"
#include "collector/drain/drain.h"
#include "format/reader.h"
#include "tests/collector/producer/gpu.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/run.h"

enum { MODULE = 1, CONTEXT = 1, KEY = 0x10001, RING_WORDS = 2048, BLOCKS = 3, NAPS = 4, NAP_NS = 100000 };

static const wt_channel_shape shape = {1, RING_WORDS};

/* One time in four it puts in a good record, for which random changes would take very long. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size_bytes, size_t most_bytes, unsigned dice)
{
    const size_t cell_bytes = WT_CELL_WORDS * sizeof(uint64_t);
    uint64_t words[WT_MIN_RING_WORDS] = {0};
    step what;
    random_step(&what, dice, wt_hash_mix(dice, 0) % RANDOM_WARPS,
                dice & 4   ? wt_hash_mix(dice, 1) % RANDOM_STEPS
                : dice & 8 ? 0
                           : RANDOM_STEPS - 1);
    size_t added =
        wt_whole_cells(gpu_encode(KEY, wt_hash_mix(dice, 2) % BLOCKS, &what, words)) * sizeof *words;
    if (dice % 4 || size_bytes + added > most_bytes) return LLVMFuzzerMutate(data, size_bytes, most_bytes);
    size_t cells = size_bytes / cell_bytes,
           at = WT_MIN(wt_hash_mix(dice, 3) % (2 * cells + 1), cells) * cell_bytes;
    memmove(data + at + added, data + at, size_bytes - at);
    memcpy(data + at, words, added);
    return size_bytes + added;
}

static wt_placed_function place_kernel(wt_modules *modules)
{
    static const char *cubin;
    static size_t cubin_bytes;
    if (!cubin) cubin = read_whole_file(KERNEL_CUBIN, &cubin_bytes);
    void *image = malloc(cubin_bytes);
    fuzz_require(image);
    memcpy(image, cubin, cubin_bytes);
    wt_placed_function kernel;
    wt_error error;
    fuzz_require(wt_modules_add(modules, MODULE, image, cubin_bytes, &error) &&
                 wt_modules_place(modules, &(wt_place_message){MODULE, CODE, CODE_BYTES}, "relay", &error) &&
                 wt_modules_find(modules, MODULE, wt_record_pc(CODE), true, &kernel, &error));
    return kernel;
}

/* The size of the input picks the launch's shape. */
static wt_launch_message make_launch(size_t dice)
{
    static const uint64_t block_threads[] = {WT_WARP_LANES, RANDOM_WARPS * WT_WARP_LANES, 70};
    wt_launch_message launch = {.module = MODULE, .pc = CODE, .key = KEY};
    launch.event =
        (wt_host_event){.kind = WT_HOST_LAUNCH, .flags = WT_LAUNCH_NO_ARGUMENTS, .context = CONTEXT};
    for (int axis = 0; axis < 3; axis++)
        launch.event.launch.grid[axis] = launch.event.launch.block[axis] = launch.event.launch.cluster[axis] =
            1;
    launch.event.launch.grid[0] = BLOCKS;
    launch.event.launch.block[0] = block_threads[dice % WT_COUNT(block_threads)];
    if (dice % 2) launch.event.launch.cluster[0] = BLOCKS;
    return launch;
}

/* What the drain has not taken after a moment, it salvages as it does after a kill. */
static void drain_words(const wt_drain_setup *setup, const uint8_t *data, size_t size_bytes)
{
    static wt_channel *channel;
    static int fd;
    if (!channel) {
        fd = memfd_create("channel", MFD_CLOEXEC);
        fuzz_require(ftruncate(fd, (off_t)wt_channel_bytes(shape)) == 0);
        channel = mmap(NULL, wt_channel_bytes(shape), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    }
    uint64_t *ring = wt_ring_words(channel, shape, 0);
    memset(channel, 0, offsetof(wt_channel, tag_users));
    memset(ring, 0, RING_WORDS * sizeof *ring);
    memcpy(ring, data, WT_MIN(size_bytes, RING_WORDS * sizeof *ring));
    channel->announced = 1;

    wt_error error;
    wt_placed_function kernel = place_kernel(setup->modules);
    wt_launch_message launch = make_launch(size_bytes);
    fuzz_require(wt_writer_add_host_event(setup->writer, &launch.event, &error));
    wt_drain *drain = wt_drain_open(setup, CONTEXT, fd, &error);
    fuzz_require(drain && wt_drain_expect(drain, &launch, &kernel, &error));
    for (int i = 0; i < NAPS && !__atomic_load_n(&channel->tails[0].words, __ATOMIC_ACQUIRE); i++)
        wt_sleep_ns(NAP_NS);
    wt_drain_lose_interest(drain);
    if (!wt_drain_close(drain, &error)) fuzz_fail(error.message, __FILE__, __LINE__);
}

static void require_readable(const char *path)
{
    wt_error error;
    wt_reader *reader = wt_reader_open(path, &error);
    fuzz_require(reader && !wt_reader_contents(reader)->damage);
    fuzz_require(fuzz_decode_all(reader));
    wt_reader_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    setenv("WARPTRACE_NVDISASM", "/nonexistent", 0);
    wt_error error;
    const char *path = fuzz_file("", 0);
    const wt_process process = {.run_id = 1, .version = "", .host_name = ""};
    wt_drain_setup setup = {
        .writer = wt_writer_open(open(path, O_WRONLY | O_CLOEXEC), path, &process, &error), .shape = shape};
    fuzz_require(setup.writer);
    wt_symbolizer *symbolizer = wt_symbolizer_open(setup.writer, &error);
    setup.modules = wt_modules_new(symbolizer);
    setup.system_memory = wt_system_memory_new(getpid(), setup.writer);
    drain_words(&setup, data, size_bytes);
    wt_system_memory_free(setup.system_memory);
    wt_modules_free(setup.modules);
    wt_symbolizer_close(symbolizer);
    fuzz_require(wt_writer_close(setup.writer, &(wt_ending){0}, &error));
    require_readable(path);
    return 0;
}
