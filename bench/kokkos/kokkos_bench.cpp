// Checks the Kokkos kernels against the SIMD ones, and times them, without LAMMPS.
// Usage: kokkos_bench [ATOMS ...]. The exit status is 1 if any check fails.
#include "kspace/mirror.h"
#include "synthetic.h"

extern "C" {
#include "model/accuracy.h"
}

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <random>

namespace {

using Solver = std::unique_ptr<rbe_solver, void (*)(rbe_solver *)>;

// A benchmark case. It is initialized to water with default options.
struct Case {
    explicit Case(const synthetic_water &base_water)
        : water(base_water),
          positions(base_water.atoms.positions,
                    base_water.atoms.positions + 3 * size_t(base_water.atoms.count)) {
        water.atoms.positions = positions.data();
    }

    synthetic_water water;
    std::vector<double> positions;
    std::vector<int> waters;
    rbe_options options = synthetic_make_options();
    rbe_purpose step_kind = RBE_DYNAMICS;
    bool needs_per_atom = false, needs_totals = false;
};

void shuffle_molecules(Case &test_case) {
    std::mt19937 random(1); // NOLINT(cert-msc51-cpp): the same order in every run
    double *const first = test_case.positions.data();
    for (size_t i = 1; i < test_case.positions.size() / 9; i++)
        std::swap_ranges(first + 9 * i, first + 9 * (i + 1), first + 9 * (random() % i));
}

void make_triclinic(Case &test_case) {
    test_case.water.cell.edge[1][0] = 0.3 * test_case.water.cell.edge[1][1];
    for (size_t i = 0; i < test_case.positions.size(); i += 3)
        test_case.positions[i] += 0.3 * test_case.positions[i + 1];
}

void add_m_sites(Case &test_case) {
    test_case.waters.resize(test_case.water.atoms.count);
    std::iota(test_case.waters.begin(), test_case.waters.end(), 0);
    test_case.water.atoms.waters = {test_case.water.atoms.count / 3, test_case.waters.data(), 0.26};
}

struct Variant {
    const char *name;
    void (*configure)(Case &);
    double max_atom_count = 2e6;
};

const Variant variants[] = {
    {"default", [](Case &) {}, INFINITY},
    {"batch 100", [](Case &test_case) { test_case.options.batch = 100; }, INFINITY},
    {"batch 100, grid",
     [](Case &test_case) {
         test_case.options.batch = 100, test_case.options.evaluator = RBE_GRID;
     }},
    {"batch all", [](Case &test_case) { test_case.options.batch = RBE_BATCH_ALL; }},
    {"energy and virial", [](Case &test_case) { test_case.needs_totals = true; }},
    {"per-atom terms",
     [](Case &test_case) { test_case.needs_per_atom = test_case.needs_totals = true; }},
    {"shuffled atoms", shuffle_molecules},
    {"triclinic box", make_triclinic},
    {"slab", [](Case &test_case) { test_case.options.boundary = RBE_SLAB; }},
    {"four-site water", add_m_sites},
    {"accuracy 1e-6", [](Case &test_case) { test_case.options.accuracy = 1e-6; }},
    {"minimization",
     [](Case &test_case) { test_case.step_kind = RBE_EXACT, test_case.needs_totals = true; }},
};

rbe_totals run_step(const Solver &solver, Case &test_case, const rbe_atoms &atoms,
                    int64_t step_index) {
    const bool is_setup = step_index == 0 && test_case.step_kind == RBE_DYNAMICS;
    const rbe_step step = synthetic_make_step(
        &test_case.water, is_setup ? RBE_SETUP : test_case.step_kind, step_index);
    rbe_totals totals{};
    synthetic_check_status(rbe_compute(solver.get(), &test_case.water.cell, &atoms, &step,
                                       test_case.needs_totals ? &totals : nullptr));
    return totals;
}

// A solver, with the summed results of its first two steps.
struct SolverRun {
    SolverRun(Case &test_case, const rbe_backend *backend) : forces(test_case.positions.size()) {
        rbe_options options = test_case.options;
        options.backend = backend;
        rbe_solver *new_solver = nullptr;
        synthetic_check_status(
            rbe_create(&options, &test_case.water.cell, &test_case.water.atoms, &new_solver));
        solver.reset(new_solver);
        atoms = test_case.water.atoms;
        atoms.forces = forces.data();
        if (test_case.needs_per_atom) {
            per_atom.resize(7 * size_t(atoms.count));
            atoms.energies = per_atom.data();
            atoms.virials = per_atom.data() + atoms.count;
        }
        if (backend->device)
            atoms = (mirror = std::make_unique<rbe::device::Mirror>(atoms))->get_atoms();
        for (int step_index = 0; step_index < 2; step_index++)
            energy += run_step(solver, test_case, atoms, step_index).energy;
        if (mirror) mirror->copy_outputs_to_host();
    }

    std::vector<double> forces, per_atom;
    double energy = 0;
    std::unique_ptr<rbe::device::Mirror> mirror;
    rbe_atoms atoms{};
    Solver solver{nullptr, rbe_destroy};
};

// RMS difference per atom, in units of the force tolerance. Energies are divided by one angstrom.
double compute_rms_difference(const Case &test_case, const SolverRun &a, const SolverRun &b) {
    const double atom_count = test_case.water.atoms.count;
    double squared_sum = std::pow(a.energy - b.energy, 2) / atom_count;
    for (size_t i = 0; i < a.forces.size(); i++)
        squared_sum += std::pow(a.forces[i] - b.forces[i], 2);
    for (size_t i = 0; i < a.per_atom.size(); i++)
        squared_sum += std::pow(a.per_atom[i] - b.per_atom[i], 2) / 7;
    return std::sqrt(squared_sum / atom_count) /
           (test_case.options.force_unit * test_case.options.accuracy);
}

// Returns seconds per step. On a GPU the timed steps span one full epoch, including its replanning.
double time_steps(Case &test_case, const SolverRun &solver_run) {
    const int first_step = rbe::device::is_host_space ? 2 : 150,
              step_count = rbe::device::is_host_space ? 4 : 512;
    double start_time = 0;
    for (int step_index = 2; step_index < first_step + step_count; step_index++) {
        if (step_index == first_step) Kokkos::fence(), start_time = synthetic_get_wall_time();
        run_step(solver_run.solver, test_case, solver_run.atoms, step_index);
    }
    Kokkos::fence();
    return (synthetic_get_wall_time() - start_time) / step_count;
}

bool check_and_time(const synthetic_water &water, const Variant &variant) {
    Case test_case(water);
    variant.configure(test_case);
    const SolverRun solver_run(test_case, rbe_kokkos_backend());
    const double difference = compute_rms_difference(
        test_case, solver_run,
        SolverRun(test_case, rbe::device::get_simd_backend_with_device_costs()));
    const bool is_within_tolerance = difference < RBE_ROUNDING_ERROR_FRACTION;
    const double seconds = time_steps(test_case, solver_run);
    const rbe_info info = rbe_describe(solver_run.solver.get());
    const std::string evaluator = info.window ? "grid " + std::to_string(info.grid[0]) +
                                                    ", window " + std::to_string(info.window)
                                              : "direct";
    std::printf("| %d | %s | %.0f of %.0f | %s | %.3f | %.0f | %.0e %s |\n", water.atoms.count,
                variant.name, info.batch, static_cast<double>(info.modes), evaluator.c_str(),
                1e3 * seconds, static_cast<double>(info.bytes) / water.atoms.count, difference,
                is_within_tolerance ? "ok" : "FAILED");
    (void)std::fflush(stdout);
    return is_within_tolerance;
}

std::string get_device_name() {
#ifdef KOKKOS_ENABLE_CUDA
    return Kokkos::Cuda().cuda_device_prop().name;
#else
    return rbe::device::Space::name();
#endif
}

} // namespace

int main(int argc, char **argv) try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    std::vector<double> atom_counts = {36000, 1e6, 1e7};
    if (argc > 1) atom_counts.clear();
    for (int i = 1; i < argc; i++) {
        char *end = nullptr;
        atom_counts.push_back(std::strtod(argv[i], &end));
        if (*end || !(atom_counts.back() >= 24 && atom_counts.back() <= 5e8))
            return std::fprintf(stderr, "error: '%s' is not an atom count between 24 and 5e8\n",
                                argv[i]),
                   2;
    }
    std::printf(
        "%s, Kokkos %d.%d\n\n| Atoms | Case | Batch | Evaluator | ms per step | Bytes per atom | "
        "Difference from SIMD / accuracy |\n|---|---|---|---|---|---|---|\n",
        get_device_name().c_str(), KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100);
    bool passed = true;
    for (const double atom_count : atom_counts) {
        synthetic_water water = synthetic_water_make(atom_count);
        for (const Variant &variant : variants)
            if (atom_count <= variant.max_atom_count) passed &= check_and_time(water, variant);
        synthetic_water_free(&water);
    }
    return passed ? 0 : 1;
} catch (const std::exception &error) {
    (void)std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
}
