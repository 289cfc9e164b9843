/* Compiled for each instruction set, in double precision. */
#include "pair/point_kernel.h"

#include "base/vector_lookup.h"

/* Interleaving VECTOR_COUNT vectors of sources hides the polynomial's latency. */
enum {
    VECTOR_COUNT = 4,
    BLOCK_SIZE = VECTOR_COUNT * LANES,
    COLUMN_COUNT = 4,
    GROUP_SIZE = LANES < 4 ? LANES : 4
};

/* Below this squared distance, a source counts as coincident with the point. */
static constexpr double COINCIDENT_R_2 = 1e-24;

ALWAYS_INLINE void read_sources(const rbe_source *sources, const int *list,
                                vec columns[COLUMN_COUNT]) {
    RBE_UNROLL
    for (int first = 0; first < COLUMN_COUNT; first += GROUP_SIZE) {
        RBE_UNROLL
        for (int member = 0; member < GROUP_SIZE; member++) {
            const real *rows[LANES] = {0};
            for (int group = 0; group < LANES / GROUP_SIZE; group++)
                rows[group] = (const real *)&sources[list[group * GROUP_SIZE + member]];
            columns[first + member] = load_groups(rows, first, GROUP_SIZE);
        }
        transpose_groups(columns + first, GROUP_SIZE);
    }
}

/* Sums the first BLOCK_SIZE sources of `list` whose bits are set in `active_mask`. */
ALWAYS_INLINE vec sum_block(const rbe_screening *screening, const rbe_source *sources,
                            const int *list, uint64_t active_mask, const double position[3]) {
    vec r2[VECTOR_COUNT], q[VECTOR_COUNT], t[VECTOR_COUNT], smooth[VECTOR_COUNT];
    RBE_UNROLL
    for (int v = 0; v < VECTOR_COUNT; v++, list += LANES, active_mask >>= LANES) {
        vec columns[COLUMN_COUNT];
        read_sources(sources, list, columns);
        const vec x = columns[0] - position[0], y = columns[1] - position[1],
                  z = columns[2] - position[2];
        const vec unclamped_r2 = x * x + y * y + z * z;
        q[v] = select_by_mask(convert_bits_to_mask((uint32_t)active_mask) & (unclamped_r2 < 1),
                              columns[3]);
        r2[v] = vec_min(unclamped_r2, splat(1));
        t[v] = r2[v] - screening->center;
        smooth[v] = splat(screening->energy[screening->degree + 1]);
    }
    for (int power = screening->degree; power >= 0; power--) {
        RBE_UNROLL
        for (int v = 0; v < VECTOR_COUNT; v++)
            smooth[v] = multiply_add(smooth[v], t[v], splat(screening->energy[power]));
    }
    vec sum = {0};
    RBE_UNROLL
    for (int v = 0; v < VECTOR_COUNT; v++) {
        const inverse_cube cube = compute_inverse_cube(r2[v]);
        const vec bare = (INVERSE_CUBE_SCALE * r2[v]) * (cube.estimate * cube.correction);
        sum += q[v] * (select_by_mask(r2[v] > COINCIDENT_R_2, bare) - smooth[v]);
    }
    return sum;
}

static double sum_list(const rbe_screening *screening, const rbe_source *sources, const int *list,
                       int count, const double position[3]) {
    vec sum = {0};
    for (; count >= BLOCK_SIZE; count -= BLOCK_SIZE, list += BLOCK_SIZE)
        sum += sum_block(screening, sources, list, UINT64_MAX, position);
    if (count > 0) {
        int padded[BLOCK_SIZE];
        for (int i = 0; i < BLOCK_SIZE; i++) padded[i] = list[min_int(i, count - 1)];
        sum += sum_block(screening, sources, padded, ((uint64_t)1 << count) - 1, position);
    }
    return sum_lanes(sum);
}

const rbe_point_kernel RBE_KERNELS = {sum_list};
