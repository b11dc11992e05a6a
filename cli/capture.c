#include "cli/capture.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/system.h"
#include "base/text.h"
#include "cli/command.h"
#include "collector/output.h"
#include "collector/protocol.h"
#include "format/names.h"

static const uint64_t DEFAULT_CHANNEL_BYTES = 64 << 20,
                      LEAST_CHANNEL_BYTES = WT_MIN_RING_WORDS * sizeof(uint64_t),
                      MOST_CHANNEL_BYTES = UINT64_C(4) << 30;
static const double LONGEST_HANG_SECONDS = 1e9;

wt_capture wt_default_capture(void)
{
    wt_capture capture = {.output = WT_DEFAULT_TRACE, .channel_bytes = DEFAULT_CHANNEL_BYTES};
    capture.start_unix_ns = wt_unix_ns();
    while (!capture.run_id)
        getrandom(&capture.run_id, sizeof capture.run_id, 0);
    return capture;
}

/* Why the timeline engine cannot honour the option; NULL if it can. */
static const char *why_warp_engine(int option)
{
    switch (option) {
    case WT_CAPTURE_VALUES:
        return "--values: it sees no loads or stores";
    case WT_CAPTURE_HANG_TIMEOUT:
        return "--hang-timeout: it cannot tell a kernel that polls from one that works";
    case WT_CAPTURE_CHANNEL_SIZE:
        return "--channel-size: it takes no records from the GPU";
    case WT_TRIGGER_WHEN:
    case WT_TRIGGER_STOP_WHEN:
        return "--when or --stop-when: it sees no threads";
    case WT_NARROW_KERNEL:
    case WT_NARROW_LAUNCH:
    case WT_NARROW_RANGE:
    case WT_FILTER_BLOCK:
    case WT_FILTER_PAUSED:
        return "--kernel, --launch, --range, --block or --paused: it times every launch, and readers narrow";
    default:
        return NULL;
    }
}

bool wt_check_engine(const wt_capture *capture)
{
    if (capture->engine == WT_ENGINE_WARP || !capture->needs_warp_engine) return true;
    return !wt_usage_error("--engine timeline has no use for %s", capture->needs_warp_engine);
}

void wt_capture_option(wt_capture *capture, int option)
{
    const char *const engines[] = {wt_engine_name(WT_ENGINE_WARP), wt_engine_name(WT_ENGINE_TIMELINE)};
    const char *const values[] = {wt_values_mode_name(WT_VALUES_SUSPECT), wt_values_mode_name(WT_VALUES_ALL),
                                  wt_values_mode_name(WT_VALUES_NONE)};
    double seconds;
    if (why_warp_engine(option)) capture->needs_warp_engine = why_warp_engine(option);
    switch (option) {
    case 'o':
        capture->output = optarg;
        break;
    case WT_CAPTURE_ENGINE:
        capture->engine = (wt_engine)wt_option_choice(engines, WT_COUNT(engines));
        break;
    case WT_CAPTURE_VALUES:
        capture->values = (wt_values_mode)wt_option_choice(values, WT_COUNT(values));
        break;
    case WT_CAPTURE_NO_SOURCES:
        capture->omits_sources = true;
        break;
    case WT_CAPTURE_HANG_TIMEOUT:
        seconds = wt_option_real();
        capture->hang_timeout_ns = (uint64_t)(WT_MIN(seconds, LONGEST_HANG_SECONDS) * (double)WT_SECOND_NS);
        break;
    case WT_CAPTURE_CHANNEL_SIZE:
        capture->channel_bytes = wt_option_size();
        if (capture->channel_bytes < LEAST_CHANNEL_BYTES || capture->channel_bytes > MOST_CHANNEL_BYTES)
            wt_refuse_option(&(wt_error){"the size must be from 4K to 4G"});
        break;
    default:
        wt_trigger_option(capture, option);
        wt_filter_option(&capture->filter, option);
        break;
    }
}

wt_capture wt_read_capture(int argc, char **argv)
{
    static const struct option options[] = {WT_CAPTURE_OPTIONS, WT_NARROWING_OPTIONS, {0}};
    wt_selection selection = {0};
    wt_capture capture = wt_default_capture();
    for (int option; (option = wt_next_option(argc, argv, WT_CAPTURE_LETTERS, options)) != -1;) {
        wt_capture_option(&capture, option);
        wt_narrowing_option(&selection, option);
    }
    wt_filter_select(&capture.filter, &selection);
    wt_prepare_triggers(&capture);
    return capture;
}

/* The variable alone makes the driver load the engine. LD_PRELOAD would add nothing, and it upsets programs
 * built with AddressSanitizer. */
static bool name_engine(const char *engine, const char *library, wt_error *error)
{
    const char *other = getenv(WT_INJECTION_VARIABLE);
    if (!engine)
        return wt_fail(error,
                       "this build cannot record: it lacks lib/warptrace/%s. Build warptrace where the CUDA "
                       "13 toolkit is installed",
                       library);
    if (other && *other && strcmp(other, engine) != 0)
        return wt_fail(error,
                       "another tool is attached, and the driver takes only one: " WT_INJECTION_VARIABLE
                       " is %s. Run warptrace outside that tool, or unset the variable",
                       other);
    return (setenv(WT_INJECTION_VARIABLE, engine, 1) == 0 && setenv(WT_NVTX_VARIABLE, engine, 0) == 0) ||
           wt_fail_memory(error);
}

static void explain_silence(const char *engine, const char *program)
{
    if (!dlopen("libcuda.so.1", RTLD_LAZY))
        wt_complain("nothing was recorded: this machine has no NVIDIA driver (libcuda.so.1). Record on a "
                    "machine with a GPU; the trace can be read on any");
    else if (!dlopen(engine, RTLD_LAZY))
        wt_complain("nothing was recorded: the driver could not load the engine: %s. Run `warptrace doctor`",
                    dlerror());
    else
        wt_complain("nothing was recorded: %s made no CUDA context. If it should have, run `warptrace "
                    "doctor`, and see that nothing on the way to it clears the environment",
                    program);
}

static bool can_hold_window(const wt_capture *capture, wt_error *error)
{
    struct stat file;
    return !wt_triggers_have_window(&capture->triggers) || stat(capture->output, &file) != 0 ||
           !S_ISFIFO(file.st_mode) ||
           wt_fail(error, "--last and --max-size rewrite the trace, and %s is a pipe. Name a file with -o",
                   capture->output);
}

bool wt_record_program(const wt_capture *capture, int argc, char **argv, wt_outcome *outcome)
{
    if (optind == argc) return !wt_usage_error("name the program to run, after --");
    wt_error error;
    if (!wt_check_engine(capture)) return false;
    const char *library = wt_engine_library(capture->engine);
    char *engine = wt_find_library(library);
    bool ran = name_engine(engine, library, &error) && wt_output_preflight(capture->output, &error) &&
               can_hold_window(capture, &error) && wt_supervise(capture, argv + optind, outcome, &error);
    if (!ran) wt_complain_of(&error);
    for (size_t i = 0; i < outcome->recordings.count; i++)
        wt_complain_of_recording(outcome->recordings.items[i]);
    if (outcome->is_empty && !wt_recording_failed(outcome)) explain_silence(engine, argv[optind]);
    free(engine);
    return ran;
}

bool wt_recording_failed(const wt_outcome *outcome)
{
    for (size_t i = 0; i < outcome->recordings.count; i++)
        if (outcome->recordings.items[i]->has_failed) return true;
    return false;
}

void wt_complain_of_recording(const wt_recording *recording)
{
    if (recording->was_hung)
        wt_complain("ended the program: its kernels had only polled for the whole --hang-timeout");
    if (recording->has_failed) wt_complain("recording failed: %s", recording->error.message);
}

void wt_announce_recording(const wt_recording *recording)
{
    char *path = recording->path && !recording->has_failed ? wt_shell_quote(recording->path) : NULL;
    const wt_sifting *sifting = &recording->sifting;
    uint64_t all = sifting->has_stopped ? sifting->stop_launch + 1 : recording->launches;
    uint64_t kept = recording->was_sifted ? sifting->kept_launches : all - recording->left_out;
    char some[64] = "";
    if (kept < all) snprintf(some, sizeof some, "%s of ", wt_thousands(kept).text);
    if (path && recording->has_loss) wt_complain("%s is incomplete. %s", path, recording->loss.message);
    if (path)
        fprintf(stderr, "warptrace: %s %s%s launch%s; next: warptrace %s %s\n",
                recording->was_sifted && kept < all ? "kept" : "recorded", some, wt_thousands(all).text,
                all == 1 ? "" : "es", recording->engine == WT_ENGINE_TIMELINE ? "info" : "report", path);
    free(path);
}
