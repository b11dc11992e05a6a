#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

_Noreturn void fuzz_fail(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, condition);
    abort();
}

const char *fuzz_file(const void *data, size_t size_bytes)
{
    static char path[32];
    static int fd = -1;
    if (fd < 0) {
        fd = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    fuzz_require(ftruncate(fd, (off_t)size_bytes) == 0);
    fuzz_require(pwrite(fd, data, size_bytes, 0) == (ssize_t)size_bytes);
    return path;
}

FILE *fuzz_sink(void)
{
    static FILE *sink;
    if (!sink) sink = fopen("/dev/null", "we");
    fuzz_require(sink);
    return sink;
}

bool fuzz_decode_all(const wt_reader *reader)
{
    wt_decoder *decoder = wt_decoder_new();
    wt_batch batch = {0};
    bool ok = true;
    for (size_t chunk = 0; chunk < wt_reader_contents(reader)->chunk_count; chunk++)
        ok &= wt_reader_decode(reader, decoder, chunk, &batch, NULL);
    wt_batch_free(&batch);
    wt_decoder_free(decoder);
    return ok;
}
