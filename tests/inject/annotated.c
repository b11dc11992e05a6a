/* A library of the user's, which knows only NVTX and warptrace.h. guest.py calls it. */
#include <nvtx3/nvToolsExt.h>

#include "include/warptrace.h"

#pragma GCC visibility push(default)
void push(const char *name);
void pop(void);
void use_every_variant(void (*call)(uint64_t label));
void name_and_release(const char *address, void (*launch)(int is_recorded));
#pragma GCC visibility pop

void push(const char *name)
{
    nvtxRangePushA(name);
}

void pop(void)
{
    nvtxRangePop();
}

void use_every_variant(void (*call)(uint64_t label))
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxEventAttributes_t registered = {.version = NVTX_VERSION,
                                        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                        .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                        .message.registered =
                                            nvtxDomainRegisterStringA(domain, "registered")};
    nvtxRangeId_t started = nvtxRangeStartA("started");
    nvtxRangePushW(L"w\u00efde");
    nvtxDomainRangePushEx(domain, &registered);
    call(1);
    nvtxRangePop(); /* of the default domain, so not the innermost */
    call(2);
    nvtxRangeEnd(started);
    call(3);
    nvtxDomainRangePop(nvtxDomainCreateW(L"library"));
    nvtxRangePop(); /* one too many */
    call(4);
}

void name_and_release(const char *address, void (*launch)(int is_recorded))
{
    warptrace_name_buffer(address, 100, "keys", WARPTRACE_UNINITIALIZED);
    warptrace_name_buffer(address + 100, 50, NULL, 0);
    launch(1);
    warptrace_release_buffer(address);
}
