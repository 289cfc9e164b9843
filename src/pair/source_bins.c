#include "pair/source_bins.h"

#include "base/status.h"

#include <math.h>
#include <string.h>

/* Wraps r into the box, and writes its fractional coordinates relative to the box center to s. */
static void wrap_position(const rbe_source_bins *bins, double r[3], double s[3]) {
    const rbe_box *box = &bins->box;
    double from_center[3];
    for (int i = 0; i < 3; i++) from_center[i] = r[i] - box->center[i];
    rbe_convert_to_box_basis(box, from_center, s);
    for (int axis = 0; axis < 3; axis++) {
        const double periods = bins->axes[axis].periodic ? round(s[axis]) : 0;
        s[axis] -= periods;
        for (int i = 0; i < 3; i++) r[i] -= periods * box->vectors[axis][i];
    }
}

static int get_clamped_bin(const rbe_bin_axis *axis, double s) {
    return (int)fmin(fmax((s - axis->low) / axis->width, 0), axis->bin_count - 1);
}

static int assign_bin(const rbe_source_bins *bins, rbe_source *source) {
    double s[3];
    wrap_position(bins, source->r, s);
    int bin = 0;
    for (int axis = 2; axis >= 0; axis--)
        bin = bin * bins->axes[axis].bin_count + get_clamped_bin(&bins->axes[axis], s[axis]);
    return bin;
}

/* Bins are at least half a cutoff wide, and there are at most 2 * count of them. */
static rbe_status compute_bin_layout(rbe_source_bins *bins, rbe_source *sources, int count,
                                     rbe_error *error) {
    double low[3] = {-0.5, -0.5, -0.5}, high[3] = {0.5, 0.5, 0.5}, bin_counts[3],
           image_count = count;
    for (int i = 0; i < count; i++) {
        double s[3];
        wrap_position(bins, sources[i].r, s);
        for (int axis = 0; axis < 3; axis++) {
            if (bins->axes[axis].periodic) continue;
            low[axis] = i ? fmin(low[axis], s[axis]) : s[axis] - 1;
            high[axis] = i ? fmax(high[axis], s[axis]) : s[axis];
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        const double cutoff = bins->axes[axis].cutoff =
            rbe_compute_norm(bins->box.reciprocal[axis]);
        bin_counts[axis] = fmin(fmax(2 * (high[axis] - low[axis]) / cutoff, 1), count);
        if (bins->axes[axis].periodic) image_count *= fmax(2 * cutoff, 1);
    }
    if (!(image_count <= RBE_PAIR_ATOM_LIMIT))
        return rbe_report_error(error, RBE_TOO_MANY_ATOMS,
                                "sources.count = %d with periodic images gives %g sources, which "
                                "exceeds the limit of %d",
                                count, image_count, RBE_PAIR_ATOM_LIMIT);
    while (bin_counts[0] * bin_counts[1] * bin_counts[2] > 2.0 * count)
        for (int axis = 0; axis < 3; axis++) bin_counts[axis] = fmax(bin_counts[axis] / 1.25, 1);
    for (int axis = 0; axis < 3; axis++) {
        rbe_bin_axis *bin_axis = &bins->axes[axis];
        bin_axis->bin_count = (int)bin_counts[axis];
        bin_axis->low = low[axis];
        bin_axis->width = (high[axis] - low[axis]) / bin_axis->bin_count;
    }
    return RBE_OK;
}

rbe_status rbe_bin_sources(rbe_source_bins *bins, const rbe_source_search *search,
                           double inverse_cutoff, rbe_source *sources, int count,
                           rbe_error *error) {
    rbe_cell cell = {{0}, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int i = 0; search->cell && i < 3; i++) {
        cell.origin[i] = search->cell->origin[i] * inverse_cutoff;
        for (int axis = 0; axis < 3; axis++)
            cell.edge[axis][i] = search->cell->edge[axis][i] * inverse_cutoff;
    }
    for (int axis = 0; axis < 3; axis++)
        bins->axes[axis].periodic = search->cell && (axis < 2 || !search->slab);
    rbe_status status =
        rbe_init_box(&cell, search->slab ? RBE_SLAB : RBE_PERIODIC, 1, &bins->box, error);
    if (status == RBE_OK) status = compute_bin_layout(bins, sources, count, error);
    if (status != RBE_OK) return status;

    const int total_bin_count =
        bins->axes[0].bin_count * bins->axes[1].bin_count * bins->axes[2].bin_count;
    const size_t first_bytes = ((size_t)total_bin_count + 1) * sizeof(int);
    if (!rbe_grow_buffer(&bins->first, first_bytes) ||
        !rbe_grow_buffer(&bins->order, 2 * (size_t)count * sizeof(int)))
        return RBE_NO_MEMORY;
    int *first = memset(bins->first.data, 0, first_bytes), *order = bins->order.data;
    int *source_bins = order + count;
    for (int i = 0; i < count; i++) first[source_bins[i] = assign_bin(bins, &sources[i])]++;
    for (int bin = 0; bin < total_bin_count; bin++) first[bin + 1] += first[bin];
    for (int i = count - 1; i >= 0; i--) order[--first[source_bins[i]]] = i;
    return RBE_OK;
}

/* Returns the periodic image that contains `bin`, an unwrapped bin index. */
static int get_period_index(const rbe_bin_axis *axis, int bin) {
    return (bin < 0 ? bin + 1 - axis->bin_count : bin) / axis->bin_count;
}

void rbe_visit_nearby_sources(const rbe_source_bins *bins, const double position[3],
                              void (*visit)(void *context, const int *list, int count,
                                            const double image[3]),
                              void *context) {
    const rbe_bin_axis *axes = bins->axes;
    double r[3] = {position[0], position[1], position[2]}, s[3];
    wrap_position(bins, r, s);
    int bin_bounds[2][3];
    for (int end = 0; end < 2; end++)
        for (int axis = 0; axis < 3; axis++) {
            const rbe_bin_axis *bin_axis = &axes[axis];
            const double bound = s[axis] + (end ? bin_axis->cutoff : -bin_axis->cutoff);
            bin_bounds[end][axis] = bin_axis->periodic
                                        ? (int)floor((bound - bin_axis->low) / bin_axis->width)
                                        : get_clamped_bin(bin_axis, bound);
        }
    const int *first = bins->first.data, *order = bins->order.data;
    for (int z = bin_bounds[0][2]; z <= bin_bounds[1][2]; z++)
        for (int y = bin_bounds[0][1]; y <= bin_bounds[1][1]; y++)
            for (int period = get_period_index(axes, bin_bounds[0][0]);
                 period <= get_period_index(axes, bin_bounds[1][0]); period++) {
                const int periods[3] = {period, get_period_index(axes + 1, y),
                                        get_period_index(axes + 2, z)};
                double image[3] = {r[0], r[1], r[2]};
                for (int axis = 0; axis < 3; axis++)
                    for (int i = 0; i < 3; i++)
                        image[i] -= periods[axis] * bins->box.vectors[axis][i];
                const int row = ((z - periods[2] * axes[2].bin_count) * axes[1].bin_count + y -
                                 periods[1] * axes[1].bin_count) *
                                axes[0].bin_count;
                const int begin_bin = (int)fmax(bin_bounds[0][0] - period * axes[0].bin_count, 0);
                const int end_bin =
                    (int)fmin(bin_bounds[1][0] + 1 - period * axes[0].bin_count, axes[0].bin_count);
                visit(context, order + first[row + begin_bin],
                      first[row + end_bin] - first[row + begin_bin], image);
            }
}
