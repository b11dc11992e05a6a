/* Stands in for a library that tidies up at exit. */
#include <stdio.h>
#include <stdlib.h>

static void tidy(void)
{
    puts("library");
}

__attribute__((visibility("default"))) void start_library(void);

void start_library(void)
{
    atexit(tidy);
}
