#include <signal.h>
#include <sys/resource.h>

#include "cli/capture.h"
#include "cli/command.h"

/* A shell treats a command that died of Ctrl-C differently from one that exited with 130. */
static int die_of(int signal_number)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(signal_number, SIG_DFL);
    raise(signal_number);
    return 128 + signal_number;
}

static int run_record(int argc, char **argv)
{
    wt_capture capture = wt_read_capture(argc, argv);
    wt_outcome outcome = {0};
    bool ok = wt_record_program(&capture, argc, argv, &outcome) && !wt_recording_failed(&outcome);
    for (size_t i = 0; !outcome.is_empty && i < outcome.recordings.count; i++)
        wt_announce_recording(outcome.recordings.items[i]);
    wt_ending ending = outcome.ending;
    wt_outcome_free(&outcome);
    if (ending.how == WT_ENDED_SIGNAL) return die_of((int)ending.status);
    return ok || ending.status ? (int)ending.status : WT_EXIT_TROUBLE;
}

const wt_command wt_record_command = {
    .name = "record",
    .summary = "run a program and write its trace",
    .usage = "[OPTIONS] -- PROGRAM [ARGUMENTS]",
    .help =
        "Runs the program, which needs no rebuilding, and records what its kernels do. Child processes are\n"
        "followed: the first to use CUDA writes TRACE, and each later one has its id put in the name.\n"
        "Exits as the program did; or with 2 if it could not be run, or succeeded while recording failed.\n\n"
        "Options:\n" WT_CAPTURE_HELP WT_NARROWING_HELP,
    .examples = "  warptrace record -- ./program input.dat\n"
                "  warptrace record -o good.wtrace --values all -- ./program\n"
                "  warptrace record --engine timeline -- python3 train.py\n"
                "  warptrace record --stop-when nan --last 10 --no-sources -- python3 train.py\n",
    .run = run_record,
};
