// The parameters that the solver reads from the pair style: cutoff, g_ewald and real-space error.
#include "lammps_instance.h"
#include "systems.h"

#include <cmath>

using testing::HasSubstr;
using testing::Not;

namespace {

// The extract() of these styles sets dim = 2 even when it returns null.
TEST(RealSpace, AnyStyleMayFollowTheCoulombStyleInAHybrid) {
    for (const std::string other_style : {"buck 0 0.3 0", "lj/cut 0 1", "morse 0 1 1"}) {
        const Lammps lammps(make_rock_salt(5.64, 1, 2) + "pair_style hybrid/overlay coul/long 8 " +
                            other_style.substr(0, other_style.find(' ')) +
                            " 8\npair_coeff * * coul/long\n" + "pair_coeff * * " + other_style +
                            "\n" + make_rbe_command("1e-6") + "run 0 post no");
        EXPECT_NEAR(lammps.evaluate_formula("-pe/32*2.82") / two_charge_force, 1.747565, 1e-5)
            << other_style;
    }
}

TEST(RealSpace, RejectsTwoCoulombCutoffs) {
    EXPECT_THAT(Lammps(make_ions() +
                       "pair_style hybrid coul/long 7 lj/cut/coul/long 6\npair_coeff * * "
                       "coul/long\npair_coeff 1 1 lj/cut/coul/long 0.2 2\n" +
                       make_rbe_command("1e-4"))
                    .run_and_get_error("run 0"),
                HasSubstr("one Coulomb cutoff"));
}

// Compares at equal g_ewald, since the pair style's erfc polynomial is inaccurate at the length of
// a Drude bond.
TEST(OtherPackages, DrudeScriptMatchesEwald) {
    const auto make_script = [](const std::string &style) {
        return R"(
            units real
            atom_style full
            lattice sc 4 origin 0.5 0.5 0.5
            region box block 0 4 0 4 0 4
            create_box 2 box bond/types 1 extra/bond/per/atom 1 extra/special/per/atom 4
            create_atoms 1 box
            lattice sc 4 origin 0.52 0.5 0.5
            create_atoms 2 box
            displace_atoms all random 0.05 0.05 0.05 7 units box
            mass 1 15.6
            mass 2 0.4
            set type 1 charge 1.2
            set type 2 charge -1.2
            group cores type 1
            group shells type 2
            bond_style harmonic
            bond_coeff 1 500 0
            pair_style zero 3
            pair_coeff * *
            create_bonds many cores shells 1 0 1
            pair_style hybrid/overlay lj/cut/coul/long 7 thole 2.6 7
            pair_coeff * * lj/cut/coul/long 0 1
            pair_coeff 1 1 lj/cut/coul/long 0.2 3.2
            pair_coeff * * thole 1.0
            velocity all create 300 5 loop geom
            fix pairs all drude C D
            comm_modify vel yes
            fix dynamics all nve
            fix bath all langevin/drude 300 100 11 1 20 12
        )" + style +
               "kspace_modify gewald 0.5\nrun 0 post no";
    };
    Lammps tested(make_script(make_rbe_command("1e-6")));
    const Lammps exact(make_script("kspace_style ewald 1e-9\n"));
    EXPECT_LT(compute_rms_difference(tested.get_per_atom("f", 3), exact.get_per_atom("f", 3)),
              1e-6 * two_charge_force);
    EXPECT_THAT(tested.read_log(), Not(HasSubstr("no thermostat")));
}

TEST(RealSpace, PairTableRequiresExplicitGEwald) {
    Lammps lammps(make_ions() + "kspace_style pppm 1e-4\nrun 0 post no\n", MPI_COMM_WORLD, "");
    const double g_ewald = Lammps::parse_logged_value(lammps.read_log(), "G vector (1/distance)");
    lammps.run(make_table_commands(get_scratch_path("needs_g")) + "run 0 post no");
    const double pppm_energy = lammps.evaluate_formula("pe");
    EXPECT_THAT(lammps.run_and_get_error("kspace_style rbe 1e-4\nrun 0"),
                HasSubstr("kspace_modify gewald"));
    lammps.run("kspace_modify gewald " + std::to_string(g_ewald) + "\nrun 0 post no");
    EXPECT_NEAR(lammps.evaluate_formula("pe"), pppm_energy, 1e-3 * std::fabs(pppm_energy));
}

TEST(OtherPackages, RejectsDielectricStyles) {
    EXPECT_THAT(
        Lammps(make_dielectric_ions() + make_rbe_command("1e-4")).run_and_get_error("run 0"),
        HasSubstr("scaled charges"));
}

// A coarse Coulomb table has a larger error than the solver. The reference uses no table.
TEST(RealSpace, LoggedAccuracyIncludesTheCoulombTableError) {
    for (const std::string &system : {make_ions(), make_water() + "unfix constraints\n"}) {
        const Values exact =
            Lammps(system + "pair_style coul/long 12\npair_coeff * *\npair_modify table 0\n"
                            "kspace_style ewald 1e-10\nrun 0 post no")
                .get_per_atom("f", 3);
        for (const std::string bits : {"8", "9", "12"}) {
            Lammps lammps(system + "pair_style coul/long 8\npair_coeff * *\npair_modify table " +
                          bits + "\n" + make_rbe_command("1e-6") + "run 0 post no");
            const std::string log = lammps.read_log();
            const double error = compute_rms_difference(lammps.get_per_atom("f", 3), exact) /
                                 two_charge_force,
                         logged_accuracy =
                             Lammps::parse_logged_value(log, "estimated relative force accuracy");
            EXPECT_THAT(logged_accuracy / error, testing::AllOf(testing::Ge(1), testing::Le(8)))
                << bits;
            EXPECT_EQ(log.find("pair_modify table") != std::string::npos, bits != "12") << bits;
            EXPECT_EQ(logged_accuracy <= 1e-6, bits == "12") << bits;
        }
    }
}

} // namespace
