/* Stands in for libFuzzer: gives the target each file that is named, once. */
#include "tests/fuzz/fuzz.h"
#include "tests/support/run.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size_bytes, size_t most_bytes)
{
    (void)data, (void)most_bytes;
    return size_bytes;
}

int main(int argc, char **argv)
{
    fuzz_require(argc > 1);
    for (int i = 1; i < argc; i++) {
        size_t size_bytes;
        const char *data = read_whole_file(argv[i], &size_bytes);
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput((const uint8_t *)data, size_bytes);
    }
    return 0;
}
