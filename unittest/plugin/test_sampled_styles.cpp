// The pair styles without an analytic kernel, against their base styles, after a few MD steps.
#include "lammps_instance.h"

#include <cmath>
#include <fstream>

using testing::HasSubstr;
using testing::Not;

namespace {

// 216 core-shell pairs (types 1 and 2), 0.08 apart, and 216 ions (type 3), each bonded to a core.
// The time step is short, so that a pair that crosses its cutoff has no lasting effect.
std::string make_dipoles(const std::string &settings = "") {
    return "units real\natom_style full\natom_modify map array\n" + settings + R"(
        lattice sc 3.6 origin 0.25 0.25 0.25
        region box prism 0 6 0 6 0 6 1 0 0
        create_box 3 box bond/types 2 extra/bond/per/atom 2 extra/special/per/atom 8
        create_atoms 1 box
        lattice sc 3.6 origin 0.27 0.26 0.25
        create_atoms 2 box
        lattice sc 3.6 origin 0.65 0.65 0.7
        create_atoms 3 box
        mass * 20
        set type 1 charge 0.9
        set type 2 charge -1.2
        set type 3 charge 0.3
        group cores type 1
        group shells type 2
        group ions type 3
        bond_style harmonic
        bond_coeff 1 100 0
        bond_coeff 2 10 2.6
        pair_style zero 3
        pair_coeff * *
        special_bonds lj/coul 0 1 1
        create_bonds many cores shells 1 0 0.5
        create_bonds many cores ions 2 2 2.7
        special_bonds lj 0 0.25 1 coul 0 0.5 1
        displace_atoms ions random 0.3 0.3 0.3 17 units box
        velocity all create 300 5 loop geom
        timestep 0.01
        fix dynamics all nve
        compute energy all pe/atom pair
        compute energy_sum all reduce sum c_energy
        thermo_style custom step evdwl ecoul press c_energy_sum
    )";
}

// The same solver in both instances, so that only the pair style differs.
const std::string ewald = "\nsuffix off\nkspace_style ewald 1e-5\npair_modify table 0\n";

constexpr double max_force_error = 0.1 * 1e-5 * two_charge_force;

// Returns the log of the instance under test.
std::string expect_same_results(const std::string &script, const std::string &arguments = "-sf rbe",
                                const std::string &run = "\nrun 4 post no") {
    SCOPED_TRACE(script.substr(script.rfind("pair_style")));
    Lammps tested(script + run, MPI_COMM_WORLD, arguments);
    const Lammps reference(script + run, MPI_COMM_WORLD, "");
    EXPECT_LT(compute_rms_difference(tested.gather_atoms("f", 3), reference.gather_atoms("f", 3)),
              max_force_error);
    EXPECT_LT(compute_rms_difference(tested.get_per_atom("c_energy", 1),
                                     reference.get_per_atom("c_energy", 1), 1),
              max_force_error);
    for (const char *name : {"evdwl", "ecoul", "press"}) {
        const double expected = reference.evaluate_formula(name);
        EXPECT_NEAR(tested.evaluate_formula(name), expected, 0.05 + 2e-6 * std::fabs(expected))
            << name;
    }
    return tested.read_log();
}

void expect_replaced(const std::string &script, const std::string &arguments = "-sf rbe") {
    const std::string log = expect_same_results(script, arguments);
    EXPECT_THAT(log, HasSubstr("kernels in single precision"));
    EXPECT_THAT(log, Not(HasSubstr("falls back")));
}

const std::string dsf = R"(
    pair_style born/coul/dsf/cs 0.2 7 8
    pair_coeff * * 0 1 0 0 0
    pair_coeff 2*3 2*3 5 0.3 2.3 100 50
    pair_coeff 3 3 4 0.3 2.4 0 0 5)";

TEST(SampledStyles, MatchTheirBaseStyles) {
    for (const std::string &style :
         {dsf,
          std::string("pair_style lj/cut/coul/cut 7\npair_coeff * * 0.1 2 6 8\n"
                      "pair_coeff 1 3 0.1 2.2 8 5\npair_modify shift yes"),
          std::string("pair_style lj/charmm/coul/charmm 6 8\npair_coeff * * 0.1 2.3"),
          std::string("pair_style gauss/cut 8\npair_coeff * * 2 3 0.3"),
          std::string("pair_style born/gauss 8\npair_coeff * * 500 2.5 0.5 1.5 3"),
          "pair_style lj/cut/coul/long/soft 2 0.5 10 7 8\npair_coeff * * 0.1 2.5 0.6" + ewald,
          "set type 2 charge 0\npair_style lj/expand/coul/long 6 8\npair_coeff * * 0.1 2 0.2" +
              ewald,
          std::string(R"(pair_style hybrid/overlay coul/wolf 0.2 8 pedone 5.5 yukawa 1 6
              pair_coeff * * coul/wolf
              pair_coeff 1*2 3 pedone 1 1.5 2.5 20
              pair_coeff 3 3 yukawa 30
              pair_modify pair pedone special lj 0 0.7 1)")})
        expect_replaced(make_dipoles() + style);
}

TEST(SampledStyles, SubStylesShareOnePass) {
    const std::string overlay = "pair_style hybrid/overlay coul/long 8 lj/cut 7 morse 6\n"
                                "pair_coeff * * coul/long\npair_coeff 1*2 3 lj/cut 0.1 2.3\n";
    const std::string system = make_dipoles() + "set type 2 charge 0\n" + overlay;
    for (const char *morse :
         {"pair_coeff 3 3 morse 1 1.5 2.5", "pair_coeff 1*3 3 morse 1 1.5 2.5 7"}) {
        const std::string log = expect_same_results(system + morse + ewald);
        EXPECT_THAT(log, HasSubstr("lj/cut is replaced, in one pass with coul/long"));
        EXPECT_THAT(log, HasSubstr("morse is replaced, in one pass with coul/long"));
    }
    // The sum of two terms with different cutoffs has a step, which a fit cannot resolve.
    EXPECT_THAT(expect_same_results(system + "pair_coeff 1*3 3 morse 1 1.5 2.5" + ewald),
                HasSubstr("morse is replaced, with"));
    // Compute pair needs each sub-style's own energy.
    const std::string script = system +
                               "pair_coeff 3 3 morse 1 1.5 2.5\ncompute part all pair lj/cut\n"
                               "fix use all ave/time 4 1 4 c_part" +
                               ewald + "run 4 post no";
    EXPECT_NEAR(Lammps(script, MPI_COMM_WORLD, "-sf rbe").evaluate_formula("f_use"),
                Lammps(script, MPI_COMM_WORLD, "").evaluate_formula("f_use"), 1e-3);
}

TEST(SampledStyles, ThreadsAndNewtonOff) {
    expect_replaced(make_dipoles() + dsf, "-sf hybrid rbe omp -pk omp 2");
    expect_replaced(make_dipoles("newton off") + dsf);
}

TEST(SampledStyles, DrudeStyles) {
    const std::string drude = make_dipoles() + "fix drude all drude C D N\n";
    expect_replaced(drude + R"(pair_style hybrid/overlay coul/dsf 0.2 8 thole 2.6 8 coul/tt 4 6
        pair_coeff * * coul/dsf
        pair_coeff 1*2 1*2 thole 1.5
        pair_coeff 1*2 3 coul/tt 2.5 1)");
    // The base style's erfc is inaccurate at the length of a Drude bond, so this compares only the
    // Thole term.
    const auto compute_thole_forces = [&](const std::string &arguments) {
        Lammps lammps(drude + "pair_style lj/cut/thole/long 2.6 8\npair_coeff * * 0.1 2 1.5" +
                          ewald + "run 0 post no",
                      MPI_COMM_WORLD, arguments);
        Values forces = lammps.gather_atoms("f", 3);
        lammps.run("pair_coeff * * 0.1 2 0.01\nrun 0 post no");
        const Values undamped = lammps.gather_atoms("f", 3);
        for (size_t i = 0; i < forces.size(); i++) forces[i] -= undamped[i];
        EXPECT_EQ(lammps.read_log().contains("thole/long is replaced"), !arguments.empty());
        return forces;
    };
    const Values expected = compute_thole_forces("");
    EXPECT_GT(compute_rms_difference(expected, Values(expected.size())), 100 * max_force_error);
    EXPECT_LT(compute_rms_difference(compute_thole_forces("-sf rbe"), expected), max_force_error);
}

TEST(SampledStyles, DrudeBondsDoNotFailTheCheckCommand) {
    Lammps lammps(make_dipoles() + "fix drude all drude C D N\npair_style lj/cut/coul/long "
                                   "8\npair_coeff * * 0.1 2\nkspace_style pppm 1e-5\nrbe/check 2",
                  MPI_COMM_WORLD, "-sf rbe");
    EXPECT_THAT(lammps.read_log(), testing::AllOf(HasSubstr("inaccurate over a Drude bond"),
                                                  HasSubstr("verdict = PASS")));
}

// A coarse table differs from the function that it holds by far more than the accuracy.
std::string make_table_commands(const std::string &interpolation, double inner) {
    const std::string path = get_scratch_path("morse.table");
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (std::ofstream file; rank == 0) {
        file.open(path);
        file << "MORSE\nN 50\n\n";
        for (int k = 0; k < 50; k++) {
            const double r = inner + (8 - inner) * k / 49, decay = std::exp(1.2 * (3 - r));
            file << k + 1 << ' ' << r << ' ' << decay * (decay - 2) << ' '
                 << 2.4 * decay * (decay - 1) << '\n';
        }
    }
    return "pair_style table " + interpolation + "\npair_coeff * * " + path + " MORSE 7.5\n";
}

TEST(SampledStyles, TablesKeepTheirInterpolation) {
    for (const char *interpolation : {"linear 60", "spline 40", "linear 20000"})
        expect_replaced(make_dipoles() + make_table_commands(interpolation, 1));
    EXPECT_THAT(expect_same_results(make_dipoles() + make_table_commands("bitmap 10", 1)),
                HasSubstr("because its tables are bitmapped"));
}

// A restart record, through which rbe/tune replaces a style, does not hold the tables.
TEST(SampledStyles, TableSurvivesTuning) {
    const std::string table = make_table_commands("linear 100", 1);
    Lammps lammps(
        make_dipoles() +
            "pair_style hybrid/overlay coul/long 8 table linear 100\npair_coeff * * coul/long\n"
            "pair_coeff 3 3 table " +
            table.substr(table.find("* * ") + 4) + "kspace_style rbe 1e-4\nrun 0 post no",
        MPI_COMM_WORLD, "");
    const double expected = lammps.evaluate_formula("evdwl");
    lammps.run("rbe/tune 0 split 7 post no\nrun 0 post no");
    EXPECT_THAT(lammps.read_log(), HasSubstr("coul/long is replaced"));
    EXPECT_NEAR(lammps.evaluate_formula("evdwl"), expected, 1e-6 * std::fabs(expected));
}

TEST(SampledStyles, MinimizerTakesTheSameSteps) {
    expect_same_results(make_dipoles() + "pair_style nm/cut 8\npair_coeff * * 0.3 2.9 10 6\n"
                                         "pair_modify shift yes\nbond_coeff 1 100 0.1",
                        "-sf rbe", "\nminimize 0 0 8 100");
}

TEST(SampledStyles, TableRaisesItsErrorBelowTheInnerCutoff) {
    // The error is raised on one rank only.
    const std::string script = make_dipoles() + make_table_commands("linear 100", 1);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 0) return;
    Lammps lammps(script + "run 1 post no", MPI_COMM_SELF, "-sf rbe");
    lammps.read_log();
    EXPECT_THAT(lammps.run_and_get_error("set atom 1 x 5 y 5 z 5\nrun 0 post no"),
                HasSubstr("Pair distance < table inner cutoff"));
}

TEST(SampledStyles, FixAdaptAndComputeFep) {
    const std::string script = make_dipoles() + R"(
        pair_style lj/cut/coul/cut/soft 2 0.5 10 8
        pair_coeff * * 0.1 2.5 1
        variable lambda equal 1-0.03*step
        variable change equal -0.05
        fix adapt all adapt 2 pair lj/cut/coul/cut/soft lambda 1*2 3 v_lambda
        compute fep all fep 300 pair lj/cut/coul/cut/soft lambda 1*2 3 v_change
        fix samples all ave/time 12 1 12 c_fep[1]
    )";
    const std::string run = "run 26 post no";
    EXPECT_THAT(expect_same_results(script, "-sf rbe", run), Not(HasSubstr("falls back")));
    const double expected = Lammps(script + run, MPI_COMM_WORLD, "").evaluate_formula("f_samples");
    EXPECT_GT(std::fabs(expected), 1);
    EXPECT_NEAR(Lammps(script + run, MPI_COMM_WORLD, "-sf rbe").evaluate_formula("f_samples"),
                expected, 1e-3);
}

TEST(SampledStyles, FallsBackIfTheForcesDiffer) {
    // The Tang-Toennies term of two cores is no product of two charges.
    EXPECT_THAT(expect_same_results(make_dipoles() + R"(fix drude all drude C D N
            pair_style hybrid/overlay coul/dsf 0.2 8 coul/tt 4 6
            pair_coeff * * coul/dsf
            pair_coeff 1 1 coul/tt 1.5 1)"),
                testing::ContainsRegex("coul/tt falls back to the base style, because (its ecoul"
                                       "|fix drude cannot)"));
}

TEST(SampledStyles, FallsBackIfTheFitsTakeTooLong) {
    const std::string script = make_dipoles() + R"(
        pair_style lj/cut/coul/cut/soft 2 0.5 10 6
        pair_coeff * * 0.1 2.5 1
        pair_coeff 1 3 0.12 2.5 1
        pair_coeff 2 3 0.14 2.5 1
        pair_coeff 1 1 0.16 2.5 1 5.9
        pair_coeff 2 2 0.18 2.5 1 5.8
        neigh_modify every 5 delay 0 check no
        variable lambda equal 1-0.001*step
        fix adapt all adapt 1 pair lj/cut/coul/cut/soft lambda * * v_lambda
    )";
    const std::string log = expect_same_results(script, "-sf rbe", "run 150 post no");
    EXPECT_THAT(log, HasSubstr("is replaced"));
    EXPECT_THAT(log, HasSubstr("they change too often"));
}

// The cutoff choice reads the soft style's cutoffs before LAMMPS has initialized that style.
TEST(SampledStyles, SoftCoreOverlayWithAutomaticCutoff) {
    Lammps lammps(make_dipoles() + R"(
        pair_style hybrid/overlay coul/long 8 lj/cut/soft 2 0.5 8
        pair_coeff * * coul/long
        pair_coeff * * lj/cut/soft 0.1 2.5 0.7
        kspace_style pppm 1e-4
        run 2 post no)",
                  MPI_COMM_WORLD, "-sf rbe");
    const std::string log = lammps.read_log();
    EXPECT_THAT(log, HasSubstr("private Coulomb cutoff"));
    EXPECT_THAT(log, HasSubstr("lj/cut/soft is replaced"));
}

// The angle style reads the pair style's coefficients for its 1-3 repulsion.
TEST(SampledStyles, Spica) {
    if (!Lammps().has_style("pair", "lj/spica")) return;
    const std::string coefficients = R"(
        pair_coeff * * lj12_4 0.3 2.4
        pair_coeff 1 3 lj9_6 0.4 2.3 7
        pair_coeff 2 3 lj12_6 0.2 2.2
        pair_coeff 3 3 lj12_5 0.2 3.9
        create_bonds single/angle 1 433 1 434
        angle_style spica
        angle_coeff 1 2 120)";
    std::string system = make_dipoles();
    system.insert(system.find("bond/types"), "angle/types 1 extra/angle/per/atom 1 ");
    expect_replaced(system + "pair_style lj/spica 8" + coefficients);
    expect_replaced(system + "set type 2 charge 0\npair_style lj/spica/coul/long 8" + coefficients +
                    ewald);
}

// With RBE_KERNELS=kokkos, in a LAMMPS with the KOKKOS package.
const std::string device_arguments = "-k on t 1 -sf hybrid rbe kk";

// Runs `commands` on the host, and returns a script that reads the result. Random displacements
// are seeded by the positions, and so would differ in a mixed-precision LAMMPS. The bonds have no
// force, since it would amplify the rounding of the positions.
std::string make_dipoles_restart(const std::string &commands = "") {
    const std::string path = get_scratch_path("dipoles.restart"), dipoles = make_dipoles();
    const Lammps writer(dipoles + "bond_coeff * 0 0\n" + commands + "\nwrite_restart " + path,
                        MPI_COMM_WORLD, "");
    return "read_restart " + path + "\n" + dipoles.substr(dipoles.find("fix dynamics"));
}

void expect_replaced_on_device(const std::string &script) {
    const std::string log = expect_same_results(script, device_arguments);
    EXPECT_THAT(log, HasSubstr("is replaced, with Kokkos"));
    EXPECT_THAT(log, Not(HasSubstr("falls back")));
}

// With equal charges a Coulomb term is small at the length of a core-shell bond.
const std::string equal_charges = "set type * charge 0.05\n";
const std::string coul_dsf = "pair_style coul/dsf 0.2 8\npair_coeff * *\n";

TEST(DeviceSampledStyles, MatchTheirBaseStyles) {
    for (const std::string &style :
         {std::string("pair_style lj/charmm/coul/charmm 6 8\npair_coeff * * 0.1 2.3"), coul_dsf,
          std::string("pair_style hybrid/overlay coul/dsf 0.2 8 yukawa 1 6\n"
                      "pair_coeff * * coul/dsf\npair_coeff 3 3 yukawa 30"),
          make_table_commands("spline 40", 1)})
        expect_replaced_on_device(make_dipoles_restart(equal_charges) + style);
}

TEST(DeviceSampledStyles, AreReadFromRestartFiles) {
    expect_replaced_on_device(make_dipoles_restart(equal_charges + coul_dsf) + "# pair_style");
}

TEST(DeviceSampledStyles, AnalyticStylesMatchTheirBaseStyles) {
    for (const char *style :
         {"lj/cut 8\npair_coeff * * 0.1 2.3", "buck 8\npair_coeff * * 200 0.3 20"})
        expect_replaced_on_device(make_dipoles_restart() + "pair_style " + style);
}

TEST(DeviceSampledStyles, FallBackWithAReason) {
    EXPECT_THAT(expect_same_results(make_dipoles_restart() + make_table_commands("bitmap 10", 1),
                                    device_arguments),
                HasSubstr("because its tables are bitmapped"));
    // This is found only in the first step, after the neighbor lists have been requested. No atom
    // has the type of the steep potential.
    EXPECT_THAT(expect_same_results(make_dipoles_restart("set type 2 type 3") + R"(
            neigh_modify every 2 delay 0 check no
            pair_style hybrid yukawa 1 8 yukawa 15 8
            pair_coeff * * yukawa 1 30
            pair_coeff 2 2 yukawa 2 1e60)",
                                    device_arguments),
                HasSubstr("piecewise cubics miss the accuracy"));
}

TEST(SampledStyles, FewNeighborsKeepTheBaseStyleUnlessTheVariantIsNamed) {
    const std::string coefficients = " 3\npair_coeff * * 0.1 2";
    EXPECT_THAT(expect_same_results(make_dipoles() + "pair_style lj/cut" + coefficients),
                HasSubstr("pairs per atom"));
    EXPECT_THAT(Lammps(make_dipoles() + "pair_style lj/cut/rbe" + coefficients + "\nrun 0 post no",
                       MPI_COMM_WORLD, "")
                    .read_log(),
                HasSubstr("lj/cut is replaced"));
}

// Pairs enter the cutoff between two list builds. The short cutoff of one type pair makes older
// LAMMPS versions apply the sub-style's cutoff to its list.
TEST(SampledStyles, SubStyleThatFallsBackKeepsTheSkin) {
    const std::string script = make_dipoles() + R"(
        timestep 1
        pair_style hybrid/overlay soft 4 morse 1
        pair_coeff * * soft 0.5
        pair_coeff 1 1 soft 0.5 1
        pair_coeff * * morse 0.01 1 0.5
    )";
    EXPECT_THAT(expect_same_results(script, "-sf rbe", "run 40 post no"),
                HasSubstr("soft falls back"));
}

} // namespace
