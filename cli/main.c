/* Finds the verb and runs it. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/options.h"

static const wt_command *const commands[] = {
#define WT_COMMAND(name) &wt_##name##_command,
#include "cli/commands.def"
#undef WT_COMMAND
};

static void print_overview(FILE *out)
{
    fputs("usage: warptrace COMMAND [OPTIONS] [ARGUMENTS]\n\n"
          "Records a CUDA program once, then says which threads failed, where, and what they share.\n"
          "Start with:  warptrace check -- ./program\n\n"
          "Commands:\n",
          out);
    for (size_t i = 0; i < WT_COUNT(commands); i++)
        if (commands[i]->summary) fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nOptions:\n"
          "  -h, --help       print help; after a command, that command's\n"
          "  -V, --version    print the version\n"
          "  --color[=WHEN]   after a command: auto (the default; honours NO_COLOR), always or never\n",
          out);
}

/* NULL, after a complaint, if there is none of that name. */
static const wt_command *find_command(const char *name)
{
    const char *names[WT_COUNT(commands)];
    size_t count = 0;
    for (size_t i = 0; i < WT_COUNT(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0) return commands[i];
        if (commands[i]->summary) names[count++] = commands[i]->name;
    }
    const char *nearest = wt_nearest_name(name, names, count);
    if (nearest)
        wt_usage_error("unknown command '%s'; did you mean '%s'?", name, nearest);
    else if (*name == '-')
        wt_usage_error("'%s' is not a command; options come after the command", name);
    else if (strchr(name, '/'))
        wt_usage_error("'%s' is not a command; to check a program, put 'check --' before it", name);
    else
        wt_usage_error("unknown command '%s'", name);
    return NULL;
}

static int run_help(int argc, char **argv)
{
    wt_next_option(argc, argv, NULL, NULL);
    if (optind == argc) {
        print_overview(stdout);
        return WT_EXIT_OK;
    }
    const wt_command *command = find_command(argv[optind]);
    if (!command) return WT_EXIT_TROUBLE;
    wt_print_help(command);
    return WT_EXIT_OK;
}

const wt_command wt_help_command = {
    .name = "help",
    .summary = "describe a command",
    .usage = "[COMMAND]",
    .help = "Prints a command's usage and options, or the list of commands.\n",
    .examples = "  warptrace help query\n",
    .run = run_help,
};

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return WT_EXIT_TROUBLE;
    }
    const char *verb = argv[1];
    if (strcmp(verb, "-V") == 0 || strcmp(verb, "--version") == 0) {
        puts("warptrace " WT_VERSION);
        return WT_EXIT_OK;
    }
    bool wants_help = strcmp(verb, "-h") == 0 || strcmp(verb, "--help") == 0;
    const wt_command *command = wants_help ? &wt_help_command : find_command(verb);
    return command ? wt_run_command(command, argc - 1, argv + 1) : WT_EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    return wt_finish_output(dispatch(argc, argv));
}
