/* A verb's options and operands. On bad usage these complain and exit with WT_EXIT_TROUBLE, so read options
 * before making anything that needs undoing.
 *
 *     for (int option; (option = wt_next_option(argc, argv, "o:", options)) != -1;)
 *         if (option == OPTION_LIMIT) limit = wt_option_number(1, UINT64_MAX);
 *     const char *path = wt_trace_operand(argc, argv);
 */
#ifndef WT_CLI_OPTIONS_H
#define WT_CLI_OPTIONS_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

/* The lowest `val` for an option that has no letter. */
enum { WT_FIRST_LONG_OPTION = 256 };

/* getopt_long, which itself deals with -h, --help, --color and unknown or incomplete options. Either list may
 * be NULL. As there, letters that begin with + stop at the first operand. */
int wt_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* The latest option's value, in the forms of base/parse.h. */
uint64_t wt_option_number(uint64_t lowest, uint64_t highest);
uint64_t wt_option_size(void);
double wt_option_real(void);
void wt_option_range(uint64_t *first, uint64_t *last);
/* The value's index among the choices. */
size_t wt_option_choice(const char *const *choices, size_t count);
/* Refuses the latest option's value, for this reason. */
_Noreturn void wt_refuse_option(const wt_error *error);

/* After the options: the only operand, or the default trace if there is none. */
const char *wt_trace_operand(int argc, char **argv);

/* Whether to colour what goes to `out`: as --color says, else on a terminal unless NO_COLOR is set. */
bool wt_use_color(FILE *out);

#endif
