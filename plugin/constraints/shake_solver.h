// The internal fix that computes the forces of LAMMPS's fix shake with the SIMD solver.
#pragma once

#include "constraints/cluster_list.h"
#include "host/run_record.h"

#include "fix.h"

namespace rbe {

// It takes over the dynamics steps of the fix `base_id`, and must be next to it in the list of
// fixes. Setup, r-RESPA and minimization run that fix's code. Without that fix it does nothing.
class ShakeSolver : public LAMMPS_NS::Fix {
public:
    // Takes the arguments of fix shake.
    ShakeSolver(LAMMPS_NS::LAMMPS *lmp, int narg, char **arg);
    ~ShakeSolver() override;

    int setmask() override;
    void init() override;
    void setup(int vflag) override;
    void pre_neighbor() override;
    void post_force(int vflag) override;
    int pack_forward_comm(int count, int *list, double *buffer, int pbc_flag, int *pbc) override;
    void unpack_forward_comm(int count, int first, double *buffer) override;
    double memory_usage() override;

protected:
    void set_base(const LAMMPS_NS::Fix &shake);

    const std::string base_id;
    const bool is_on_device; // The base fix then does all the work.
    double tolerance = 0;
    int max_iterations = 0, statistics_interval = 0;

private:
    LAMMPS_NS::Fix *find_base() const;
    std::string find_fallback_reason() const;
    void predict_positions(rbe_shake_step &step);

    LAMMPS_NS::Fix *base = nullptr; // valid from init() to the end of the run
    int base_instance_index = -1;
    StyleStatus status{lmp, Section::fixes, "fix", "shake"};
    ClusterList clusters{lmp};
    std::vector<double> predicted;
    // For each message of a step, the indices in its send list of the atoms that it carries.
    std::vector<std::vector<int>> sent_indices;
    size_t message_index = 0;
    bool is_base_list_stale = false;
};

} // namespace rbe
