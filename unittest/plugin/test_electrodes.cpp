// The electrode fixes under `-sf rbe`, against ewald/electrode and an analytic capacitor.
#include "lammps_instance.h"

#include <cmath>
#include <regex>

using testing::HasSubstr;

namespace {

constexpr double volt = 1 / 14.399645; // in e per angstrom
constexpr double spacing = 2, gap = 16, eta = 1.8;

// Two uncharged square lattices of 6 x 6 atoms, 16 angstroms apart, offset from the origin.
std::string make_plates(const std::string &boundary) {
    return "units real\natom_style charge\natom_modify map array\nboundary " + boundary + R"(
        region box block 0 12 0 12 3 29
        create_box 4 box
        lattice sc 2
        region lower block INF INF INF INF 7.9 8.1 units box
        region upper block INF INF INF INF 23.9 24.1 units box
        create_atoms 3 region lower
        create_atoms 4 region upper
        lattice none 1
        group lower type 3
        group upper type 4
        mass * 20
        pair_style lj/cut/coul/long 9
        pair_modify table 0
        pair_coeff * * 0.1 2.0
        variable q atom q
        compute charge upper reduce sum v_q
        thermo_style custom step pe pzz c_charge
    )";
}

// The plates with 60 ions at 1500 K between them. The thin skin forces early neighbor list
// rebuilds.
std::string make_cell(const std::string &boundary = "p p f") {
    return make_plates(boundary) + R"(
        region between block INF INF INF INF 10 22 units box
        create_atoms 1 random 40 311 between overlap 2.0 maxtry 200
        create_atoms 2 random 20 877 between overlap 2.0 maxtry 200
        set type 1 charge 0.4
        set type 2 charge -0.8
        group ions type 1 2
        velocity ions create 1500 99 loop geom
        neighbor 0.2 bin
        timestep 2
        fix dynamics ions nvt temp 1500 1500 100
    )";
}

struct Configuration {
    std::string system, modify_commands, fix_arguments;
};

const std::string slab = "kspace_modify slab 3\n";
const std::string conp = "conp -1 1.8 couple upper 1 symm on ";

// The first plate_atom_count atom IDs belong to the plates.
void expect_close(const Lammps &tested, const Lammps &expected, double accuracy,
                  int plate_atom_count = 72) {
    const Values all_charges = expected.get_per_atom("q", 1), actual = tested.get_per_atom("q", 1);
    const Values charges(all_charges.begin(), all_charges.begin() + plate_atom_count);
    EXPECT_GT(compute_rms_difference(charges, Values(plate_atom_count), 1), 100 * accuracy);
    EXPECT_LE(compute_rms_difference(charges, actual, 1), accuracy);
    EXPECT_LE(compute_rms_difference(tested.get_per_atom("f", 3), expected.get_per_atom("f", 3)),
              accuracy * two_charge_force);
    for (const char *potential : {"f_plates[1]", "f_plates[2]"})
        EXPECT_NEAR(volt * tested.evaluate_formula(potential),
                    volt * expected.evaluate_formula(potential), accuracy);
    EXPECT_NEAR(tested.evaluate_formula("pe"), expected.evaluate_formula("pe"),
                132 * accuracy * two_charge_force);
}

std::string make_input_script(const Configuration &configuration, const std::string &style,
                              int step_count = 8) {
    return configuration.system + "kspace_style " + style + "\n" + configuration.modify_commands +
           "fix plates lower electrode/" + configuration.fix_arguments + "\nrun " +
           std::to_string(step_count) + "\n";
}

// Returns the log of the instance under test.
std::string expect_same_as_ewald(const Configuration &configuration,
                                 const std::string &style = "pppm/electrode",
                                 const std::string &arguments = "-sf rbe") {
    SCOPED_TRACE(configuration.modify_commands + configuration.fix_arguments);
    Lammps tested(make_input_script(configuration, style + " 1e-6"), MPI_COMM_WORLD, arguments);
    expect_close(tested, Lammps(make_input_script(configuration, "ewald/electrode 1e-9")), 1e-6);
    std::string log = tested.read_log();
    EXPECT_THAT(log, HasSubstr("needs exact potentials"));
    EXPECT_THAT(log, testing::ContainsRegex("Neighbor list builds = [1-9]"));
    return log;
}

TEST(Electrodes, EachFixAndAlgorithm) {
    for (const std::string &fix_arguments :
         {conp, conp + "etypes on", conp + "algo mat_cg 1e-14", conp + "algo cg 1e-14",
          conp + "algo cg 1e-14 etypes on", std::string("conp -1 1.8 couple upper 1 qtotal 0.3"),
          std::string("conq -0.3 1.8 couple upper 0.3"),
          std::string("conq -0.3 1.8 couple upper 0.3 algo cg 1e-14"),
          std::string("thermo -1 1.8 couple upper 1 temp 300 20 7 symm on")}) {
        // In LAMMPS, the potential of a system with a net charge depends on g_ewald.
        const bool has_net_charge = fix_arguments.find("qtotal") != std::string::npos;
        const std::string log = expect_same_as_ewald(
            {make_cell(), slab + (has_net_charge ? "kspace_modify gewald 0.42\n" : ""),
             fix_arguments});
        EXPECT_EQ(log.find("computes the far pairs") != std::string::npos,
                  Lammps().has_style("fix", "electrode/conp/rbe"));
    }
}

// Unmodified LAMMPS gives wrong results with these keywords, so the reference omits them.
TEST(Electrodes, EtypesKeepsThePairsBetweenTwoTypes) {
    const std::string mixed_plates = make_cell() + "set atom 1*18 type 4\n";
    Values expected = Lammps(make_input_script({mixed_plates, slab, conp}, "ewald/electrode 1e-9"))
                          .get_per_atom("q", 1);
    expected.resize(72);
    for (const std::string algorithm : {"mat_inv", "cg 1e-14"}) {
        const Configuration configuration = {mixed_plates, slab,
                                             conp + "etypes on algo " + algorithm};
        const Lammps tested(make_input_script(configuration, "pppm/electrode 1e-6"), MPI_COMM_WORLD,
                            "-sf rbe");
        EXPECT_LE(compute_rms_difference(expected, tested.get_per_atom("q", 1), 1), 1e-6)
            << algorithm;
    }
}

TEST(Electrodes, FiniteFieldIsCorrectOrRejectedWithEachAlgorithm) {
    const std::string field = "ffield yes algo ";
    const Lammps expected(make_input_script({make_cell("p p p"), "", conp + field + "mat_inv"},
                                            "ewald/electrode 1e-9"));
    for (const std::string algorithm : {"cg 1e-14", "mat_cg 1e-14"}) {
        const auto make_script = [&](const std::string &fix_arguments) {
            return make_input_script({make_cell("p p p"), "", fix_arguments + field + algorithm},
                                     "pppm/electrode 1e-6");
        };
        const Lammps tested("", MPI_COMM_WORLD, "-sf rbe");
        if (tested.has_style("fix", "electrode/conp/rbe")) {
            tested.run(make_script(conp));
            expect_close(tested, expected, 1e-6);
        } else {
            EXPECT_THAT(tested.run_and_get_error(make_script(conp)), HasSubstr("'ffield yes'"));
        }
        EXPECT_THAT(Lammps("", MPI_COMM_WORLD, "-sf rbe")
                        .run_and_get_error(make_script("conq -0.3 1.8 couple upper 0.3 symm on ")),
                    HasSubstr("'ffield yes'"));
    }
}

// The reference uses the g_ewald that unmodified LAMMPS chooses, and a cutoff at which the
// real-space sum converges.
TEST(Electrodes, NetChargePotentialUsesTheBaseGEwald) {
    for (const std::string algorithm : {"mat_inv", "cg 1e-14"}) {
        Configuration configuration = {make_cell(), slab,
                                       "conp -1 1.8 couple upper 3 algo " + algorithm};
        const std::string script = make_input_script(configuration, "ewald/electrode 1e-6", 0);
        const Lammps tested(script, MPI_COMM_WORLD, "-sf rbe");
        const double g_ewald =
            Lammps::parse_logged_value(Lammps(script).read_log(), "G vector (1/distance)");
        configuration.modify_commands += "pair_style lj/cut/coul/long 9 13\nkspace_modify gewald " +
                                         std::to_string(g_ewald) + "\n";
        expect_close(tested, Lammps(make_input_script(configuration, "ewald/electrode 1e-10", 0)),
                     1e-6);
    }
}

TEST(Electrodes, EachBoundary) {
    expect_same_as_ewald({make_cell("p p p"), "", conp + "ffield yes"});
    expect_same_as_ewald({make_cell("p p p"), "", conp}, "ewald/electrode");
    // LAMMPS's ew2d needs the vacuum that a preceding slab factor sets.
    expect_same_as_ewald({make_cell(), slab + "kspace_modify slab ew2d\n", conp},
                         "ewald/electrode");
    expect_same_as_ewald(
        {make_cell(), slab + "kspace_modify gewald 0.42\n", "conp -1 1.8 couple upper 2"});
}

TEST(Electrodes, NewtonOffMovingPlatesAndHybridStyles) {
    expect_same_as_ewald({"newton off\n" + make_cell(), slab, conp});
    expect_same_as_ewald(
        {"newton off\n" + make_cell() + "fix lift upper move linear 0.01 0 0.02 units box\n", slab,
         conp + "algo cg 1e-14"});
    expect_same_as_ewald({make_cell() +
                              "pair_style hybrid/overlay coul/long 9 lj/cut 5\npair_modify table "
                              "0\npair_coeff * * coul/long\npair_coeff * * lj/cut 0.1 2\n",
                          slab, conp});
}

TEST(Electrodes, ExplicitKspaceStyleWorksWithTheBaseFix) {
    expect_same_as_ewald({make_cell(), slab, conp}, "rbe/electrode", "");
    if (Lammps().has_style("kspace", "pppm/omp")) {
        EXPECT_THAT(
            expect_same_as_ewald({make_cell(), slab, conp}, "rbe/electrode", "-sf omp -pk omp 2"),
            HasSubstr("2 threads"));
    }
}

TEST(Electrodes, SupportsPerAtomGaussianWidths) {
    const std::string widths =
        "fix widths all property/atom d_eta ghost yes\nset type 3 d_eta 0.9\nset type 4 d_eta 2\n";
    expect_same_as_ewald(
        {make_cell() + widths, slab, "conp -1 NULL couple upper 1 symm on eta d_eta"});
}

// The reference uses a single run, since ewald/electrode starts a second run with stale phase
// factors.
TEST(Electrodes, SubsequentRunsAndTuningPreserveTheCharges) {
    const Configuration configuration = {make_cell(), slab, conp};
    Lammps tested(make_input_script(configuration, "pppm/electrode 1e-6", 3) +
                      "run 3 pre no\nrbe/tune 6\n",
                  MPI_COMM_WORLD, "-sf rbe");
    expect_close(tested, Lammps(make_input_script(configuration, "ewald/electrode 1e-9", 12)),
                 1e-6);
    EXPECT_THAT(tested.read_log(), HasSubstr("may depend on the Coulomb cutoff"));
}

// The self-potential of a plate is that of a square lattice in a uniform sheet, whose Madelung
// constant is -3.90026492, plus the self term and the overlap of the Gaussians.
TEST(Electrodes, PlatesMatchTheAnalyticCapacitance) {
    double self_potential = -3.900264920 / spacing + std::sqrt(2 / M_PI) * eta;
    for (int i = -3; i <= 3; i++)
        for (int j = -3; j <= 3; j++) {
            const double r = spacing * std::hypot(i, j);
            if (r > 0) self_potential -= std::erfc(eta * r / M_SQRT2) / r;
        }
    for (const Configuration &configuration :
         {Configuration{make_plates("p p f"), slab, conp},
          Configuration{make_plates("p p f"), "kspace_modify slab ew2d\n", conp + "algo cg 1e-15"},
          Configuration{make_plates("p p p"), "", conp + "ffield yes"}}) {
        // With ffield, the plates also interact across the periodic boundary, at zero voltage.
        const double area = spacing * spacing / (4 * M_PI),
                     inverse_outer_gap = configuration.modify_commands.empty() ? 1 / (26 - gap) : 0;
        const double charge = 36 * 2 * volt * area / gap /
                              (1 + 2 * self_potential * area * (1 / gap + inverse_outer_gap));
        const Lammps tested(make_input_script(configuration, "ewald/electrode 1e-7", 1),
                            MPI_COMM_WORLD, "-sf rbe");
        EXPECT_NEAR(tested.evaluate_formula("c_charge") / charge, 1, 1e-6);
    }
}

void expect_fallback(const Configuration &configuration, const std::string &style) {
    Lammps tested(make_input_script(configuration, style), MPI_COMM_WORLD, "-sf rbe");
    expect_close(tested, Lammps(make_input_script(configuration, style)), 1e-5);
    EXPECT_THAT(tested.read_log(), HasSubstr("is not replaced: rbe"));
}

TEST(Electrodes, WireFallsBackOrIsRejected) {
    const Configuration wire = {make_cell("f f p") +
                                    "change_box all x final -6 18 y final -6 18 units box\n",
                                "kspace_modify wire 2\n", conp};
    expect_fallback(wire, "ewald/electrode 1e-4");
    EXPECT_THAT(Lammps().run_and_get_error(make_input_script(wire, "rbe/electrode 1e-4")),
                HasSubstr("does not support 'wire'"));
}

TEST(Electrodes, ExplicitMeshFallsBack) {
    expect_fallback({make_cell(), slab + "kspace_modify mesh 12 12 60 amat twostep\n", conp},
                    "pppm/electrode 1e-4");
}

// The box is small enough for the reference to use a g_ewald at which LAMMPS's erfc vanishes for
// every pair. The plates have the same type, since `etypes` drops the pairs between two electrode
// atom types.
TEST(ElectrodeFixes, TightAccuracyCorrectsTheErfcApproximation) {
    const std::string small_cell = R"(
        units real
        atom_style charge
        atom_modify map array
        region box block 0 2.4 0 2.2 0 9
        create_box 2 box
        create_atoms 1 single 0.1 0.2 1.0
        create_atoms 1 single 1.4 1.2 1.2
        create_atoms 1 single 0.3 0.1 7.1
        create_atoms 1 single 1.5 1.3 7.0
        create_atoms 2 single 0.9 0.3 2.9
        create_atoms 2 single 2.0 1.7 5.2
        set atom 5 charge 0.5
        set atom 6 charge -0.5
        group lower id 1 2
        group upper id 3 4
        group ions type 2
        mass * 20
        pair_style coul/long 10
        pair_modify table 0
        pair_coeff * *
        fix dynamics ions nve
        thermo_style custom step pe
    )";
    for (const auto &[newton, options] :
         {std::pair("on", ""), {"off", "etypes on"}, {"on", "algo cg 1e-14 etypes on"}}) {
        SCOPED_TRACE(options);
        Configuration configuration = {"newton " + std::string(newton) + small_cell, "",
                                       conp + "ffield yes " + options};
        const Lammps tested(make_input_script(configuration, "pppm/electrode 1e-9", 2),
                            MPI_COMM_WORLD, "-sf rbe");
        configuration.modify_commands = "kspace_modify gewald 3.3\n";
        // LAMMPS's conjugate gradient solver omits the potential of the field.
        configuration.fix_arguments =
            std::regex_replace(configuration.fix_arguments, std::regex("algo cg 1e-14"), "");
        expect_close(tested, Lammps(make_input_script(configuration, "ewald/electrode 1e-13", 2)),
                     1e-9, 4);
    }
}

} // namespace
