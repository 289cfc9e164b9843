// Crystals and inhomogeneous systems, for which an error model is most likely to fail.
#include "lammps_instance.h"
#include "systems.h"

#include <cmath>

namespace {

struct Errors {
    double force;    // RMS, divided by the accuracy
    double pressure; // atm
};

std::string make_coulomb_commands(double cutoff) {
    return "pair_style coul/long " + std::to_string(cutoff) + "\npair_coeff * *\n";
}

// Returns the errors of an MD step at accuracy 1e-4, against a converged ewald with the Coulomb
// cutoff reference_cutoff.
Errors measure_errors(const std::string &style, const std::string &system, double cutoff,
                      double reference_cutoff) {
    const Lammps lammps(system + "neigh_modify one 10000 page 200000\n" +
                        make_coulomb_commands(reference_cutoff) +
                        "pair_modify table 0\nkspace_style ewald 1e-9\nrun 0 post no");
    const double pressure = lammps.evaluate_formula("press");
    const Values forces = lammps.get_per_atom("f", 3);
    lammps.run("pair_style none\n" + make_coulomb_commands(cutoff) + "kspace_style " + style +
               " 1e-4\nrun 1 post no");
    const double pressure_error = lammps.evaluate_formula("press") - pressure;
    return {compute_rms_difference(lammps.get_per_atom("f", 3), forces) / (1e-4 * two_charge_force),
            std::fabs(pressure_error)};
}

std::string make_displace_command(const std::string &amplitude) {
    return "displace_atoms all random " + amplitude + " " + amplitude + " " + amplitude +
           " 5 units box\n";
}

TEST(HardSystems, LongTriclinicBoxMeetsTheAccuracyInDynamics) {
    const Lammps lammps(R"(
        units real
        atom_style charge
        region box prism 0 800 0 15 0 15 400 400 0
        create_box 2 box
        create_atoms 1 random 5000 1 NULL
        create_atoms 2 random 5000 2 NULL
        mass * 30
        set type 1 charge 0.6
        set type 2 charge -0.6
        thermo_style custom elong
    )" + make_coulomb_commands(10) +
                        "pair_modify compute no\n" + make_rbe_command("1e-4") + "run 0 post no");
    const double energy = lammps.evaluate_formula("elong");
    const Values forces = lammps.get_per_atom("f", 3);
    lammps.run("run 1 post no");
    EXPECT_NEAR(lammps.evaluate_formula("elong"), energy, 1e-4 * std::fabs(energy));
    EXPECT_LT(compute_rms_difference(lammps.get_per_atom("f", 3), forces), 1e-4 * two_charge_force);
}

TEST(HardSystems, FluoriteMeetsTheAccuracy) {
    const std::string fluorite = R"(
        units real
        atom_style charge
        lattice fcc 5.47
        region box block 0 4 0 4 0 4
        create_box 2 box
        create_atoms 1 box
        lattice sc 2.735 origin 0.5 0.5 0.5
        create_atoms 2 box
        set type 1 charge 2.22
        set type 2 charge -1.11
        mass * 30
    )";
    EXPECT_LE(measure_errors("rbe", fluorite + make_displace_command("0.1"), 12, 14).force, 1);
}

TEST(HardSystems, RockSaltPressureErrorIsAtMostThatOfPppm) {
    const std::string oxide = make_rock_salt(4.21, 2, 4) + make_displace_command("0.2");
    const Errors tested = measure_errors("rbe", oxide, 8.25, 14);
    EXPECT_LE(tested.force, 1);
    EXPECT_LE(tested.pressure, measure_errors("pppm", oxide, 8.25, 14).pressure);
}

TEST(HardSystems, ClusterInVacuumMeetsTheAccuracy) {
    const std::string cluster = R"(
        units real
        atom_style charge
        region box block -500 500 -500 500 -500 500
        region ball sphere 0 0 0 15
        create_box 2 box
        create_atoms 1 random 150 8812 ball overlap 2.6 maxtry 500
        create_atoms 2 random 150 517 ball overlap 2.6 maxtry 500
        mass * 30
        set type 1 charge 1
        set type 2 charge -1
        neighbor 2 nsq
    )";
    EXPECT_LE(measure_errors("rbe", cluster, 10, 400).force, 1);
}

// LAMMPS's solvers fail this test, since they omit the slab and net-charge terms from the virial.
TEST(HardSystems, PressureMatchesTheEnergyDerivative) {
    for (const std::string second_charge : {"-1", "1"})
        for (const bool slab : {true, false})
            for (const std::string axis : {"x", "z"}) {
                SCOPED_TRACE(second_charge + (slab ? " slab " : " periodic ") + axis);
                Lammps lammps("units real\natom_style charge\nboundary p p " +
                              std::string(slab ? "f" : "p") + R"(
                    region box block 0 20 0 20 0 20
                    create_box 1 box
                    create_atoms 1 single 3 4 2
                    create_atoms 1 single 12 15 18
                    mass 1 1
                    set atom 1 charge 1
                    set atom 2 charge )" +
                              second_charge + "\n" + make_coulomb_commands(9) +
                              make_rbe_command("1e-7") +
                              "pair_modify table 0\nkspace_modify gewald 0.42" +
                              (slab ? " slab 3\n" : "\n") + R"(
                    compute stress all stress/atom NULL virial
                    compute sums all reduce sum c_stress[1] c_stress[3]
                    thermo_style custom pe pxx pzz c_sums[*]
                )");
                const auto compute_energy = [&](const std::string &length) {
                    lammps.run("change_box all " + axis + " final 0 " + length +
                               " remap\nrun 0 post no");
                    return lammps.evaluate_formula("pe");
                };
                const double expanded_energy = compute_energy("20.01"),
                             compressed_energy = compute_energy("19.99");
                const double expected =
                    (compressed_energy - expanded_energy) / (0.02 * 400) * 68568.415;
                compute_energy("20");
                EXPECT_NEAR(lammps.evaluate_formula("p" + axis + axis), expected, 0.2);
                EXPECT_NEAR(
                    lammps.evaluate_formula(axis == "x" ? "-c_sums[1]/vol" : "-c_sums[2]/vol"),
                    expected, 0.2);
                EXPECT_EQ(lammps.read_log().find("The pressure differs from pppm's") !=
                              std::string::npos,
                          slab || second_charge == "1");
            }
}

// A negligible mass marks a massless site of a rigid body, such as an explicit TIP4P site.
TEST(HardSystems, MasslessSiteDoesNotSuppressTheHeatingWarning) {
    Lammps lammps(make_ions() + "mass 2 1e-100\nvelocity all create 300 1\n" +
                  make_rbe_command("1e-4 10") + nvt + "run 0 post no");
    EXPECT_THAT(lammps.read_log(), testing::HasSubstr("exceeds its heating budget"));
}

} // namespace
