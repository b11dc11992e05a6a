#include "analyzer/order/phrases.h"

enum { MAX_LINE_BYTES = 160 };

const char *wt_access_noun(const wt_site *site)
{
    if (site->flags & (WT_ASYNC | WT_BULK)) return "copy";
    return site->kind == WT_LOAD ? "read" : site->kind == WT_STORE ? "write" : "atomic";
}

wt_label wt_place_with_text(const wt_place *place)
{
    size_t length;
    const char *text = wt_place_text(place, &length);
    if (length == 0) return wt_place_label(place);
    return wt_phrase("%s    %.*s", wt_place_label(place).text, (int)WT_MIN(length, MAX_LINE_BYTES), text);
}

void wt_detail_other(wt_finding *finding, const char *noun, const wt_place *place)
{
    if (!wt_place_equal(&finding->place, place))
        wt_finding_detail(finding, "other", "the %s at %s", noun, wt_place_with_text(place).text);
}

void wt_launches_not_checked(wt_findings *findings, const wt_launch_count *launches, const char *what,
                             const char *why)
{
    if (launches->first)
        wt_findings_not_checked(findings, "%s in %s, %s", what, wt_launches_label(launches).text, why);
}
