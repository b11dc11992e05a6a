#include "analyzer/model/signature.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    wt_argument_kind kind;
    wt_value_type type;
    bool has_vectors; /* CUDA names them with a digit after this: float4 */
} scalar;

#define SIGNED(name, vectors)                                                                                \
    {                                                                                                        \
        name, WT_ARGUMENT_SIGNED, WT_TYPE_INTEGER, vectors                                                   \
    }
#define UNSIGNED(name, vectors)                                                                              \
    {                                                                                                        \
        name, WT_ARGUMENT_UNSIGNED, WT_TYPE_INTEGER, vectors                                                 \
    }

static const scalar scalars[] = {
    SIGNED("char", true),
    SIGNED("signed char", false),
    SIGNED("short", true),
    SIGNED("int", true),
    SIGNED("long", true),
    SIGNED("long long", false),
    SIGNED("longlong", true),
    UNSIGNED("bool", false),
    UNSIGNED("unsigned char", false),
    UNSIGNED("unsigned short", false),
    UNSIGNED("unsigned int", false),
    UNSIGNED("unsigned long", false),
    UNSIGNED("unsigned long long", false),
    UNSIGNED("uchar", true),
    UNSIGNED("ushort", true),
    UNSIGNED("uint", true),
    UNSIGNED("ulong", true),
    UNSIGNED("ulonglong", true),
    {"float", WT_ARGUMENT_FLOAT, WT_TYPE_F32, true},
    {"double", WT_ARGUMENT_FLOAT, WT_TYPE_F64, true},
    {"__half", WT_ARGUMENT_BYTES, WT_TYPE_F16, true},
    {"c10::Half", WT_ARGUMENT_BYTES, WT_TYPE_F16, false},
    {"__nv_bfloat16", WT_ARGUMENT_BYTES, WT_TYPE_BF16, true},
    {"c10::BFloat16", WT_ARGUMENT_BYTES, WT_TYPE_BF16, false},
};

/* How deep in brackets a reader of a name stands. Within parentheses, < and > may be operators. */
typedef struct {
    long round, angle;
} nesting;

static bool is_outside(nesting depth)
{
    return depth.round == 0 && depth.angle == 0;
}

static void step(nesting *depth, char letter)
{
    if (letter == '(' || letter == '[' || letter == '{') depth->round++;
    if (letter == ')' || letter == ']' || letter == '}') depth->round--;
    if (letter == '<' && depth->round == 0) depth->angle++;
    if (letter == '>' && depth->round == 0) depth->angle--;
}

/* The length of the text before the first `stop` outside brackets. */
static size_t length_until(const char *text, size_t length, char stop)
{
    nesting depth = {0};
    for (size_t i = 0; i < length; i++) {
        if (text[i] == stop && is_outside(depth)) return i;
        step(&depth, text[i]);
    }
    return length;
}

/* The length of the type without the qualifiers at its end. */
static size_t unqualified(const char *type, size_t length)
{
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " __restrict"};
    for (size_t i = 0; i < WT_COUNT(qualifiers);) {
        size_t size = strlen(qualifiers[i]);
        bool found = length >= size && memcmp(type + length - size, qualifiers[i], size) == 0;
        if (found) length -= size;
        i = found ? 0 : i + 1;
    }
    return length;
}

static const scalar *find_scalar(const char *type, size_t length, bool or_vector)
{
    for (size_t i = 0; i < WT_COUNT(scalars); i++) {
        size_t size = strlen(scalars[i].name);
        if (length < size || memcmp(type, scalars[i].name, size) != 0) continue;
        bool is_vector = length == size + 1 && type[size] >= '1' && type[size] <= '4';
        if (length == size || (is_vector && or_vector && scalars[i].has_vectors)) return &scalars[i];
    }
    return NULL;
}

static void type_argument(wt_argument *argument)
{
    const char *type = argument->type;
    size_t length = unqualified(type, strlen(type));
    uint32_t size = argument->size_bytes;
    if (size == 0 || size > sizeof(uint64_t)) return;
    bool points_to_array = strstr(type, "(*)") && !strchr(type, '<');
    if (length > 0 && (type[length - 1] == '*' || type[length - 1] == '&' || points_to_array)) {
        if (size != sizeof(uint64_t)) return;
        const scalar *pointee = find_scalar(type, unqualified(type, length - 1), true);
        argument->kind = WT_ARGUMENT_POINTER;
        argument->pointee = pointee ? pointee->type : WT_TYPE_UNKNOWN;
        return;
    }
    const scalar *found = find_scalar(type, length, false);
    if (!found) return;
    if (found->kind == WT_ARGUMENT_FLOAT && size != sizeof(float) && size != sizeof(double)) return;
    argument->kind = found->kind;
}

/* Types the arguments, if the list names as many as the cubin does. */
static bool parse_parameters(wt_argument *arguments, size_t count, const char *list, size_t length)
{
    size_t named = 0;
    for (size_t at = 0; at < length; named++)
        at += length_until(list + at, length - at, ',') + 1;
    bool agrees = named == count;
    for (size_t i = 0, at = 0; i < count; i++) {
        while (agrees && at < length && list[at] == ' ')
            at++;
        size_t size = agrees ? length_until(list + at, length - at, ',') : 0;
        arguments[i].type = strndup(list + at, size);
        if (!arguments[i].type) return false;
        type_argument(&arguments[i]);
        if (agrees) at += size + 1;
    }
    return true;
}

/* Where the parenthesis opens that the name ends with; or its length. */
static size_t parameters_start(const char *name, size_t length)
{
    if (length == 0 || name[length - 1] != ')') return length;
    size_t depth = 0;
    for (size_t i = length; i-- > 1;) {
        if (name[i] == ')') depth++;
        if (name[i] == '(' && --depth == 0) return i;
    }
    return length;
}

static char *without_templates(const char *name)
{
    char *plain = strdup(name), *end = plain;
    if (!plain) return NULL;
    nesting depth = {0};
    for (const char *letter = name; *letter; letter++) {
        bool was_inside = depth.angle > 0;
        step(&depth, *letter);
        if (!was_inside && depth.angle <= 0) *end++ = *letter;
    }
    *end = '\0';
    return plain;
}

/* Without what may follow the parameters, such as " const" or " [clone .isra.0]". */
static size_t length_to_parameters_end(const char *name)
{
    const char *close = strrchr(name, ')');
    return close && close[1] == ' ' ? (size_t)(close + 1 - name) : strlen(name);
}

const char *wt_name_proper(const char *name, size_t *length)
{
    size_t open = parameters_start(name, length_to_parameters_end(name));
    /* A template's name starts with its return type, which may have several words. So may an operator. */
    size_t start = 0, word;
    while ((word = length_until(name + start, open - start, ' ')) < open - start &&
           !memmem(name + start, word, "::operator", strlen("::operator")))
        start += word + 1;
    *length = open - start;
    return name + start;
}

bool wt_signature_parse(wt_signature *signature, const wt_function *function)
{
    const char *name = signature->name = *function->name ? function->name : function->symbol;
    size_t length = length_to_parameters_end(name), open = parameters_start(name, length), proper_bytes;
    const char *proper = wt_name_proper(name, &proper_bytes);
    signature->templated_name = strndup(proper, proper_bytes);
    if (!signature->templated_name) return false;
    signature->qualified_name = without_templates(signature->templated_name);
    if (!signature->qualified_name) return false;
    const char *colon = strrchr(signature->qualified_name, ':');
    signature->short_name = colon && colon[1] ? colon + 1 : signature->qualified_name;

    size_t count = function->parameter_count;
    wt_argument *arguments = calloc(count + 1, sizeof *arguments);
    if (!arguments) return false;
    signature->arguments = arguments;
    signature->argument_count = count;
    for (size_t i = 0; i < count; i++) {
        arguments[i].offset = function->parameters[i].offset;
        arguments[i].size_bytes = function->parameters[i].size_bytes;
    }
    if (open == length) return parse_parameters(arguments, count, "", 0);
    return parse_parameters(arguments, count, name + open + 1, length - open - 2);
}

void wt_signature_free(wt_signature *signature)
{
    for (size_t i = 0; i < signature->argument_count; i++)
        free((void *)signature->arguments[i].type);
    free((void *)signature->arguments);
    free((void *)signature->templated_name);
    free((void *)signature->qualified_name);
}
