// What the kernels' driver needs of a bond, angle, dihedral or improper style, which share no base
// class in LAMMPS.
#pragma once

#include "host/scoped_value.h"

#include <cstdio>
#include <memory>
#include <span>
#include <vector>

namespace rbe {

// References to LAMMPS's current list. A hybrid style substitutes that of each sub-style.
struct TermList {
    int **&rows; // contiguous; each has the term's atoms and then its type
    int &count;
    int row_size;
};

class BaseTerms {
public:
    BaseTerms() = default;
    BaseTerms(const BaseTerms &) = delete;
    BaseTerms &operator=(const BaseTerms &) = delete;
    virtual ~BaseTerms() noexcept(false) = default; // as in the LAMMPS classes

    virtual const char *get_category() const = 0;
    virtual TermList get_list() const = 0;
    // By type, from 1. It is empty if no coefficients have been set.
    virtual std::span<int> get_set_flags() const = 0;

    virtual void set_base_coefficients(int narg, char **arg) = 0;
    virtual void write_base_record(FILE *file) = 0;
    // Computes the current list. The results are then in the two arrays below.
    virtual void compute_base(int eflag, int vflag) = 0;
    virtual double &get_energy() = 0;
    virtual double *get_virial() = 0;

    // A host style of the same kind, with the coefficients of a restart record. Collective.
    virtual std::unique_ptr<BaseTerms> make_host_copy(const char *name, FILE *record,
                                                      bool needs_init) const = 0;

    // Calls compute_base() for `rows` instead of the current list.
    void compute_base_rows(std::vector<int *> &rows, int eflag, int vflag);
};

inline void BaseTerms::compute_base_rows(std::vector<int *> &rows, int eflag, int vflag) {
    const TermList list = get_list();
    const ScopedValue scoped_rows(list.rows, rows.data());
    const ScopedValue scoped_count(list.count, static_cast<int>(rows.size()));
    compute_base(eflag, vflag);
}

} // namespace rbe
