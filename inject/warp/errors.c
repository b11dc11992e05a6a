/* The errors that CUDA returned to the program. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "inject/warp/contexts.h"

/* The errors of a failed kernel, after which the context refuses everything. */
static bool is_sticky(unsigned code)
{
    return code == CUDA_ERROR_ILLEGAL_ADDRESS || code == CUDA_ERROR_LAUNCH_TIMEOUT ||
           code == CUDA_ERROR_ASSERT || code == CUDA_ERROR_ECC_UNCORRECTABLE ||
           (code >= CUDA_ERROR_HARDWARE_STACK_ERROR && code <= CUDA_ERROR_LAUNCH_FAILED);
}

void wt_on_failed_call(const char *function, unsigned code, CUcontext context)
{
    static _Thread_local unsigned last_code;
    static _Thread_local uint64_t last_context;
    if (code == CUDA_ERROR_NOT_READY || code == CUDA_ERROR_DEINITIALIZED) return;
    bool is_echo = is_sticky(code) || strstr(function, "LastError");
    if (is_echo && code == last_code && wt_context_id(context) == last_context) return;

    wt_host_event event = wt_call_event(WT_HOST_CUDA_ERROR, context, NULL);
    last_code = code;
    last_context = event.context;
    event.stack = wt_current_stack();
    event.flags = is_sticky(code) ? WT_ERROR_STICKY : 0;
    event.error.code = code;
    /* The runtime's codes are the driver's, and a few more. */
    char number[32], *data;
    const char *name = NULL, *description = NULL;
    snprintf(number, sizeof number, "error %u", code);
    cuGetErrorName((CUresult)code, &name);
    cuGetErrorString((CUresult)code, &description);
    int size = asprintf(&data, "%s%c%s%c%s", function, 0, name ? name : number, 0,
                        description ? description : "see cudaError_t");
    if (size < 0) return;
    event.data = data;
    event.data_bytes = (uint64_t)size;
    wt_send_event(&event);
    free(data);
}
