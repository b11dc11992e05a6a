#include "format/names.h"

#include "base/array.h"
#include "format/host.h"
#include "format/kinds.h"

/* The names stand in the order of their numbers, which never change. */
#define NAMES(function, ...)                                                                                 \
    static const char *const function##s[] = {__VA_ARGS__};                                                  \
    const char *function(uint64_t number)                                                                    \
    {                                                                                                        \
        return number < WT_COUNT(function##s) ? function##s[number] : "unknown";                             \
    }

NAMES(wt_event_kind_name, "enter", "exit", "load", "store", "atomic", "prefetch", "barrier", "syncwarp",
      "cluster-arrive", "cluster-wait", "cluster-release", "mbarrier", "async-commit", "async-wait",
      "warpgroup-fence", "warpgroup-commit", "warpgroup-wait", "malloc", "free", "resize-shared")
NAMES(wt_space_name, "", "global", "shared", "local", "cluster", "constant")
NAMES(wt_mbarrier_action_name, "unknown", "init", "arrive", "arrive-drop", "arrive-no-complete",
      "arrive-drop-no-complete", "waited", "invalidate", "wait-failed", "async-arrive", "tensor-arrive")
NAMES(wt_values_mode_name, "suspect", "all", "none")
NAMES(wt_engine_name, "warp", "timeline")
NAMES(wt_scope_name, "none", "block", "cluster", "gpu", "system")
NAMES(wt_value_type_name, "unknown", "integer", "f16", "bf16", "f32", "f64")
NAMES(wt_host_kind_name, "unknown", "context-create", "context-destroy", "stream-create", "stream-destroy",
      "launch", "launch-end", "allocate", "free", "copy", "memset", "event-record", "stream-wait",
      "event-synced", "stream-synced", "context-synced", "graph-edge", "graph-launch", "stream-value",
      "cuda-error", "gap", "callback", "assert", "range-begin", "range-end", "sub-allocate", "sub-free",
      "export")
NAMES(wt_memory_kind_name, "device", "managed", "pinned", "pool", "variable", "virtual", "imported",
      "internal", "system")
NAMES(wt_copy_direction_name, "unknown", "host-to-host", "host-to-device", "device-to-host",
      "device-to-device")

NAMES(wt_site_flag_name, "withheld", "async", "bulk", "matrix", "warpgroup", "system", "unaligned")
NAMES(wt_instruction_flag_name, "reads-unseen", "writes-global-unseen", "writes-shared-unseen",
      "stores-constant", "only-arrives", "fails-assert", "traps", "result-unused")
NAMES(wt_stream_flag_name, "non-blocking", "legacy", "per-thread")
NAMES(wt_host_flag_name, "async", "waits", "cooperative", "unrecorded", "no-arguments", "overlaps",
      "finished", "sticky", "lost", "hung", "test", "omitted", "stopped")

_Static_assert(WT_COUNT(wt_event_kind_names) == WT_KIND_COUNT, "a kind of event lacks its name");
_Static_assert(WT_COUNT(wt_space_names) == WT_SPACE_COUNT, "a space lacks its name");
_Static_assert(WT_COUNT(wt_host_kind_names) == WT_HOST_KIND_COUNT, "a kind of host event lacks its name");
