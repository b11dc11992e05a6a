#include "analyzer/predicate/names.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/names.h"

enum { LONGEST_WORD = 40, ARGUMENT_DIGITS = 5, ARGUMENT_LIMIT = 100000 };
enum { THREAD = WT_VARIES_BY_THREAD, SITE = WT_VARIES_BY_SITE, EVENT = WT_VARIES_BY_EVENT };

const wt_field_info wt_field_table[WT_FIELD_COUNT] = {
    [WT_FIELD_LAUNCH] = {"launch", 0, WT_SIGNED},
    [WT_FIELD_KERNEL] = {"kernel", 0, WT_STRING},
    [WT_FIELD_RANGE] = {"range", 0, WT_STRING},
    [WT_FIELD_STREAM] = {"stream", 0, WT_SIGNED},
    [WT_FIELD_DEVICE] = {"device", 0, WT_SIGNED},
    [WT_FIELD_GRID_X] = {"gridDim.x", 0, WT_SIGNED},
    [WT_FIELD_GRID_Y] = {"gridDim.y", 0, WT_SIGNED},
    [WT_FIELD_GRID_Z] = {"gridDim.z", 0, WT_SIGNED},
    [WT_FIELD_BLOCK_DIM_X] = {"blockDim.x", 0, WT_SIGNED},
    [WT_FIELD_BLOCK_DIM_Y] = {"blockDim.y", 0, WT_SIGNED},
    [WT_FIELD_BLOCK_DIM_Z] = {"blockDim.z", 0, WT_SIGNED},
    [WT_FIELD_BLOCK_X] = {"blockIdx.x", THREAD, WT_SIGNED},
    [WT_FIELD_BLOCK_Y] = {"blockIdx.y", THREAD, WT_SIGNED},
    [WT_FIELD_BLOCK_Z] = {"blockIdx.z", THREAD, WT_SIGNED},
    [WT_FIELD_THREAD_X] = {"threadIdx.x", THREAD, WT_SIGNED},
    [WT_FIELD_THREAD_Y] = {"threadIdx.y", THREAD, WT_SIGNED},
    [WT_FIELD_THREAD_Z] = {"threadIdx.z", THREAD, WT_SIGNED},
    [WT_FIELD_GLOBAL_X] = {"gid.x", THREAD, WT_SIGNED},
    [WT_FIELD_GLOBAL_Y] = {"gid.y", THREAD, WT_SIGNED},
    [WT_FIELD_GLOBAL_Z] = {"gid.z", THREAD, WT_SIGNED},
    [WT_FIELD_BID] = {"bid", THREAD, WT_SIGNED},
    [WT_FIELD_TID] = {"tid", THREAD, WT_SIGNED},
    [WT_FIELD_GID] = {"gid", THREAD, WT_SIGNED},
    [WT_FIELD_WARP] = {"warp", THREAD, WT_SIGNED},
    [WT_FIELD_LANE] = {"lane", THREAD, WT_SIGNED},
    [WT_FIELD_SM] = {"sm", THREAD, WT_SIGNED},
    [WT_FIELD_EXITED] = {"exited", THREAD, WT_SIGNED},
    [WT_FIELD_LOAD] = {"load", SITE, WT_SIGNED},
    [WT_FIELD_STORE] = {"store", SITE, WT_SIGNED},
    [WT_FIELD_ATOMIC] = {"atomic", SITE, WT_SIGNED},
    [WT_FIELD_BARRIER] = {"barrier", SITE, WT_SIGNED},
    [WT_FIELD_SYNCWARP] = {"syncwarp", SITE, WT_SIGNED},
    [WT_FIELD_EVENT] = {"event", SITE, WT_STRING},
    [WT_FIELD_GLOBAL] = {"global", SITE, WT_SIGNED},
    [WT_FIELD_SHARED] = {"shared", SITE, WT_SIGNED},
    [WT_FIELD_LOCAL] = {"local", SITE, WT_SIGNED},
    [WT_FIELD_SPACE] = {"space", SITE, WT_STRING},
    [WT_FIELD_SIZE] = {"size", SITE, WT_SIGNED},
    [WT_FIELD_FILE] = {"file", SITE, WT_STRING},
    [WT_FIELD_LINE] = {"line", SITE, WT_SIGNED},
    [WT_FIELD_PC] = {"pc", SITE, WT_SIGNED},
    [WT_FIELD_OPCODE] = {"opcode", SITE, WT_STRING},
    [WT_FIELD_ADDR] = {"addr", EVENT, WT_SIGNED},
    [WT_FIELD_BUFFER] = {"buffer", EVENT, WT_SIGNED},
    [WT_FIELD_OFFSET] = {"offset", EVENT, WT_SIGNED},
    [WT_FIELD_OOB] = {"oob", EVENT, WT_SIGNED},
    [WT_FIELD_NAN] = {"nan", EVENT, WT_SIGNED},
    [WT_FIELD_INF] = {"inf", EVENT, WT_SIGNED},
    [WT_FIELD_EPOCH] = {"epoch", EVENT, WT_SIGNED},
    [WT_FIELD_ACTIVE] = {"active", EVENT, WT_SIGNED},
};

static const struct {
    const char *name;
    wt_op op;
} functions[] = {
    {"any", WT_OP_ANY}, {"all", WT_OP_ALL},      {"count", WT_OP_COUNT},  {"min", WT_OP_MIN},
    {"max", WT_OP_MAX}, {"sum", WT_OP_SUM},      {"first", WT_OP_FIRST},  {"last", WT_OP_LAST},
    {"abs", WT_OP_ABS}, {"isnan", WT_OP_IS_NAN}, {"isinf", WT_OP_IS_INF}, {"finding", WT_OP_FINDING},
};

static const struct {
    const char *name;
    wt_type type;
    wt_scalar value;
} constants[] = {
    {"true", WT_SIGNED, {.integer = 1}},
    {"false", WT_SIGNED, {.integer = 0}},
    {"warpSize", WT_SIGNED, {.integer = WT_WARP_LANES}},
    {"INFINITY", WT_REAL, {.real = INFINITY}},
};

static const struct {
    const char *name;
    wt_bits bits;
} casts[] = {
    {"int", WT_BITS_I32},    {"unsigned", WT_BITS_U32}, {"long", WT_BITS_I64},
    {"size_t", WT_BITS_U64}, {"float", WT_BITS_F32},    {"double", WT_BITS_F64},
};

/* Words that people try, and that no small edit turns into the right one. */
static const struct {
    const char *tried, *right;
} synonyms[] = {
    {"and", "&&"},       {"or", "||"},     {"not", "!"},      {"read", "load"}, {"write", "store"},
    {"address", "addr"}, {"block", "bid"}, {"thread", "tid"}, {"value", "f32"}, {"syncthreads", "barrier"},
};

static bool is_word(const char *word, size_t length, const char *name)
{
    return strlen(name) == length && memcmp(word, name, length) == 0;
}

bool wt_name_of_cast(const char *word, size_t length, wt_bits *bits)
{
    for (size_t i = 0; i < WT_COUNT(casts); i++) {
        if (!is_word(word, length, casts[i].name)) continue;
        *bits = casts[i].bits;
        return true;
    }
    return false;
}

size_t wt_predicate_words(const char **words, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < WT_FIELD_COUNT && count < capacity; i++)
        words[count++] = wt_field_table[i].name;
    for (size_t i = 0; i < WT_COUNT(functions) && count < capacity; i++)
        words[count++] = functions[i].name;
    for (size_t i = 0; i < WT_COUNT(constants) && count < capacity; i++)
        words[count++] = constants[i].name;
    for (size_t i = 0; i < WT_BITS_COUNT && count < capacity; i++)
        words[count++] = wt_bits_table[i].name;
    return count;
}

bool wt_predicate_word_is_function(const char *word)
{
    for (size_t i = 0; i < WT_COUNT(functions); i++)
        if (strcmp(word, functions[i].name) == 0) return true;
    return false;
}

static bool fail_unknown(const char *text, wt_text_span span, wt_error *error)
{
    char word[LONGEST_WORD + 1], arguments[WT_BITS_COUNT + 1][LONGEST_WORD];
    snprintf(word, sizeof word, "%.*s", (int)span.length, text + span.start);
    unsigned long number = strtoul(word + strcspn(word, "0123456789"), NULL, 10) % ARGUMENT_LIMIT;

    const char *names[WT_FIELD_COUNT + WT_COUNT(functions) + WT_COUNT(constants) + 2 * WT_BITS_COUNT + 1];
    size_t count = wt_predicate_words(names, WT_COUNT(names));
    for (size_t i = 0; i < WT_BITS_COUNT; i++) {
        snprintf(arguments[i], sizeof arguments[i], "arg%lu.%s", number, wt_bits_table[i].name);
        names[count++] = arguments[i];
    }
    snprintf(arguments[WT_BITS_COUNT], LONGEST_WORD, "arg%lu", number);
    names[count++] = arguments[WT_BITS_COUNT];

    const char *nearest = wt_nearest_name(word, names, count);
    for (size_t i = 0; i < WT_COUNT(synonyms); i++)
        if (strcmp(word, synonyms[i].tried) == 0) nearest = synonyms[i].right;
    if (nearest) return wt_fail_at(error, text, span, "unknown name `%s`; did you mean `%s`?", word, nearest);
    return wt_fail_at(error, text, span,
                      "unknown name `%s`; a string needs quotes, and `warptrace help query` lists the names",
                      word);
}

static bool find_bits(const char *word, size_t length, wt_bits *bits)
{
    for (*bits = 0; *bits < WT_BITS_COUNT; ++*bits)
        if (is_word(word, length, wt_bits_table[*bits].name)) return true;
    return false;
}

static bool resolve_argument(const char *word, size_t length, wt_node *node)
{
    size_t prefix = strlen("arg");
    if (length <= prefix || memcmp(word, "arg", prefix) != 0) return false;
    size_t digits = strspn(word + prefix, "0123456789"), end = prefix + digits;
    if (digits == 0 || digits > ARGUMENT_DIGITS) return false;
    node->detail = (uint32_t)strtoul(word + prefix, NULL, 10);
    node->op = end == length ? WT_OP_ARGUMENT : WT_OP_ARGUMENT_ELEMENT;
    return end == length ||
           (word[end] == '.' && find_bits(word + end + 1, length - end - 1, &node->element_bits));
}

bool wt_name_resolve(const char *text, wt_node *node, wt_error *error)
{
    const char *word = text + node->span.start;
    size_t length = node->span.length;
    for (wt_field field = 0; field < WT_FIELD_COUNT; field++) {
        if (!is_word(word, length, wt_field_table[field].name)) continue;
        node->op = WT_OP_FIELD;
        node->detail = field;
        node->type = wt_field_table[field].type;
        node->varies = wt_field_table[field].varies;
        return true;
    }
    for (size_t i = 0; i < WT_COUNT(functions); i++) {
        if (!is_word(word, length, functions[i].name)) continue;
        node->op = functions[i].op;
        return true;
    }
    for (size_t i = 0; i < WT_COUNT(constants); i++) {
        if (!is_word(word, length, constants[i].name)) continue;
        node->op = WT_OP_CONSTANT;
        node->type = constants[i].type;
        node->value = constants[i].value;
        return true;
    }
    wt_bits bits;
    if (find_bits(word, length, &bits)) {
        node->op = WT_OP_BITS;
        node->detail = bits;
        node->varies = WT_VARIES_BY_ELEMENT;
        node->element_sizes = wt_bits_table[bits].size_bytes;
        return true;
    }
    return resolve_argument(word, length, node) || fail_unknown(text, node->span, error);
}

bool wt_name_check_value(const wt_predicate *predicate, const wt_node *field, const wt_node *value,
                         wt_error *error)
{
    if (field->op != WT_OP_FIELD || value->op != WT_OP_CONSTANT || value->type != WT_STRING) return true;
    const char *names[WT_KIND_COUNT + WT_SPACE_COUNT];
    size_t count = 0;
    for (unsigned kind = 0; field->detail == WT_FIELD_EVENT && kind < WT_KIND_COUNT; kind++)
        if (kind != WT_ENTER && kind != WT_EXIT) names[count++] = wt_event_kind_name(kind);
    for (unsigned space = WT_GLOBAL; field->detail == WT_FIELD_SPACE && space < WT_SPACE_COUNT; space++)
        names[count++] = wt_space_name(space);
    if (count == 0) return true;
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], value->value.string) == 0) return true;
    const char *name = wt_field_table[field->detail].name,
               *nearest = wt_nearest_name(value->value.string, names, count);
    if (nearest)
        return wt_fail_at(error, predicate->text, value->span, "`%s` is never this; did you mean \"%s\"?",
                          name, nearest);
    return wt_fail_at(error, predicate->text, value->span,
                      "`%s` is never this; `query true --group-by %s` lists what it is", name, name);
}
