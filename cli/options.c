#include "cli/options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/parse.h"
#include "base/text.h"
#include "cli/command.h"

enum { MAX_OPTIONS = 64, MAX_NAME_BYTES = 64, OPTION_COLOR = INT_MAX };

typedef enum { COLOR_AUTO, COLOR_ALWAYS, COLOR_NEVER } color_mode;
static const char *const color_names[] = {"auto", "always", "never"};
static color_mode color;

static char latest_name[MAX_NAME_BYTES];

static size_t find_choice(const char *word, const char *const *choices, size_t count)
{
    size_t index = 0;
    while (index < count && strcmp(word, choices[index]) != 0)
        index++;
    return index;
}

/* Both `--color` alone and `--color never` are in people's fingers. */
static void take_color(int argc, char **argv)
{
    size_t count = WT_COUNT(color_names);
    if (!optarg && optind < argc && find_choice(argv[optind], color_names, count) < count)
        optarg = argv[optind++];
    color = optarg ? (color_mode)wt_option_choice(color_names, count) : COLOR_ALWAYS;
}

static int complain_of_long_option(const char *word, const struct option *options)
{
    char typed[MAX_NAME_BYTES];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    const char *names[MAX_OPTIONS];
    size_t count = 0;
    for (; options[count].name; count++)
        names[count] = options[count].name;
    if (optopt) return wt_usage_error("--%s takes no value", typed);
    const char *nearest = wt_nearest_name(typed, names, count);
    if (nearest) return wt_usage_error("unknown option '--%s'; did you mean '--%s'?", typed, nearest);
    return wt_usage_error("unknown option '--%s'", typed);
}

static int complain_of_option(const char *word, const struct option *options)
{
    /* Inside a group of letters, the word before optind is an earlier one. */
    bool is_long = strncmp(word, "--", 2) == 0 && (!optopt || strchr(word, '='));
    for (const struct option *option = options; is_long && option->name; option++)
        if (!optopt || option->val == optopt) return complain_of_long_option(word, options);
    return wt_usage_error("unknown option '-%c'", optopt);
}

int wt_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    struct option all[MAX_OPTIONS] = {{"help", no_argument, NULL, 'h'},
                                      {"color", optional_argument, NULL, OPTION_COLOR}};
    for (size_t count = 2; options && options->name && count + 1 < MAX_OPTIONS; options++)
        all[count++] = *options;
    if (!letters) letters = "";
    bool stops = *letters == '+';
    char all_letters[2 * MAX_OPTIONS];
    snprintf(all_letters, sizeof all_letters, "%s:h%s", stops ? "+" : "", letters + stops);

    for (;;) {
        int index = -1, option = getopt_long(argc, argv, all_letters, all, &index);
        if (option == 'h') wt_exit_with_help();
        if (option == ':') exit(wt_usage_error("%s needs a value", argv[optind - 1]));
        if (option == '?') exit(complain_of_option(argv[optind - 1], all));
        if (index >= 0)
            snprintf(latest_name, sizeof latest_name, "--%s", all[index].name);
        else
            snprintf(latest_name, sizeof latest_name, "-%c", option);
        if (option != OPTION_COLOR) return option;
        take_color(argc, argv);
    }
}

_Noreturn void wt_refuse_option(const wt_error *error)
{
    exit(wt_complain("%s: %s", latest_name, error->message));
}

uint64_t wt_option_number(uint64_t lowest, uint64_t highest)
{
    uint64_t number;
    wt_error error;
    if (!wt_parse_number(optarg, lowest, highest, &number, &error)) wt_refuse_option(&error);
    return number;
}

uint64_t wt_option_size(void)
{
    uint64_t size_bytes;
    wt_error error;
    if (!wt_parse_size(optarg, &size_bytes, &error)) wt_refuse_option(&error);
    return size_bytes;
}

double wt_option_real(void)
{
    double number;
    wt_error error;
    if (!wt_parse_real(optarg, &number, &error)) wt_refuse_option(&error);
    return number;
}

void wt_option_range(uint64_t *first, uint64_t *last)
{
    wt_error error;
    if (!wt_parse_range(optarg, first, last, &error)) wt_refuse_option(&error);
}

size_t wt_option_choice(const char *const *choices, size_t count)
{
    size_t index = find_choice(optarg, choices, count);
    if (index < count) return index;
    wt_error error;
    wt_error_set(&error, "'%.200s' is not one of", optarg);
    for (size_t i = 0; i < count; i++)
        wt_error_set(&error, "%s%s %s", error.message, i ? "," : "", choices[i]);
    wt_refuse_option(&error);
}

const char *wt_trace_operand(int argc, char **argv)
{
    if (argc - optind > 1) exit(wt_usage_error("unexpected argument '%s'", argv[optind + 1]));
    return optind < argc ? argv[optind] : WT_DEFAULT_TRACE;
}

bool wt_use_color(FILE *out)
{
    if (color != COLOR_AUTO) return color == COLOR_ALWAYS;
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0 && isatty(fileno(out));
}
