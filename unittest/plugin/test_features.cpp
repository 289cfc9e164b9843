// Compares each feature with LAMMPS's ewald, or a converged pppm/tip4p, at equal gewald.
#include "lammps_instance.h"
#include "systems.h"

#include <cmath>

namespace {

struct Feature {
    // NOLINTNEXTLINE(readability-redundant-member-init): for -Wmissing-field-initializers
    std::string name, system, modify_commands{}, commands_after_setup{};
    double force_unit = two_charge_force;
    int min_version = 0;
};

const std::string slab = "kspace_modify slab 3.0\n";
// A net charge whose background energy exceeds the tolerance of every total, at every tested
// accuracy.
const std::string net_charge_commands = "set atom 1*6 charge 2.4\n";

const std::vector<Feature> features = {
    {"cubic", make_ions()},
    {"triclinic", make_ions(tilted_box)},
    {"net_charge", make_ions() + net_charge_commands},
    {"long_box", make_ions({"block 0 14 0 14 0 400"})},
    {"slab", make_ions(slab_box), slab},
    {"charged_slab", make_ions(slab_box) + net_charge_commands, slab},
    {"slab_nozforce", make_ions(slab_box), "kspace_modify slab nozforce\n"},
    {"slab_auto", make_ions(slab_box), "kspace_modify slab auto\n", "", two_charge_force, 20260704},
    {"tilted_slab", make_ions({"prism 0 16 -3 15 2 22 4 0 0", "p p f"}), slab, "", two_charge_force,
     20260704},
    {"dielectric", make_ions() + "dielectric 4\n"},
    {"uncharged_atoms", make_ions() + "set atom 1*60 charge 0\nset atom 81*110 charge 0\n"},
    {"empty_ranks", make_ions() + "change_box all z final 2 200 units box\n"},
    {"two_atoms", make_ions() + "group deleted id 2:119\ndelete_atoms group deleted\n"},
    {"one_atom", make_ions() + "group deleted id 2:120\ndelete_atoms group deleted\n"},
    {"no_charges", make_ions() + "set type * charge 0\n"},
    {"tiled", make_ions(), "comm_style tiled\nbalance 0.9 rcb\n"},
    {"changed_box", make_ions(), "",
     "change_box all x scale 1.6 remap triclinic xy final 3 remap units box\n"},
    {"changed_charges", make_ions(), "", "set type 1 charge 1.2\nset type 2 charge -2.4\n"},
    {"mesh_options", make_ions(),
     "kspace_modify mesh 8 8 8 order 3 diff ad minorder 2 overlap no\n"},
    {"metal_units", make_ions({}, "metal") + "timestep 1e-9\n", "", "", 14.399645},
    {"electron_units", make_ions({}, "electron"), "", "", 1 / (1.88972612 * 1.88972612)},
    {"lj_units", make_ions({}, "lj"), "", "", 1},
    {"water", make_water() + "unfix constraints\n"},
    {"tip4p", make_water("tip4p2005") + "unfix constraints\n"},
};

struct Outputs {
    Values forces, energies, stresses, totals;
    Values charges, heights;
    double volume, height;
};

// The pair style is switched off, so that only the solver's terms remain.
const std::string output_commands = R"(
    pair_modify compute no
    compute energy all pe/atom kspace
    compute stress all stress/atom NULL kspace
    compute pressure all pressure NULL kspace
    compute charge all property/atom q
    compute height all property/atom z
    compute sums all reduce sum c_energy c_stress[*]
    thermo_style custom elong c_pressure[*] c_sums[*]
    thermo_modify norm no
)";

// If step_count > 0, the last force evaluation is an MD step. The atoms do not move.
Outputs measure_outputs(const Feature &feature, const std::string &style, int step_count) {
    const Lammps lammps(feature.system + style + "kspace_modify gewald 0.33\n" +
                        feature.modify_commands + output_commands);
    if (!feature.commands_after_setup.empty())
        lammps.run("run 0 post no\n" + feature.commands_after_setup);
    lammps.run("run " + std::to_string(step_count) + " post no");
    Outputs actual;
    actual.totals.push_back(lammps.evaluate_formula("elong"));
    // The virial is pressure times volume, divided by this conversion factor (nktv2p).
    const double unit = feature.name == "metal_units"      ? 1.6021765e6
                        : feature.name == "electron_units" ? 2.94210108e13
                        : feature.name == "lj_units"       ? 1
                                                           : 68568.415;
    for (int i = 1; i <= 6; i++)
        actual.totals.push_back(
            lammps.evaluate_formula("vol*c_pressure[" + std::to_string(i) + "]") / unit);
    actual.forces = lammps.get_per_atom("f", 3);
    actual.energies = lammps.get_per_atom("c_energy", 1);
    actual.stresses = lammps.get_per_atom("c_stress", 6);
    for (double &stress : actual.stresses) stress /= unit;
    actual.charges = lammps.get_per_atom("c_charge", 1);
    actual.heights = lammps.get_per_atom("c_height", 1);
    actual.volume = lammps.evaluate_formula("vol");
    actual.height = lammps.evaluate_formula("lz");
    return actual;
}

// LAMMPS's solvers omit the background and the slab correction from the virial. The first energy
// scales as 1 / V, and the second as height / area. Every feature that has either term uses real
// units. volume_factor is the slab's volume factor, or 1 without a slab.
void add_omitted_virial(Outputs &ewald, double volume_factor) {
    const Values &q = ewald.charges, &z = ewald.heights;
    double moments[3] = {};
    for (size_t i = 0; i < q.size(); i++)
        for (int power = 0; power < 3; power++) moments[power] += q[i] * std::pow(z[i], power);
    const double prefactor = M_PI * two_charge_force / (ewald.volume * volume_factor);
    const double height_term = std::pow(ewald.height * volume_factor, 2) / 6;
    for (size_t i = 0; i < q.size(); i++) {
        const double background = -prefactor * q[i] * moments[0] / (2 * 0.33 * 0.33);
        const double slab_term = volume_factor == 1
                                     ? 0
                                     : prefactor * q[i] *
                                           (2 * z[i] * moments[1] - moments[2] -
                                            moments[0] * (z[i] * z[i] + height_term));
        for (size_t axis = 0; axis < 3; axis++) {
            const double virial = background + (axis < 2 ? slab_term : -slab_term);
            ewald.totals[1 + axis] += virial;
            ewald.stresses[6 * i + axis] -= virial;
        }
    }
}

// The energy tolerance is force_tolerance / g_ewald, and the virial tolerance is five times that.
void expect_close(const Outputs &actual, const Outputs &expected, double force_tolerance) {
    const double energy_tolerance = force_tolerance / 0.33,
                 atom_count = static_cast<double>(expected.energies.size());
    EXPECT_LE(compute_rms_difference(actual.forces, expected.forces), force_tolerance);
    EXPECT_LE(compute_rms_difference(actual.energies, expected.energies, 1), energy_tolerance);
    EXPECT_LE(compute_rms_difference(actual.stresses, expected.stresses, 1), 5 * energy_tolerance);
    for (size_t i = 0; i < 7; i++)
        EXPECT_NEAR(actual.totals[i], expected.totals[i],
                    atom_count * energy_tolerance * (i ? 5 : 1))
            << i;
}

std::vector<Feature> get_supported_features() {
    std::vector<Feature> supported;
    for (const Feature &feature : features)
        if (feature.min_version <= RBE_LAMMPS_VERSION) supported.push_back(feature);
    return supported;
}

class EachFeature : public testing::TestWithParam<Feature> {
protected:
    static bool is_tip4p() { return GetParam().name == "tip4p"; }
    static std::string make_style_command(const std::string &arguments) {
        return make_rbe_command(arguments, is_tip4p() ? "rbe/tip4p" : "rbe");
    }
    static Outputs compute_reference(const std::string &accuracy) {
        // A slab's virial depends on its volume factor, which ewald would derive from its own
        // accuracy.
        Feature feature = GetParam();
        double volume_factor = feature.modify_commands == slab ? 3 : 1;
        if (feature.name == "slab_auto") {
            const std::string log =
                Lammps(feature.system + make_style_command(accuracy) +
                       "kspace_modify gewald 0.33\n" + feature.modify_commands + "run 0 post no")
                    .read_log();
            volume_factor = Lammps::parse_logged_value(log, "auto slab volfactor");
            feature.modify_commands = "kspace_modify slab " + std::to_string(volume_factor) + "\n";
        }
        Outputs expected =
            measure_outputs(feature,
                            is_tip4p() ? "kspace_style pppm/tip4p 1e-9\nkspace_modify order 7\n"
                                       : "kspace_style ewald 1e-14\n",
                            0);
        add_omitted_virial(expected, volume_factor);
        return expected;
    }
};

TEST_P(EachFeature, MatchesTheReference) {
    for (const auto &[accuracy, step_count] : {std::pair("1e-4", 1), std::pair("1e-7", 0)}) {
        const Outputs expected = compute_reference(accuracy);
        for (const std::string evaluator : {" evaluator direct", " evaluator grid"}) {
            SCOPED_TRACE(accuracy + evaluator);
            expect_close(
                measure_outputs(GetParam(), make_style_command(accuracy + evaluator), step_count),
                expected, std::stod(accuracy) * GetParam().force_unit);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Features, EachFeature, testing::ValuesIn(get_supported_features()),
                         [](const auto &test) { return test.param.name; });

TEST(Features, EachAccuracyIsMetInWater) {
    const Feature feature{"", make_water() + "unfix constraints\n"};
    const Outputs expected = measure_outputs(feature, "kspace_style ewald 1e-14\n", 0);
    for (const std::string accuracy : {"1e-3", "1e-4", "1e-5", "1e-6", "1e-7", "1e-8"})
        expect_close(measure_outputs(feature, make_rbe_command(accuracy + " batch all"), 1),
                     expected, std::stod(accuracy) * two_charge_force);
}

// Checks the mean force over many sampled steps.
TEST(Features, SamplingIsUnbiased) {
    for (const Feature &feature : features) {
        if (feature.name != "triclinic" && feature.name != "charged_slab" &&
            feature.name != "tip4p")
            continue;
        const std::string style = feature.name == "tip4p" ? "rbe/tip4p" : "rbe";
        const Outputs exact = measure_outputs(feature, make_rbe_command("1e-4", style), 0);
        for (const std::string sampler : {"stratified", "metropolis"}) {
            SCOPED_TRACE(feature.name + " " + sampler);
            const Lammps lammps(feature.system +
                                make_rbe_command("1e-4 60 sampler " + sampler, style) +
                                "kspace_modify gewald 0.33\n" + feature.modify_commands + R"(
                pair_modify compute no
                fix mean all ave/atom 1 900 900 fx fy fz
                run 900 post no)");
            const double noise = compute_rms_difference(lammps.get_per_atom("f", 3), exact.forces);
            ASSERT_GT(noise, 5e-4 * two_charge_force);
            EXPECT_LT(compute_rms_difference(lammps.get_per_atom("f_mean", 3), exact.forces),
                      2.5 * noise / 30);
        }
    }
}

// pppm/tip4p is not a valid reference for these two boxes, so ewald runs with the charges on
// explicit M sites. ewald needs a large slab factor to reach 1e-8.
TEST(Features, Tip4pWorksInSlabAndTriclinicBoxes) {
    for (const Box &box : {Box{"block 0 6 0 6 0 6", "p p f"}, Box{"prism 0 6 0 6 0 6 1 -2 1"}}) {
        const std::string modify_commands =
            "kspace_modify gewald 0.33\npair_modify compute no\n" +
            (box.boundary == "p p f" ? "kspace_modify slab 5\n" : std::string());
        const Lammps lammps(make_water("tip4p2005", box) + "unfix constraints\n" +
                            make_rbe_command("1e-8", "rbe/tip4p") + modify_commands +
                            "compute position all property/atom xu yu zu\nrun 0 post no");
        const double energy = lammps.evaluate_formula("elong"),
                     alpha = 0.1546 / (0.9572 * std::cos(104.52 * M_PI / 360));
        const Values forces = lammps.get_per_atom("f", 3), x = lammps.get_per_atom("c_position", 3);
        std::ostringstream set_commands;
        set_commands.precision(15);
        for (size_t oxygen_offset = 0; oxygen_offset < x.size(); oxygen_offset += 9) {
            set_commands << "set atom " << oxygen_offset / 3 + 1;
            for (size_t i = oxygen_offset; i < oxygen_offset + 3; i++)
                set_commands << ' ' << "xyz"[i - oxygen_offset] << ' '
                             << x[i] + alpha * ((x[i + 3] + x[i + 6]) / 2 - x[i]);
            set_commands << '\n';
        }
        lammps.run(set_commands.str() +
                   "pair_style coul/long 8\npair_coeff * *\nkspace_style ewald 1e-14\n" +
                   modify_commands + "run 0 post no");
        EXPECT_NEAR(energy, lammps.evaluate_formula("elong"), 1e-3);
        Values expected = lammps.get_per_atom("f", 3);
        for (size_t i = 0; i < expected.size(); i++) {
            if (i % 9 >= 3) continue;
            expected[i + 3] += alpha / 2 * expected[i];
            expected[i + 6] += alpha / 2 * expected[i];
            expected[i] *= 1 - alpha;
        }
        EXPECT_LT(compute_rms_difference(forces, expected), 1e-8 * two_charge_force);
    }
}

TEST(Features, GroupGroupMatchesEwald) {
    for (const Feature &feature : {features[1], features[5]}) {
        Values results[2];
        for (int i = 0; i < 2; i++) {
            const Lammps lammps(feature.system +
                                (i ? make_rbe_command("1e-8 20") : "kspace_style ewald 1e-14\n") +
                                "kspace_modify gewald 0.33\n" + feature.modify_commands + R"(
                group first id 1:90
                group second id 70:120
                compute between first group/group second pair no kspace yes
                thermo_style custom c_between c_between[*]
                run 2 post no)");
            for (const char *name : {"c_between", "c_between[1]", "c_between[2]", "c_between[3]"})
                results[i].push_back(lammps.evaluate_formula(name));
        }
        EXPECT_THAT(results[1], testing::Pointwise(testing::DoubleNear(1e-3), results[0]));
    }
}

// Lengths, charges, masses and times are scaled so that each unit style has the same physical
// system.
TEST(Features, SmallAndLargeUnitsGiveTheSamePlan) {
    struct Units {
        const char *name;
        double angstrom, charge, mass, femtosecond;
    };
    Values batch_sizes;
    for (const Units &units : {Units{"real", 1, 1, 1, 1}, Units{"metal", 1, 1, 1, 1e-3},
                               Units{"si", 1e-10, 1.6021765e-19, 1.660539e-27, 1e-15},
                               Units{"cgs", 1e-8, 4.8032044e-10, 1.660539e-24, 1e-15},
                               Units{"nano", 0.1, 1, 1.660539e-6, 1e-6},
                               Units{"micro", 1e-4, 1.6021765e-7, 1.660539e-12, 1e-9}}) {
        SCOPED_TRACE(units.name);
        std::ostringstream script;
        script << "units " << units.name << "\natom_style charge\nvariable A equal "
               << units.angstrom << "\nvariable e equal " << units.charge << R"(
            lattice sc $(3*v_A)
            region box block 0 8 0 8 0 8
            create_box 1 box
            create_atoms 1 box
            variable charge atom v_e*cos(PI*(x+y+z)/(3*v_A))
            set type 1 charge v_charge
            variable shift atom 0.2*v_A*sin((x*y+z*z)/v_A^2)
            displace_atoms all move v_shift 0 0 units box
            pair_style coul/long $(8*v_A)
            pair_modify table 0
            pair_coeff * *
            neighbor ${A} bin
            thermo_style custom elong
            mass 1 )"
               << 20 * units.mass << "\ntimestep " << units.femtosecond
               << "\nvelocity all create 300 1 loop geom\n";
        Lammps lammps(script.str() + make_rbe_command("1e-4") +
                      "fix dynamics all nvt temp 300 300 $(100*dt)\nrun 1 post no");
        batch_sizes.push_back(Lammps::parse_logged_value(lammps.read_log(), "batch"));
        EXPECT_NEAR(batch_sizes.back() / batch_sizes[0], 1, 0.05);
        EXPECT_LT(lammps.evaluate_formula("elong"), 0);
    }
}

} // namespace
