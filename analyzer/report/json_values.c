#include "analyzer/report/json_values.h"

json_t *wt_json_optional(const char *text)
{
    return text && *text ? wt_json_text(text) : json_null();
}

json_t *wt_json_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0) return array;
    json_decref(array);
    return NULL;
}

json_t *wt_json_extend(json_t *object, json_t *more)
{
    if (json_object_update_new(object, more) == 0) return object;
    json_decref(object);
    return NULL;
}

json_t *wt_json_place(const wt_place *place)
{
    return json_pack("{so so so so so}", "object", wt_json_optional(place->object), "file",
                     wt_json_optional(place->file), "line",
                     place->line ? wt_json_count(place->line) : json_null(), "function",
                     wt_json_optional(place->function), "offset",
                     wt_place_is_known(place) ? wt_json_count(place->offset) : json_null());
}

json_t *wt_json_code(const wt_place *place)
{
    size_t length;
    const char *source = wt_place_text(place, &length);
    return json_pack("{so so}", "source", length ? wt_json_bytes(source, length) : json_null(), "sass",
                     wt_json_optional(place->instruction ? place->instruction->text : NULL));
}

static json_t *coordinates(const uint32_t shape[3], uint64_t linear)
{
    uint32_t at[3];
    wt_coordinates(shape, linear, at);
    return json_pack("[ooo]", wt_json_count(at[0]), wt_json_count(at[1]), wt_json_count(at[2]));
}

json_t *wt_json_thread(const wt_launch *launch, wt_thread thread)
{
    return json_pack("{so so}", "block", coordinates(launch->grid, thread.block), "thread",
                     coordinates(launch->block, thread.thread));
}

json_t *wt_json_explanation(const wt_finding_explanation *why)
{
    return json_pack("{so sb so so}", "predicate", wt_json_optional(why->predicate), "predicate_exact",
                     why->predicate && !why->misses && !why->extra, "predicate_misses",
                     why->predicate ? wt_json_count(why->misses) : json_null(), "predicate_adds",
                     why->predicate ? wt_json_count(why->extra) : json_null());
}
