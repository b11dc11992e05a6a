#include "inject/attach.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "inject/asserts.h"
#include "inject/link.h"
#include "inject/stacks.h"

static int exit_status;

static void keep_exit_status(int status, void *unused)
{
    (void)unused;
    exit_status = status & 0xff;
}

/* Runs after the program's own exit handlers and destructors, which may still use CUDA. */
__attribute__((destructor)) static void detach(void)
{
    wt_link_close(exit_status);
}

static bool open_link(void (*on_loss)(void))
{
    Dl_info self;
    char *command = NULL;
    if (!dladdr((void *)open_link, &self)) return false;
    const char *slash = strrchr(self.dli_fname, '/');
    int folder = slash ? (int)(slash + 1 - self.dli_fname) : 0;
    if (asprintf(&command, "%.*s../../bin/warptrace", folder, self.dli_fname) < 0) return false;
    bool opened = wt_link_open(command, on_loss);
    free(command);
    return opened;
}

int wt_attach(wt_engine engine, void (*subscribe)(void), void (*on_loss)(void))
{
    static atomic_flag is_attached = ATOMIC_FLAG_INIT;
    int saved = errno;
    if (!atomic_flag_test_and_set(&is_attached) && open_link(on_loss)) {
        on_exit(keep_exit_status, NULL);
        FILE *asserts = wt_open_assert_stream();
        if (asserts) wt_redirect_stderr_of("/libcuda.so", asserts);
        wt_prepare_stacks();
        if (wt_link_settings()->engine == engine)
            subscribe();
        else
            wt_link_refuse(
                "the process loaded %s, and --engine asks for the other. Set " WT_OPTIONS_VARIABLE
                " before the program starts, and do not preload warptrace inside `warptrace record`",
                wt_engine_library(engine));
    }
    errno = saved;
    return 1;
}

void wt_note_callback(void)
{
    static atomic_bool has_spoken;
    if (!has_spoken && !atomic_exchange(&has_spoken, true)) wt_link_send(WT_MESSAGE_ALIVE, NULL, 0, NULL, 0);
}
