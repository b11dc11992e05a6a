#include "inject/frameworks/autograd.h"

#include <sys/prctl.h>

#include "base/text.h"

#define THREAD_NAME "pt_autograd_"

enum { THREAD_NAME_BYTES = 16 };

/* PyTorch names the thread before it gives it any work, so one look is enough. */
bool wt_is_autograd_thread(void)
{
    static _Thread_local enum { UNASKED, YES, NO } answer;
    if (answer == UNASKED) {
        char name[THREAD_NAME_BYTES] = "";
        prctl(PR_GET_NAME, name);
        answer = wt_starts_with(name, THREAD_NAME) ? YES : NO;
    }
    return answer == YES;
}
