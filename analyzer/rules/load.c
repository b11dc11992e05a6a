/* Reads a rules file. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/predicate/syntax.h"
#include "analyzer/rules/rules.h"
#include "base/text.h"

#define SPACES " \t\f\v"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

enum { LONGEST_NAME = 100 };

static const char *const verbs[] = {
    [WT_RULE_NEVER] = "never", [WT_RULE_ALWAYS] = "always", [WT_RULE_IGNORE] = "ignore"};

typedef struct {
    const char *text;
    uint32_t position;
} cursor;

static void free_rule(wt_rule *rule)
{
    free(rule->text);
    free(rule->name);
    free(rule->kernel);
    wt_predicate_free(rule->predicate);
}

void wt_rules_free(wt_rules *rules)
{
    if (!rules) return;
    for (size_t i = 0; i < rules->list.count; i++)
        free_rule(&rules->list.items[i]);
    free(rules->list.items);
    free(rules->path);
    free(rules);
}

wt_values_mode wt_rules_values_needed(const wt_rules *rules)
{
    wt_values_mode needed = WT_VALUES_NONE;
    for (size_t i = 0; i < rules->list.count && needed != WT_VALUES_ALL; i++) {
        const wt_predicate *predicate = rules->list.items[i].predicate;
        if (predicate && wt_predicate_values_needed(predicate) != WT_VALUES_NONE)
            needed = wt_predicate_values_needed(predicate);
    }
    return needed;
}

static void skip_spaces(cursor *at)
{
    at->position += (uint32_t)strspn(at->text + at->position, SPACES);
}

static wt_text_span take_word(cursor *at)
{
    skip_spaces(at);
    wt_text_span word = {at->position, (uint32_t)strcspn(at->text + at->position, SPACES ":")};
    at->position += word.length;
    return word;
}

/* Up to the first colon that is not part of a ::, without spaces or quotes around it. */
static wt_text_span take_glob(cursor *at)
{
    skip_spaces(at);
    const char *start = at->text + at->position, *end = start;
    while (*end && (*end != ':' || end[1] == ':'))
        end += *end == ':' ? 2 : 1;
    at->position = (uint32_t)(end - at->text);
    while (end > start && strchr(SPACES, end[-1]))
        end--;
    bool is_quoted = end - start >= 2 && (*start == '"' || *start == '\'') && end[-1] == *start;
    return (wt_text_span){(uint32_t)(start - at->text) + is_quoted, (uint32_t)(end - start) - 2 * is_quoted};
}

static bool parse_verb(wt_rule *rule, cursor *at, wt_error *error)
{
    wt_text_span span = take_word(at);
    char word[LONGEST_NAME];
    snprintf(word, sizeof word, "%.*s", (int)span.length, at->text + span.start);
    for (rule->verb = 0; rule->verb < WT_COUNT(verbs); rule->verb++)
        if (strcmp(word, verbs[rule->verb]) == 0) return true;
    const char *nearest = wt_nearest_name(word, verbs, WT_COUNT(verbs));
    if (nearest) return wt_fail_at(error, at->text, span, "unknown statement; did you mean `%s`?", nearest);
    return wt_fail_at(error, at->text, span, "a rule begins with never, always or ignore");
}

static bool parse_name(const wt_rules *rules, wt_rule *rule, cursor *at, wt_error *error)
{
    wt_text_span span = take_word(at);
    while (rule->verb == WT_RULE_IGNORE && span.length && at->text[at->position - 1] == ',' &&
           take_word(at).length)
        span.length = at->position - span.start;
    rule->name = strndup(at->text + span.start, span.length);
    if (!rule->name) return wt_fail_memory(error);
    if (rule->verb == WT_RULE_IGNORE) {
        if (!span.length)
            return wt_fail_at(error, at->text, span,
                              "expected a kind of finding, as in `ignore race-global in bfs_step`");
        return wt_kinds_parse(rule->name, &rule->kinds, error) ||
               wt_fail_at(error, at->text, span, "%s", error->message);
    }
    if (!span.length || span.length > LONGEST_NAME || rule->name[strspn(rule->name, NAME_CHARACTERS)])
        return wt_fail_at(error, at->text, span,
                          "expected the rule's name: up to %d letters, digits, `_`, `-` or `.`",
                          LONGEST_NAME);
    for (const wt_rule *other = rules->list.items; other != rule; other++) {
        if (other->verb != WT_RULE_IGNORE && strcmp(other->name, rule->name) == 0)
            return wt_fail_at(error, at->text, span, "line %u already has a rule of this name", other->line);
    }
    return true;
}

static bool parse_kernel(wt_rule *rule, cursor *at, wt_error *error)
{
    wt_text_span word = take_word(at);
    if (!word.length) return true;
    if (word.length != strlen("in") || strncmp(at->text + word.start, "in", word.length) != 0)
        return wt_fail_at(error, at->text, word,
                          "expected `:` or `in KERNEL`; a rule reads `%s %s [in KERNEL]: PREDICATE`",
                          verbs[rule->verb], rule->verb == WT_RULE_IGNORE ? "KIND" : "NAME");
    wt_text_span glob = take_glob(at);
    if (!glob.length)
        return wt_fail_at(error, at->text, glob, "expected a kernel's name or a glob after `in`");
    rule->kernel = strndup(at->text + glob.start, glob.length);
    return rule->kernel || wt_fail_memory(error);
}

static bool parse_rule(const wt_rules *rules, wt_rule *rule, wt_error *error)
{
    cursor at = {rule->text, 0};
    if (!parse_verb(rule, &at, error) || !parse_name(rules, rule, &at, error) ||
        !parse_kernel(rule, &at, error))
        return false;
    /* After a forgotten colon, the predicate would pass for part of the glob. */
    bool has_stray_operator = rule->kernel && strpbrk(rule->kernel, "=|");
    if (!rule->text[at.position] && rule->verb == WT_RULE_IGNORE && !has_stray_operator) return true;
    if (!rule->text[at.position])
        return wt_fail_at(error, rule->text, ((wt_text_span){at.position, 1}),
                          "this rule has no `:` before its predicate");
    rule->predicate = wt_predicate_parse_tail(rule->text, at.position + 1, error);
    for (size_t i = 0; rule->predicate && i < rule->predicate->nodes.count; i++) {
        const wt_node *node = &rule->predicate->nodes.items[i];
        if (node->op == WT_OP_FINDING)
            return wt_fail_at(error, rule->text, node->span,
                              "a rule cannot name a finding: rules change their numbers");
    }
    return rule->predicate != NULL;
}

/* The length without a comment, or spaces before it. A # in a string starts none. */
static size_t statement_length(const char *line, size_t length)
{
    size_t end = 0;
    for (char quote = 0; end < length && (quote || line[end] != '#'); end++) {
        if (quote && line[end] == '\\' && end + 1 < length) {
            end++;
        } else if (line[end] == '"' || line[end] == '\'') {
            if (!quote || quote == line[end]) quote = (char)(quote ? '\0' : line[end]);
        }
    }
    while (end > 0 && strchr(SPACES, line[end - 1]))
        end--;
    return end;
}

static bool add_line(wt_rules *rules, const char *line, size_t length, uint32_t number, wt_error *error)
{
    length = statement_length(line, length);
    if (length == 0) return true;
    if (rules->list.count == WT_RULES_MAX_COUNT)
        return wt_fail(error, "there are more than %d rules", WT_RULES_MAX_COUNT);
    if (!wt_array_push(&rules->list, (wt_rule){.line = number})) return wt_fail_memory(error);
    wt_rule *rule = &rules->list.items[rules->list.count - 1];
    rule->text = strndup(line, length);
    return rule->text ? parse_rule(rules, rule, error) : wt_fail_memory(error);
}

/* Text that was copied from a web page has them, and they look like any other space. */
static void blank_no_break_spaces(char *text)
{
    static const char no_break_space[] = "\xc2\xa0";
    while ((text = strstr(text, no_break_space)))
        memset(text, ' ', strlen(no_break_space));
}

static bool parse_text(wt_rules *rules, char *text, wt_error *error)
{
    blank_no_break_spaces(text);
    for (uint32_t number = 1; *text; number++) {
        text += wt_byte_order_mark(text, strcspn(text, "\r\n"));
        size_t length = strcspn(text, "\r\n");
        if (!add_line(rules, text, length, number, error))
            return wt_fail(error, "%s:%u: %s", rules->path, number, error->message);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return true;
}

/* `text` has room for WT_RULES_MAX_BYTES and two more. */
static bool read_text(const char *path, char *text, wt_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file) return wt_fail(error, "cannot read the rules in %s: %s", path, strerror(errno));
    size_t length = fread(text, 1, WT_RULES_MAX_BYTES + 1, file);
    int trouble = ferror(file) ? errno : 0;
    fclose(file);
    text[length] = '\0';
    if (trouble) return wt_fail(error, "cannot read the rules in %s: %s", path, strerror(trouble));
    if (strlen(text) < length)
        return wt_fail(error, "%s is not a rules file: it is binary or UTF-16; save it as UTF-8", path);
    return length <= WT_RULES_MAX_BYTES || wt_fail(error, "%s is too large for a rules file: the limit is %s",
                                                   path, wt_byte_size(WT_RULES_MAX_BYTES).text);
}

wt_rules *wt_rules_load(const char *path, wt_error *error)
{
    wt_rules *rules = calloc(1, sizeof *rules);
    char *text = malloc(WT_RULES_MAX_BYTES + 2);
    if (rules) rules->path = strdup(path);
    bool ok = ((text && rules && rules->path) || wt_fail_memory(error)) && read_text(path, text, error) &&
              parse_text(rules, text, error);
    free(text);
    if (ok) return rules;
    wt_rules_free(rules);
    return NULL;
}
