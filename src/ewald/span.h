/* The index range along one periodic grid axis that the stencils of a rank's atoms cover. */
#ifndef RBE_EWALD_SPAN_H
#define RBE_EWALD_SPAN_H

#include "rbe.h"

#include <math.h>

typedef struct rbe_span {
    int points; /* in one period */
    int origin; /* the global index of the first local point */
    int last;   /* stencils that would start beyond this local index start one period earlier */
    int extent; /* local point count; slightly more than one period if the atoms fill the axis */
} rbe_span;

/* For atoms with fractional coordinates in [low, high]. `margin` covers their rounding error. */
static inline rbe_span rbe_make_span(double low, double high, int points, int width) {
    const double shift = 1 - 0.5 * width, margin = 4e-7 * points;
    rbe_span span;
    span.points = points;
    span.origin = (int)floor(low * points + shift - margin);
    span.last = (int)floor(high * points + shift + margin) - span.origin;
    if (span.last > points + 1) span.last = points + 1;
    span.extent = span.last + width;
    return span;
}

/* Whether `span` covers atoms with fractional coordinates in [low, high]. */
static inline bool rbe_span_covers(const rbe_span *span, double low, double high, int width) {
    if (low > high) return true;
    const int first = rbe_make_span(low, low, span->points, width).origin;
    const rbe_span upper = rbe_make_span(high, high, span->points, width);
    const int wrap_points = span->last + 1 >= span->points ? span->points : 0;
    return first >= span->origin &&
           upper.origin + upper.last <= span->origin + span->last + wrap_points;
}

/* Global index of the first local point, wrapped into the period. */
RBE_INLINE int rbe_get_first_point(const rbe_span *span) {
    const int point = span->origin % span->points;
    return point < 0 ? point + span->points : point;
}

#endif
