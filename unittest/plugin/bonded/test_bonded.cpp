// The /rbe bonded styles, against LAMMPS's stored values, finite differences and the base styles.
// The molecules and coefficients are those of LAMMPS's force style tests.
#include "lammps_instance.h"
#include "stored_yaml.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <sstream>

namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr char with_rbe[] = "-sf rbe", with_threads[] = "-sf hybrid rbe omp -pk omp 3";
constexpr char tallies[] =
    "compute virial all pressure NULL virial\ncompute pairs all pressure NULL pair\n"
    "thermo_style custom pe evdwl ecoul emol c_virial[*] c_pairs[*]\n";

std::unique_ptr<Lammps> start_lammps(const std::string &script, const std::string &arguments) {
    auto lammps = std::make_unique<Lammps>("", MPI_COMM_WORLD, arguments);
    if (script.contains("fourier") || script.contains("periodic"))
        lammps->run("plugin load " RBE_EXTRA_STYLES "\n" + make_plugin_load_command());
    lammps->run(script);
    return lammps;
}

Values parse_numbers(const std::string &text) {
    std::istringstream stream(text);
    return {std::istream_iterator<double>(stream), {}};
}

// A file of LAMMPS's tests, such as "bond-fene".
struct StoredCase {
    explicit StoredCase(const std::string &name)
        : category(name.substr(0, name.find('-'))),
          yaml(read_yaml(RBE_STORED_TESTS "/" + name + ".yaml")) {}

    std::string get_style_commands() {
        std::string script = category + "_style " + yaml.at(category + "_style") + "\n";
        std::istringstream lines(yaml.at(category + "_coeff"));
        for (std::string line; std::getline(lines, line);)
            script += category + "_coeff " + line + "\n";
        return script + yaml["post_commands"];
    }

    std::string get_script(const std::string &newton_bond = "on") {
        return "variable input_dir index \"" RBE_STORED_TESTS "\"\nvariable newton_bond index " +
               newton_bond + "\ninclude \"" RBE_STORED_TESTS "/in.fourmol\"\n" +
               get_style_commands();
    }

    Values get_forces(const std::string &key) {
        Values forces;
        const Values rows = parse_numbers(yaml.at(key));
        for (size_t i = 0; i < rows.size(); i++)
            if (i % 4) forces.push_back(rows[i]);
        return forces;
    }

    std::string category;
    std::map<std::string, std::string> yaml;
};

// The error is absolute where the values vanish, as forces do in planar geometries.
double compute_relative_error(const Values &values, const Values &expected) {
    return compute_rms_difference(values, expected) /
           std::max(1.0, compute_rms_difference(expected, Values(expected.size())));
}

// Requires the `tallies` commands.
Values get_tallies(const Lammps &lammps) {
    Values values;
    for (const char *energy : {"evdwl", "ecoul", "emol"})
        values.push_back(lammps.evaluate_formula(energy));
    for (const std::string compute : {"c_virial[", "c_pairs["})
        for (int i = 1; i <= 6; i++)
            values.push_back(
                lammps.evaluate_formula(compute + std::to_string(i) + "]*vol/68568.415"));
    return values;
}

// Returns the log of the run with `arguments`.
std::string expect_same_as_base(const std::string &script, double tolerance,
                                const std::string &arguments = with_rbe) {
    const auto base = start_lammps(script, ""), variant = start_lammps(script, arguments);
    EXPECT_LT(compute_relative_error(variant->get_per_atom("f", 3), base->get_per_atom("f", 3)),
              tolerance);
    EXPECT_LT(compute_relative_error(get_tallies(*variant), get_tallies(*base)), tolerance);
    return variant->read_log();
}

class BondedStyle : public testing::TestWithParam<const char *> {
protected:
    StoredCase stored{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(All, BondedStyle,
                         testing::Values("bond-harmonic", "bond-class2", "bond-morse", "bond-fene",
                                         "angle-harmonic", "angle-charmm", "angle-class2",
                                         "angle-cosine_periodic", "angle-fourier", "dihedral-opls",
                                         "dihedral-harmonic", "dihedral-charmm",
                                         "dihedral-charmmfsw", "dihedral-fourier",
                                         "dihedral-multi_harmonic", "dihedral-class2",
                                         "improper-harmonic", "improper-cvff", "improper-fourier",
                                         "improper-class2", "bond-hybrid", "dihedral-hybrid"),
                         [](const auto &info) {
                             std::string name = info.param;
                             std::ranges::replace(name, '-', '_');
                             return name;
                         });

TEST_P(BondedStyle, MatchesStoredValues) {
    const auto lammps =
        start_lammps(stored.get_script() + "compute virial all pressure NULL " + stored.category +
                         "\nthermo_style custom emol c_virial[*]\nrun 0 post no\n",
                     with_rbe);
    EXPECT_THAT(lammps->read_log(), HasSubstr("with 64-bit arithmetic"));
    EXPECT_LT(
        compute_relative_error(lammps->get_per_atom("f", 3), stored.get_forces("init_forces")),
        1e-11);
    EXPECT_NEAR(lammps->evaluate_formula("emol") / std::stod(stored.yaml.at("init_energy")), 1,
                1e-11);
    Values virial;
    for (int i = 1; i <= 6; i++)
        virial.push_back(
            lammps->evaluate_formula("c_virial[" + std::to_string(i) + "]*vol/68568.415"));
    EXPECT_LT(compute_relative_error(virial, parse_numbers(stored.yaml.at("init_stress"))), 1e-10);

    lammps->run("fix move all nve\nrun 4 post no\n");
    EXPECT_LT(compute_relative_error(lammps->get_per_atom("f", 3), stored.get_forces("run_forces")),
              2e-5);
}

// Nonbonded pairs are excluded, so the energy of the CHARMM cases includes only their 1-4 pairs.
TEST_P(BondedStyle, ForcesMatchFiniteDifferences) {
    const auto lammps = start_lammps(
        stored.get_script() + "neigh_modify exclude group all all\nrun 0 post no\n", with_rbe);
    const Values positions = lammps->gather_atoms("x", 3), forces = lammps->gather_atoms("f", 3);
    constexpr double step = 1e-5;
    for (const double frequency : {1.0, 2.3}) {
        double expected = 0, slope = 0;
        for (const double sign : {-1, 1}) {
            Values moved = positions;
            expected = 0;
            for (size_t i = 0; i < moved.size(); i++) {
                const double direction = std::sin(frequency * static_cast<double>(i * i));
                moved[i] += sign * step * direction;
                expected -= forces[i] * direction;
            }
            lammps->scatter_atoms("x", 3, moved);
            lammps->run("run 0 post no\n");
            slope += sign * lammps->evaluate_formula("pe") / (2 * step);
        }
        EXPECT_NEAR(slope, expected, 1e-6 * (1 + std::fabs(expected)));
    }
}

// Enough terms for three threads, in a tilted box, with all atoms displaced at random.
TEST_P(BondedStyle, DifferentialTestInDynamics) {
    for (const bool is_newton_on : {true, false}) {
        SCOPED_TRACE(is_newton_on ? "newton on, threads" : "newton off");
        const std::string log = expect_same_as_base(
            stored.get_script(is_newton_on ? "on" : "off") +
                (is_newton_on ? "replicate 6 5 5\n" : "replicate 2 2 1\n") +
                "change_box all triclinic xy final 0.4 remap\nneigh_modify exclude group all all\n"
                "displace_atoms all move 7 7 7\ndisplace_atoms all random 0.1 0.1 0.1 4711\n"
                "fix move all nve\n" +
                tallies + "run 3 post no\n",
            2e-5, is_newton_on ? with_threads : with_rbe);
        EXPECT_THAT(log, HasSubstr("with 32-bit arithmetic"));
    }
}

// At a planar geometry, the base styles' acos() of a rounded cosine is off by several 1e-8.
TEST_P(BondedStyle, PlanarAndLinearGeometriesMatchTheBaseStyle) {
    // The second geometry nearly straightens the angles 2-1-3 and 6-8-10.
    for (const std::string geometry :
         {"set group all z 0\n",
          "variable dx equal x[1]-x[2]\nvariable dy equal y[1]-y[2]\nvariable dz equal z[1]-z[2]\n"
          "set atom 3 x $(x[1]+v_dx) y $(y[1]+v_dy) z $(z[1]+v_dz+1e-3)\n"
          "set atom 10 x $(1.8*x[8]-0.8*x[6]) y $(1.8*y[8]-0.8*y[6]) z "
          "$(1.8*z[8]-0.8*z[6]+1e-3)\n"}) {
        SCOPED_TRACE(geometry);
        EXPECT_THAT(expect_same_as_base(stored.get_script() + geometry + tallies +
                                            "neigh_modify exclude group all all\nrun 0 post no\n",
                                        1e-6),
                    Not(HasSubstr("runs the base style")));
    }
}

std::string make_molecule_script(const std::vector<std::string> &names) {
    std::string script = StoredCase(names[0]).get_script();
    for (size_t i = 1; i < names.size(); i++) script += StoredCase(names[i]).get_style_commands();
    return script + "fix move all nve\n" + tallies;
}

std::string make_charmm_script() {
    return make_molecule_script(
        {"bond-harmonic", "angle-charmm", "dihedral-charmm", "improper-harmonic"});
}

TEST(BondedScripts, PerAtomAndCentroidTalliesMatchTheBaseStyles) {
    const std::string script =
        make_charmm_script() +
        "compute energy all pe/atom\ncompute stress all stress/atom NULL virial\n"
        "compute centroid all centroid/stress/atom NULL virial\n"
        "fix average all ave/atom 2 2 4 c_energy c_stress[*] c_centroid[*]\nrun 4 post no\n";
    EXPECT_LT(compute_relative_error(start_lammps(script, with_rbe)->get_per_atom("f_average", 16),
                                     start_lammps(script, "")->get_per_atom("f_average", 16)),
              1e-6);
}

TEST(BondedScripts, OtherCommandsSeeTheBaseStyles) {
    for (const std::string commands :
         {"run_style respa 2 2 bond 1 angle 1 dihedral 2 improper 2 pair 2\n",
          "fix hold all shake 1e-8 50 0 b 3 5 a 1\n",
          "variable k equal 100+50*step\nfix scale all adapt 1 bond harmonic k * v_k\n",
          "variable k equal 100+50*step\nbond_style hybrid harmonic morse\n"
          "bond_coeff 1*3 harmonic 300 1.2\nbond_coeff 4*5 morse 90 1 1\n"
          "fix scale all adapt 1 bond harmonic k 1*3 v_k\n",
          "dihedral_style hybrid fourier opls\ndihedral_coeff 2*3 fourier 2 3 1 20 4 5 -70\n"
          "dihedral_coeff 1 opls 1 2 3 4\ndihedral_coeff 4*5 none\n",
          "fix cut all bond/break 2 1 1.0\n", "delete_bonds all bond 2\n",
          "run 2 post no\nangle_coeff 2 20 100 5 2\n", "minimize 0 0 3 10\n",
          "pair_style lj/charmmfsw/coul/charmmfsh 7 8\npair_coeff * * 0.1 3 0.2 2.5\n"
          "dihedral_style charmmfsw\ndihedral_coeff * 3 2 40 0.5\n",
          "compute lengths all bond/local engpot force\ncompute bends all angle/local eng\n"
          "compute sum all reduce sum c_lengths[*] c_bends inputs local\n"
          "fix pull all addforce v_pull 0 0\nvariable pull equal "
          "(c_sum[1]+c_sum[2]+c_sum[3])/9\n"}) {
        SCOPED_TRACE(commands);
        EXPECT_THAT(expect_same_as_base(make_charmm_script() + commands + "run 5 post no\n", 2e-5),
                    Not(HasSubstr("runs the base style")));
    }
}

TEST(BondedScripts, FilesOpenWithoutTheSuffix) {
    const std::string restart = get_scratch_path("bonded.restart");
    const std::string data = get_scratch_path("bonded.data");
    const auto writer = start_lammps(
        make_molecule_script({"bond-hybrid", "angle-class2", "dihedral-opls", "improper-cvff"}) +
            "write_restart " + restart + "\nwrite_data " + data + "\nrun 0 post no\n",
        with_rbe);
    for (const std::string &path : {restart, data}) {
        std::ifstream file(path);
        EXPECT_THAT(std::string(std::istreambuf_iterator<char>(file), {}), Not(HasSubstr("/rbe")));
    }
    for (const std::string arguments : {"", with_rbe}) {
        const auto reader = start_lammps("read_restart " + restart + "\n" +
                                             StoredCase("bond-hybrid").get_style_commands() +
                                             "pair_style zero 8\npair_coeff * *\nrun 0 post no\n",
                                         arguments);
        EXPECT_LT(
            compute_relative_error(reader->get_per_atom("f", 3), writer->get_per_atom("f", 3)),
            1e-11);
        EXPECT_EQ(reader->read_log().contains("angle style class2 runs"), !arguments.empty());
    }
}

TEST(BondedScripts, FallbacksAreLogged) {
    for (const auto &[commands, reason] : std::map<std::string, std::string>{
             {"dihedral_coeff 2 1 20 0 0\n", "type 2 has a multiplicity outside the range 0 to 17"},
             {"pair_style lj/charmm/coul/charmm/implicit 7 8\npair_coeff * * 0.1 3\n",
              "the pair style has an implicit solvent"},
             {"compute tally all pe/tally all\n", "a tally compute needs each 1-4 pair"}})
        EXPECT_THAT(expect_same_as_base(make_charmm_script() + commands + "run 2 post no\n", 2e-5),
                    HasSubstr("dihedral style charmm runs the base style, because " + reason));
}

TEST(BondedScripts, TightAccuracyAndEnergyComparisonsSelectDoublePrecision) {
    for (const std::string commands :
         {"pair_style coul/long 8\npair_coeff * *\nkspace_style ewald 1e-9\n",
          "fix check all numdiff 100 1e-4\n"}) {
        const auto lammps = start_lammps(
            make_molecule_script({"bond-harmonic"}) + commands + "run 1 post no\n", with_rbe);
        EXPECT_THAT(lammps->read_log(), HasSubstr("with 64-bit arithmetic"));
    }
}

// Without an integrator, the forces differ from the base styles' only by one step's rounding.
bool uses_single_precision(const std::string &script) {
    const double error =
        compute_relative_error(start_lammps(script, with_rbe)->get_per_atom("f", 3),
                               start_lammps(script, "")->get_per_atom("f", 3));
    EXPECT_LT(error, 2e-5);
    return error > 1e-11;
}

TEST(BondedScripts, RunWithoutSetupTakesItsPrecisionFromTheLastSetup) {
    const std::string script = StoredCase("bond-harmonic").get_script();
    const std::string runs = "run 0 post no\nrun 1 pre no post no\n";
    EXPECT_TRUE(uses_single_precision(script + runs));
    EXPECT_FALSE(
        uses_single_precision(script + "run 1 post no\nfix check all numdiff 100 1e-4\n" + runs));
}

// Unbonded atoms in one corner of the box, so that some ranks have none.
constexpr char monomers[] = R"(
    atom_style molecular
    atom_modify map array
    region box block 0 24 0 8 0 8
    create_box 2 box bond/types 2 angle/types 1 dihedral/types 1 extra/bond/per/atom 4 &
        extra/angle/per/atom 20 extra/dihedral/per/atom 40 extra/special/per/atom 60
    lattice sc 0.8
    region corner block 0 8 0 2 0 2
    create_atoms 1 region corner
    displace_atoms all random 0.15 0.15 0.15 4711
    mass * 1
    special_bonds lj 0 1 1
    pair_style soft 1.2
    pair_coeff * * 1
    comm_modify cutoff 4.5
    bond_style harmonic
    bond_coeff * 30 0.9
    angle_style harmonic
    angle_coeff 1 2 110
    dihedral_style opls
    dihedral_coeff 1 0.2 0.1 0.1 0
    timestep 0.001
)";
constexpr char create_bonds[] = "fix link all bond/create 1 1 1 1.15 1 iparam 2 1 jparam 2 1 "
                                "atype 1 dtype 1\n";

TEST(BondedScripts, TermsThatFormAndBreakMatchTheBaseStyles) {
    for (const std::string styles :
         {"", "bond_style hybrid morse harmonic\nbond_coeff 1 harmonic 30 0.9\n"
              "bond_coeff 2 morse 5 1 1\n"}) {
        SCOPED_TRACE(styles);
        // The second run has bonds at its setup, and more form in its steps.
        const std::string script = monomers + styles + create_bonds + tallies +
                                   "fix move all nve\nrun 1 post no\nrun 2 post no\nrun 5 post no\n"
                                   "unfix link\nfix cut all bond/break 2 1 1.1\nrun 5 post no\n";
        const std::string log = expect_same_as_base(script, 2e-5);
        for (const std::string style : {"bond style harmonic", "angle style harmonic", "opls"})
            EXPECT_THAT(log, ContainsRegex(style + " runs [^,]* kernels"));
        EXPECT_GT(start_lammps(script, with_rbe)->evaluate_formula("f_cut[2]"), 0);
    }
}

// The kernels start at the first periodic check.
TEST(BondedScripts, TermsThatFormInARunWithoutAnyUseSinglePrecision) {
    EXPECT_TRUE(uses_single_precision(std::string(monomers) + create_bonds + "run 1002 post no\n"));
}

TEST(BondedErrors, FeneWarnsAndFailsAsTheBaseStyleDoes) {
    const auto lammps = start_lammps(make_molecule_script({"bond-fene"}), with_rbe);
    lammps->run("bond_coeff 5 30 1.03 1 0.8\nrun 1 post no\n");
    EXPECT_THAT(lammps->read_log(), HasSubstr("FENE bond too long"));
    EXPECT_THAT(lammps->run_and_get_error("bond_coeff 5 30 0.4 1 0.3\nrun 1 post no\n"),
                HasSubstr("Bad FENE bond"));
}

// Chaos separates the trajectories, so the mean deviations over many molecules are compared.
TEST(BondedDynamics, EnergyDriftIsNoWorseThanTheBaseStyles) {
    for (const std::string angle : {"angle-class2", "angle-charmm"}) {
        const std::string script =
            make_molecule_script({"bond-class2", angle}) +
            "dihedral_style opls\ndihedral_coeff * 1.3 -0.05 0.2 0.1\nreplicate 2 2 2\n"
            "pair_style none\ncomm_modify cutoff 7\nneigh_modify delay 0 every 10\n"
            "velocity all create 300 4711 loop geom\ntimestep 0.05\nvariable total equal etotal\n"
            "fix mean all ave/time 5 400 2000 v_total\nthermo_style custom etotal\n"
            "run 2000 post no\nvariable first equal $(f_mean)\nrun 4000 post no\n";
        const auto measure_drift = [&](const std::string &arguments) {
            return std::fabs(start_lammps(script, arguments)->evaluate_formula("f_mean/v_first-1"));
        };
        EXPECT_LT(measure_drift(with_rbe), 1.5 * measure_drift("") + 1e-6) << angle;
    }
}

// With RBE_KERNELS=kokkos, a host back end selects the same styles and kernels as a GPU.
TEST(BondedDevice, StepsMatchTheBaseStyles) {
    const std::string long_range = "pair_style lj/charmm/coul/long 7 8\npair_coeff * * 0.1 3\n"
                                   "pair_modify table 0\nkspace_style ewald 1e-5\n"
                                   "kspace_modify gewald 0.4\n";
    const std::string straight_angle =
        "set atom 10 x $(1.8*x[8]-0.8*x[6]) y $(1.8*y[8]-0.8*y[6]) z $(1.8*z[8]-0.8*z[6]+1e-2)\n";
    // The /kk style computes per-atom steps, and its single precision is poor for planar impropers.
    std::vector<std::string> cases{
        "",
        straight_angle,
        long_range + straight_angle,
        "delete_bonds all bond 2\n",
        long_range + "unfix move\nfix move all nph iso 1 1 1000\n",
        "improper_coeff * 0 0\ncompute energy all pe/atom\nfix mean all ave/atom 2 2 4 c_energy\n"};
    if (Lammps().has_style("angle", "hybrid/kk"))
        cases.push_back(long_range + straight_angle +
                        "angle_style hybrid harmonic charmm\nangle_coeff 1*2 harmonic 50 110\n"
                        "angle_coeff 3*4 charmm 40 115 20 2\n");
    for (const std::string &commands : cases) {
        SCOPED_TRACE(commands);
        const std::string log =
            expect_same_as_base(make_charmm_script() + commands + "run 5 post no\n", 1e-4,
                                "-k on t 1 -sf hybrid rbe kk -pk kokkos neigh half newton on");
        for (const std::string style : {"bond style harmonic", "angle style charmm",
                                        "dihedral style charmm", "improper style harmonic"})
            EXPECT_THAT(log, HasSubstr(style + " runs Kokkos kernels"));
    }
}

} // namespace
