/* A launch whose shape or needs leave most of the GPU that recorded it idle. */
#include "analyzer/speed/speed.h"

enum {
    LEAST_STEPS = 1 << 16,
    LEAST_STEPS_PER_SM = 1 << 13, /* for a small grid: with less, more blocks would gain nothing */
    LARGEST_PROPERTY = 1 << 24,
};

/* How an SM hands out its resources. */
enum {
    REGISTER_FILES = 4,
    REGISTER_UNIT = 8, /* for each thread */
    SHARED_UNIT_BYTES = 128,
    RESERVED_SHARED_BYTES = 1024, /* for each block */
    FIRST_MAJOR_TO_RESERVE = 8,
};

typedef enum { BY_BLOCK_SIZE, BY_REGISTERS, BY_SHARED, BY_GRID, LIMIT_COUNT } limit;

/* A limit is worth a note if it leaves at most one part in so many of an SM's threads. Tuned kernels spend
 * registers and shared memory on purpose, and persistent ones have a block to an SM. */
static const unsigned least_shortfall[LIMIT_COUNT] = {
    [BY_BLOCK_SIZE] = 2, [BY_REGISTERS] = 8, [BY_SHARED] = 8, [BY_GRID] = 16};

typedef struct {
    uint64_t blocks; /* on an SM at once */
    limit limit;
} residency;

static uint64_t round_up(uint64_t number, uint64_t unit)
{
    return (number + unit - 1) / unit * unit;
}

static uint64_t shared_bytes(const wt_launch *launch)
{
    return wt_launch_shared_end(launch) - launch->function->shared_start;
}

static bool knows_gpu(const wt_host_event *event)
{
    if (!event) return false;
    const uint64_t properties[] = {event->gpu.sm_count, event->gpu.max_threads_per_sm,
                                   event->gpu.max_blocks_per_sm, event->gpu.registers_per_sm,
                                   event->gpu.shared_bytes_per_sm};
    for (size_t i = 0; i < WT_COUNT(properties); i++)
        if (properties[i] == 0 || properties[i] > LARGEST_PROPERTY) return false;
    return true;
}

static residency residency_of(const wt_launch *launch)
{
    const wt_host_event *event = launch->gpu;
    uint64_t warp_registers = round_up(WT_MAX(launch->function->registers, 1), REGISTER_UNIT) * WT_WARP_LANES;
    uint64_t reserved = event->gpu.major >= FIRST_MAJOR_TO_RESERVE ? RESERVED_SHARED_BYTES : 0;
    const uint64_t blocks[LIMIT_COUNT] = {
        [BY_BLOCK_SIZE] = WT_MIN(event->gpu.max_blocks_per_sm,
                                 event->gpu.max_threads_per_sm / WT_WARP_LANES / launch->block_warps),
        [BY_REGISTERS] = event->gpu.registers_per_sm / REGISTER_FILES / warp_registers * REGISTER_FILES /
                         launch->block_warps,
        [BY_SHARED] = event->gpu.shared_bytes_per_sm /
                      round_up(WT_MAX(shared_bytes(launch) + reserved, 1), SHARED_UNIT_BYTES),
        [BY_GRID] = (launch->block_count - 1) / event->gpu.sm_count + 1,
    };
    limit tightest = BY_BLOCK_SIZE;
    for (limit other = BY_REGISTERS; other < LIMIT_COUNT; other++)
        if (blocks[other] < blocks[tightest]) tightest = other;
    return (residency){WT_MAX(blocks[tightest], 1), tightest};
}

/* Then other kernels may fill what this one leaves. */
static bool may_share_the_gpu(const wt_trace *trace, const wt_launch *launch)
{
    for (uint64_t i = launch->index ? launch->index - 1 : 0;
         i <= launch->index + 1 && i < trace->launch_count; i++) {
        const wt_host_event *other = trace->launches[i].event;
        if (other->context == launch->event->context && other->stream != launch->event->stream) return true;
    }
    return false;
}

static void describe_limit(const wt_launch *launch, residency resident, wt_finding *finding)
{
    wt_label blocks = wt_phrase("%s of %s", wt_counted(resident.blocks, "block").text,
                                wt_counted(launch->block_threads, "thread").text);
    wt_label cause;
    if (resident.limit == BY_BLOCK_SIZE)
        cause = wt_phrase("the block size: an SM takes only %s; use 128 or 256", blocks.text);
    else if (resident.limit == BY_REGISTERS)
        cause = wt_phrase("registers: at %u a thread, an SM has room for %s; try __launch_bounds__",
                          launch->function->registers, blocks.text);
    else if (resident.limit == BY_SHARED)
        cause = wt_phrase("shared memory: at %s a block, an SM's %s have room for %s",
                          wt_byte_size(shared_bytes(launch)).text,
                          wt_byte_size(launch->gpu->gpu.shared_bytes_per_sm).text, blocks.text);
    else
        cause = wt_phrase("the grid: %s of %s; split the work among more",
                          wt_counted(launch->block_count, "block").text,
                          wt_counted(launch->block_threads, "thread").text);
    wt_finding_detail(finding, "limit", "%s", cause.text);
}

static void describe(const wt_launch *launch, residency resident, bool leaves_sms, wt_finding *finding)
{
    const wt_host_event *event = launch->gpu;
    /* A block of less than a warp wastes lanes, which a count of warps would hide. */
    unsigned unit = launch->block_threads < WT_WARP_LANES ? 1 : WT_WARP_LANES;
    if (leaves_sms)
        wt_finding_say(finding, "only %s of this GPU's %s SMs %s work",
                       wt_thousands(launch->block_count).text, wt_thousands(event->gpu.sm_count).text,
                       launch->block_count == 1 ? "has" : "have");
    else
        wt_finding_say(finding, "an SM holds only %s of %s possible %s",
                       wt_thousands(resident.blocks * ((launch->block_threads - 1) / unit + 1)).text,
                       wt_thousands(event->gpu.max_threads_per_sm / unit).text,
                       unit == 1 ? "threads" : "warps");
    describe_limit(launch, resident, finding);
}

bool wt_judge_low_occupancy(const wt_judging *judging)
{
    const wt_trace *trace = judging->checking->trace;
    const wt_launch *launch = judging->launch;
    uint64_t steps = judging->measures->total.steps;
    wt_place entry = wt_place_at(trace, launch->function->id, 0);
    if (steps < LEAST_STEPS || !knows_gpu(launch->gpu) || wt_place_is_in_library(trace, launch, &entry))
        return true;

    residency resident = residency_of(launch);
    uint64_t sms = launch->gpu->gpu.sm_count, busy_sms = WT_MIN(launch->block_count, sms);
    uint64_t threads = resident.blocks * launch->block_threads, room = launch->gpu->gpu.max_threads_per_sm;
    bool leaves_sms = 2 * busy_sms <= sms;
    if (leaves_sms) resident.limit = BY_GRID;
    if (resident.limit == BY_GRID &&
        (steps / busy_sms < LEAST_STEPS_PER_SM || may_share_the_gpu(trace, launch)))
        return true;
    /* Tensor cores and asynchronous copies hide latency with few warps. */
    bool is_pipelined = launch->flags & (WT_ASYNC | WT_BULK | WT_MATRIX | WT_WARPGROUP);
    if (!leaves_sms && (is_pipelined || threads * least_shortfall[resident.limit] > room)) return true;

    /* Idle SMs are lost in full; missing warps only leave latency unhidden. */
    double waste = (double)steps *
                   (leaves_sms ? (double)sms / (double)busy_sms - 1 : 1 - (double)threads / (double)room);
    wt_place launched = wt_stack_place(trace, launch->event->stack);
    bool names_launch = (launched.line && !launched.is_library) || !entry.line;
    wt_finding *finding = wt_note_waste(judging, WT_FINDING_LOW_OCCUPANCY,
                                        names_launch && wt_place_is_known(&launched) ? &launched : &entry,
                                        launch->signature->qualified_name, waste);
    if (finding && !finding->message) describe(launch, resident, leaves_sms, finding);
    return finding;
}
