/* The driver calls that bear on sub-buffers. */
#include "inject/frameworks/pytorch.h"
#include "inject/frameworks/sub_buffers.h"
#include "inject/warp/engine.h"

void wt_begin_tensor_call(void)
{
    if (wt_current_call.id == WT_DRIVER(cuMemAlloc_v2) || wt_current_call.id == WT_DRIVER(cuMemCreate))
        wt_hook_pytorch();
}

void wt_end_tensor_call(CUresult result)
{
    switch (wt_current_call.id) {
    case WT_DRIVER(cuStreamBeginCapture):
    case WT_DRIVER(cuStreamBeginCapture_ptsz):
    case WT_DRIVER(cuStreamBeginCapture_v2):
    case WT_DRIVER(cuStreamBeginCapture_v2_ptsz):
    case WT_DRIVER(cuStreamBeginCaptureToGraph):
    case WT_DRIVER(cuStreamBeginCaptureToGraph_ptsz):
        if (result == CUDA_SUCCESS) wt_count_captures(1);
        break;
    case WT_DRIVER(cuStreamEndCapture):
    case WT_DRIVER(cuStreamEndCapture_ptsz):
        wt_count_captures(-1); /* a capture that has failed ends too */
        break;
    default:
        break;
    }
}
