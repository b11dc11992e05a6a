/* JSON fields that reports, histories and diffs share. Each function returns a new reference, or NULL if
 * memory ran out. jansson's setters take over their values and fail for NULL ones, so that makes the whole
 * document NULL. */
#ifndef WT_ANALYZER_REPORT_JSON_VALUES_H
#define WT_ANALYZER_REPORT_JSON_VALUES_H

#include "analyzer/model/finding.h"
#include "base/json.h"

/* JSON's null for NULL or an empty text. */
json_t *wt_json_optional(const char *text);

/* These two return the container, or release it and return NULL. They accept NULL. */
json_t *wt_json_append(json_t *array, json_t *item);
json_t *wt_json_extend(json_t *object, json_t *more);

/* {"file", "line", "function", "offset"} */
json_t *wt_json_place(const wt_place *place);
/* {"source", "sass"} */
json_t *wt_json_code(const wt_place *place);
/* {"block": [x, y, z], "thread": [x, y, z]} */
json_t *wt_json_thread(const wt_launch *launch, wt_thread thread);
/* {"predicate", "predicate_exact", "predicate_misses", "predicate_adds"} */
json_t *wt_json_explanation(const wt_finding_explanation *why);

#endif
