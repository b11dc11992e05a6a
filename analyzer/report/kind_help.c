#include "analyzer/report/kind_help.h"

static const wt_kind_help helps[] = {
    [WT_FINDING_USE_AFTER_FREE] = {WT_ERROR, "Use of freed memory",
                                   "Threads accessed a buffer that had been freed.",
                                   "Keep the buffer until its last user has finished. A temporary or a "
                                   "copied RAII wrapper is the usual cause."},
    [WT_FINDING_OOB_GLOBAL] = {WT_ERROR, "Out-of-bounds access to global memory",
                               "Threads accessed bytes outside the buffer that they meant, whether or not "
                               "another buffer lies there.",
                               "Correct the guard or the size. If only the last threads of the grid fail, "
                               "the kernel lacks `if (i < n)`."},
    [WT_FINDING_OOB_SHARED] =
        {WT_ERROR, "Out-of-bounds access to shared memory",
         "Threads accessed bytes outside their block's static and dynamic shared memory.",
         "Correct the array's size, or the launch's third parameter, which is in bytes."},
    [WT_FINDING_OOB_LOCAL] = {WT_ERROR, "Out-of-bounds access to local memory",
                              "Threads accessed bytes outside the stack that the kernel declares.",
                              "Correct the index of the local array on that line."},
    [WT_FINDING_MISALIGNED] =
        {WT_ERROR, "Misaligned access",
         "Threads used an address that is not a multiple of the access's size, which the hardware refuses.",
         "Check the cast. A `float4` or `double` pointer made from an odd offset or pitch needs a scalar "
         "head, or padded rows."},
    [WT_FINDING_BARRIER_DIVERGENCE] =
        {WT_ERROR, "Threads at different barriers",
         "The threads of a block met at different `__syncthreads()`, which the hardware takes for one.",
         "Move the barrier out of the branch, and guard only the work on either side."},
    [WT_FINDING_RACE_STREAM] = {WT_ERROR, "Race between streams",
                                "Two launches, copies or memsets used the same bytes, one of them writing, "
                                "and nothing puts them in order.",
                                "Call `cudaEventRecord` after the producer and `cudaStreamWaitEvent` before "
                                "the consumer, or use one stream."},
    [WT_FINDING_RACE_SHARED] =
        {WT_ERROR, "Race in shared memory",
         "Threads used the same bytes of shared memory in no set order, one of them writing.",
         "Put `__syncthreads()` between warps and `__syncwarp()` between lanes. A loop that reuses a tile "
         "needs a barrier after filling it, and one before filling it again."},
    [WT_FINDING_RACE_GLOBAL] =
        {WT_ERROR, "Race in global memory",
         "Threads of one launch used the same bytes of global memory in no set order, one of them writing.",
         "Split the kernel, or use a grid sync or atomics. To publish data, use a flag with release and "
         "acquire."},
    [WT_FINDING_UNINIT_GLOBAL] =
        {WT_ERROR, "Read of uninitialised global memory",
         "Threads used bytes that no copy, memset or kernel had written since the allocation.",
         "Add a `cudaMemset`, whose size is in bytes, or store where the kernel now accumulates."},
    [WT_FINDING_UNINIT_SHARED] = {WT_ERROR, "Read of uninitialised shared memory",
                                  "Threads used bytes of shared memory that their block had not written.",
                                  "Store zeros in the slots for which there is no input."},
    [WT_FINDING_ASSERT] =
        {WT_ERROR, "Failed device assertion", "Threads failed an `assert` in device code.",
         "Start from what the failing threads have in common, and from the data that they loaded."},
    [WT_FINDING_HANG] = {WT_ERROR, "Kernel that never finishes",
                         "A launch never finished, and its threads only repeated the same reads or waits.",
                         "Look for a path that leaves without signalling, often an early `return`. Blocks "
                         "may wait for each other only if all are resident."},
    [WT_FINDING_NAN_INF] = {WT_ERROR, "Origin of a NaN", "Threads stored a NaN without having loaded one.",
                            "Subtract the maximum before `exp`, clamp before `log` and `sqrt`, and guard "
                            "divisions by zero. The arithmetic may be some lines above the store."},
    [WT_FINDING_RULE] = {WT_ERROR, "Broken rule", "Threads broke a `never` or an `always` of the rules file.",
                         "Correct the kernel, or the rule if it no longer holds."},
    [WT_FINDING_CUDA_ERROR] = {WT_ERROR, "CUDA error", "A kernel failed, or CUDA refused a call.",
                               "Check the call's arguments and the launch's shape. A kernel's failure shows "
                               "at a later call that waits for it."},
    [WT_FINDING_LEAK] =
        {WT_NOTE, "Leaked GPU memory",
         "Allocations from this line were still live when their context or the program ended.",
         "Free them, or give them an owner that does."},
    [WT_FINDING_UNCOALESCED] =
        {WT_NOTE, "Uncoalesced global access",
         "A load or store touches far more sectors than its bytes need.",
         "Let `threadIdx.x` run along the innermost dimension, or go through a shared tile."},
    [WT_FINDING_BANK_CONFLICT] = {WT_NOTE, "Shared memory bank conflict",
                                  "The lanes of a shared access meet in one bank, and are served in turn.",
                                  "Pad the rows, as in `tile[32][33]`, or swizzle the column with the row."},
    [WT_FINDING_DIVERGENCE] =
        {WT_NOTE, "Mostly idle warps", "Warps run for long with most of their lanes idle.",
         "Map the work so that busy threads are neighbours, or give an uneven loop to a whole warp."},
    [WT_FINDING_ATOMIC_CONTENTION] =
        {WT_NOTE, "Contended atomics", "Many atomic updates queue for one address.",
         "Reduce in the warp or block first, or keep a private copy in shared memory."},
    [WT_FINDING_LOW_OCCUPANCY] =
        {WT_NOTE, "Low occupancy", "A launch's shape or resources leave most of the GPU idle.",
         "Change what the finding names as the limit: the grid, the block size, registers or shared memory."},
    [WT_FINDING_TRANSFER] =
        {WT_NOTE, "Wasteful copies",
         "Copies between host and GPU are never read, go back and forth, or are many and tiny.",
         "Drop the copy, keep the data on the GPU, or gather the small copies into one."},
};

_Static_assert(WT_COUNT(helps) == WT_FINDING_KIND_COUNT, "every kind has its help");

const wt_kind_help *wt_help_for(wt_finding_kind kind)
{
    return &helps[kind];
}
