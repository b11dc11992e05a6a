/* When two floating-point numbers count as equal. */
#ifndef WT_ANALYZER_DIFF_TOLERANCE_H
#define WT_ANALYZER_DIFF_TOLERANCE_H

#include <math.h>
#include <stdbool.h>

typedef struct {
    double relative, absolute;
} wt_tolerance;

/* A NaN equals any NaN, and an infinity only itself. */
static inline bool wt_is_close(const wt_tolerance *tolerance, double expected, double got)
{
    if (!isfinite(expected) || !isfinite(got)) return expected == got || (isnan(expected) && isnan(got));
    return fabs(got - expected) <= tolerance->absolute + tolerance->relative * fabs(expected);
}

#endif
