// Compares `-sf rbe` with unmodified LAMMPS on every MD step of random command sequences.
//
// The instance under test advances one step at a time without a new setup. A reference instance on
// rank 0 receives the same commands, copies the atoms of each step, and computes their forces with
// a converged ewald. RBE_DIFFERENTIAL_FIRST and RBE_DIFFERENTIAL_COUNT select the seeds.
#include "lammps_instance.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <memory>
#include <random>

namespace {

int get_integer_setting(const char *name, int default_value) {
    return get_environment_variable(name).empty() ? default_value
                                                  : std::stoi(get_environment_variable(name));
}

class CommandSequence {
public:
    explicit CommandSequence(int seed) : random(seed) {}

    // Returns the maximum RMS force error over all steps, divided by the accuracy.
    double run_stages() {
        create_system();
        for (int stage = 0; stage < 4; stage++) {
            for (int count = draw_random(3); count > 0; count--) apply_random_command();
            // LAMMPS's fix adapt crashes if atoms are created before its first run.
            if (draw_random(4) == 0)
                apply_to_tested(std::format("variable charge equal ramp({},{})\n"
                                            "fix ramp cations adapt 1 atom charge v_charge",
                                            draw_random(0.1, 1.0), draw_random(0.1, 2.0)));
            run_steps(3 + draw_random(5));
            apply_to_tested("if $(is_defined(fix,ramp)) then 'unfix ramp'");
        }
        return max_error;
    }

    std::string script; // the commands sent to the instance under test

private:
    int draw_random(int count) { return static_cast<int>(random() % count); }
    double draw_random(double low, double high) {
        return low + (high - low) * draw_random(1000) / 1000;
    }

    void apply_to_tested(const std::string &commands) {
        script += commands + "\n";
        tested->run(commands);
    }

    void apply_to_both(const std::string &commands) {
        apply_to_tested(commands);
        if (reference) reference->run(commands);
    }

    // Types 1 and 2 are ions, and type 3 is an uncharged solvent. They fill only a part of the box,
    // so ranks and threads gain and lose all their charges.
    void create_system() {
        const int thread_count = 1 + draw_random(3);
        const std::string arguments =
            uses_device_kernels() ? "-k on t 2 -sf hybrid rbe kk"
            : thread_count > 1    ? std::format("-sf hybrid rbe omp -pk omp {}", thread_count)
                                  : "-sf rbe";
        script = "# " + arguments + "\n";
        tested = std::make_unique<Lammps>("processors * 1 1", MPI_COMM_WORLD, arguments);
        int rank = 0;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        if (rank == 0) reference = std::make_unique<Lammps>("", MPI_COMM_SELF, "");

        const int ion_count = draw_random(2) ? 1 + draw_random(3) : 10 + draw_random(20);
        const double low = draw_random(0.0, 8.0), high = low + draw_random(8.0, 16.0);
        apply_to_both(std::format(R"(
            units real
            atom_style charge
            atom_modify map array sort {} 3
            newton {}
            region box prism 0 24 0 15 0 16 {} 0 0
            create_box 3 box
            region filled block {} {} INF INF INF INF
            mass * 20)",
                                  1 + draw_random(4), draw_random(3) ? "on" : "off",
                                  draw_random(3) ? 0 : 3, low, high));
        for (const auto &[type, count] : {std::pair{1, ion_count}, {2, ion_count}, {3, 20}})
            for (int i = 0; i < count; i++) create_atom(type, low, high);
        apply_to_both("set type 1 charge 0.8\nset type 2 charge -0.8\ngroup cations type 1");
        set_pair_style();
        accuracy = draw_random(2) ? 1e-4 : 1e-5;
        kspace_command =
            std::format("kspace_style {} {}", draw_random(2) ? "pppm" : "ewald", accuracy);
        // The atoms move at constant speed unless they collide, since the mass is large.
        apply_to_tested(kspace_command +
                        std::format(R"(
            mass * 2e4
            neigh_modify every 1 delay 0 check {}
            velocity all create 3e7 {} loop geom
            timestep 4
            fix dynamics all {})",
                                    draw_random(2) ? "yes" : "no", 1 + draw_random(1000),
                                    draw_random(2) ? "nve" : "nvt temp 3e7 3e7 400"));
    }

    void create_atom(int type, double low, double high) {
        apply_to_both(std::format("create_atoms {} single {} {} {} remap yes", type,
                                  draw_random(low, high), draw_random(0.0, 15.0),
                                  draw_random(0.0, 16.0)));
    }

    // Overlays a style on coul/long, for all type pairs or for those of one type. LAMMPS
    // rejects an overlay of a style whose Coulomb cutoff is an array, such as coul/debye.
    std::string draw_overlay_style() {
        struct Overlay {
            const char *name, *settings, *coefficients;
        };
        static constexpr Overlay overlays[] = {{"beck", "6", "20 2 1.5 2 0.001"},
                                               {"born", "6", "3 0.3 1 0 0"},
                                               {"born/gauss", "6", "50 2.5 0.5 1.5 3"},
                                               {"buck", "6", "200 0.3 0"},
                                               {"buck/mdf", "5 6", "200 0.3 0"},
                                               {"coul/cut/soft", "2 10 7", "0.3"},
                                               {"gauss/cut", "6", "2 3 0.5"},
                                               {"harmonic/cut", "", "0.5 3"},
                                               {"lj/class2/soft", "1 0.5 6", "0.1 2 0.3"},
                                               {"morse", "6", "0.1 1 2"},
                                               {"morse/smooth/linear", "6", "0.1 1 2"},
                                               {"morse/soft", "2 0.5 6", "0.1 1 2 0.7"},
                                               {"ufm", "6", "1 2"},
                                               {"lj/cut", "6", "0.01 0.03"},
                                               {"lj/class2", "6", "0.01 0.03"},
                                               {"lj/expand", "6", "0.01 0.03 0"},
                                               {"lj/gromacs", "5 6", "0.01 0.03"},
                                               {"lj/mdf", "5 6", "0.01 0.03"},
                                               {"lj/smooth", "5 6", "0.01 0.03"},
                                               {"lj/smooth/linear", "6", "0.01 0.03"},
                                               {"lj96/cut", "6", "0.01 0.03"},
                                               {"mie/cut", "6", "0.01 0.03 10 6"},
                                               {"nm/cut", "6", "0.01 0.05 9 6"},
                                               {"yukawa", "1 6", "3"},
                                               {"coul/dsf", "0.4 7", ""},
                                               {"coul/wolf", "0.4 7", ""},
                                               {"born/coul/dsf", "0.4 7", "3 0.3 1 0 0"},
                                               {"born/coul/wolf", "0.4 7", "3 0.3 1 0 0"},
                                               {"lj/cut/coul/dsf", "0.4 7", "0.01 0.03"},
                                               {"born/coul/dsf/cs", "0.4 7", "3 0.3 1 0 0"},
                                               {"born/coul/wolf/cs", "0.4 7", "3 0.3 1 0 0"},
                                               {"buck/coul/cut", "6 7", "200 0.3 0"},
                                               {"cosine/squared", "3", "0.5 1"},
                                               {"coul/wolf/cs", "0.4 7", ""},
                                               {"lennard/mdf", "5 6", "1e-20 1e-10"},
                                               {"lj/charmm/coul/charmm", "6 7", "0.01 0.03"},
                                               {"lj/cubic", "", "0.01 0.03"},
                                               {"lj/cut/coul/wolf", "0.4 7", "0.01 0.03"},
                                               {"lj/cut/soft", "1 0.5 6", "0.1 2 0.3"},
                                               {"lj/gromacs/coul/gromacs", "6 7", "0.01 0.03"},
                                               {"lj/spica", "6", "lj12_4 0.01 0.03"},
                                               {"pedone", "5", "0.1 1 2 0"},
                                               {"wf/cut", "6", "0.01 0.03 1 1"}};
        std::vector<Overlay> installed;
        for (const Overlay &overlay : overlays)
            if (tested->has_style("pair", overlay.name)) installed.push_back(overlay);
        const Overlay &overlay = installed[draw_random(static_cast<int>(installed.size()))];
        return std::format("hybrid/overlay coul/long 7 {0} {1}\npair_coeff * * coul/long\n"
                           "pair_coeff {2} * {0} {3}",
                           overlay.name, overlay.settings, draw_random(2) ? "*" : "1",
                           overlay.coefficients);
    }

    // The repulsive cores are small, so that no force is large enough for its rounding error to
    // matter.
    void set_pair_style() {
        std::vector<std::string> styles = {
            "lj/cut/coul/long 7\npair_coeff * * 0.01 0.03",
            "coul/long 6.5\npair_coeff * *",
            "buck/coul/long 7.5 7\npair_coeff * * 200 0.3 0",
            "hybrid/overlay coul/long 7 soft 3\npair_coeff * * coul/long\npair_coeff * * soft 2",
            R"(hybrid born/coul/long 7 soft 3
            pair_coeff * * soft 2
            pair_coeff 1*2 1*2 born/coul/long 3 0.3 1 0 0)",
            "buck/coul/long/cs 7.5 7\npair_coeff * * 200 0.3 0",
            "nm/cut/coul/long 7\npair_coeff * * 0.01 0.05 9 6",
            "lj/expand/coul/long 6 7\npair_coeff * * 0.01 0.03 0",
            "born/coul/long/cs 7\npair_coeff * * 3 0.3 1 0 0",
            "lj/class2/coul/long 7\npair_coeff * * 0.01 0.03",
            "lj/spica/coul/long 7\npair_coeff * * lj9_6 0.01 0.03",
            "coul/long/soft 2 10 7\npair_coeff * * 0.6",
            "lj/cut/coul/long/soft 2 0.5 10 7\npair_coeff * * 0.1 2 0.6",
            "lj/class2/coul/long/soft 2 0.5 10 7\npair_coeff * * 0.1 2 0.6",
            R"(hybrid/overlay coul/long 7 pedone 5 lj/cut/soft 1 0.5 6
            pair_coeff * * coul/long
            pair_coeff 1 2* pedone 0.1 1 2 0
            pair_coeff * 3 lj/cut/soft 0.1 2 0.3)"};
        std::erase_if(styles, [&](const std::string &style) {
            const std::string name =
                style.contains("pedone") ? "pedone" : style.substr(0, style.find(' '));
            return !tested->has_style("pair", name.c_str());
        });
        const std::string style = draw_random(2)
                                      ? draw_overlay_style()
                                      : styles[draw_random(static_cast<int>(styles.size()))];
        may_keep_splitting = style.starts_with("hybrid") || style.starts_with("nm/") ||
                             style.starts_with("lj/expand") || style.starts_with("lj/spica") ||
                             style.contains("/soft");
        apply_to_both("pair_style none\npair_style " + style);
        // LAMMPS's erfc polynomial has a relative force error of 7e-6 for a close pair.
        if (reference) reference->run("pair_modify table 14 tabinner 0.1");
    }

    void apply_random_command() {
        const int atom_count = static_cast<int>(tested->evaluate_formula("atoms")),
                  id = 1 + draw_random(atom_count);
        switch (draw_random(8)) {
        case 0:
            return apply_to_both(std::format("set atom {} charge {}", id, draw_random(-1.0, 1.0)));
        case 1:
            return apply_to_both(std::format("set atom {} type {}", id, 1 + draw_random(3)));
        case 2:
            create_atom(1, 0, 24);
            return apply_to_both(std::format("set atom {} charge 0.5", atom_count + 1));
        case 3: // Deletes the last atom, so that the IDs stay consecutive.
            return apply_to_both(std::format(
                "group last id {}\ndelete_atoms group last compress no\ngroup last delete",
                atom_count));
        case 4:
            has_exclusions = true;
            return apply_to_both(draw_random(2) ? "neigh_modify exclude type 1 2"
                                                : "neigh_modify exclude group cations all");
        case 5:
            has_exclusions = false;
            return apply_to_both("neigh_modify exclude none");
        case 6:
            return set_pair_style();
        default:
            return apply_to_tested(
                std::format("rbe/tune 0 split {} post no", draw_random(5.0, 7.4)));
        }
    }

    // If some pairs lack the real-space term, the model depends on g_ewald, and the base style's
    // value is used. A plugin built without the LAMMPS source assumes this for every hybrid style.
    // A sampled style keeps that value under fix adapt.
    void start_reference(const std::string &log) {
        reference->run(kspace_command + "\nrun 0 post no");
        const double g_ewald =
            Lammps::parse_logged_value(reference->read_log(), "G vector (1/distance)");
        reference->run("kspace_style ewald 1e-8");
        if (has_exclusions || (may_keep_splitting && log.contains("the base style's")))
            reference->run(std::format("kspace_modify gewald {}", g_ewald));
    }

    void copy_atoms_to_reference() {
        for (const auto &[name, column_count] : {std::pair{"x", 3}, {"q", 1}}) {
            Values values = tested->gather_atoms(name, column_count);
            if (reference) reference->scatter_atoms(name, column_count, values);
        }
    }

    void run_steps(int step_count) {
        const auto first_step = static_cast<int>(tested->evaluate_formula("step"));
        const std::string range =
            std::format("start {} stop {} post no", first_step, first_step + step_count);
        copy_atoms_to_reference();
        tested->read_log();
        for (int step = 0; step < step_count; step++) {
            apply_to_tested(std::format("run 1 pre {} {}", step ? "no" : "yes", range));
            const std::string log = step ? "" : tested->read_log();
            if (reference && step == 0) start_reference(log);
            copy_atoms_to_reference();
            const Values forces = tested->gather_atoms("f", 3);
            if (!reference) continue;
            reference->run("run 0 post no");
            const double error = compute_rms_difference(forces, reference->gather_atoms("f", 3)) /
                                 (accuracy * two_charge_force);
            script += std::format("# error / accuracy = {:.2f}, max force = {:.3g}\n", error,
                                  std::ranges::max(forces));
            if (!(error <= max_error)) max_error = error;
        }
    }

    std::mt19937 random;
    std::unique_ptr<Lammps> tested, reference;
    std::string kspace_command;
    double accuracy = 0, max_error = 0;
    bool has_exclusions = false, may_keep_splitting = false;
};

TEST(Differential, EveryStepIsWithinTheAccuracy) {
    const int first_seed = get_integer_setting("RBE_DIFFERENTIAL_FIRST", 0);
    double max_error = 0;
    for (int seed = first_seed;
         seed < first_seed + get_integer_setting("RBE_DIFFERENTIAL_COUNT", 12); seed++) {
        CommandSequence sequence(seed);
        double error = INFINITY;
        EXPECT_NO_THROW(error = sequence.run_stages()) << "seed " << seed << "\n"
                                                       << sequence.script;
        EXPECT_LE(error, 1) << "seed " << seed << "\n" << sequence.script;
        max_error = std::max(max_error, error);
    }
    if (max_error > 0) std::printf("max error / accuracy = %.2f\n", max_error);
}

} // namespace
