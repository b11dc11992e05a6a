#include "inject/asserts.h"

#include <inttypes.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "inject/events.h"

enum { MAX_LINE_BYTES = 1 << 14 };

static char line[MAX_LINE_BYTES]; /* guarded by the stream's lock */
static size_t line_bytes;
static FILE *redirected;

/* "FILE:LINE: FUNCTION: block: [X,Y,Z], thread: [X,Y,Z] Assertion `EXPRESSION` failed." */
static void send_assert(char *text)
{
    wt_host_event event = {.kind = WT_HOST_ASSERT};
    uint64_t *block = event.failed_assert.block, *thread = event.failed_assert.thread;
    char *place = strstr(text, ": block: ["), *end = strrchr(text, '`');
    int expression = 0;
    if (!place) return;
    /* NOLINTNEXTLINE(cert-err34-c): `expression` is set only after all has matched */
    sscanf(place,
           ": block: [%" SCNu64 ",%" SCNu64 ",%" SCNu64 "], thread: [%" SCNu64 ",%" SCNu64 ",%" SCNu64
           "] Assertion `%n",
           block, block + 1, block + 2, thread, thread + 1, thread + 2, &expression);
    if (!expression || end < place + expression) return;
    *place = *end = '\0';
    char *colon = text, *function = NULL;
    for (; (colon = strchr(colon, ':')); colon++) {
        event.failed_assert.line = strtoull(colon + 1, &function, 10);
        if (function > colon + 1 && (*function == ':' || !*function)) break;
    }
    if (!colon) return;
    *colon = '\0';
    char *data;
    int size =
        asprintf(&data, "%s%c%s%c%s", text, 0, function + strspn(function, ": "), 0, place + expression);
    if (size < 0) return;
    event.data = data;
    event.data_bytes = (uint64_t)size;
    wt_send_event(&event);
    free(data);
}

static ssize_t pass_on(void *cookie, const char *bytes, size_t size_bytes)
{
    (void)cookie;
    for (size_t i = 0; i < size_bytes; i++) {
        if (bytes[i] != '\n') {
            if (line_bytes < sizeof line - 1) line[line_bytes++] = bytes[i];
            continue;
        }
        line[line_bytes] = '\0';
        line_bytes = 0;
        send_assert(line);
    }
    return (ssize_t)fwrite(bytes, 1, size_bytes, stderr);
}

FILE *wt_open_assert_stream(void)
{
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = pass_on});
    if (stream) setvbuf(stream, NULL, _IONBF, 0);
    return stream;
}

static const ElfW(Phdr) * find_segment(const struct dl_phdr_info *object, ElfW(Word) type)
{
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == type) return &object->dlpi_phdr[i];
    return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *object, ElfW(Sxword) tag)
{
    const ElfW(Phdr) *segment = find_segment(object, PT_DYNAMIC);
    if (!segment) return 0;
    for (const ElfW(Dyn) *entry = (void *)(object->dlpi_addr + segment->p_vaddr); entry->d_tag; entry++)
        if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
}

static bool overwrite(const struct dl_phdr_info *object, FILE ***slot)
{
    uintptr_t page_bytes = (uintptr_t)getpagesize(), page = (uintptr_t)slot & -page_bytes;
    if (mprotect((void *)page, page_bytes, PROT_READ | PROT_WRITE) != 0) return false;
    *slot = &redirected;
    const ElfW(Phdr) *sealed = find_segment(object, PT_GNU_RELRO);
    if (sealed && page + page_bytes <= object->dlpi_addr + sealed->p_vaddr + sealed->p_memsz)
        mprotect((void *)page, page_bytes, PROT_READ);
    return true;
}

/* A library reaches `stderr` through a slot that the loader filled with the variable's address. */
static int redirect(struct dl_phdr_info *object, size_t size, void *library)
{
    (void)size;
    if (!strstr(object->dlpi_name, library)) return false;
    const ElfW(Rela) *relocations = (void *)dynamic_value(object, DT_RELA);
    size_t count = dynamic_value(object, DT_RELASZ) / sizeof *relocations;
    for (size_t i = 0; relocations && i < count; i++) {
        FILE ***slot = (void *)(object->dlpi_addr + relocations[i].r_offset);
        if (ELF64_R_SYM(relocations[i].r_info) && *slot == &stderr) return overwrite(object, slot);
    }
    return false;
}

bool wt_redirect_stderr_of(const char *library, FILE *stream)
{
    redirected = stream;
    return dl_iterate_phdr(redirect, (void *)library);
}
