#include "analyzer/model/selection.h"

#include <inttypes.h>
#include <string.h>

#include "base/parse.h"
#include "base/text.h"

enum { KERNELS_LISTED = 6 };

bool wt_selection_parse_launches(wt_selection *selection, const char *text, wt_error *error)
{
    selection->has_launches = wt_parse_range(text, &selection->first_launch, &selection->last_launch, error);
    return selection->has_launches;
}

bool wt_selection_is_all(const wt_selection *selection)
{
    return !selection || (!selection->kernel && !selection->range && !selection->has_launches);
}

/* Tries the name, and what follows each of its own namespaces. */
static bool matches_in_any_scope(const char *name, const char *glob)
{
    for (;;) {
        if (wt_glob_matches(glob, name)) return true;
        static const char anonymous[] = "(anonymous namespace)";
        if (wt_starts_with(name, anonymous)) name += strlen(anonymous);
        name += strcspn(name, ":<(");
        if (strncmp(name, "::", 2) != 0) return false;
        name += 2;
    }
}

bool wt_signature_matches(const wt_signature *signature, const char *glob)
{
    const char *without_result = strstr(signature->name, signature->templated_name);
    return matches_in_any_scope(signature->qualified_name, glob) ||
           matches_in_any_scope(signature->templated_name, glob) ||
           matches_in_any_scope(signature->name, glob) ||
           (without_result && matches_in_any_scope(without_result, glob));
}

static bool is_within(const wt_range *range, const char *glob)
{
    while (range && !wt_glob_matches(glob, range->name))
        range = range->parent;
    return range;
}

bool wt_selection_has(const wt_selection *selection, const wt_launch *launch)
{
    if (!selection) return true;
    if (selection->range && !is_within(launch->range, selection->range)) return false;
    if (selection->has_launches &&
        (launch->number < selection->first_launch || launch->number > selection->last_launch))
        return false;
    return !selection->kernel || wt_signature_matches(launch->signature, selection->kernel);
}

void wt_selection_bounds(const wt_selection *selection, const wt_trace *trace, size_t *first, size_t *end)
{
    *first = 0;
    *end = trace->launch_count;
    if (!selection || !selection->has_launches) return;
    *first = wt_launch_index_from(trace, selection->first_launch);
    if (selection->last_launch < UINT64_MAX) *end = wt_launch_index_from(trace, selection->last_launch + 1);
}

wt_host_selection wt_select_host(const wt_selection *selection, const wt_trace *trace)
{
    size_t first, end;
    wt_selection_bounds(selection, trace, &first, &end);
    return (wt_host_selection){selection, trace, first ? trace->launches[first - 1].position + 1 : 0,
                               end < trace->launch_count ? trace->launches[end].position : WT_NEVER};
}

bool wt_host_selection_has(const wt_host_selection *selected, const wt_host_event *event)
{
    const wt_trace *trace = selected->trace;
    const wt_selection *selection = selected->selection;
    const wt_launch *launch = wt_event_launch(trace, event);
    if (launch) return wt_selection_has(selection, launch);
    size_t position = (size_t)(event - trace->contents->host_events);
    if (selection->kernel || position < selected->first || position >= selected->end) return false;
    if (!selection->range) return true;
    bool is_border = event->kind == WT_HOST_RANGE_BEGIN || event->kind == WT_HOST_RANGE_END;
    const wt_host_event inside = {.range = is_border ? event->named_range.id : event->range};
    return is_within(wt_event_range(trace, &inside), selection->range);
}

static bool fail_naming_kernels(const wt_selection *selection, const wt_trace *trace, wt_error *error)
{
    const char *names[KERNELS_LISTED];
    size_t count = 0;
    wt_error_set(error, "%s: no %slaunch is of a kernel that matches '%s'; it has", trace->path,
                 selection->has_launches ? "selected " : "", selection->kernel);
    for (size_t i = 0; error && i < trace->launch_count; i++) {
        const char *name = trace->launches[i].signature->short_name;
        size_t seen = 0;
        while (seen < count && strcmp(names[seen], name) != 0)
            seen++;
        if (seen < count) continue;
        if (count == KERNELS_LISTED) return wt_fail(error, "%s and more", error->message);
        wt_error_set(error, "%s%s %s", error->message, count ? "," : "", name);
        names[count++] = name;
    }
    return false;
}

static bool selects_any(const wt_selection *selection, const wt_trace *trace)
{
    for (size_t i = 0; i < trace->launch_count; i++)
        if (wt_selection_has(selection, &trace->launches[i])) return true;
    return false;
}

bool wt_selection_check(const wt_selection *selection, const wt_trace *trace, wt_error *error)
{
    if (wt_selection_is_all(selection) || selects_any(selection, trace)) return true;
    if (trace->launch_count == 0) return wt_fail(error, "%s: it has no launches to select", trace->path);
    if (selection->range && !trace->range_count)
        return wt_fail(error, "%s: it holds no ranges, so --range selects nothing; use --kernel or --launch",
                       trace->path);
    size_t first, end;
    wt_selection_bounds(selection, trace, &first, &end);
    if (first == end && trace->has_omissions)
        return wt_fail(error, "%s: launch %" PRIu64 " was not kept; the nearest that was is %" PRIu64,
                       trace->path, selection->first_launch,
                       trace->launches[WT_MIN(first, trace->launch_count - 1)].number);
    if (first == end)
        return wt_fail(error, "%s: there is no launch %" PRIu64 "; the last is %zu", trace->path,
                       selection->first_launch, trace->launch_count - 1);
    wt_selection anywhere = *selection;
    anywhere.range = NULL;
    if (selects_any(&anywhere, trace))
        return wt_fail(error, "%s: no %slaunch is in a range that matches '%s'; its first range is '%s'",
                       trace->path, wt_selection_is_all(&anywhere) ? "" : "selected ", selection->range,
                       trace->ranges[0].name);
    return fail_naming_kernels(selection, trace, error);
}
