/* Copies, memsets and a stream's own writes. */

#include "inject/warp/engine.h"

_Static_assert((int)WT_COPY_HOST_TO_DEVICE == SANITIZER_MEMCPY_DIRECTION_HOST_TO_DEVICE &&
                   (int)WT_COPY_DEVICE_TO_DEVICE == SANITIZER_MEMCPY_DIRECTION_DEVICE_TO_DEVICE,
               "directions are stored as the API gives them");

/* The callback lacks the rows between one slice and the next. */
static void find_heights(const CUDA_MEMCPY3D *box, uint64_t *to_rows, uint64_t *from_rows)
{
    const CUDA_MEMCPY3D_PEER *peer = NULL;
    switch (wt_current_call.id) {
    case WT_DRIVER(cuMemcpy3D_v2):
    case WT_DRIVER(cuMemcpy3D_v2_ptds):
    case WT_DRIVER(cuMemcpy3DAsync_v2):
    case WT_DRIVER(cuMemcpy3DAsync_v2_ptsz):

        box = ((const cuMemcpy3D_v2_params *)wt_current_call.parameters)->pCopy;
        break;
    case WT_DRIVER(cuMemcpy3DPeer):
    case WT_DRIVER(cuMemcpy3DPeer_ptds):
    case WT_DRIVER(cuMemcpy3DPeerAsync):
    case WT_DRIVER(cuMemcpy3DPeerAsync_ptsz):

        peer = ((const cuMemcpy3DPeer_params *)wt_current_call.parameters)->pCopy;
        break;
    default:
        break;
    }
    if (box && box->dstHeight) *to_rows = box->dstHeight;
    if (box && box->srcHeight) *from_rows = box->srcHeight;
    if (peer && peer->dstHeight) *to_rows = peer->dstHeight;
    if (peer && peer->srcHeight) *from_rows = peer->srcHeight;
}

void wt_on_copy(const Sanitizer_MemcpyData *copy, const CUDA_MEMCPY3D *box)
{
    wt_host_event event = wt_call_event(WT_HOST_COPY, copy->apiContext, copy->hApiStream);
    event.flags = copy->isAsync ? WT_HOST_ASYNC : 0;
    event.copy.to = copy->dstAddress;
    event.copy.from = copy->srcAddress;
    event.copy.row_bytes = copy->width ? copy->width : copy->size;
    event.copy.rows = copy->height ? copy->height : 1;
    event.copy.slices = copy->depth ? copy->depth : 1;
    event.copy.to_pitch_bytes = copy->dstPitch ? copy->dstPitch : event.copy.row_bytes;
    event.copy.from_pitch_bytes = copy->srcPitch ? copy->srcPitch : event.copy.row_bytes;
    uint64_t to_rows = event.copy.rows, from_rows = event.copy.rows;
    find_heights(box, &to_rows, &from_rows);
    event.copy.to_slice_bytes = to_rows * event.copy.to_pitch_bytes;
    event.copy.from_slice_bytes = from_rows * event.copy.from_pitch_bytes;
    event.copy.direction = copy->direction;
    wt_send_event(&event);
}

void wt_on_memset(const Sanitizer_MemsetData *fill)
{
    wt_host_event event = wt_call_event(WT_HOST_MEMSET, fill->context, fill->hStream);
    event.flags = fill->isAsync ? WT_HOST_ASYNC : 0;
    event.memset.address = fill->address;
    event.memset.row_bytes = fill->width * fill->elementSize;
    event.memset.rows = fill->height ? fill->height : 1;
    event.memset.pitch_bytes = fill->pitch ? fill->pitch : event.memset.row_bytes;
    event.memset.element_bytes = fill->elementSize;
    event.memset.value = fill->value;
    wt_send_event(&event);
}

void wt_on_stream_write(const Sanitizer_BatchMemopData *write)
{
    wt_host_event event = wt_call_event(WT_HOST_STREAM_VALUE, write->context, write->hStream);
    event.stream_value.address = write->address;
    event.stream_value.size_bytes = write->type == SANITIZER_BATCH_MEMOP_TYPE_64B ? 8 : 4;
    event.stream_value.value = write->value;
    wt_send_event(&event);
}
