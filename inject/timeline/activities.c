/* Takes the times of the GPU's work from CUPTI's buffers to the collector. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/system.h"
#include "inject/timeline/engine.h"

/* CUPTI hands a buffer over only once all its work has ended. So a kernel that hangs keeps back the times of
 * all that shares its buffer, and a kill then loses them. */
enum { BUFFER_RECORDS = 1, RECORD_BYTES = 512 };
static const uint64_t FLUSH_INTERVAL_NS = 10 * WT_MILLISECOND_NS;

typedef struct {
    uint64_t serial;
    uint8_t records[BUFFER_RECORDS * RECORD_BYTES];
} buffer;

static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_exiting;

static void lend_buffer(uint8_t **records, size_t *size_bytes, size_t *most_records)
{
    static _Atomic uint64_t last_serial;
    buffer *lent = malloc(sizeof *lent);
    if (lent) lent->serial = ++last_serial;
    *records = lent ? lent->records : NULL;
    *size_bytes = lent ? sizeof lent->records : 0;
    *most_records = BUFFER_RECORDS;
}

static const char *describe_kernel(const CUpti_ActivityKernel10 *kernel, wt_timing_message *timing)
{
    *timing = (wt_timing_message){
        .call = kernel->correlationId,
        .kind = WT_HOST_LAUNCH,
        .start_ns = kernel->start,
        .end_ns = kernel->end,
        .grid = {(uint64_t)kernel->gridX, (uint64_t)kernel->gridY, (uint64_t)kernel->gridZ},
        .block = {(uint64_t)kernel->blockX, (uint64_t)kernel->blockY, (uint64_t)kernel->blockZ},
        .cluster = {kernel->clusterX, kernel->clusterY, kernel->clusterZ},
        .registers = kernel->registersPerThread,
        .static_shared_bytes = (uint64_t)kernel->staticSharedMemory,
        .dynamic_shared_bytes = (uint64_t)kernel->dynamicSharedMemory,
        .local_bytes = kernel->localMemoryPerThread,
    };
    return kernel->name ? kernel->name : "";
}

static wt_copy_direction direction_of(unsigned kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_UNKNOWN:
        return WT_COPY_UNKNOWN;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return WT_COPY_HOST_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return WT_COPY_HOST_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return WT_COPY_DEVICE_TO_HOST;
    default:
        return WT_COPY_DEVICE_TO_DEVICE;
    }
}

/* The records of copies, copies between GPUs and memsets name these fields alike. */
#define TRANSFER_TIMING(record, host_kind, copy_direction)                                                   \
    ((wt_timing_message){.call = (record)->correlationId,                                                    \
                         .kind = (host_kind),                                                                \
                         .start_ns = (record)->start,                                                        \
                         .end_ns = (record)->end,                                                            \
                         .size_bytes = (record)->bytes,                                                      \
                         .direction = (copy_direction)})

static void send_timing(const CUpti_Activity *record, uint64_t order)
{
    const CUpti_ActivityMemcpy6 *copy = (const void *)record;
    wt_timing_message timing;
    const char *symbol = "";
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        symbol = describe_kernel((const void *)record, &timing);
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        timing = TRANSFER_TIMING(copy, WT_HOST_COPY, direction_of(copy->copyKind));
        break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        timing = TRANSFER_TIMING((const CUpti_ActivityMemcpyPtoP4 *)record, WT_HOST_COPY,
                                 WT_COPY_DEVICE_TO_DEVICE);
        break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        timing = TRANSFER_TIMING((const CUpti_ActivityMemset4 *)record, WT_HOST_MEMSET, WT_COPY_UNKNOWN);
        break;
    default:
        return;
    }
    timing.order = order;
    wt_link_send(WT_MESSAGE_TIMING, &timing, sizeof timing, symbol, strlen(symbol));
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *records, size_t size_bytes,
                        size_t valid_bytes)
{
    (void)size_bytes;
    buffer *taken = (buffer *)(records - offsetof(buffer, records));
    uint64_t order = taken->serial * sizeof taken->records;
    for (CUpti_Activity *record = NULL; !cuptiActivityGetNextRecord(records, valid_bytes, &record);)
        send_timing(record, order++);
    free(taken);
    size_t dropped = 0;
    static const char sentence[] = "CUPTI dropped records, so some launches or copies have no times.";
    if (!cuptiActivityGetNumDroppedRecords(context, stream, &dropped) && dropped)
        wt_send_event(&(wt_host_event){.kind = WT_HOST_GAP,
                                       .flags = WT_GAP_LOST,
                                       .gap = {dropped},
                                       .data = sentence,
                                       .data_bytes = sizeof sentence - 1});
}

void wt_flush_activities(void)
{
    cuptiActivityFlushAll(0);
}

bool wt_is_exiting(void)
{
    return is_exiting;
}

static void *keep_flushing(void *unused)
{
    while (!is_exiting && wt_link_is_open()) {
        wt_sleep_ns(FLUSH_INTERVAL_NS);
        pthread_mutex_lock(&flushing);
        if (!is_exiting) wt_flush_activities();
        pthread_mutex_unlock(&flushing);
    }
    return unused;
}

/* Runs before CUPTI's own destructors, which no flush on another thread may overlap. */
static void flush_at_exit(void)
{
    if (!wt_link_is_open()) return;
    is_exiting = true;
    pthread_mutex_lock(&flushing);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_unlock(&flushing);
}

CUptiResult wt_start_activities(void)
{
    static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                               CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                               CUPTI_ACTIVITY_KIND_MEMSET};
    CUptiResult result = cuptiActivityRegisterTimestampCallback(wt_now_ns);
    if (!result) result = cuptiActivityRegisterCallbacks(lend_buffer, take_buffer);
    for (size_t i = 0; !result && i < WT_COUNT(kinds); i++)
        result = cuptiActivityEnable(kinds[i]);
    if (result) return result;
    atexit(flush_at_exit);
    wt_start_quiet_thread(keep_flushing);
    return CUPTI_SUCCESS;
}
