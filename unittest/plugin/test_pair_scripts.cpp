// Complete input scripts with and without the /rbe pair styles, using LAMMPS's kspace solvers.
#include "lammps_instance.h"
#include "systems.h"

#include <unistd.h>

#include <fstream>

using testing::HasSubstr;

namespace {

const std::string ewald = "suffix off\nkspace_style ewald 1e-6\nsuffix on\npair_modify table 0\n";
const std::string per_atom_commands =
    "compute e all pe/atom\ncompute s all stress/atom NULL virial\n"
    "compute sums all reduce sum c_e c_s[1]\n"
    "thermo_style custom step pe press c_sums[*]\n";

// The suffix `none` matches no style. Returns the log of the run with `suffix`.
std::string expect_same_results(const std::string &script, const std::string &suffix = "-sf rbe",
                                double tolerance_factor = 1) {
    Lammps tested(script, MPI_COMM_WORLD, suffix);
    const Lammps reference(script, MPI_COMM_WORLD, "-sf none");
    std::string log = tested.read_log();
    const double force_tolerance = tolerance_factor * 1e-6 * two_charge_force,
                 atom_count = reference.evaluate_formula("atoms");
    EXPECT_EQ(tested.evaluate_formula("atoms"), atom_count);
    EXPECT_NEAR(tested.evaluate_formula("pe"), reference.evaluate_formula("pe"),
                atom_count * force_tolerance);
    EXPECT_NEAR(tested.evaluate_formula("press"), reference.evaluate_formula("press"),
                68568 * 7 * atom_count * force_tolerance / reference.evaluate_formula("vol"));
    EXPECT_LT(compute_rms_difference(tested.get_per_atom("f", 3), reference.get_per_atom("f", 3)),
              force_tolerance);
    if (script.find(per_atom_commands) == std::string::npos) return log;
    EXPECT_LT(
        compute_rms_difference(tested.get_per_atom("c_e", 1), reference.get_per_atom("c_e", 1), 1),
        force_tolerance);
    EXPECT_LT(
        compute_rms_difference(tested.get_per_atom("c_s", 6), reference.get_per_atom("c_s", 6), 1),
        68568 * 7 * force_tolerance);
    return log;
}

void expect_replaced(const std::string &script) {
    EXPECT_THAT(expect_same_results(script), HasSubstr("is replaced, with")) << script;
}

void expect_fallback(const std::string &script, const std::string &reason) {
    EXPECT_THAT(expect_same_results(script),
                HasSubstr("falls back to the base style, because " + reason));
}

const std::string npt = "fix 1 all npt temp 300 300 100 iso 1 1 200\nneighbor 0.4 bin\n";

TEST(PairScripts, Tip4pWaterUnderNpt) {
    for (const Box &box : {Box{"block 0 6 0 6 0 6"}, Box{"prism 0 6 0 6 0 7 1 0 -1"}})
        expect_replaced(make_water("tip4p2005", box) +
                        "suffix off\nkspace_style pppm/tip4p 1e-6\nsuffix on\n" +
                        "kspace_modify compute no\npair_modify table 0\n" + npt +
                        per_atom_commands + "run 15 post no");
}

TEST(PairScripts, AdaptedCoefficientsAndCharges) {
    const std::string adapt = "variable v equal ramp(0,0.5)\ngroup cations type 1\n" + nvt +
                              "fix q cations adapt 1 atom charge v_v\n";
    expect_replaced(make_ions() + ewald + adapt +
                    "fix a all adapt 1 pair lj/cut/coul/long epsilon 1 * v_v\nrun 10 post no");
    expect_replaced(make_ions() +
                    "pair_style hybrid/overlay lj/cut 7 coul/long 7\npair_coeff * * lj/cut 0.2 2\n"
                    "pair_coeff 1 * coul/long\n" +
                    ewald + adapt +
                    "fix a all adapt 1 pair coul/long scale 1 2 v_v\nrun 10 post no");
}

TEST(PairScripts, HybridStylesPreserveSubStyleSettings) {
    expect_replaced(make_water() +
                    "pair_style hybrid/scaled 0.7 lj/cut/coul/long 8 0.3 coul/long 8\n"
                    "pair_coeff * * lj/cut/coul/long 0.01 0.9\npair_coeff * * coul/long\n" +
                    ewald + npt + per_atom_commands + "run 5 post no");
    expect_replaced(
        make_water() +
        "special_bonds lj/coul 0.1 0.1 0.1\npair_style hybrid/overlay coul/long 8 lj/cut 8\n"
        "pair_coeff * * coul/long\npair_coeff 1 1 lj/cut 0.15 3.1\n"
        "pair_modify pair coul/long special coul 0.5 0.2 0.1\n" +
        ewald + nvt + "run 5 post no");
}

TEST(PairScripts, MonteCarloAndFreeEnergies) {
    const std::string start = make_ions() + "pair_coeff 2 2 0 2\n" + ewald;
    expect_replaced(start + "fix swap all atom/swap 1 10 7 3000 types 1 2\n" + nvt +
                    "run 5 post no");
    expect_replaced(start + "fix mc all gcmc 1 6 6 1 7 3000 -30 0.5 charge 0.4\nrun 5 post no");
    expect_replaced(
        start +
        "variable grow equal 0.1\ncompute fep all fep 300 pair lj/cut/coul/long epsilon 2 2 "
        "v_grow\n"
        "variable push equal c_fep[1]\nfix average all ave/time 1 1 1 c_fep[1]\nrun 2 post no\n"
        "fix result_force all addforce $(f_average) 0 0\nrun 0 post no");
}

TEST(PairScripts, MinimizationAndRerun) {
    const std::string dump = get_scratch_path("frames");
    expect_replaced(make_ions() + ewald + "minimize 0 0 8 100");
    Lammps(make_ions() + ewald + nvt, MPI_COMM_WORLD, "-sf none")
        .run("dump 1 all custom 20 " + dump + " id x y z\nrun 40 post no");
    expect_replaced(make_ions() + ewald + "rerun " + dump + " dump x y z\nrun 0 post no");
}

std::string make_template_water() {
    const std::string file = get_scratch_path("template" + std::to_string(getpid()));
    std::ofstream(file) << std::ifstream(RBE_POTENTIALS "/water.mol").rdbuf()
                        << "\nSpecial Bond Counts\n\n1 2 0 0\n2 1 1 0\n3 1 1 0\n"
                           "\nSpecial Bonds\n\n1 2 3\n2 1 3\n3 1 2\n";
    return "units real\nmolecule water " + file + R"(
        atom_style hybrid template water charge
        lattice sc 3.2
        region box block 0 5 0 5 0 5
        create_box 2 box bond/types 1 angle/types 1
        create_atoms 0 box mol water 7
        mass * 10
        set type 1 charge -0.8
        set type 2 charge 0.4
        pair_style coul/long 7
        pair_coeff * *
    )" + ewald +
           "run 1 post no";
}

TEST(PairScripts, MoleculeTemplates) { expect_replaced(make_template_water()); }

TEST(WithoutSource, TemplatesFallBack) {
    expect_fallback(make_template_water(), "molecule templates cannot be read");
}

TEST(WithoutSource, HybridStyleKeepsTheScriptCoulombCutoff) {
    const std::string script = make_ions() +
                               "pair_style hybrid lj/cut/coul/long 7\n"
                               "pair_coeff * * lj/cut/coul/long 0.2 2\n" +
                               make_rbe_command("1e-4") + nvt + "rbe/tune 3 post no";
    EXPECT_THAT(Lammps(script, MPI_COMM_WORLD, "-sf rbe").read_log(),
                HasSubstr("a hybrid pair style, in a plugin built without LAMMPS's source, may"));
    EXPECT_THAT(Lammps(script).read_log(), HasSubstr("a hybrid style cannot be changed"));
}

TEST(PairScripts, EmptyRanksAndOtherNeighborListUsers) {
    expect_replaced(
        "newton off\n" + make_ions() + "change_box all z final 2 90 units box\n" + ewald + nvt +
        per_atom_commands +
        "compute near all coord/atom cutoff 6\ncompute mean all reduce ave c_near\n"
        "fix average all ave/time 1 1 1 c_mean\nrun 3 post no\nfix result_force all addforce "
        "$(f_average) 0 0\nrun 3 post no");
}

TEST(PairScripts, RespaIsSupportedOrFallsBack) {
    expect_replaced(make_ions() + ewald + "run_style respa 2 2 pair 1 kspace 2\n" + nvt +
                    "run 10 post no");
    expect_fallback(make_ions() + ewald + "run_style respa 2 2 inner 1 3 4 outer 2\n" + nvt +
                        "run 10 post no",
                    "r-RESPA");
}

TEST(PairScripts, FallbackInAHybridGetsNeighborListsAndTallies) {
    const std::string hybrid =
        make_ions() + "pair_style hybrid lj/cut/coul/long 7 lj/cut 6\npair_modify tail yes\n"
                      "pair_coeff * * lj/cut/coul/long 0.2 2\npair_coeff 2 2 lj/cut 0.3 2\n";
    expect_fallback(hybrid + ewald + per_atom_commands +
                        "neighbor 2 multi\ncomm_modify mode multi\n" + nvt + "run 5 post no",
                    "with neighbor multi and comm_modify mode multi");
    for (const std::string levels :
         {"2 2 inner 1 3 4 outer 2", "3 2 2 inner 1 2 3 middle 2 4 5 outer 3"})
        expect_fallback(hybrid + ewald + "run_style respa " + levels + "\n" + nvt + "run 5 post no",
                        "r-RESPA");
}

TEST(PairScripts, LargeGEwaldFallsBack) {
    expect_fallback(make_ions() + ewald + "kspace_modify gewald 3 kmax/ewald 2 2 2\nrun 1 post no",
                    "g_ewald times");
}

TEST(PairScripts, RestartAndDataFilesNeedNoPlugin) {
    const std::string restart = get_scratch_path("pairs.restart"),
                      data = get_scratch_path("pairs.data");
    const Lammps writer(make_ions() + "kspace_style pppm 1e-5\n" + nvt +
                            "run 5 post no\nwrite_restart " + restart + "\nwrite_data " + data +
                            "\nrun 0 post no",
                        MPI_COMM_WORLD, "-sf rbe");
    const double energy = writer.evaluate_formula("evdwl");
    for (const std::string &start :
         {"read_restart " + restart,
          "units real\natom_style charge\npair_style lj/cut/coul/long 7\nread_data " + data}) {
        Lammps reader("plugin clear\n", MPI_COMM_WORLD, "");
        ASSERT_FALSE(reader.has_style("pair", "lj/cut/coul/long/rbe"));
        reader.run(start + "\nkspace_style pppm 1e-5\nrun 0 post no");
        EXPECT_NEAR(reader.evaluate_formula("evdwl"), energy, 1e-6);
    }
    Lammps restarted("read_restart " + restart + "\nkspace_style pppm 1e-5\nrun 0 post no",
                     MPI_COMM_WORLD, "-sf rbe");
    EXPECT_THAT(restarted.read_log(), HasSubstr("lj/cut/coul/long is replaced"));
}

TEST(PairScripts, LogsStylesThatAreNotReplaced) {
    const std::string log =
        Lammps(make_ions() +
                   "pair_style hybrid/overlay zbl 3 4 coul/long 7\npair_coeff * * zbl 11 11\n"
                   "pair_coeff * * coul/long\nkspace_style pppm 1e-4\nrun 0 post no",
               MPI_COMM_WORLD, "-sf rbe")
            .read_log();
    EXPECT_THAT(log, HasSubstr("pair style coul/long is replaced"));
    EXPECT_THAT(log, HasSubstr("pair style zbl is not replaced"));
}

TEST(PairScripts, NonNumericPositionStopsAllRanks) {
    EXPECT_THAT(
        Lammps(make_ions() +
                   "kspace_style pppm 1e-4\nneigh_modify once yes\nfix 1 all nve\ngroup one id 7\n"
                   "variable kick equal exp(700)*exp(700)*0\nfix 2 one setforce v_kick 0 0",
               MPI_COMM_WORLD, "-sf rbe")
            .run_and_get_error("run 3"),
        HasSubstr("non-numeric position"));
}

TEST(PairPackages, TallyComputesCauseFallback) {
    expect_fallback(make_ions() + ewald +
                        "group subset id 1:30\ncompute t subset pe/tally all\nrun 1 post no",
                    "compute pe/tally");
}

// LAMMPS's peptide, whose CHARMM dihedrals tally into the pair style.
TEST(PairPackages, ThreadsWithCharmmDihedrals) {
    const std::string script =
        "units real\natom_style full\npair_style lj/charmm/coul/long 6 8\nbond_style "
        "harmonic\nangle_style charmm\n"
        "dihedral_style charmm\nimproper_style harmonic\nread_data \"" RBE_STORED_TESTS
        "/../../../examples/peptide/data.peptide\"\n" +
        ewald + "kspace_modify compute no\n" + nvt + per_atom_commands + "run 3 post no";
    EXPECT_THAT(expect_same_results(script, "-sf hybrid rbe omp -pk omp 2"),
                HasSubstr("precision on 2 threads"));
}

} // namespace
