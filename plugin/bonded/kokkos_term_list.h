// The KOKKOS package's current list of one kind of term.
//
// The device compiler builds kokkos_term_list.cpp, so this header is C++20.
#pragma once

#include "bonded/terms.h"

#include "pointers.h"

#include <functional>
#include <vector>

namespace rbe {

// Rows on the host are contiguous, with the term's atoms and then its type.
class KokkosTermList : protected LAMMPS_NS::Pointers {
public:
    // Kokkos must be enabled.
    KokkosTermList(LAMMPS_NS::LAMMPS *lmp, rbe_term_kind kind, int row_size)
        : Pointers(lmp), kind(kind), row_size(row_size) {}

    // Sets the list and the atoms' arrays.
    void get_arrays(rbe_kokkos_term_job &job) const;

    std::vector<int> download_rows(int term_count) const;

    // Replaces the list while task() runs. The caller sets the count.
    void run_with_rows(const int *rows, int term_count, const std::function<void()> &task) const;

private:
    rbe_term_kind kind;
    int row_size;
};

} // namespace rbe
