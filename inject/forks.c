#include "inject/forks.h"

#include <stdlib.h>
#include <unistd.h>

#include "inject/loaded.h"

/* What atexit and C++'s static objects register through. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __cxa_atexit(void (*run)(void *), void *argument, void *library);

typedef struct {
    void (*run)(void *);
    void *argument;
    pid_t owner;
} exit_handler;

static void run_if_own(void *argument)
{
    exit_handler *handler = argument;
    if (handler->owner == getpid()) handler->run(handler->argument);
    free(handler);
}

static int register_handler(void (*run)(void *), void *argument, void *library)
{
    exit_handler *handler = malloc(sizeof *handler);
    if (!handler) return -1;
    *handler = (exit_handler){run, argument, getpid()};
    int failure = __cxa_atexit(run_if_own, handler, library);
    if (failure) free(handler);
    return failure;
}

bool wt_keep_exit_handlers_from_children(const char *library)
{
    wt_loaded found;
    return wt_find_loaded(library, &found) &&
           wt_overwrite_slot(&found, wt_import_slot(&found, "__cxa_atexit"), (void *)register_handler);
}
