/* Reads CUPTI's records. Later versions of each add fields only at the end. */
#include "inject/timeline/engine.h"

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

const char *wt_read_activity(const CUpti_Activity *record, wt_timing_message *timing)
{
    const CUpti_ActivityMemcpy6 *copy = (const void *)record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return describe_kernel((const void *)record, timing);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        *timing = TRANSFER_TIMING(copy, WT_HOST_COPY, direction_of(copy->copyKind));
        return "";
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        *timing = TRANSFER_TIMING((const CUpti_ActivityMemcpyPtoP4 *)record, WT_HOST_COPY,
                                  WT_COPY_DEVICE_TO_DEVICE);
        return "";
    case CUPTI_ACTIVITY_KIND_MEMSET:
        *timing = TRANSFER_TIMING((const CUpti_ActivityMemset4 *)record, WT_HOST_MEMSET, WT_COPY_UNKNOWN);
        return "";
    default:
        return NULL;
    }
}
