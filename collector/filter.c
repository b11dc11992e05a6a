#include "collector/filter.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/symbols/symbolizer.h"

static atomic_uint is_paused;

wt_filter_settings wt_filter_describe(const wt_filter *filter)
{
    wt_filter_settings settings = {.launches = filter->launches,
                                   .blocks = filter->blocks,
                                   .asks_of_kernels = filter->kernel != NULL,
                                   .has_range = filter->range != NULL};
    if (filter->range) snprintf(settings.range, sizeof settings.range, "%s", filter->range);
    return settings;
}

/* Where memory runs out, it is better to record too much. */
bool wt_filter_wants_kernel(const wt_filter *filter, const char *symbol)
{
    char *name = filter->kernel ? wt_demangle(symbol) : NULL;
    bool is_wanted = !name || filter->matches_kernel(name, filter->kernel);
    free(name);
    return is_wanted;
}

static void toggle(int signal_number)
{
    (void)signal_number;
    int saved = errno;
    const char *notice =
        atomic_fetch_xor(&is_paused, 1) ? "warptrace: recording\n" : "warptrace: recording is paused\n";
    TEMP_FAILURE_RETRY(write(STDERR_FILENO, notice, strlen(notice)));
    errno = saved;
}

static void decline(int signal_number)
{
    static const char notice[] = "warptrace: --engine timeline cannot be paused\n";
    (void)signal_number;
    int saved = errno;
    TEMP_FAILURE_RETRY(write(STDERR_FILENO, notice, sizeof notice - 1));
    errno = saved;
}

void wt_filter_accept_toggles(const wt_filter *filter, bool can_pause)
{
    is_paused = filter->starts_paused;
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_handler = can_pause ? toggle : decline, .sa_flags = SA_RESTART}, NULL);
    if (filter->starts_paused)
        fprintf(stderr, "warptrace: recording is paused; `kill -USR1 %d` starts it, and pauses it again\n",
                getpid());
}

bool wt_filter_is_paused(void)
{
    return is_paused;
}
