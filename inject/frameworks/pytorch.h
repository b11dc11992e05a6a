/* Makes each tensor of PyTorch's caching allocator a sub-buffer. */
#ifndef WT_INJECT_FRAMEWORKS_PYTORCH_H
#define WT_INJECT_FRAMEWORKS_PYTORCH_H

/* Hooks the allocator, if it is loaded and has not been hooked. Call it at the start, and before each
 * allocation of device memory, so that no tensor comes first; but not from under the driver's locks. */
void wt_hook_pytorch(void);

#endif
