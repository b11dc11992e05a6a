/* Copies and memsets. Which way a copy went is left to CUPTI's record of it. */
#include <string.h>

#include "inject/timeline/engine.h"

static void announce(const wt_call *call, wt_host_event event, const CUstream *stream)
{
    bool is_empty = event.kind == WT_HOST_COPY
                        ? !event.copy.row_bytes || !event.copy.rows || !event.copy.slices
                        : !event.memset.row_bytes || !event.memset.rows;
    event.flags = stream ? WT_HOST_ASYNC : 0;
    if (!is_empty && wt_place_on_stream(call, stream ? *stream : NULL, &event))
        wt_announce_work(call, &event, NULL);
}

static wt_host_event linear_copy(uint64_t to, uint64_t from, uint64_t size_bytes)
{
    return (wt_host_event){.kind = WT_HOST_COPY,
                           .copy = {to, from, size_bytes, 1, 1, size_bytes, size_bytes, size_bytes,
                                    size_bytes, WT_COPY_UNKNOWN}};
}

static uint64_t base_address(CUmemorytype type, const void *host, CUdeviceptr device, uint64_t offset)
{
    if (type == CU_MEMORYTYPE_ARRAY) return 0;
    return (type == CU_MEMORYTYPE_HOST ? (uintptr_t)host : device) + offset;
}

wt_host_event wt_box_copy(const CUDA_MEMCPY3D *box)
{
    uint64_t to_pitch = box->dstPitch ? box->dstPitch : box->WidthInBytes;
    uint64_t from_pitch = box->srcPitch ? box->srcPitch : box->WidthInBytes;
    uint64_t to_slice = to_pitch * (box->dstHeight ? box->dstHeight : box->Height);
    uint64_t from_slice = from_pitch * (box->srcHeight ? box->srcHeight : box->Height);
    uint64_t to = base_address(box->dstMemoryType, box->dstHost, box->dstDevice,
                               box->dstZ * to_slice + box->dstY * to_pitch + box->dstXInBytes);
    uint64_t from = base_address(box->srcMemoryType, box->srcHost, box->srcDevice,
                                 box->srcZ * from_slice + box->srcY * from_pitch + box->srcXInBytes);
    return (wt_host_event){.kind = WT_HOST_COPY,
                           .copy = {to, from, box->WidthInBytes, box->Height, box->Depth, to_pitch,
                                    from_pitch, to_slice, from_slice, WT_COPY_UNKNOWN}};
}

/* A CUDA_MEMCPY3D_PEER has contexts where a CUDA_MEMCPY3D has reserved fields, and is otherwise the same. */
static wt_host_event volume_copy(const void *given)
{
    _Static_assert(sizeof(CUDA_MEMCPY3D) == sizeof(CUDA_MEMCPY3D_PEER), "one layout");
    CUDA_MEMCPY3D box = {0};
    if (given) memcpy(&box, given, sizeof box);
    return wt_box_copy(&box);
}

static wt_host_event plane_copy(const CUDA_MEMCPY2D *plane)
{
    if (!plane) return volume_copy(NULL);
    return wt_box_copy(&(CUDA_MEMCPY3D){.srcXInBytes = plane->srcXInBytes,
                                        .srcY = plane->srcY,
                                        .srcMemoryType = plane->srcMemoryType,
                                        .srcHost = plane->srcHost,
                                        .srcDevice = plane->srcDevice,
                                        .srcPitch = plane->srcPitch,
                                        .dstXInBytes = plane->dstXInBytes,
                                        .dstY = plane->dstY,
                                        .dstMemoryType = plane->dstMemoryType,
                                        .dstHost = plane->dstHost,
                                        .dstDevice = plane->dstDevice,
                                        .dstPitch = plane->dstPitch,
                                        .WidthInBytes = plane->WidthInBytes,
                                        .Height = plane->Height,
                                        .Depth = 1});
}

/* CUPTI times a batch as a whole, so it is one copy, without addresses. */
static wt_host_event batch_copy(const size_t *sizes, size_t count)
{
    uint64_t size_bytes = 0;
    for (size_t i = 0; sizes && i < count; i++)
        size_bytes += sizes[i];
    return linear_copy(0, 0, size_bytes);
}

static wt_host_event volume_batch_copy(const CUDA_MEMCPY3D_BATCH_OP *copies, size_t count)
{
    uint64_t elements = 0; /* which are bytes, but for CUDA arrays */
    for (size_t i = 0; copies && i < count; i++)
        elements += copies[i].extent.width * copies[i].extent.height * copies[i].extent.depth;
    return linear_copy(0, 0, elements);
}

wt_host_event wt_plane_memset(const CUDA_MEMSET_NODE_PARAMS *fill)
{
    uint64_t row_bytes = fill->width * fill->elementSize;
    return (wt_host_event){.kind = WT_HOST_MEMSET,
                           .memset = {fill->dst, row_bytes, fill->height,
                                      fill->pitch ? fill->pitch : row_bytes, fill->elementSize, fill->value}};
}

#define LINEAR(to, from) linear_copy((uint64_t)(to), (uint64_t)(from), given->ByteCount)
#define FILL(value, pitch, width, height)                                                                    \
    wt_plane_memset(&(CUDA_MEMSET_NODE_PARAMS){given->dstDevice, pitch, given->value, sizeof given->value,   \
                                               width, height})
#define FILL_ROW(value) FILL(value, 0, given->N, 1)
#define FILL_PLANE(value) FILL(value, given->dstPitch, given->Width, given->Height)

/* Programs built with CUDA 12 call the first versions, whose names cuda.h gives to the second. */
#undef cuMemcpyBatchAsync
#undef cuMemcpy3DBatchAsync

/* Each function, with its event in terms of its parameters, `given`. Where there are two, the second takes a
 * stream. */
/* clang-format off */
#define TRANSFERS(BLOCKING, QUEUED, BOTH)                                                                    \
    BOTH(cuMemcpy, cuMemcpyAsync, LINEAR(given->dst, given->src))                                            \
    BOTH(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, LINEAR(given->dstDevice, given->srcHost))                    \
    BOTH(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, LINEAR(given->dstHost, given->srcDevice))                    \
    BOTH(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, LINEAR(given->dstDevice, given->srcDevice))                  \
    BOTH(cuMemcpyPeer, cuMemcpyPeerAsync, LINEAR(given->dstDevice, given->srcDevice))                        \
    BOTH(cuMemcpyHtoA_v2, cuMemcpyHtoAAsync_v2, LINEAR(0, given->srcHost))                                   \
    BOTH(cuMemcpyAtoH_v2, cuMemcpyAtoHAsync_v2, LINEAR(given->dstHost, 0))                                   \
    BLOCKING(cuMemcpyDtoA_v2, LINEAR(0, given->srcDevice))                                                   \
    BLOCKING(cuMemcpyAtoD_v2, LINEAR(given->dstDevice, 0))                                                   \
    BLOCKING(cuMemcpyAtoA_v2, LINEAR(0, 0))                                                                  \
    BOTH(cuMemcpy2D_v2, cuMemcpy2DAsync_v2, plane_copy(given->pCopy))                                        \
    BLOCKING(cuMemcpy2DUnaligned_v2, plane_copy(given->pCopy))                                               \
    BOTH(cuMemcpy3D_v2, cuMemcpy3DAsync_v2, volume_copy(given->pCopy))                                       \
    BOTH(cuMemcpy3DPeer, cuMemcpy3DPeerAsync, volume_copy(given->pCopy))                                     \
    QUEUED(cuMemcpyBatchAsync, batch_copy(given->sizes, given->count))                                       \
    QUEUED(cuMemcpyBatchAsync_v2, batch_copy(given->sizes, given->count))                                    \
    QUEUED(cuMemcpy3DBatchAsync, volume_batch_copy(given->opList, given->numOps))                            \
    QUEUED(cuMemcpy3DBatchAsync_v2, volume_batch_copy(given->opList, given->numOps))                         \
    BOTH(cuMemsetD8_v2, cuMemsetD8Async, FILL_ROW(uc))                                                       \
    BOTH(cuMemsetD16_v2, cuMemsetD16Async, FILL_ROW(us))                                                     \
    BOTH(cuMemsetD32_v2, cuMemsetD32Async, FILL_ROW(ui))                                                     \
    BOTH(cuMemsetD2D8_v2, cuMemsetD2D8Async, FILL_PLANE(uc))                                                 \
    BOTH(cuMemsetD2D16_v2, cuMemsetD2D16Async, FILL_PLANE(us))                                               \
    BOTH(cuMemsetD2D32_v2, cuMemsetD2D32Async, FILL_PLANE(ui))

#define HANDLER(name, event, stream)                       \
    static void on_##name(const wt_call *call)             \
    {                                                      \
        const name##_params *given = call->parameters;     \
        announce(call, event, stream);                     \
    }
#define BLOCKING_HANDLER(name, event) HANDLER(name, event, NULL)
#define QUEUED_HANDLER(name, event) HANDLER(name, event, &given->hStream)
#define BOTH_HANDLERS(blocking, queued, event) BLOCKING_HANDLER(blocking, event) QUEUED_HANDLER(queued, event)
TRANSFERS(BLOCKING_HANDLER, QUEUED_HANDLER, BOTH_HANDLERS)

#define BLOCKING_HOOK(name, event) {WT_CALL_PTDS(name), on_##name, NULL},
#define QUEUED_HOOK(name, event) {WT_CALL_PTSZ(name), on_##name, NULL},
#define BOTH_HOOKS(blocking, queued, event) BLOCKING_HOOK(blocking, event) QUEUED_HOOK(queued, event)
const wt_hook wt_transfer_hooks[] = {TRANSFERS(BLOCKING_HOOK, QUEUED_HOOK, BOTH_HOOKS) {0}};
/* clang-format on */
