#include "collector/symbols/binutils.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "collector/symbols/symbolizer.h"

static pthread_mutex_t bfd_mutex = PTHREAD_MUTEX_INITIALIZER;

static void ignore_error(const char *format, va_list arguments)
{
    (void)format, (void)arguments;
}

static void ignore_assertion(const char *format, const char *version, const char *file, int line)
{
    (void)format, (void)version, (void)file, (void)line;
}

void wt_bfd_lock(void)
{
    static bool started;
    pthread_mutex_lock(&bfd_mutex);
    if (started) return;
    started = true;
    bfd_init();
    bfd_set_error_handler(ignore_error);
    bfd_set_assert_handler(ignore_assertion);
}

void wt_bfd_unlock(void)
{
    pthread_mutex_unlock(&bfd_mutex);
}

typedef struct {
    const char *bytes;
    size_t size_bytes;
} memory_file;

static void *open_memory(bfd *object, void *file)
{
    (void)object;
    memory_file *copy = malloc(sizeof *copy);
    if (copy) *copy = *(memory_file *)file;
    return copy;
}

static file_ptr read_memory(bfd *object, void *stream, void *to, file_ptr wanted, file_ptr offset)
{
    (void)object;
    const memory_file *file = stream;
    if (wanted < 0 || offset < 0 || (size_t)offset > file->size_bytes) return 0;
    size_t size_bytes = WT_MIN((size_t)wanted, file->size_bytes - (size_t)offset);
    memcpy(to, file->bytes + offset, size_bytes);
    return (file_ptr)size_bytes;
}

static int close_memory(bfd *object, void *stream)
{
    (void)object;
    free(stream);
    return 0;
}

static int stat_memory(bfd *object, void *stream, struct stat *status)
{
    (void)object;
    *status = (struct stat){.st_size = (off_t)((memory_file *)stream)->size_bytes};
    return 0;
}

bfd *wt_bfd_open_memory(const void *bytes, size_t size_bytes)
{
    memory_file file = {bytes, size_bytes};
    bfd *object =
        bfd_openr_iovec("image", "elf64-little", open_memory, &file, read_memory, close_memory, stat_memory);
    if (!object || bfd_check_format(object, bfd_object)) return object;
    bfd_close(object);
    return NULL;
}

asymbol **wt_bfd_read_symbols(bfd *object, bool dynamic, size_t *count)
{
    *count = 0;
    long size_bytes =
        dynamic ? bfd_get_dynamic_symtab_upper_bound(object) : bfd_get_symtab_upper_bound(object);
    asymbol **symbols = size_bytes > 0 ? malloc((size_t)size_bytes) : NULL;
    if (!symbols) return NULL;
    long found =
        dynamic ? bfd_canonicalize_dynamic_symtab(object, symbols) : bfd_canonicalize_symtab(object, symbols);
    if (found <= 0) {
        free(symbols);
        return NULL;
    }
    *count = (size_t)found;
    return symbols;
}

/* libbfd keeps a symbol's size to itself, and prints it on request: "VALUE FLAGS SECTION\tSIZE NAME". */
uint64_t wt_bfd_symbol_bytes(bfd *object, asymbol *symbol)
{
    char *text = NULL;
    size_t text_bytes;
    FILE *stream = open_memstream(&text, &text_bytes);
    if (!stream) return 0;
    bfd_print_symbol(object, stream, symbol, bfd_print_symbol_all);
    const char *tab = fclose(stream) == 0 ? strchr(text, '\t') : NULL;
    uint64_t size_bytes = tab ? strtoull(tab + 1, NULL, 16) : 0;
    free(text);
    return size_bytes;
}

/* bfd_demangle's options, whose header is not installed with libbfd's. */
enum {
    DEMANGLE_PARAMETERS = 1,
    DEMANGLE_QUALIFIERS = 2,
    DEMANGLE_CPP = 1 << 14,
    DEMANGLE_ANY_LENGTH = 1 << 18
};
enum { MAX_MANGLED_BYTES = 8192 };

/* Without an object, bfd_demangle touches none of the library's state, so it needs no lock. */
char *wt_demangle(const char *symbol)
{
    /* Separate compilation puts a prefix, made unique for the file, before the names of static kernels. */
    static const char static_prefix[] = "__nv_static_";
    const char *mangled =
        strncmp(symbol, static_prefix, strlen(static_prefix)) == 0 ? strstr(symbol, "__Z") : NULL;
    int options = DEMANGLE_CPP | DEMANGLE_PARAMETERS | DEMANGLE_QUALIFIERS;
    /* The demangler gives up at 1,024 characters, which template libraries pass. It works on the stack. */
    if (strlen(symbol) <= MAX_MANGLED_BYTES) options |= DEMANGLE_ANY_LENGTH;
    char *name = bfd_demangle(NULL, mangled ? mangled + 1 : symbol, options);
    return name ? name : strdup(symbol);
}
