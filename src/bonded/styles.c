#include "bonded/styles.h"

#include "base/macros.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

static bool is_supported_order(double order) { return order >= 0 && order <= RBE_MAX_MULTIPLICITY; }

/* Adds amplitude (1 + cos(order phi - phase)) to a torsion series. */
static bool add_harmonic(double *row, double amplitude, double order, double phase_degrees) {
    if (!is_supported_order(order)) return false;
    const double phase = phase_degrees * RBE_PI / 180;
    double *pair = row + 2 * (ptrdiff_t)order;
    row[0] += amplitude;
    pair[0] += amplitude * cos(phase);
    if (order > 0 && fmod(phase_degrees, 180) != 0) pair[1] += amplitude * sin(phase);
    return true;
}

/* K, r0. */
static bool convert_harmonic_bond(const double *values, double *row) {
    row[0] = values[1];
    row[1] = values[0];
    return true;
}

/* C / n^2, B, n. */
static bool convert_periodic_angle(const double *values, double *row) {
    if (!is_supported_order(values[2])) return false;
    const int order = (int)values[2];
    row[0] += 2 * values[0];
    row[order] += (order % 2 ? 2 : -2) * values[0] * values[1];
    return true;
}

/* K, C0, C1, C2. */
static bool convert_fourier_angle(const double *values, double *row) {
    for (int n = 0; n < 3; n++) row[n] = values[0] * values[n + 1];
    return true;
}

/* K1 / 2 to K4 / 2. */
static bool convert_opls(const double *values, double *row) {
    for (int n = 1; n <= 4; n++) add_harmonic(row, values[n - 1], n, n % 2 ? 0 : 180);
    return true;
}

/* K, sign, n. */
static bool convert_signed_harmonic(const double *values, double *row) {
    return add_harmonic(row, values[0], values[2], values[1] == -1 ? 180 : 0);
}

/* K, n, phase. */
static bool convert_phased_harmonic(const double *values, double *row) {
    return add_harmonic(row, values[0], values[1], values[2]);
}

/* K, n, phase, 1-4 weight. */
static bool convert_charmm(const double *values, double *row) {
    row[RBE_WEIGHT_14_INDEX] = values[3];
    return convert_phased_harmonic(values, row);
}

/* The coefficients of cos(phi)^0 to cos(phi)^4. */
static bool convert_cosine_powers(const double *values, double *row) {
    row[0] = values[0] + values[2] / 2 + 3 * values[4] / 8;
    row[2] = values[1] + 3 * values[3] / 4;
    row[4] = (values[2] + values[4]) / 2;
    row[6] = values[3] / 4;
    row[8] = values[4] / 8;
    return true;
}

/* K1 to K3, three phases in radians, and the cross terms. LAMMPS omits a tiny bond-bond-13 term. */
static bool convert_class2_torsion(const double *values, double *row) {
    for (int n = 0; n < 3; n++) {
        row[0] += values[n];
        row[1 + 2 * n] = -values[n] * cos(values[3 + n]);
        if (fabs(sin(values[3 + n])) > 1e-14) row[2 + 2 * n] = -values[n] * sin(values[3 + n]);
    }
    memcpy(row + 7, values + 6, 26 * sizeof *values);
    if (fabs(row[30]) <= 1e-7) row[30] = 0;
    return true;
}

/* K, C0, C1, C2, all. */
static bool convert_fourier_improper(const double *values, double *row) {
    row[3] = values[4] != 0;
    return convert_fourier_angle(values, row);
}

#define STYLE(term, style_name, formula_name, ...)                                                 \
    {.name = (style_name),                                                                         \
     .kind = RBE_##term##_TERM,                                                                    \
     .formula = RBE_BONDED_##formula_name,                                                         \
     .columns = __VA_ARGS__}

static const rbe_bonded_style styles[] = {
    STYLE(BOND, "harmonic", bond_polynomial, "dd", convert_harmonic_bond),
    STYLE(BOND, "class2", bond_polynomial, "dddd"),
    STYLE(BOND, "morse", bond_morse, "ddd"),
    STYLE(BOND, "fene", bond_fene, "dddd"),
    STYLE(ANGLE, "harmonic", angle_harmonic, "dd"),
    STYLE(ANGLE, "charmm", angle_charmm, "dddd"),
    STYLE(ANGLE, "class2", angle_class2, "ddddddddddd"),
    STYLE(ANGLE, "cosine/periodic", angle_series, "dii", convert_periodic_angle),
    STYLE(ANGLE, "fourier", angle_series, "dddd", convert_fourier_angle),
    STYLE(DIHEDRAL, "opls", torsion_series, "dddd", convert_opls),
    STYLE(DIHEDRAL, "harmonic", torsion_series, "dii", convert_signed_harmonic),
    STYLE(DIHEDRAL, "charmm", torsion_series, "diid", convert_charmm, RBE_CUT_14),
    STYLE(DIHEDRAL, "charmmfsw", torsion_series, "diid", convert_charmm, RBE_SHIFTED_14),
    STYLE(DIHEDRAL, "fourier", torsion_series, nullptr, convert_phased_harmonic),
    STYLE(DIHEDRAL, "multi/harmonic", torsion_series, "ddddd", convert_cosine_powers),
    STYLE(DIHEDRAL, "class2", torsion_class2, "dddddddddddddddddddddddddddddddd",
          convert_class2_torsion),
    STYLE(IMPROPER, "harmonic", improper_harmonic, "dd"),
    STYLE(IMPROPER, "cvff", torsion_series, "dii", convert_signed_harmonic),
    STYLE(IMPROPER, "fourier", improper_fourier, "ddddi", convert_fourier_improper),
    STYLE(IMPROPER, "class2", improper_class2, "dddddddd")};

const rbe_bonded_style *rbe_get_bonded_style(int index) {
    return (size_t)index < sizeof styles / sizeof *styles ? &styles[index] : nullptr;
}

static size_t get_value_size(char column) { return column == 'd' ? sizeof(double) : sizeof(int); }

static size_t get_entry_size(const char *columns) {
    size_t size = 0;
    for (; *columns; columns++) size += get_value_size(*columns);
    return size;
}

/* Reads entry `index` of consecutive arrays of `length` entries each. */
static void read_entry(const char *bytes, const char *columns, size_t length, size_t index,
                       double *values) {
    for (; *columns; columns++, values++) {
        const size_t size = get_value_size(*columns);
        int integer = 0;
        memcpy(*columns == 'd' ? (void *)values : (void *)&integer, bytes + index * size, size);
        if (*columns == 'i') *values = integer;
        bytes += length * size;
    }
}

static rbe_status add_entry(const rbe_bonded_style *style, const double *values, size_t value_count,
                            size_t type, double *rows, rbe_error *error) {
    double *row = rows + type * RBE_MAX_BONDED_COEFFICIENTS;
    if (!style->convert)
        memcpy(row, values, value_count * sizeof *values);
    else if (!style->convert(values, row))
        return rbe_report_error(error, RBE_BAD_MODEL,
                                "type %zu has a multiplicity outside the range 0 to %d", type,
                                RBE_MAX_MULTIPLICITY);
    return RBE_OK;
}

static rbe_status report_size(const rbe_bonded_record *record, size_t expected_size,
                              rbe_error *error) {
    return rbe_report_error(error, RBE_BAD_MODEL, "its restart record has %zu bytes, expected %zu",
                            record->size, expected_size);
}

/* The harmonic counts of all types precede the arrays of each type. Recent LAMMPS versions write
 * the largest count first. */
static rbe_status convert_variable_record(const rbe_bonded_style *style,
                                          const rbe_bonded_record *record, double *rows,
                                          rbe_error *error) {
    const char columns[] = "did";
    const size_t type_count = (size_t)record->type_count, entry_size = get_entry_size(columns);
    size_t offset = type_count * sizeof(int);
    if (record->size < offset) return report_size(record, offset, error);
    const size_t header_size = (record->size - offset) % entry_size;
    offset += header_size;
    for (size_t type = 1; type <= type_count; type++) {
        unsigned count = 0;
        memcpy(&count, record->bytes + header_size + (type - 1) * sizeof count, sizeof count);
        const size_t end = offset + count * entry_size;
        if (end > record->size) return report_size(record, end, error);
        for (size_t i = 0; i < count && record->is_type_set[type]; i++) {
            double values[3];
            read_entry(record->bytes + offset, columns, count, i, values);
            const rbe_status status = add_entry(style, values, strlen(columns), type, rows, error);
            if (status != RBE_OK) return status;
        }
        offset = end;
    }
    return offset == record->size ? RBE_OK : report_size(record, offset, error);
}

rbe_status rbe_convert_bonded_record(const rbe_bonded_style *style, const rbe_bonded_record *record,
                                     double *rows, rbe_error *error) {
    if (!style->columns) return convert_variable_record(style, record, rows, error);
    const size_t type_count = (size_t)record->type_count;
    const size_t expected_size = type_count * get_entry_size(style->columns) +
                                 (style->pairs_14 == RBE_NO_PAIRS_14 ? 0 : sizeof(int));
    if (record->size != expected_size) return report_size(record, expected_size, error);
    for (size_t type = 1; type <= type_count; type++) {
        if (!record->is_type_set[type]) continue;
        double values[RBE_MAX_BONDED_COEFFICIENTS];
        read_entry(record->bytes, style->columns, type_count, type - 1, values);
        const rbe_status status =
            add_entry(style, values, strlen(style->columns), type, rows, error);
        if (status != RBE_OK) return status;
    }
    return RBE_OK;
}
