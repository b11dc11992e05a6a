#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/report/baseline.h"
#include "base/text.h"

enum { SCHEMA = 1, FINGERPRINT_DIGITS = 16 };

#define HOW_TO_MAKE_ONE "a baseline is a report that --json wrote"

static json_t *parse(const char *path, const char *text, size_t size_bytes, wt_error *error)
{
    size_t start = wt_byte_order_mark(text, size_bytes);
    if (memchr(text, '\0', size_bytes)) {
        wt_error_set(error, "%s is binary or UTF-16; " HOW_TO_MAKE_ONE ", in UTF-8", path);
        return NULL;
    }
    json_error_t trouble;
    json_t *document = json_loadb(text + start, size_bytes - start, JSON_REJECT_DUPLICATES, &trouble);
    if (!document)
        wt_error_set(error, "%s:%d:%d: %s; " HOW_TO_MAKE_ONE, path, trouble.line, trouble.column,
                     trouble.text);
    return document;
}

static json_t *read_document(const char *path, wt_error *error)
{
    FILE *file = fopen(path, "rbe");
    char *text = file ? malloc(WT_BASELINE_MAX_BYTES + 1) : NULL;
    size_t size_bytes = text ? fread(text, 1, WT_BASELINE_MAX_BYTES + 1, file) : 0;
    json_t *document = NULL;
    if (!text || ferror(file))
        wt_error_set(error, "cannot read the baseline %s: %s", path, strerror(errno));
    else if (size_bytes > WT_BASELINE_MAX_BYTES)
        wt_error_set(error, "%s is too large for a baseline: the limit is %s", path,
                     wt_byte_size(WT_BASELINE_MAX_BYTES).text);
    else
        document = parse(path, text, size_bytes, error);
    if (file) fclose(file);
    free(text);
    return document;
}

static const char *text_field(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

static bool read_finding(const json_t *object, wt_old_finding *old, wt_error *error)
{
    const char *fingerprint = text_field(object, "fingerprint");
    *old = (wt_old_finding){
        .fingerprint = strtoull(fingerprint, NULL, 16),
        .kind_name = text_field(object, "kind"),
        .tag = text_field(object, "tag"),
        .message = text_field(object, "message"),
        .kernel = text_field(object, "kernel"),
        .source = text_field(object, "source"),
        .place = {.file = text_field(object, "file"),
                  .line = (uint32_t)json_integer_value(json_object_get(object, "line")),
                  .function = text_field(object, "function"),
                  .object = json_string_value(json_object_get(object, "object")),
                  .offset = (uint64_t)json_integer_value(json_object_get(object, "offset"))},
    };
    if (strlen(fingerprint) != FINGERPRINT_DIGITS ||
        strspn(fingerprint, "0123456789abcdefABCDEF") != FINGERPRINT_DIGITS)
        return wt_fail(error, "needs a `fingerprint` of %d hexadecimal digits", FINGERPRINT_DIGITS);
    if (!*old->kind_name) return wt_fail(error, "needs a `kind`");
    while (old->kind < WT_FINDING_KIND_COUNT && strcmp(old->kind_name, wt_finding_kind_name(old->kind)) != 0)
        old->kind++;
    for (; old->severity <= WT_ERROR; old->severity++)
        if (strcmp(text_field(object, "severity"), wt_severity_name(old->severity)) == 0) return true;
    return wt_fail(error, "needs a `severity` of error, warning or note");
}

static bool read_findings(wt_baseline *baseline, wt_error *error)
{
    const json_t *schema = json_object_get(baseline->document, "schema");
    const json_t *findings = json_object_get(baseline->document, "findings");
    if (!json_is_number(schema) || !json_is_array(findings))
        return wt_fail(error, "%s: the top level has no %s; " HOW_TO_MAKE_ONE, baseline->path,
                       json_is_number(schema) ? "list of `findings`" : "`schema` number");
    if (json_number_value(schema) != SCHEMA)
        return wt_fail(error, "%s: `schema` is %g, and this version of warptrace reads %d", baseline->path,
                       json_number_value(schema), SCHEMA);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        wt_old_finding old;
        if (!read_finding(json_array_get(findings, i), &old, error))
            return wt_fail(error, "%s: findings[%zu] %s", baseline->path, i, error->message);
        if (!wt_array_push(&baseline->findings, old)) return wt_fail_memory(error);
    }
    return true;
}

wt_baseline *wt_baseline_load(const char *path, wt_error *error)
{
    wt_baseline *baseline = calloc(1, sizeof *baseline);
    if (baseline) baseline->path = strdup(path);
    bool ok = (baseline && baseline->path) || wt_fail_memory(error);
    if (ok) baseline->document = read_document(path, error);
    if (ok && baseline->document && read_findings(baseline, error)) return baseline;
    wt_baseline_free(baseline);
    return NULL;
}

void wt_baseline_free(wt_baseline *baseline)
{
    if (!baseline) return;
    json_decref(baseline->document);
    free(baseline->findings.items);
    free(baseline->path);
    free(baseline);
}
