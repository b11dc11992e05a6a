#include "analyzer/history/target.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/parse.h"

enum { LONGEST_TEXT = 1024, POINTER_BYTES = 8 };

#define ADDRESS_FORMS "give 0xADDRESS, argN, shared or a __device__ variable, with any +BYTES"

/* Copies the text without spaces and parentheses. */
static bool squeeze(const char *text, char squeezed[LONGEST_TEXT], wt_error *error)
{
    size_t length = 0;
    for (; *text; text++) {
        if (isspace((unsigned char)*text) || *text == '(' || *text == ')') continue;
        if (length + 1 == LONGEST_TEXT) return wt_fail(error, "more than %d characters", LONGEST_TEXT - 1);
        squeezed[length++] = *text;
    }
    squeezed[length] = '\0';
    return true;
}

bool wt_index_parse(const char *text, wt_index *index, wt_error *error)
{
    char squeezed[LONGEST_TEXT], *rest = squeezed;
    if (!squeeze(text, squeezed, error)) return false;
    *index = (wt_index){0};
    for (const char *part; (part = strsep(&rest, ","));) {
        if (index->count == WT_COUNT(index->values))
            return wt_fail(error, "'%s' has more than three coordinates", text);
        if (!wt_parse_number(part, 0, UINT64_MAX, &index->values[index->count++], error)) return false;
    }
    return true;
}

bool wt_index_resolve(const wt_index *index, const uint32_t shape[3], uint64_t *linear)
{
    const uint64_t *at = index->values;
    if (index->count == 1) {
        *linear = at[0];
        return at[0] / shape[0] / shape[1] < shape[2];
    }
    *linear = (at[2] * shape[1] + at[1]) * shape[0] + at[0];
    return at[0] < shape[0] && at[1] < shape[1] && at[2] < shape[2];
}

bool wt_thread_name_parse(const char *text, wt_thread_name *name, wt_error *error)
{
    char squeezed[LONGEST_TEXT], *thread = squeezed;
    if (!squeeze(text, squeezed, error)) return false;
    *name = (wt_thread_name){0};
    const char *first = strsep(&thread, "/");
    if (thread)
        return wt_index_parse(first, &name->block, error) && wt_index_parse(thread, &name->thread, error);
    if (!wt_index_parse(first, &name->thread, error)) return false;
    return name->thread.count == 1 || wt_fail(error, "'%s' is neither BLOCK/THREAD nor a gid", text);
}

bool wt_thread_name_resolve(const wt_thread_name *name, const wt_launch *launch, wt_thread *thread)
{
    if (!name->block.count) {
        uint64_t gid = name->thread.values[0];
        *thread = (wt_thread){gid / launch->block_threads, (uint32_t)(gid % launch->block_threads)};
        return thread->block < launch->block_count;
    }
    uint64_t linear;
    if (!wt_index_resolve(&name->thread, launch->block, &linear)) return false;
    thread->thread = (uint32_t)linear;
    return wt_index_resolve(&name->block, launch->grid, &thread->block);
}

/* Reads "argN" or "argN.u64[WORD]". */
static bool parse_argument(const char *text, unsigned *index, unsigned *word, bool *is_member)
{
    int end = 0, member_end = 0;
    *word = 0;
    /* NOLINTBEGIN(cert-err34-c): the widths keep the numbers in range */
    if (sscanf(text, "arg%5u%n", index, &end) != 1) return false;
    *is_member = sscanf(text + end, ".u64[%5u]%n", word, &member_end) == 1;
    /* NOLINTEND(cert-err34-c) */
    return text[end + member_end] == '\0';
}

bool wt_pointer_argument(const wt_launch *launch, const char *text, uint64_t *pointer,
                         const wt_argument **argument, wt_error *error)
{
    char name[LONGEST_TEXT];
    unsigned index, word;
    bool is_member;
    if (!squeeze(text, name, error)) return false;
    if (!parse_argument(name, &index, &word, &is_member))
        return wt_fail(error, "'%s' is not an argument: give argN, or argN.u64[K] inside a struct", text);

    const wt_signature *signature = launch->signature;
    if (index >= signature->argument_count)
        return wt_fail(error, "launch %" PRIu64 ", %s, has no arg%u", launch->number, signature->name, index);
    const wt_argument *found = *argument = &signature->arguments[index];
    if (found->kind == WT_ARGUMENT_BYTES && !is_member && found->size_bytes > POINTER_BYTES)
        return wt_fail(error, "%s of %s is a struct: name a pointer in it, such as %s.u64[0]", name,
                       signature->name, name);
    if (found->kind == WT_ARGUMENT_FLOAT || word >= found->size_bytes / POINTER_BYTES)
        return wt_fail(error, "%s of %s is not a pointer", name, signature->name);

    const uint8_t *bytes =
        wt_launch_bytes(launch, (uint64_t)found->offset + word * POINTER_BYTES, POINTER_BYTES);
    if (!bytes)
        return wt_fail(error, "the arguments of launch %" PRIu64 " were not recorded", launch->number);
    memcpy(pointer, bytes, POINTER_BYTES);
    return true;
}

static bool find_argument(const wt_trace *trace, const wt_selection *selection, const char *name,
                          wt_address *address, wt_error *error)
{
    wt_error_set(error, "%s holds no launch, so there is no %s", trace->path, name);
    wt_error *first_trouble = error;
    for (size_t i = 0; i < trace->launch_count; i++) {
        const wt_argument *argument;
        address->launch = &trace->launches[i];
        if (!wt_selection_has(selection, address->launch)) continue;
        if (wt_pointer_argument(address->launch, name, &address->address, &argument, first_trouble))
            return true;
        first_trouble = NULL;
    }
    return false;
}

static bool find_variable(const wt_trace *trace, const char *name, wt_address *address, wt_error *error)
{
    size_t count;
    const wt_buffer *buffers = wt_buffers_all(trace, &count);
    for (size_t i = 0; i < count && *name; i++) {
        if (strcmp(buffers[i].name, name) != 0) continue;
        address->address = buffers[i].address;
        return true;
    }
    return wt_fail(error, "'%s' is not an address: " ADDRESS_FORMS, name);
}

static bool find_base(const wt_trace *trace, const wt_selection *selection, const char *name,
                      wt_address *address, wt_error *error)
{
    unsigned index, word;
    bool is_member;
    if (isdigit((unsigned char)*name)) return wt_parse_number(name, 0, UINT64_MAX, &address->address, error);
    if (parse_argument(name, &index, &word, &is_member))
        return find_argument(trace, selection, name, address, error);
    if (strcmp(name, "shared") != 0) return find_variable(trace, name, address, error);
    address->space = WT_SHARED;
    return true;
}

bool wt_address_parse(const wt_trace *trace, const wt_selection *selection, const char *text,
                      wt_address *address, wt_error *error)
{
    char name[LONGEST_TEXT];
    if (!squeeze(text, name, error)) return false;
    uint64_t offset = 0;
    char *sign = strpbrk(name, "+-");
    if (sign) {
        if (!wt_parse_number(sign + 1, 0, UINT64_MAX, &offset, error))
            return wt_fail(error, "the offset in '%s': %s", text, error->message);
        if (*sign == '-') offset = -offset;
        *sign = '\0';
    }
    *address = (wt_address){.space = WT_GLOBAL};
    if (!find_base(trace, selection, name, address, error)) return false;
    address->address += offset;
    return true;
}
