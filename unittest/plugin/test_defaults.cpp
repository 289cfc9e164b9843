// Scripts that run in unmodified LAMMPS give equal or more accurate results under `-sf rbe`.
#include "lammps_instance.h"
#include "systems.h"

#include <cmath>
#include <format>
#include <fstream>

using testing::HasSubstr;
using testing::Not;

namespace {

const std::string omp_arguments = "-sf hybrid rbe omp -pk omp 2";

Lammps run_with_suffix(const std::string &script, const std::string &arguments = "-sf rbe") {
    return Lammps(script, MPI_COMM_WORLD, arguments);
}

// Rock salt with cell_count unit cells per side, with random displacements.
std::string make_salt(int cell_count = 2) {
    return make_rock_salt(5.64, 1, cell_count) + R"(
        displace_atoms all random 0.2 0.2 0.2 11 units box
        velocity all create 600 5 loop geom
    )";
}

const std::string salt_pair_commands = "pair_style lj/cut/coul/long 8\npair_coeff * * 0.1 2.6\n";
const std::string pppm = "kspace_style pppm 1e-4\n";

void expect_same_as_reference(const std::string &script, const std::string &formula,
                              double tolerance, const std::string &arguments = "-sf rbe",
                              const std::string &reference_arguments = "") {
    EXPECT_NEAR(run_with_suffix(script, arguments).evaluate_formula(formula),
                run_with_suffix(script, reference_arguments).evaluate_formula(formula), tolerance)
        << script;
}

// Returns the RMS force error of the last step against the base styles, in units of `accuracy`.
double measure_last_step_error(const Lammps &lammps, const std::string &pair_commands,
                               double accuracy) {
    const Values forces = lammps.get_per_atom("f", 3);
    lammps.run(std::format("suffix off\npair_style none\n{}pair_modify table 0\n"
                           "kspace_style ewald {}\nrun 0 post no",
                           pair_commands, accuracy / 300));
    return compute_rms_difference(forces, lammps.get_per_atom("f", 3)) /
           (accuracy * two_charge_force);
}

TEST(Defaults, RankOrThreadWithoutRemainingChargesAddsNoForce) {
    const std::string pair_commands = "pair_style coul/long 8\npair_coeff * *\n";
    const std::string two_ions = R"(
        units real
        atom_style charge
        processors * 1 1
        region box block -12 12 0 12 0 12
        create_box 1 box
        create_atoms 1 single -4 6 6
        create_atoms 1 single 0.1 6 6
        mass 1 23
        set atom 1 charge 1
        set atom 2 charge -1 vx -0.05
        neigh_modify every 5 delay 0 check no
        fix dynamics all nve
    )" + pair_commands + make_rbe_command("1e-5");
    for (const int step_count : {5, 6}) {
        const Lammps lammps(two_ions + std::format("run {} post no", step_count));
        EXPECT_LE(measure_last_step_error(lammps, pair_commands, 1e-5), 1) << step_count;
    }
}

TEST(DefaultsWithSuffix, ThreadsWithoutChargesAddNoNetForce) {
    const Lammps lammps = run_with_suffix(R"(
        units real
        atom_style charge
        lattice fcc 5.4
        region box block 0 5 0 5 0 5
        create_box 1 box
        create_atoms 1 box
        mass 1 40
        set atom 240 charge 1
        set atom 260 charge -1
        pair_style lj/cut/coul/long 8
        pair_coeff * * 0.24 3.4
        kspace_style pppm 1e-5
        velocity all create 200 5 loop geom
        atom_modify sort 10 3
        neigh_modify every 10 delay 0 check no
        timestep 5
        fix dynamics all nve
        variable net equal sqrt(fcm(all,x)^2+fcm(all,y)^2+fcm(all,z)^2)
        fix history all vector 1 v_net
        run 400 post no)",
                                          omp_arguments);
    EXPECT_LT(lammps.evaluate_formula("max(f_history)"), 0.05);
}

TEST(DefaultsWithSuffix, GEwaldDependentResultsUseTheBaseGEwald) {
    const std::string system = make_salt(3) + "group wall id 1:150\n";
    for (const std::string &dependent_commands :
         {salt_pair_commands + "neigh_modify exclude group wall wall\n",
          salt_pair_commands + "compute between wall group/group all\n",
          salt_pair_commands + "run_style respa 2 2 pair 1 kspace 2\n",
          std::string("pair_style hybrid lj/cut/coul/long 8\npair_coeff * * lj/cut/coul/long 0.1 "
                      "2.6\npair_coeff 1 1 none\n"),
          std::string("pair_style lj/cut/coul/long/soft 2 0.5 10 8\npair_coeff * * 0.1 2.6 0.5\n")})
        for (const std::string &kspace : {pppm, std::string("kspace_style ewald 1e-4\n")}) {
            const std::string script = system + dependent_commands + kspace + "run 0 post no";
            Lammps tested = run_with_suffix(script), reference(script);
            const double g_ewald =
                Lammps::parse_logged_value(reference.read_log(), "G vector (1/distance)");
            EXPECT_NEAR(Lammps::parse_logged_value(tested.read_log(), "G vector (1/distance)"),
                        g_ewald, 1e-6)
                << dependent_commands;
            reference.run(
                std::format("kspace_style ewald 1e-8\nkspace_modify gewald {}\nrun 0", g_ewald));
            EXPECT_NEAR(tested.evaluate_formula("pe"), reference.evaluate_formula("pe"), 1)
                << dependent_commands;
        }
}

TEST(DefaultsWithSuffix, ScaledPairOrKspaceTermUsesTheBaseGEwald) {
    for (const std::string scaled_term : {"kspace", "pair coul/long scale * *"})
        expect_same_as_reference(make_salt() + std::format(R"(
        pair_style coul/long 8
        pair_coeff * *
        kspace_style ewald 1e-5
        variable scale equal ramp(1,0.5)
        fix scale all adapt 1 {} v_scale
        run 2 post no)",
                                                           scaled_term),
                                 "pe", 0.1);
}

TEST(DefaultsWithSuffix, GrowingChargesStayWithinTheAccuracy) {
    const std::string script = make_salt(3) + salt_pair_commands + pppm + nvt + R"(
        set type 1 charge 0.01
        set type 2 charge -0.01
        group cations type 1
        group anions type 2
        variable positive equal ramp(0.01,1)
        variable negative equal -v_positive
        fix positive cations adapt 1 atom charge v_positive
        fix negative anions adapt 1 atom charge v_negative
    )";
    const Lammps lammps =
        run_with_suffix(script + "run 30 post no\nunfix positive\nunfix negative");
    EXPECT_LE(measure_last_step_error(lammps, salt_pair_commands, 1e-4), 1);
    EXPECT_THAT(run_with_suffix(script + "kspace_modify gewald 0.2\nrun 30 post no").read_log(),
                HasSubstr("measured relative force error of the Coulomb cutoff"));
}

TEST(DefaultsWithSuffix, RelaxingCrystalliteStaysWithinTheAccuracy) {
    const std::string pair_commands =
        "pair_style born/coul/long 8.5 7.58\npair_coeff * * 20.3265 0.25 2.1 0 0\n";
    const std::string crystallite = R"(
        units real
        atom_style charge
        lattice fcc 4.21
        region box block -8.01 20.62 -8.01 20.62 -8.01 29.04 units box
        region filled block -0.01 12.62 -0.01 12.62 -0.01 21.04 units box
        create_box 2 box
        create_atoms 1 region filled
        lattice fcc 4.21 origin 0.5 0 0
        create_atoms 2 region filled
        mass * 20
        set type 1 charge 2
        set type 2 charge -2
        velocity all create 10 7 loop geom
        timestep 2
        fix dynamics all nve
        kspace_style pppm 1e-5
    )" + pair_commands;
    for (const int step_count : {25, 55}) {
        const Lammps lammps =
            run_with_suffix(crystallite + std::format("run {} post no", step_count));
        EXPECT_LE(measure_last_step_error(lammps, pair_commands, 1e-5), 1) << step_count;
    }
}

TEST(DefaultsWithSuffix, CompressionStaysWithinTheAccuracy) {
    const std::string pair_commands = "pair_style coul/long 7\npair_coeff * *\n";
    const Lammps lammps =
        run_with_suffix(make_ions({"block 0 45 0 45 0 45"}) + pair_commands + pppm + R"(
        fix compression all deform 8 x scale 0.35 y scale 0.35 z scale 0.35
        run 41 post no
        unfix compression)");
    EXPECT_LE(measure_last_step_error(lammps, pair_commands, 1e-4), 1);
}

TEST(DefaultsWithSuffix, LongerCoulombCutoffPreservesDistantSpecialPairs) {
    std::string chain =
        "units real\natom_style full\nregion box block 0 60 0 60 0 60\ncreate_box 1 "
        "box bond/types 1 extra/bond/per/atom 2 extra/special/per/atom 4\n";
    for (int i = 0; i < 4; i++)
        chain += std::format("create_atoms 1 single {} 30 30\n", 10 + 4.7 * i);
    chain += "mass 1 72\nset atom 1 charge 1\nset atom 4 charge -1\npair_style coul/long 12\n"
             "pair_coeff * *\nbond_style zero\nbond_coeff 1\nkspace_style pppm 1e-5\n";
    for (int i = 1; i < 4; i++)
        chain += std::format("create_bonds single/bond 1 {} {}\n", i, i + 1);
    Lammps tuned = run_with_suffix(chain + "rbe/tune 0 split 16");
    EXPECT_THAT(tuned.read_log(), HasSubstr("private Coulomb cutoff = 16"));
    EXPECT_NEAR(tuned.evaluate_formula("pe"),
                Lammps(chain + "kspace_style ewald 1e-8\nrun 0").evaluate_formula("pe"), 0.02);
}

TEST(DefaultsWithSuffix, Tip4pPerAtomEnergiesMatchTheBaseStyles) {
    const std::string script = make_water("tip4p2005") + R"(
        kspace_style pppm/tip4p 1e-6
        group oxygens type 1
        compute energy all pe/atom
        compute mean oxygens reduce ave c_energy
        thermo_style custom c_mean
    )";
    EXPECT_NEAR(run_with_suffix(script + "rbe/tune 0 split 5").evaluate_formula("c_mean"),
                Lammps(script + "run 0").evaluate_formula("c_mean"), 0.002);
}

TEST(DefaultsWithSuffix, OmpCharmmDihedralsTallyPerAtomEnergies) {
    for (const std::string style : {"charmm", "charmmfsw"}) {
        const std::string script = std::format(R"(
            units real
            atom_style full
            lattice sc 3.1
            region box block 0 6 0 6 0 6
            create_box 1 box bond/types 1 dihedral/types 1 extra/bond/per/atom 2 extra/dihedral/per/atom 1 extra/special/per/atom 6
            create_atoms 1 box
            variable charge atom 0.5*cos(PI*(x+y+z)/3.1)
            set type 1 charge v_charge
            displace_atoms all random 0.3 0.3 0.3 4093 units box
            mass 1 30
            bond_style zero
            bond_coeff 1
            create_bonds single/bond 1 1 2
            create_bonds single/bond 1 2 3
            create_bonds single/bond 1 3 4
            create_bonds single/dihedral 1 1 2 3 4
            special_bonds charmm
            pair_style lj/{0}/coul/long 7 8
            pair_coeff * * 0.1 2.6
            dihedral_style hybrid {0}
            dihedral_coeff 1 {0} 0.2 1 180 1.0
            kspace_style rbe 1e-5
            compute energy all pe/atom
            compute sum all reduce sum c_energy
            thermo_style custom pe c_sum
            rbe/tune 2 post no)",
                                               style);
        for (const std::string &arguments : {std::string("-sf omp -pk omp 2"), omp_arguments})
            EXPECT_NEAR(run_with_suffix(script, arguments).evaluate_formula("c_sum-pe"), 0, 0.05)
                << style;
    }
}

TEST(DefaultsWithSuffix, ScaledHybridPressureIsAccurateFarFromTheOrigin) {
    const Lammps lammps = run_with_suffix(make_salt() + R"(
        change_box all x delta 1e6 1e6 remap units box
        pair_style hybrid/scaled 1.0 lj/cut/coul/long 8.0
        pair_coeff * * lj/cut/coul/long 0.1 2.6
        kspace_style pppm 1e-6
        thermo_style custom pxx
        fix dynamics all nve
        run 5 post no)");
    const double pressure = lammps.evaluate_formula("pxx");
    lammps.run("run 0 post no");
    EXPECT_NEAR(pressure, lammps.evaluate_formula("pxx"), 0.5);
}

TEST(DefaultsWithSuffix, CoincidentAtomsStopTheRunUnlessTheyAreExcluded) {
    const std::string script = make_salt() + salt_pair_commands + pppm + R"(
        create_atoms 1 single 1.4 1.4 1.4 units box
        create_atoms 1 single 1.4 1.4 1.4 units box
        fix dynamics all nve
    )";
    EXPECT_THAT(run_with_suffix(script).run_and_get_error("run 20 post no"),
                testing::ContainsRegex("[nN]on-numeric"));
    EXPECT_EQ(
        run_with_suffix(script).run_and_get_error("neigh_modify exclude type 1 1\nrun 2 post no"),
        "");
}

TEST(DefaultsWithSuffix, BalancingReadsValidNeighborCounts) {
    const std::string script = "processors * 1 1\n" + make_salt(3) + salt_pair_commands + pppm + R"(
        change_box all x delta 0 12 units box
        compute owner all property/atom proc
        compute sum all reduce sum c_owner
        thermo_style custom c_sum
        comm_style tiled
    )";
    for (const std::string command : {"run 0 post no\nbalance 0.9 rcb weight neigh 0.8\nrun 0",
                                      "fix balance all balance 2 0.9 rcb weight neigh 0.8\nrun 4"})
        expect_same_as_reference(script + command, "c_sum", 0);
}

TEST(DefaultsWithSuffix, LibraryInterfaceReadsTheNeighborList) {
    const std::string script = make_salt() + salt_pair_commands + pppm + "run 0 post no";
    EXPECT_GT(Lammps(script).count_neighbors("lj/cut/coul/long"), 0);
    EXPECT_EQ(run_with_suffix(script).count_neighbors("lj/cut/coul/long"),
              Lammps(script).count_neighbors("lj/cut/coul/long"));
}

// Each part requires LAMMPS 2025 or later with the corresponding package.
TEST(DefaultsWithSuffix, ImagesAndBreakableBondsReadValidLists) {
    const Lammps lammps;
    if (lammps.get_version() > 20250722 && lammps.has_style("dump", "image")) {
        const auto draw_image = [](const std::string &arguments) {
            const std::string file = get_scratch_path("image" + std::to_string(arguments.size()));
            run_with_suffix(make_salt() + salt_pair_commands + pppm +
                                "change_box all x scale 2 y scale 2 z "
                                "scale 2\ndump 1 all image 1 " +
                                file +
                                ".*.ppm type type adiam 0.5 "
                                "autobond 3 0.4 size 80 80\nrun 0 post no",
                            arguments);
            MPI_Barrier(MPI_COMM_WORLD);
            std::ifstream image(file + ".0.ppm");
            return std::string(std::istreambuf_iterator<char>(image), {});
        };
        EXPECT_FALSE(draw_image("").empty());
        EXPECT_TRUE(draw_image("-sf rbe") == draw_image(""));
    }
    if (!lammps.has_style("bond", "bpm/spring")) return;
    expect_same_as_reference(R"(
        units real
        atom_style full
        newton on off
        special_bonds lj 0 1 1 coul 1 1 1
        region box block 0 20 0 20 0 20
        create_box 1 box bond/types 1 extra/bond/per/atom 1 extra/special/per/atom 2
        create_atoms 1 single 5 5 5
        create_atoms 1 single 8 5 5
        mass 1 20
        set atom 1 charge 1
        set atom 2 charge -1 vx 0.1
        bond_style bpm/spring
        bond_coeff 1 1 0.05 0
        create_bonds single/bond 1 1 2
        comm_modify vel yes
        fix dynamics all nve
    )" + salt_pair_commands + "kspace_style ewald 1e-6\nrun 5 post no",
                             "evdwl+bonds", 1e-6);
}

TEST(DefaultsWithSuffix, AtomSwapWorksWhenARankLacksTheType) {
    const Lammps lammps = run_with_suffix("processors * 1 1\n" + make_ions() + R"(
        set type 2 type 1
        set type 1 charge 0.1
        set atom 1 type 2
        set atom 1 x 0.1 charge -0.1
        kspace_style ewald 1e-4
        fix swap all atom/swap 1 5 5 300 types 1 2
        run 4 post no)");
    EXPECT_EQ(lammps.evaluate_formula("f_swap[1]"), 20);
    EXPECT_TRUE(std::isfinite(lammps.evaluate_formula("pe")));
}

TEST(DefaultsWithSuffix, UndefinedCoefficientsFailOnlyWithinTheCutoff) {
    std::string script = make_salt() + R"(
        pair_style lj/class2/coul/long 4.5
        pair_coeff 1 1 0.1 2.6
        pair_coeff 2 2 0.1 2.6
        pair_coeff 3 3 0 0
        pair_coeff 4 4 0 0
        kspace_style ewald 1e-6
        fix dynamics all nve
    )";
    script.replace(script.find("create_box 2"), 12, "create_box 4");
    const std::string create_pair = "create_atoms 3 single 1 1 1 units box\ncreate_atoms 4 single ";
    expect_same_as_reference(script + "run 2 post no", "pe", 0.05);
    expect_same_as_reference(script + create_pair + "7 7 7 units box\nrun 2 post no", "pe", 0.05);
    EXPECT_THAT(run_with_suffix(script + create_pair + "1 1 4 units box")
                    .run_and_get_error("run 2 post no"),
                testing::ContainsRegex("[nN]on-numeric"));
}

TEST(DefaultsWithSuffix, CommandsFindThePairStyleByItsBaseName) {
    const std::string script = make_salt() + R"(
        pair_style coul/long 8
        pair_coeff * *
        kspace_style ewald 1e-7
        variable lambda equal 0.5
        variable slope equal 1
        fix scale all adapt 1 pair coul/long scale * * v_lambda kspace v_lambda
        compute derivative all ti coul/long * v_lambda v_slope kspace * v_lambda v_slope
        thermo_style custom c_derivative
        run 1 post no)";
    expect_same_as_reference(script, "c_derivative", 0.01);

    const std::string file = get_scratch_path("data");
    run_with_suffix(make_salt() + salt_pair_commands + pppm + "write_data " + file);
    MPI_Barrier(MPI_COMM_WORLD);
    Lammps reader("units real\natom_style charge\npair_style lj/cut/coul/long 8\nread_data " +
                  file);
    EXPECT_THAT(reader.read_log(), Not(HasSubstr("differs")));
}

TEST(DefaultsWithSuffix, FixAdaptFepFindsAStyleWithTheSecondSuffix) {
    const std::string script = make_salt() + R"(
        pair_style lj/cut/coul/long/soft 2 0.5 10 8
        pair_coeff * * 0.1 2.6 1.0
        kspace_style pppm 1e-5
        variable lambda equal 0.9
        fix coupling all adapt/fep 1 pair lj/cut/coul/long/soft lambda * * v_lambda
        run 0 post no
        run 0 post no)";
    expect_same_as_reference(script, "pe", 0.1, omp_arguments, "-sf omp -pk omp 2");
    EXPECT_THAT(
        run_with_suffix(script + "\n" + salt_pair_commands + "unfix coupling\nrun 0", omp_arguments)
            .read_log(),
        HasSubstr("lj/cut/coul/long is replaced"));
}

TEST(DefaultsWithSuffix, FixAdaptAppliesToATypeThatAppearsLater) {
    std::string script = make_salt() + salt_pair_commands + R"(
        pair_coeff 40 40 0.3 2.0
        kspace_style ewald 1e-6
        variable factor equal 1+step
        fix scale all adapt 2 pair lj/cut/coul/long epsilon * * v_factor scale yes
        neigh_modify every 1 delay 0 check no
        thermo_style custom evdwl
        run 1 post no
        set atom 1 type 40
        run 1 pre no post no)";
    script.replace(script.find("create_box 2"), 12, "create_box 40");
    expect_same_as_reference(script, "evdwl", 1e-2);
}

TEST(DefaultsWithSuffix, RepeatedSetupsUseCurrentPositionsAndCharges) {
    const Lammps lammps =
        run_with_suffix(make_salt() + salt_pair_commands + pppm + "run 0 post no");
    lammps.run("displace_atoms all random 0.01 0.01 0.01 3 units box\nrun 0 post no");
    EXPECT_LE(measure_last_step_error(lammps, salt_pair_commands, 1e-4), 1);
    const Lammps charged =
        run_with_suffix(make_salt() + "set type 1 charge 0.1\nset type 2 charge -0.1\n" +
                        salt_pair_commands + pppm + "run 0 post no");
    charged.run("set type 1 charge 2\nset type 2 charge -2\nrun 0 post no");
    EXPECT_LE(measure_last_step_error(charged, salt_pair_commands, 1e-4), 1);
}

TEST(DefaultsWithSuffix, NearlyEmptyBoxUsesALongerCoulombCutoff) {
    const std::string cluster = make_salt() + salt_pair_commands + pppm + nvt;
    const std::string enlarge_box =
        "change_box all x final -200 200 y final -200 200 z final -200 200 units box\n";
    Lammps tested = run_with_suffix(cluster + enlarge_box + "run 0 post no");
    EXPECT_GT(Lammps::parse_logged_value(tested.read_log(), "private Coulomb cutoff"), 12);
    // The interaction of the cluster with its periodic images is negligible.
    const Lammps reference(cluster + enlarge_box +
                           "kspace_style none\npair_style lj/cut/coul/cut 8 30\n"
                           "pair_coeff * * 0.1 2.6\nrun 0 post no");
    EXPECT_LE(compute_rms_difference(tested.get_per_atom("f", 3), reference.get_per_atom("f", 3)),
              1e-4 * two_charge_force);
}

TEST(DefaultsWithSuffix, LogIsConsistentAndReportsIgnoredSettings) {
    const std::string system = make_salt() + salt_pair_commands;
    EXPECT_THAT(
        run_with_suffix(system + "kspace_style ewald/disp 1e-4\nrun 0").read_log(),
        testing::AllOf(HasSubstr("is replaced"), Not(HasSubstr("falls back to the base style"))));
    EXPECT_THAT(run_with_suffix(system + "pair_modify table 8\nkspace_style pppm 0.1\n"
                                         "kspace_modify order 4 diff ad\nrun 0")
                    .read_log(),
                testing::AllOf(HasSubstr("order is ignored"), HasSubstr("diff is ignored"),
                               HasSubstr("table is ignored"), HasSubstr("tightened to 0.01")));
    EXPECT_EQ(Lammps(system).run_and_get_error("kspace_style rbe 1e-4 share on\nrun 0"), "");
}

} // namespace
