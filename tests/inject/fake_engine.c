/* An engine without a GPU, which guest.py drives. A memset stands for any call to CUDA. */
#include "inject/events.h"
#include "inject/frameworks/pytorch.h"
#include "inject/frameworks/sub_buffers.h"
#include "inject/ranges.h"

#pragma GCC visibility push(default)
void engine_start(void);
void engine_call(uint64_t label);
void engine_launch(bool is_recorded);
void engine_capture(int change);
bool engine_is_in_range(const char *glob);
void engine_stop(void);
#pragma GCC visibility pop

static void ignore_loss(void) {}

void engine_start(void)
{
    if (!wt_link_open(WT_BUILD_DIR "/bin/warptrace", ignore_loss)) return;
    wt_link_send(WT_MESSAGE_ALIVE, NULL, 0, NULL, 0);
    wt_prepare_stacks();
    wt_follow_sub_buffers();
    wt_hook_pytorch();
}

void engine_call(uint64_t label)
{
    wt_send_event(&(wt_host_event){.kind = WT_HOST_MEMSET,
                                   .stack = wt_current_stack(),
                                   .range = wt_current_range(),
                                   .memset.value = label});
}

void engine_launch(bool is_recorded)
{
    wt_sub_buffers_before_launch(is_recorded);
}

void engine_capture(int change)
{
    wt_count_captures(change);
}

bool engine_is_in_range(const char *glob)
{
    return wt_is_in_range(glob);
}

void engine_stop(void)
{
    wt_link_close(0);
}
