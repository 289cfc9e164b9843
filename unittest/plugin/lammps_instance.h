// A LAMMPS instance with the plugin loaded, driven through its C interface.
//
// RBE_TEST_ARGUMENTS is added to the command line and RBE_TEST_KEYWORDS to each rbe style, so that
// the same tests cover rbe, rbe/omp and rbe/kk.
#pragma once

#include <gmock/gmock.h>
#include <mpi.h>

#include <string>
#include <vector>

using Values = std::vector<double>;

constexpr double two_charge_force = 332.06371; // in real units

std::string get_environment_variable(const char *name);

// Whether RBE_KERNELS selects the device kernels on a host back end of Kokkos.
inline bool uses_device_kernels() { return get_environment_variable("RBE_KERNELS") == "kokkos"; }

// Returns "kspace_style <style> <arguments>" with a line break.
std::string make_rbe_command(const std::string &arguments, const std::string &style = "rbe");

std::string make_plugin_load_command();

double compute_rms_difference(const Values &a, const Values &b, int values_per_atom = 3);

// Returns a path that is the same on all ranks and unique to this test run.
std::string get_scratch_path(const std::string &name);

class Lammps {
public:
    explicit Lammps(const std::string &script = "", MPI_Comm communicator = MPI_COMM_WORLD,
                    const std::string &arguments = get_environment_variable("RBE_TEST_ARGUMENTS"));
    Lammps(const Lammps &) = delete;
    Lammps &operator=(const Lammps &) = delete;
    ~Lammps();

    // Throws on a LAMMPS error.
    void run(const std::string &script) const;
    // Returns the error message that `script` raises on this rank, or an empty string.
    std::string run_and_get_error(const std::string &script) const;

    double evaluate_formula(const std::string &formula) const;
    // Returns a per-atom quantity such as "f" or "c_ID", sorted by atom ID.
    Values get_per_atom(const std::string &name, int column_count) const;
    // These use the library interface, which is faster but requires consecutive atom IDs.
    Values gather_atoms(const char *name, int column_count) const;
    void scatter_atoms(const char *name, int column_count, Values &values) const;
    // Counts the entries of the pair style's neighbor list, summed over all ranks.
    int count_neighbors(const char *pair_style) const;
    std::string get_kspace_style() const;
    // Returns the log output since the previous call, on every rank.
    std::string read_log();
    // Returns the number after the last "<name> = " in `text`.
    static double parse_logged_value(const std::string &text, const std::string &name);

    int get_version() const;
    bool has_style(const char *category, const char *name) const;

private:
    void *handle;
    MPI_Comm communicator;
    std::string log_file;
    size_t log_offset = 0;
};
