#include "tests/report/scene.h"

#include <stdlib.h>

enum { ELEMENTS = 1000, THREADS = 1024, BUFFER_BYTES = ELEMENTS * 4, LAUNCH_OUT_OF_RESOURCES = 701 };

static wt_site site_at(trace_builder *t, const scene_spec *spec, uint32_t kernel, wt_kind kind, uint32_t line)
{
    return trace_site(t, kernel, .kind = kind, .space = WT_GLOBAL, .file = spec->file,
                      .line = spec->without_lines ? 0 : spec->moved + line);
}

static void launch(trace_builder *t, const scene_spec *spec, uint32_t kernel, uint64_t buffer, uint64_t flags)
{
    trace_launch(t, kernel, .grid = {4}, .block = {THREADS / 4}, ARGUMENTS(buffer, ELEMENTS), .flags = flags,
                 .stack = trace_stack_at(t, spec->file, spec->moved + 60));
}

static void run_scale(trace_builder *t, const scene_spec *spec, uint64_t buffer)
{
    uint32_t scale = trace_function(t, spec->scale ? spec->scale : "scale(float*, int)", PARAMETERS(8, 4));
    wt_site store = site_at(t, spec, scale, WT_STORE, 2), load = site_at(t, spec, scale, WT_LOAD, 3),
            echo = site_at(t, spec, scale, WT_LOAD, 4);
    for (unsigned i = 0; i <= spec->repeats; i++) {
        launch(t, spec, scale, buffer, 0);
        trace_grid_access(t, store, buffer, spec->faults & STORE ? THREADS : ELEMENTS);
        if (spec->faults & LOAD) trace_event(t, load, .mask = 1, .address = buffer + BUFFER_BYTES);
        if (spec->faults & ECHO) trace_grid_access(t, echo, buffer, THREADS);
    }
}

static void run_shift(trace_builder *t, const scene_spec *spec, uint64_t buffer)
{
    uint32_t shift = trace_function(t, "shift(float*, int)", PARAMETERS(8, 4));
    launch(t, spec, shift, buffer, spec->shift_flags);
    if (spec->shift_flags & WT_LAUNCH_UNRECORDED) return;
    trace_grid_access(t, site_at(t, spec, shift, WT_STORE, 5), buffer,
                      spec->faults & SHIFT ? THREADS : ELEMENTS);
    for (uint32_t i = 0; i < spec->flood; i++)
        trace_event(t, site_at(t, spec, shift, WT_LOAD, 100 + i), .mask = i + 1,
                    .address = buffer + BUFFER_BYTES);
}

const char *scene_trace(scene_spec spec)
{
    static const char empty_lines[] = "\n\n\n\n\n\n\n\n";
    if (!spec.file) spec.file = TRACE_SOURCE;
    trace_builder *t = trace_begin_spec(spec.trace);
    if (!spec.without_sources)
        trace_source(t, spec.file,
                     format_text("%.*s// scale\n    out[i] = k;%s\n    last = out[n];\n    again = out[i];\n"
                                 "    out[i] = shift;\n",
                                 (int)spec.moved, empty_lines, spec.comment ? spec.comment : ""),
                     false);
    uint64_t buffer = trace_allocate(t, BUFFER_BYTES, .stack = trace_stack_at(t, spec.file, spec.moved + 52));
    run_scale(t, &spec, buffer);
    if (!spec.without_shift) run_shift(t, &spec, buffer);
    if (spec.has_refused_launch)
        trace_host(t, WT_HOST_CUDA_ERROR, .error.code = LAUNCH_OUT_OF_RESOURCES, .data = "cuLaunchKernel");
    if (!spec.leaks) trace_free(t, buffer);
    return trace_end(t);
}

const char *json_at(run_result result, const char *path)
{
    json_error_t error;
    json_t *document = json_loads(result.out, 0, &error), *value = document;
    if (!document) fail_msg("%s in:\n%s%s", error.text, result.out, result.err);
    for (size_t span; *path; path += span + (path[span] == '.')) {
        span = strcspn(path, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, span);
    }
    char *text = value ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
    const char *kept = format_text("%s", text ? text : "absent");
    free(text);
    json_decref(document);
    return kept;
}
