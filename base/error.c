#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void wt_error_set(wt_error *error, const char *format, ...)
{
    if (!error) return;
    wt_error fresh;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}
