/* What a verb is, and how it speaks to the user. A new verb is a file that defines a row, and a line in
 * commands.def. */
#ifndef WT_CLI_COMMAND_H
#define WT_CLI_COMMAND_H

#include <stdio.h>

#include "base/error.h"

enum {
    WT_EXIT_OK = 0,
    WT_EXIT_FINDINGS = 1, /* or differences */
    WT_EXIT_TROUBLE = 2,  /* warptrace could not do its job */
    WT_EXIT_PROGRAM_FAILED = 3,
};

#define WT_DEFAULT_TRACE "run.wtrace"

typedef struct {
    const char *name;
    const char *summary; /* a line for the list of commands; NULL keeps the verb out of it */
    const char *usage;   /* what follows "warptrace NAME"; several forms are separated by \n */
    /* Paragraphs and options, ending in \n. The man page and the completion are made from it: an option's
     * line begins with two spaces, and at least two more stand before its meaning. */
    const char *help;
    const char *examples; /* lines that begin with two spaces; NULL only without a summary */
    /* argv[0] is the verb. Returns the exit status. Failed writes to stdout are noticed afterwards. */
    int (*run)(int argc, char **argv);
} wt_command;

#define WT_COMMAND(name) extern const wt_command wt_##name##_command;
#include "cli/commands.def"
#undef WT_COMMAND

/* Runs the verb, which is then the one that help and usage errors speak of. */
int wt_run_command(const wt_command *command, int argc, char **argv);
void wt_print_help(const wt_command *command);
/* Prints the running verb's help and exits. */
_Noreturn void wt_exit_with_help(void);

/* These print "warptrace: MESSAGE" to stderr, safely for a terminal, and return WT_EXIT_TROUBLE. */
int wt_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
int wt_complain_of(const wt_error *error);
/* Adds the verb's usage. */
int wt_usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* `status`, or after a complaint WT_EXIT_TROUBLE if stdout did not take all that was written to it. A pipe
 * that its reader has closed gets no complaint, and the status that SIGPIPE gives. */
int wt_finish_output(int status);

#endif
