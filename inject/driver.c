#include "inject/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    cuDeviceGetAttribute(&value, which, device);
    return (uint64_t)value;
}

wt_host_event wt_describe_gpu(CUdevice device, char name[WT_GPU_NAME_BYTES])
{
    name[0] = '\0';
    cuDeviceGetName(name, WT_GPU_NAME_BYTES, device);
    wt_host_event event = {.kind = WT_HOST_CONTEXT_CREATE, .data = name, .data_bytes = strlen(name)};
    int version = 0;
    size_t memory_bytes = 0;
    cuDriverGetVersion(&version);
    cuDeviceTotalMem(&memory_bytes, device);
    event.gpu.device = (uint64_t)device;
    event.gpu.major = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    event.gpu.minor = attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    event.gpu.sm_count = attribute(device, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
    event.gpu.max_threads_per_sm = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    event.gpu.max_blocks_per_sm = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
    event.gpu.registers_per_sm = attribute(device, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
    event.gpu.shared_bytes_per_sm =
        attribute(device, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    event.gpu.memory_bytes = memory_bytes;
    event.gpu.driver_version = (uint64_t)version;
    event.gpu.reaches_system_memory = attribute(device, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS);
    return event;
}

uint64_t wt_launch_flags(const CUlaunchConfig *config)
{
    uint64_t flags = 0;
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute->value.cooperative)
            flags |= WT_LAUNCH_COOPERATIVE;
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
            attribute->value.programmaticStreamSerializationAllowed)
            flags |= WT_LAUNCH_OVERLAPS;
    }
    return flags;
}

CUgraphNode *wt_graph_nodes(CUgraph graph, size_t *count)
{
    if (cuGraphGetNodes(graph, NULL, count)) return NULL;
    CUgraphNode *nodes = calloc(*count + 1, sizeof(CUgraphNode));
    if (!nodes || !*count || !cuGraphGetNodes(graph, nodes, count)) return nodes;
    free(nodes);
    return NULL;
}

bool wt_is_sticky_error(unsigned code)
{
    return code == CUDA_ERROR_ILLEGAL_ADDRESS || code == CUDA_ERROR_LAUNCH_TIMEOUT ||
           code == CUDA_ERROR_ASSERT || code == CUDA_ERROR_ECC_UNCORRECTABLE ||
           code == CUDA_ERROR_CONTAINED || code == CUDA_ERROR_TENSOR_MEMORY_LEAK ||
           (code >= CUDA_ERROR_HARDWARE_STACK_ERROR && code <= CUDA_ERROR_LAUNCH_FAILED);
}

void wt_on_failed_call(const char *function, unsigned code, uint64_t context)
{
    static _Thread_local unsigned last_code;
    static _Thread_local uint64_t last_context;
    if (code == CUDA_ERROR_NOT_READY || code == CUDA_ERROR_DEINITIALIZED) return;
    bool is_echo = wt_is_sticky_error(code) || strstr(function, "LastError");
    if (is_echo && code == last_code && context == last_context) return;

    wt_host_event event = {.kind = WT_HOST_CUDA_ERROR, .context = context};
    last_code = code;
    last_context = context;
    event.stack = wt_current_stack();
    event.flags = wt_is_sticky_error(code) ? WT_ERROR_STICKY : 0;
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
