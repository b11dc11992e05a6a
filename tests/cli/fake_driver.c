/* Stands in for libcuda.so.1, and for the injector's engine. FAKE_CUDA is "VERSION INIT_STATUS SM...", with
 * an SM such as 90 for each GPU. */
#include <stdio.h>
#include <stdlib.h>

#define EXPORT(declaration)                                                                                  \
    __attribute__((visibility("default"))) int declaration; /* NOLINT(bugprone-macro-parentheses) */         \
    int declaration                                         /* NOLINT(bugprone-macro-parentheses) */

enum { VERSION, INIT_STATUS, FIRST_GPU, ATTRIBUTE_MAJOR = 75 };

/* 0 past the end. */
static int setting(int index)
{
    char *rest = getenv("FAKE_CUDA");
    long number = 0;
    for (int i = 0; rest && i <= index; i++)
        number = strtol(rest, &rest, 10);
    return (int)number;
}

EXPORT(cuInit(unsigned flags))
{
    if (flags || getenv("CUDA_INJECTION64_PATH")) abort();
    return setting(INIT_STATUS);
}

EXPORT(cuDriverGetVersion(int *version))
{
    *version = setting(VERSION);
    return 0;
}

EXPORT(cuGetErrorString(int error, const char **text))
{
    *text = error ? "out of order" : "no error";
    return 0;
}

EXPORT(cuDeviceGetCount(int *count))
{
    *count = 0;
    while (setting(FIRST_GPU + *count))
        ++*count;
    return 0;
}

EXPORT(cuDeviceGet(int *device, int ordinal))
{
    *device = FIRST_GPU + ordinal;
    return 0;
}

EXPORT(cuDeviceGetName(char *name, int size, int device))
{
    snprintf(name, (size_t)size, "Fake %d", setting(device));
    return 0;
}

EXPORT(cuDeviceGetAttribute(int *value, int attribute, int device))
{
    *value = attribute == ATTRIBUTE_MAJOR ? setting(device) / 10 : setting(device) % 10;
    return 0;
}

EXPORT(InitializeInjection(void))
{
    abort();
}
