#include "inject/frameworks/autograd.h"

#include <string.h>
#include <sys/prctl.h>

#define THREAD_NAME "pt_autograd_"

enum { THREAD_NAME_BYTES = 16 };

/* PyTorch names the thread before it gives it any work, so one look is enough. */
bool wt_is_autograd_thread(void)
{
    static _Thread_local enum { UNASKED, YES, NO } answer;
    if (answer == UNASKED) {
        char name[THREAD_NAME_BYTES] = "";
        prctl(PR_GET_NAME, name);
        answer = strncmp(name, THREAD_NAME, strlen(THREAD_NAME)) == 0 ? YES : NO;
    }
    return answer == YES;
}
