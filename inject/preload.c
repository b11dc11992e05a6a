/* The library for LD_PRELOAD. It only tells the driver to load the engine at cuInit, and links nothing of
 * CUDA's, so that shells and other processes on the way start anywhere and pay nothing. */
#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "collector/protocol.h"

static void name_run(void)
{
    uint64_t id = 0;
    char text[32];
    if (getrandom(&id, sizeof id, 0) != sizeof id) return;
    snprintf(text, sizeof text, "%" PRIu64, id);
    setenv(WT_RUN_VARIABLE, text, 0);
}

/* The collector reads the options properly, and refuses a process that has loaded the wrong engine. */
static wt_engine choose_engine(void)
{
    static const char option[] = "--engine", separators[] = " \t\r\n='\"";
    const char *options = getenv(WT_OPTIONS_VARIABLE);
    wt_engine engine = WT_ENGINE_WARP;
    for (const char *at = options; at && (at = strstr(at, option));) {
        at += strlen(option);
        at += strspn(at, separators);
        engine = strncmp(at, "timeline", strlen("timeline")) == 0 ? WT_ENGINE_TIMELINE : WT_ENGINE_WARP;
    }
    return engine;
}

static void name_engine(void)
{
    Dl_info self;
    char own[PATH_MAX], engine[PATH_MAX + sizeof WT_TIMELINE_LIBRARY];
    if (!dladdr((void *)name_engine, &self) || !realpath(self.dli_fname, own)) return;
    snprintf(engine, sizeof engine, "%.*s/%s", (int)(strrchr(own, '/') - own), own,
             wt_engine_library(choose_engine()));
    const char *other = getenv(WT_INJECTION_VARIABLE);
    if (other && *other && strcmp(other, engine) != 0)
        fprintf(stderr, "warptrace: not recording: another tool is attached through " WT_INJECTION_VARIABLE
                        ", and the driver takes only one. Run the program without it.\n");
    else if (setenv(WT_INJECTION_VARIABLE, engine, 1) == 0)
        setenv(WT_NVTX_VARIABLE, engine, 0);
}

__attribute__((constructor)) static void attach(void)
{
    int saved = errno;
    name_run();
    name_engine();
    errno = saved;
}
