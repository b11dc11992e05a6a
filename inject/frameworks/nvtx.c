/* The engine as NVTX's tool. Each library that uses NVTX has a copy of it, which loads the file that
 * NVTX_INJECTION64_PATH names at its first call, perhaps before cuInit, and hands over its functions. */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"
#include "inject/ranges.h"

enum { MAX_WIDE_TEXT_BYTES = 1024 };

typedef struct {
    char text[MAX_WIDE_TEXT_BYTES];
} narrowed;

/* wcstombs would depend on the program's locale. */
static const char *narrow(const wchar_t *wide, narrowed *into)
{
    char *end = into->text;
    for (; wide && *wide && end + WT_MAX_UTF8_BYTES < into->text + sizeof into->text; wide++)
        end += wt_encode_utf8((uint32_t)*wide, end);
    *end = '\0';
    return into->text;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* The handle of a domain or a registered string is its text, which is kept once and for ever. */
static void *keep(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *kept;
    char *copy = strdup(or_empty(text));
    if (!copy) return NULL;
    pthread_mutex_lock(&lock);
    char **node = (char **)tsearch(copy, &kept, compare_texts);
    char *handle = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    if (handle != copy) free(copy);
    return handle;
}

static const char *name_in(const nvtxEventAttributes_t *attributes, narrowed *room)
{
    switch (attributes ? attributes->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return or_empty(attributes->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return narrow(attributes->message.unicode, room);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return or_empty((const char *)attributes->message.registered);
    default:
        return "";
    }
}

static int push_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    narrowed room;
    return wt_push_range(domain, name_in(attributes, &room));
}

static int push(const nvtxEventAttributes_t *attributes)
{
    return push_in_domain(NULL, attributes);
}

static int push_text(const char *name)
{
    return wt_push_range(NULL, or_empty(name));
}

static int push_wide(const wchar_t *name)
{
    narrowed room;
    return push_text(narrow(name, &room));
}

static int pop_in_domain(nvtxDomainHandle_t domain)
{
    return wt_pop_range(domain);
}

static int pop(void)
{
    return wt_pop_range(NULL);
}

static nvtxRangeId_t start(const nvtxEventAttributes_t *attributes)
{
    narrowed room;
    return wt_start_range(name_in(attributes, &room));
}

static nvtxRangeId_t start_in_domain(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *attributes)
{
    (void)domain;
    return start(attributes);
}

static nvtxRangeId_t start_text(const char *name)
{
    return wt_start_range(or_empty(name));
}

static nvtxRangeId_t start_wide(const wchar_t *name)
{
    narrowed room;
    return wt_start_range(narrow(name, &room));
}

static void end_in_domain(nvtxDomainHandle_t domain, nvtxRangeId_t handle)
{
    (void)domain;
    wt_end_range(handle);
}

static void *keep_wide(const wchar_t *text)
{
    narrowed room;
    return keep(narrow(text, &room));
}

static void *register_text(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return keep(text);
}

static void *register_wide(nvtxDomainHandle_t domain, const wchar_t *text)
{
    (void)domain;
    return keep_wide(text);
}

#define HANDLER(module, name, function)                                                                      \
    {                                                                                                        \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##name, (NvtxFunctionPointer)(function)                \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} HANDLERS[] = {
    HANDLER(CORE, RangePushEx, push),
    HANDLER(CORE, RangePushA, push_text),
    HANDLER(CORE, RangePushW, push_wide),
    HANDLER(CORE, RangePop, pop),
    HANDLER(CORE, RangeStartEx, start),
    HANDLER(CORE, RangeStartA, start_text),
    HANDLER(CORE, RangeStartW, start_wide),
    HANDLER(CORE, RangeEnd, wt_end_range),
    HANDLER(CORE2, DomainRangePushEx, push_in_domain),
    HANDLER(CORE2, DomainRangePop, pop_in_domain),
    HANDLER(CORE2, DomainRangeStartEx, start_in_domain),
    HANDLER(CORE2, DomainRangeEnd, end_in_domain),
    HANDLER(CORE2, DomainRegisterStringA, register_text),
    HANDLER(CORE2, DomainRegisterStringW, register_wide),
    HANDLER(CORE2, DomainCreateA, keep),
    HANDLER(CORE2, DomainCreateW, keep_wide),
};

__attribute__((visibility("default"))) int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    for (size_t i = 0; callbacks && i < WT_COUNT(HANDLERS); i++) {
        NvtxFunctionTable table = NULL;
        unsigned last_id = 0;
        if (callbacks->GetModuleFunctionTable(HANDLERS[i].module, &table, &last_id) &&
            HANDLERS[i].id <= last_id && table[HANDLERS[i].id])
            *table[HANDLERS[i].id] = HANDLERS[i].function;
    }
    return 1;
}
