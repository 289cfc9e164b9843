#include "model/grid_choice.h"

#include "model/cost.h"

#include <math.h>

enum { SHAPE_COUNT = 18, MAX_OVERSAMPLING = 4 };

typedef struct candidate {
    int width, points[3];
    double shape;
} candidate;

static double get_shape(int index) { return 0.45 + 0.025 * index; }

static int find_next_fft_size(int size) {
    for (;; size++) {
        int cofactor = size;
        for (int prime = 2; prime <= 5; prime++)
            while (cofactor % prime == 0) cofactor /= prime;
        if (cofactor == 1) return size;
    }
}

/* Cached squared aliasing error of one window width, by axis and shape. It is computed lazily,
 * since it dominates the planning time of a small system. */
typedef struct shape_search {
    const rbe_problem *problem;
    const rbe_spectrum *spectrum;
    const candidate *trial;
    double variance[3][SHAPE_COUNT];
    int cached_points[3][SHAPE_COUNT]; /* point count for which `variance` was computed */
} shape_search;

static double compute_total_variance(shape_search *search, int shape) {
    double total = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int points = search->trial->points[axis];
        if (search->cached_points[axis][shape] != points) {
            const rbe_aliases aliases = rbe_compute_aliases(search->spectrum, axis, points,
                                                            search->trial->width, get_shape(shape));
            search->variance[axis][shape] = rbe_estimate_aliasing_variance(
                search->problem, search->spectrum, axis, &aliases, RBE_SPECTRUM_HEADROOM);
            search->cached_points[axis][shape] = points;
        }
        total += search->variance[axis][shape];
    }
    return total;
}

/* Local descent over two shapes on each side, which skips the local minima caused by side lobes. */
static int find_best_shape(shape_search *search, int start) {
    for (int best = start;; start = best) {
        for (int shape = start < 2 ? 0 : start - 2; shape <= start + 2 && shape < SHAPE_COUNT;
             shape++)
            if (compute_total_variance(search, shape) < compute_total_variance(search, best))
                best = shape;
        if (best == start) return best;
    }
}

/* Starts from the coarsest grid that represents the k-vectors, and refines the axis with the
 * largest error until the error is within `tolerance`. Returns the cost, or infinity once it
 * reaches `max_cost`. */
static double refine_grid(const rbe_problem *problem, const rbe_spectrum *spectrum,
                          double tolerance, double oversampling, double max_cost,
                          candidate *trial) {
    shape_search search = {.problem = problem, .spectrum = spectrum, .trial = trial};
    int coarsest[3];
    for (int axis = 0; axis < 3; axis++)
        coarsest[axis] = trial->points[axis] =
            find_next_fft_size((int)(oversampling * (2 * spectrum->kmax[axis] + 2)));
    for (int best = SHAPE_COUNT / 2;;) {
        const double cost = rbe_estimate_grid_cost(problem->costs, &problem->charges, trial->points,
                                                   trial->width, 0);
        if (cost >= max_cost) return INFINITY;
        best = find_best_shape(&search, best);
        trial->shape = get_shape(best);
        if (sqrt(compute_total_variance(&search, best)) <= tolerance) return cost;
        int worst_axis = 0;
        /* The factor 1.001 makes tie-breaking in a cubic box independent of rounding. */
        for (int axis = 1; axis < 3; axis++)
            if (search.variance[axis][best] > 1.001 * search.variance[worst_axis][best])
                worst_axis = axis;
        trial->points[worst_axis] = find_next_fft_size(trial->points[worst_axis] + 1);
        if (trial->points[worst_axis] > MAX_OVERSAMPLING * coarsest[worst_axis]) return INFINITY;
    }
}

void rbe_choose_grid(const rbe_problem *problem, const rbe_spectrum *spectrum, double tolerance,
                     double oversampling, rbe_grid *grid) {
    static const int widths[] = {RBE_WIDTHS};
    candidate best = {0};
    double min_cost = INFINITY;
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        candidate trial = {.width = widths[i]};
        const double cost =
            refine_grid(problem, spectrum, tolerance, oversampling, min_cost, &trial);
        if (cost >= min_cost) continue;
        min_cost = cost;
        best = trial;
    }
    grid->window.width = best.width;
    grid->shape = best.shape;
    for (int axis = 0; axis < 3; axis++) grid->points[axis] = best.points[axis];
}
