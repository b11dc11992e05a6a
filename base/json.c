#include "base/json.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

json_t *wt_json_bytes(const char *text, size_t size_bytes)
{
    char *valid = wt_valid_utf8(text, size_bytes);
    json_t *string = valid ? json_string(valid) : NULL;
    free(valid);
    return string;
}

json_t *wt_json_text(const char *text)
{
    return wt_json_bytes(text, strlen(text));
}

json_t *wt_json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

bool wt_json_print(FILE *out, json_t *document)
{
    if (!document) return false;
    bool printed = json_dumpf(document, out, JSON_INDENT(2) | JSON_ENSURE_ASCII) == 0;
    fputc('\n', out);
    json_decref(document);
    return printed || ferror(out);
}
