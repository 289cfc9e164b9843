// With distributed k-vectors, every feature gives the same results as on one rank.
#include "lammps_instance.h"
#include "systems.h"

#include <optional>

namespace {

struct Feature {
    std::string name, system, style, commands;
    std::string boundary = "p p p", keywords = "batch auto";
};

// The atoms are read from `file`, since the IDs of created atoms depend on the rank count. The pair
// style only sets the cutoff.
std::string make_script(const Feature &feature, const std::string &file) {
    const bool is_water = feature.style == "rbe/tip4p";
    return "units real\natom_style " + std::string(is_water ? "full" : "charge") + "\nboundary " +
           feature.boundary + "\nread_data " + file + "\n" +
           (is_water ? "variable coulomb_cutoff index 6\ninclude " RBE_POTENTIALS
                       "/tip4p2005.inc\nunfix constraints\n"
                     : "pair_style lj/cut/coul/long 5\npair_coeff * * 0 1\n") +
           make_rbe_command("1e-8 evaluator grid share yes " + feature.keywords, feature.style) +
           nvt + R"(
        pair_modify compute no
        group first type 1
        compute energy all pe/atom kspace
        compute stress all stress/atom NULL kspace
        compute sums all reduce sum c_energy c_stress[1]
        compute pressure all pressure NULL kspace
        variable extra equal 0
    )" + feature.commands +
           "\nthermo_style custom elong c_pressure[*] c_sums[*] v_extra\nrun 4 post no";
}

struct Outputs {
    Values forces, energies, stresses, totals;
    std::string log;
};

Outputs measure_outputs(const std::string &script, MPI_Comm communicator) {
    Lammps lammps(script, communicator);
    Values totals;
    for (const char *name : {"elong", "v_extra", "c_pressure[1]/1e3", "c_pressure[3]/1e3",
                             "c_pressure[4]/1e3", "c_pressure[6]/1e3"})
        totals.push_back(lammps.evaluate_formula(name));
    return {lammps.get_per_atom("f", 3), lammps.get_per_atom("c_energy", 1),
            lammps.get_per_atom("c_stress", 6), totals, lammps.read_log()};
}

std::vector<Feature> make_features() {
    const std::string droplet =
        make_ions() + "change_box all x final 0 40 y final -3 35 units box\n";
    return {
        {"sampled", make_ions(), "rbe", "", "p p p", "heating 0.001"},
        {"all k-vectors, tilted, NPT", make_ions(tilted_box), "rbe",
         "unfix dynamics\nfix dynamics all npt temp 300 300 100 tri 1 1 1000", "p p p",
         "batch all"},
        {"slab", make_ions(slab_box), "rbe", "kspace_modify slab 3", "p p f"},
        {"four-site water", make_water("tip4p2005"), "rbe/tip4p", ""},
        {"groups", make_ions(), "rbe",
         "compute pairs first group/group all pair no kspace yes\nvariable extra equal "
         "c_pairs+c_pairs[2]"},
        {"empty ranks", droplet, "rbe", ""},
        {"fix balance", droplet, "rbe", "fix balance all balance 2 1.0 shift xyz 5 1.0"},
        {"tiled", droplet, "rbe", "comm_style tiled\nfix balance all balance 2 1.0 rcb"},
        {"atoms that leave their subdomains", make_ions(), "rbe",
         "neigh_modify once yes\nunfix dynamics\nfix dynamics all move linear 1.5 -1 2 units box"},
    };
}

TEST(DistributedKvectors, EveryFeatureMatchesOneRank) {
    int rank = 0, rank_count = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    for (const Feature &feature : make_features()) {
        SCOPED_TRACE(feature.name);
        const std::string file = get_scratch_path("distributed.data"),
                          script = make_script(feature, file);
        std::optional<Outputs> expected;
        if (rank == 0) {
            Lammps(feature.system + "pair_style zero 3\npair_coeff * *", MPI_COMM_SELF)
                .run("write_data " + file + " nocoeff");
            expected = measure_outputs(script, MPI_COMM_SELF);
        }
        MPI_Barrier(MPI_COMM_WORLD);
        // A prime number of ranks would be arranged along z, with one rank per process plane.
        const Outputs actual =
            measure_outputs((rank_count < 8 ? "processors * 1 1\n" : "") + script, MPI_COMM_WORLD);
        if (!expected) continue;
        const double tolerance = 1e-10; // rounding error of forces of about 10
        EXPECT_LT(compute_rms_difference(actual.forces, expected->forces), tolerance);
        EXPECT_LT(compute_rms_difference(actual.energies, expected->energies, 1), tolerance);
        EXPECT_LT(compute_rms_difference(actual.stresses, expected->stresses, 1),
                  tolerance * 68568);
        EXPECT_LT(compute_rms_difference(actual.totals, expected->totals, 1), 100 * tolerance);
        if (rank_count == 1) continue;
        EXPECT_THAT(actual.log,
                    testing::HasSubstr(feature.name == "tiled" ? "distributed k-vectors = no"
                                                               : "distributed k-vectors = among"));
    }
}

} // namespace
